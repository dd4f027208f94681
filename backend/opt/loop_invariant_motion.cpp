#include "backend/opt/location.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>

// Moves what is the same in every iteration to the block that dominates the loop. It then runs even
// if the loop does not, so it must be unable to trap.
namespace lockstep::opt {
namespace {

/// With more stores than this in a loop, no load leaves it: each would be compared with them all.
constexpr size_t kMaxStores = 8;

class Hoister {
public:
  explicit Hoister(Unit &unit) : unit_(unit), body_(unit.body), loops_(unit.loops()) {}

  void run() {
    for (const Block block : unit_.reversePostOrder()) {
      if (!loops_.loopOf(block)) {
        continue;
      }
      for (const Value value : body_.instructions(block)) {
        if (const Block target = isMovable(value) ? outermostPlace(value) : Block{}) {
          body_.remove(value);
          body_.insertBefore(body_.terminator(target), value);
        }
      }
    }
  }

private:
  struct Writes {
    bool anywhere = false;
    ScratchVector<Location> stores;
  };

  bool isMovable(Value value) const {
    const ir::OpInfo &op = ir::info(body_.op(value));
    if (op.op == Op::Load) {
      return isAlwaysReadable(value);
    }
    // These are free next to their users, as flags or as part of an address.
    const bool fuses = op.op == Op::ICmp || op.op == Op::FCmp || op.shape == ir::Shape::Overflow ||
                       (op.op == Op::PtrAdd && body_.isConstant(body_.operand(value, 1)));
    return op.isComputation() && !op.has(ir::kMayTrap) && !fuses;
  }

  bool isAlwaysReadable(Value load) const {
    const std::optional<Location> location = plainAccess(unit_.module, body_, load);
    if (!location || body_.op(location->base) != Op::GlobalAddress) {
      return false;
    }
    const Global &global = unit_.module.global(GlobalId{body_.immediate(location->base)});
    const uint16_t alignment = body_.details(load).alignment;
    const bool within = location->offset < global.bytes.size() &&
                        location->offset + location->type.storeSize() <= global.bytes.size();
    return within && alignment <= global.alignment && location->offset % alignment == 0;
  }

  Block outermostPlace(Value value) {
    Block place;
    for (Block loop = loops_.loopOf(body_.blockOf(value)); loop && isInvariant(value, loop);
         loop = loops_.parent(loop)) {
      const Block above = unit_.dominators().immediate(loop);
      // It may be the last block of an earlier loop, which would be no better a place.
      if (loops_.loopOf(above) == loops_.parent(loop) &&
          (body_.op(value) != Op::Load || leadsOnlyTo(above, loop))) {
        place = above;
      } else if (body_.op(value) == Op::Load) {
        break;
      }
    }
    return place;
  }

  /// So that no store lies between the two.
  bool leadsOnlyTo(Block above, Block header) {
    return std::ranges::all_of(unit_.cfg().predecessors(header), [&](Block from) {
      return from == above || loops_.contains(header, from);
    });
  }

  bool isInvariant(Value value, Block loop) {
    const auto isOutside = [&](Value operand) {
      const Block home = body_.blockOf(body_.definition(operand));
      return !home || !loops_.contains(loop, home);
    };
    return std::ranges::all_of(body_.operands(value), isOutside) &&
           (body_.op(value) != Op::Load || !isOverwritten(value, loop));
  }

  bool isOverwritten(Value load, Block loop) {
    if (writes_.empty()) {
      findWrites();
    }
    const Location location = *plainAccess(unit_.module, body_, load);
    const Writes &writes = writes_[loop.index];
    return writes.anywhere || std::ranges::any_of(writes.stores, [&](const Location &store) {
             return mayOverlap(store, location);
           });
  }

  void findWrites() {
    writes_.resize(body_.blockCount());
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        if (body_.hasEffect(value) && value != body_.last(block)) {
          noteWrite(plainAccess(unit_.module, body_, value), loops_.loopOf(block));
        }
      }
    }
  }

  void noteWrite(const std::optional<Location> &store, Block loop) {
    for (; loop && !writes_[loop.index].anywhere; loop = loops_.parent(loop)) {
      Writes &writes = writes_[loop.index];
      writes.anywhere = !store || writes.stores.size() == kMaxStores;
      if (!writes.anywhere) {
        writes.stores.push_back(*store);
      }
    }
  }

  Unit &unit_;
  ir::Body &body_;
  const ir::Loops &loops_;
  /// By loop header; filled when the first load asks.
  ScratchVector<Writes> writes_;
};

} // namespace

void hoistLoopInvariants(Unit &unit) {
  if (unit.hasCycles()) {
    Hoister(unit).run();
  }
}

} // namespace lockstep::opt
