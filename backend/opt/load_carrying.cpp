#include "backend/ir/replacements.h"
#include "backend/opt/counted_loop.h"
#include "backend/opt/location.h"
#include "backend/opt/passes.h"

#include <algorithm>
#include <array>
#include <optional>

// A load from the same place in every round of a counted loop is done once, in front. If the loop
// also stores there, a phi carries that value to the next round, which so need not wait for memory.
// The store stays, so other loads may read the place too.
namespace lockstep::opt {
namespace {

constexpr size_t kLongestSearched = 32;
/// Each takes a register throughout the loop.
constexpr size_t kMostCarried = 4;

class Carrier {
public:
  Carrier(Unit &unit, const CountedLoop &loop, ir::Replacements &replacements)
      : unit_(unit), body_(unit.body), loop_(loop), replacements_(replacements) {}

  /// Whether it has changed an edge.
  bool run() {
    ScratchVector<Carried> found;
    for (size_t index = 0; index < loop_.round.size() && found.size() < kMostCarried; ++index) {
      if (const std::optional<Carried> carried = carriedAt(index)) {
        found.push_back(*carried);
      }
    }
    if (found.empty() || body_.op(body_.last(loop_.before)) == Op::IndirectBr) {
      return false;
    }
    addFront();
    std::ranges::for_each(found, [&](const Carried &carried) { carry(carried); });
    return true;
  }

private:
  struct Carried {
    Value load;
    Location location;
    /// What the loop stores there after the load, if anything.
    Value stored;
  };

  std::optional<Carried> carriedAt(size_t position) const {
    const Value load = loop_.round[position];
    const std::optional<Location> location =
        body_.op(load) == Op::Load ? plainAccess(unit_.module, body_, load) : std::nullopt;
    if (!location || loop_.defines(body_, location->base)) {
      return std::nullopt;
    }
    Carried carried{load, *location};
    for (size_t index = 0; index < loop_.round.size(); ++index) {
      const Value other = loop_.round[index];
      if (!body_.hasEffect(other)) {
        continue;
      }
      const std::optional<Location> written = plainAccess(unit_.module, body_, other);
      if (written == location && index > position) {
        carried.stored = body_.operand(other, 0);
      } else if (!written || mayOverlap(*written, *location)) {
        return std::nullopt;
      }
    }
    return carried;
  }

  /// The loads may be done only if the loop does a round.
  void addFront() {
    test_ = body_.createBlock();
    loads_ = body_.createBlock();
    join_ = body_.createBlock();
    const Value start = body_.incoming(loop_.counter, loop_.before);
    unit_.retarget(body_.last(loop_.before), loop_.header, test_);
    body_.redirectIncoming(loop_.header, loop_.before, join_);
    unit_.addJump(test_, loads_);
    unit_.addJump(loads_, join_);
    unit_.addJump(join_, loop_.header);
    const Value branch = body_.last(test_);
    const Type type = body_.type(loop_.bound);
    Value tested =
        body_.type(start) == type ? start : unit_.computeBefore(branch, Op::Trunc, type, {start});
    tested =
        unit_.computeBefore(branch, Op::Add, type, {tested, body_.constant(type, loop_.offset)});
    const Value doesRound = unit_.computeBefore(branch, Op::ICmp, kI1, {tested, loop_.bound},
                                                {.predicate = loop_.predicate});
    isGuarded_ = loop_.latch != loop_.header && doesRound != body_.constant(kI1, 1);
    if (isGuarded_) {
      unit_.turnInto(branch, Op::CondBr, {doesRound});
      body_.setTargets(branch, std::array{loads_, join_});
    }
  }

  Value loadBefore(Value position, const Carried &carried) {
    const Value pointer = unit_.computeBefore(
        position, Op::PtrAdd, kPtr,
        {carried.location.base, body_.constant(kI64, carried.location.offset)}, {.immediate = 1});
    return unit_.addBefore(position, Op::Load, carried.location.type, {pointer},
                           Details(body_.details(carried.load)));
  }

  void carry(const Carried &carried) {
    const Type type = carried.location.type;
    // The header runs in any case.
    const bool needsGuard = isGuarded_ && body_.blockOf(carried.load) != loop_.header;
    Value value = loadBefore(body_.last(needsGuard ? loads_ : join_), carried);
    if (needsGuard) {
      const Value loaded = std::exchange(value, unit_.addPhi(join_, type));
      body_.addIncoming(value, loaded, loads_);
      body_.addIncoming(value, body_.leaf(Op::Poison, type), test_);
    }
    if (carried.stored) {
      const Value first = std::exchange(value, unit_.addPhi(loop_.header, type));
      body_.addIncoming(value, first, join_);
      body_.addIncoming(value, carried.stored, loop_.latch);
    }
    replacements_.replace(carried.load, value);
  }

  Unit &unit_;
  ir::Body &body_;
  const CountedLoop &loop_;
  ir::Replacements &replacements_;
  Block test_;
  Block loads_;
  Block join_;
  bool isGuarded_ = false;
};

} // namespace

void carryLoads(Unit &unit) {
  if (!unit.mayHave({Op::Load}) || !unit.hasCycles()) {
    return;
  }
  ir::Replacements replacements(unit.body);
  bool changed = false;
  for (const Block header : unit.loopHeaders()) {
    const std::optional<CountedLoop> loop = countedLoopAt(unit, header, kLongestSearched);
    changed |= loop && Carrier(unit, *loop, replacements).run();
  }
  if (changed) {
    replacements.apply();
    unit.forgetEdges();
  }
}

} // namespace lockstep::opt
