#include "backend/opt/vector_plan.h"

#include "backend/ir/bits.h"
#include "backend/ir/related_ops.h"
#include "backend/opt/linear_address.h"
#include "backend/opt/location.h"

#include <algorithm>
#include <array>

namespace lockstep::opt {
namespace {

/// Two registers, so that one need not wait for the other.
constexpr unsigned kVectorBytes = 32;
/// Each costs a few instructions whenever the loop starts.
constexpr size_t kMostChecks = 4;

/// Whether every target has a short sequence for it.
bool isCheapInLanes(const ir::Body &body, Value value) {
  using enum Op;
  const Type type = body.type(body.operands(value).back());
  switch (body.op(value)) {
    // clang-format off
  case Add: case Sub: case And: case Or: case Xor: case Select:
  case FAdd: case FSub: case FMul: case FDiv: case FNeg: case FAbs: case Sqrt: case FCmp:
    return true;
  case Mul:
    return type == kI16 || type == kI32;
  case ICmp: case SMin: case SMax: case UMin: case UMax: case Abs:
    return type != kI64;
  case Shl: case LShr: case AShr:
    return body.isConstant(body.operand(value, 1)) && type != kI8 &&
           (type != kI64 || body.op(value) != AShr);
  case SIToFP:
    return type == kI32;
  // clang-format on
  default:
    return false;
  }
}

std::optional<Op> reductionBy(Op step) {
  using enum Op;
  for (const Op op : {ReduceAdd, ReduceAnd, ReduceOr, ReduceXor, ReduceSMin, ReduceSMax, ReduceUMin,
                      ReduceUMax}) {
    if (ir::stepOfReduction(op) == step) {
      return op;
    }
  }
  return std::nullopt;
}

class Planner {
public:
  Planner(Unit &unit, const CountedLoop &loop) : unit_(unit), body_(unit.body), loop_(loop) {}

  std::optional<VectorPlan> run() {
    for (const Value phi : phisOf(body_, loop_.header)) {
      if (!seriesOf(body_, loop_, phi) && !addReduction(phi)) {
        return std::nullopt;
      }
    }
    // Backwards, so that all the users of a value have had their say.
    for (size_t index = loop_.round.size(); index-- > 0;) {
      if (!visit(loop_.round[index])) {
        return std::nullopt;
      }
    }
    if (laneSize_ == 0 || !areAccessesIndependent()) {
      return std::nullopt;
    }
    std::ranges::reverse(plan_.steps);
    plan_.bytes = kVectorBytes;
    plan_.lanes = kVectorBytes / laneSize_;
    return std::move(plan_);
  }

private:
  struct Access {
    Value pointer;
    Value object;
    LinearAddress address;
    bool stores = false;
  };

  bool fitsLane(Type type) {
    constexpr std::array kLaneTypes{kI8, kI16, kI32, kI64, kF32, kF64};
    laneSize_ = laneSize_ != 0 ? laneSize_ : type.storeSize();
    return std::ranges::count(kLaneTypes, type) != 0 && type.storeSize() == laneSize_;
  }

  /// Notes that a step takes the value as a vector.
  bool need(Value value) {
    const bool isMask = body_.op(value) == Op::ICmp || body_.op(value) == Op::FCmp;
    const bool varies = loop_.defines(body_, value);
    if (!(isMask && varies) && !fitsLane(body_.type(value))) {
      return false;
    }
    if (!varies || seriesOf(body_, loop_, value)) {
      return true;
    }
    needed_.push_back(value);
    // A lane holds only its own part of a reduction.
    return body_.op(value) != Op::Phi && body_.op(value) != Op::Second;
  }

