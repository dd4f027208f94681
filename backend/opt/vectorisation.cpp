#include "backend/opt/copier.h"
#include "backend/opt/front_loop.h"
#include "backend/opt/passes.h"
#include "backend/opt/vector_plan.h"

#include <algorithm>
#include <array>

// A counted loop that walks arrays element by element gets a loop in front that does so a vector at
// a time.
namespace lockstep::opt {
namespace {

constexpr size_t kLongestVectorised = 32;

class Vectoriser {
public:
  Vectoriser(Unit &unit, const CountedLoop &loop, const VectorPlan &plan)
      : unit_(unit), body_(unit.body), loop_(loop), plan_(plan),
        originalPhis_(phisOf(body_, loop.header)), firstLane_(unit, body_) {}

  void run(FrontLoop &frontLoop) {
    front_ = frontLoop.build(checkDistances());
    for (size_t index = 0; index < originalPhis_.size(); ++index) {
      firstLane_.map(originalPhis_[index], front_.phis[index]);
    }
    end_ = body_.last(front_.rounds);
    copyAddresses(end_);
    std::ranges::for_each(plan_.steps, [&](Value step) { widen(step); });
    if (!plan_.reductions.empty()) {
      addReductions();
    }
    std::ranges::for_each(originalPhis_, [&](Value phi) { advance(phi); });
  }

private:
  Type vectorOf(Type element) const { return Type::vector(element, plan_.lanes); }
  Value entering() const { return body_.last(loop_.before); }

  /// Copies what addresses are made of. What is not needed goes as dead code.
  void copyAddresses(Value position) {
    ScratchVector<Value> copied = originalPhis_;
    const auto isAtHand = [&](Value operand) {
      return !loop_.defines(body_, operand) || std::ranges::count(copied, operand) != 0;
    };
    for (const Value value : loop_.round) {
      const ir::OpInfo &op = ir::info(body_.op(value));
      if (op.isComputation() && !op.has(ir::kMayTrap) &&
          std::ranges::all_of(body_.operands(value), isAtHand)) {
        firstLane_.copy(value, body_.blockOf(position), position);
        copied.push_back(value);
      }
    }
  }

  /// All pointers move alike, so their distances in the first round hold for every round.
  Value checkDistances() {
    if (plan_.checks.empty()) {
      return {};
    }
    for (const Value phi : originalPhis_) {
      firstLane_.map(phi, body_.incoming(phi, loop_.before));
    }
    copyAddresses(entering());
    const auto ahead = [&](Op op, Type type, std::initializer_list<Value> operands) {
      return unit_.computeBefore(entering(), op, type, operands);
    };
    const Value nearest = body_.constant(kI64, plan_.bytes - 1);
    const Value span = body_.constant(kI64, Bits{2} * (plan_.bytes - 1));
    Value areApart = body_.constant(kI1, 1);
    for (const auto &[one, other] : plan_.checks) {
      const Value distance = ahead(Op::Sub, kI64,
                                   {ahead(Op::PtrToInt, kI64, {firstLane_[one]}),
                                    ahead(Op::PtrToInt, kI64, {firstLane_[other]})});
      const Value isFar = unit_.addBefore(entering(), Op::ICmp, kI1,
                                          {ahead(Op::Add, kI64, {distance, nearest}), span},
                                          {.predicate = Predicate::Ugt});
      areApart = ahead(Op::And, kI1, {isFar, areApart});
    }
    // A loop that does no round may have poison for its pointers.
    return ahead(Op::Freeze, kI1, {areApart});
  }

  Value lanesOf(const Series &series, Type type) {
    Value first = firstLane_[series.phi];
    if (body_.type(first) != type) {
      first = unit_.addBefore(end_, Op::Trunc, type, {first});
    }
    std::array<Bits, kMaxLanes> offsets{};
    for (unsigned lane = 0; lane < plan_.lanes; ++lane) {
      offsets[lane] = series.offset + lane * series.step;
    }
    const Type vector = vectorOf(type);
    return unit_.addBefore(end_, Op::Add, vector,
                           {unit_.addBefore(end_, Op::Splat, vector, {first}),
                            body_.constant(vector, std::span(offsets).first(plan_.lanes))});
  }