  bool addReduction(Value phi) {
    const Value next = body_.incoming(phi, loop_.latch);
    const std::optional<Op> ofLanes = reductionBy(body_.op(next));
    if (!ofLanes || !isCheapInLanes(body_, next) ||
        std::ranges::count(body_.operands(next), phi) != 1) {
      return false;
    }
    const Value term = body_.operand(next, body_.operand(next, 0) == phi ? 1 : 0);
    plan_.reductions.push_back({phi, next, term, *ofLanes});
    return fitsLane(body_.type(phi)) && need(term);
  }

  bool addAccess(Value value, Value pointer) {
    const std::optional<Location> location = plainAccess(unit_.module, body_, value);
    const std::optional<LinearAddress> address =
        linearAddressOf(unit_, {loop_.before, loop_.header, loop_.latch}, pointer);
    if (!location || !address || address->stream.moving.y ||
        !body_.isConstant(address->induction.step)) {
      return false;
    }
    const Value step = address->induction.step;
    const auto stride = static_cast<uint64_t>(
        ir::asSigned(body_.bits(step), body_.type(step).bits()) * address->stream.moving.factor);
    accesses_.push_back({pointer, location->object, *address, body_.op(value) == Op::Store});
    return stride == location->type.storeSize();
  }

  bool visit(Value value) {
    const Op op = body_.op(value);
    if (op != Op::Store && std::ranges::count(needed_, value) == 0) {
      return !body_.hasEffect(value);
    }
    plan_.steps.push_back(value);
    if (op == Op::Store) {
      const Value stored = body_.operand(value, 0);
      return fitsLane(body_.type(stored)) && need(stored) &&
             addAccess(value, body_.operand(value, 1));
    }
    if (op == Op::Load) {
      return addAccess(value, body_.operand(value, 0));
    }
    return ir::info(op).isComputation() && isCheapInLanes(body_, value) &&
           std::ranges::all_of(body_.operands(value), [&](Value input) { return need(input); });
  }

  /// No lane may touch what another lane of the same vector stores.
  bool areIndependent(const Access &one, const Access &other) {
    if ((!one.stores && !other.stores) ||
        (one.object && other.object && one.object != other.object)) {
      return true;
    }
    if (one.address.stream == other.address.stream) {
      const uint64_t distance = one.address.offset - other.address.offset;
      return distance == 0 || std::min(distance, -distance) >= kVectorBytes;
    }
    if (std::ranges::count(plan_.checks, std::pair(one.pointer, other.pointer)) == 0) {
      plan_.checks.emplace_back(one.pointer, other.pointer);
    }
    return plan_.checks.size() <= kMostChecks;
  }

  bool areAccessesIndependent() {
    for (size_t one = 0; one < accesses_.size(); ++one) {
      for (size_t other = 0; other < one; ++other) {
        if (!areIndependent(accesses_[one], accesses_[other])) {
          return false;
        }
      }
    }
    return true;
  }

  Unit &unit_;
  const ir::Body &body_;
  const CountedLoop &loop_;
  VectorPlan plan_;
  unsigned laneSize_ = 0;
  ScratchVector<Value> needed_;
  ScratchVector<Access> accesses_;
};

} // namespace

std::optional<Series> seriesOf(const ir::Body &body, const CountedLoop &loop, Value value) {
  Series series{.phi = body.op(value) == Op::Trunc ? body.operand(value, 0) : value};
  if (body.op(series.phi) == Op::Add && body.isConstant(body.operand(series.phi, 1))) {
    series.offset = body.bits(body.operand(series.phi, 1));
    series.phi = body.operand(series.phi, 0);
  }
  if (body.op(series.phi) != Op::Phi || body.blockOf(series.phi) != loop.header ||
      !body.type(series.phi).isScalar()) {
    return std::nullopt;
  }
  const std::optional<Bits> step =
      constantAddedTo(body, body.incoming(series.phi, loop.latch), series.phi);
  series.step = step.value_or(0);
  return step ? std::optional(series) : std::nullopt;
}

std::optional<VectorPlan> planVectors(Unit &unit, const CountedLoop &loop) {
  return Planner(unit, loop).run();
}

} // namespace lockstep::opt