  Value lanesOf(Value value) {
    const auto known = std::ranges::find(vectors_, value, &Widened::first);
    if (known != vectors_.end()) {
      return known->second;
    }
    const Type type = body_.type(value);
    const std::optional<Series> series = seriesOf(body_, loop_, value);
    const Value vector = series && loop_.defines(body_, value)
                             ? lanesOf(*series, type)
                             : unit_.computeBefore(entering(), Op::Splat, vectorOf(type), {value});
    return vectors_.emplace_back(value, vector).second;
  }

  void widen(Value step) {
    const Op op = body_.op(step);
    const size_t count = body_.operands(step).size();
    std::array<Value, 3> operands;
    for (size_t index = 0; index < count; ++index) {
      const Value operand = body_.operand(step, index);
      operands[index] = body_.type(operand).isPointer() ? firstLane_[operand] : lanesOf(operand);
    }
    const Type type = op == Op::Store ? kVoid : vectorOf(body_.type(step));
    const Value vector =
        body_.create(op, {type}, std::span(operands).first(count), Details(body_.details(step)));
    body_.insertBefore(end_, vector);
    vectors_.emplace_back(step, vector);
  }

  /// Each lane gathers its own terms, and a block between the two loops joins the lanes.
  void addReductions() {
    const Block between = body_.createBlock();
    unit_.addJump(between, loop_.header);
    unit_.retarget(body_.last(front_.test), loop_.header, between);
    body_.redirectIncoming(loop_.header, front_.test, between);
    for (const auto &[phi, next, term, ofLanes] : plan_.reductions) {
      const Op op = body_.op(next);
      const Type type = body_.type(phi);
      const Value start = body_.incoming(firstLane_[phi], loop_.before);
      // With the other ops it does no harm that the start counts in every lane.
      const bool countsOnce = op == Op::Add || op == Op::Xor;
      const Value initial =
          countsOnce ? body_.constant(vectorOf(type), 0)
                     : unit_.computeBefore(entering(), Op::Splat, vectorOf(type), {start});
      const Value lanes = unit_.addPhi(front_.test, vectorOf(type));
      body_.addIncoming(lanes, initial, loop_.before);
      body_.addIncoming(lanes, unit_.addBefore(end_, op, vectorOf(type), {lanes, lanesOf(term)}),
                        front_.rounds);
      Value total = unit_.addBefore(body_.last(between), ofLanes, type, {lanes});
      if (countsOnce) {
        total = unit_.computeBefore(body_.last(between), op, type, {total, start});
      }
      body_.setOperand(phi, body_.targets(phi)[0] == between ? 0 : 1, total);
    }
  }

  void advance(Value phi) {
    const Value own = firstLane_[phi];
    Value next = own;
    if (const std::optional<Series> series = seriesOf(body_, loop_, phi)) {
      const Type type = body_.type(phi);
      next = unit_.addBefore(end_, Op::Add, type,
                             {own, body_.constant(type, series->step * plan_.lanes)});
    }
    body_.addIncoming(own, next, front_.rounds);
  }

  using Widened = std::pair<Value, Value>;

  Unit &unit_;
  ir::Body &body_;
  const CountedLoop &loop_;
  const VectorPlan &plan_;
  ScratchVector<Value> originalPhis_;
  FrontLoop::Parts front_;
  /// The jump at the end of the front loop.
  Value end_;
  /// The scalars of the round that the first lane does.
  Copier firstLane_;
  ScratchVector<Widened> vectors_;
};

} // namespace

void vectoriseLoops(Unit &unit) {
  if (!unit.mayHave({Op::PtrAdd}) || !unit.hasCycles()) {
    return;
  }
  const size_t widenedBefore = unit.widenedLoops.size();
  for (const Block header : unit.loopHeaders()) {
    const std::optional<CountedLoop> loop = countedLoopAt(unit, header, kLongestVectorised);
    const std::optional<VectorPlan> plan = loop ? planVectors(unit, *loop) : std::nullopt;
    if (!plan) {
      continue;
    }
    if (FrontLoop front(unit, *loop, plan->lanes); front.isPossible()) {
      Vectoriser(unit, *loop, *plan).run(front);
    }
  }
  if (unit.widenedLoops.size() != widenedBefore) {
    unit.forgetEdges();
  }
}

} // namespace lockstep::opt
