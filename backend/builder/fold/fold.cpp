#include "backend/builder/fold/fold.h"

#include "backend/ir/bits.h"
#include "backend/ir/packing.h"
#include "backend/ir/related_ops.h"

#include <array>
#include <vector>

// Takes constants apart into lanes, and folds the ops that move lanes about.
namespace lockstep::builder {
namespace {

using ir::Shape;
using Lanes = std::array<Bits, kMaxLanes>;

class Folder {
public:
  Folder(ir::Body &body, const Expression &expression, ir::ResultTypes types)
      : body_(body), expression_(expression), types_(types) {}

  std::optional<ValuePair> fold() {
    switch (ir::shapeOf(expression_.op)) {
    case Shape::Bitcast:
      return bitcast();
    case Shape::ExtractElement:
    case Shape::InsertElement:
      return accessElement();
    case Shape::Shuffle:
      return shuffle();
    case Shape::IntReduce:
    case Shape::FloatReduce:
      return reduce(lanes(0).front(), lanes(0).subspan(1));
    case Shape::OrderedReduce:
      return reduce(lanes(0).front(), lanes(1));
    default:
      return laneByLane();
    }
  }

private:
  Type type(size_t operand) const { return body_.type(expression_.operands[operand]); }
  std::span<const Bits> lanes(size_t operand) const {
    return body_.lanes(expression_.operands[operand]);
  }
  Value constant(Type type, std::span<const Bits> lanes) {
    return body_.constant(type, lanes.first(type.lanes()));
  }

  std::optional<ValuePair> laneByLane() {
    Lanes first;
    Lanes second;
    for (unsigned lane = 0; lane < types_.first.lanes(); ++lane) {
      LaneOperands operands{};
      for (size_t index = 0; index < expression_.count; ++index) {
        operands[index] = lanes(index)[type(index).isVector() ? lane : 0];
      }
      const std::optional<LaneResults> results = foldLane(operands);
      if (!results) {
        return std::nullopt;
      }
      first[lane] = results->first;
      second[lane] = results->second;
    }
    return ValuePair{constant(types_.first, first),
                     types_.second.isVoid() ? Value{} : constant(types_.second, second)};
  }

  std::optional<LaneResults> foldLane(const LaneOperands &operands) const {
    const Op op = expression_.op;
    const Predicate predicate = expression_.details.predicate;
    const auto [x, y, z] = operands;
    switch (ir::shapeOf(op)) {
    case Shape::IntCompare:
      return LaneResults{compareIntegers(predicate, type(0).bits(), x, y)};
    case Shape::FloatCompare:
      return LaneResults{compareFloats(predicate, type(0).element(), x, y)};
    case Shape::Select:
      return LaneResults{x != 0 ? y : z};
    case Shape::Identity:
    case Shape::Splat:
      return LaneResults{x};
    case Shape::PtrAdd:
      return LaneResults{x + static_cast<Bits>(ir::asSigned(y, type(1).bits())) *
                                 expression_.details.immediate};
    default:
      break;
    }
    if (ir::isCast(op)) {
      return LaneResults{foldCast(op, type(0).element(), types_.first.element(), x)};
    }
    return type(0).isFloat() ? foldFloat(op, type(0).element(), operands)
                             : foldInteger(op, type(0).bits(), operands);
  }

  ValuePair bitcast() {
    std::array<uint8_t, kMaxVectorBits / kBitsPerByte> bytes{};
    ir::packLanes(type(0), lanes(0), bytes);
    return {constant(types_.first, ir::unpackLanes(types_.first, bytes))};
  }

  std::optional<ValuePair> accessElement() {
    const Bits index = lanes(expression_.count - 1).front();
    if (index >= type(0).lanes()) {
      return std::nullopt;
    }
    std::vector<Bits> vector(lanes(0).begin(), lanes(0).end());
    Bits &element = vector[static_cast<size_t>(index)];
    if (expression_.op == Op::ExtractElement) {
      return ValuePair{body_.constant(types_.first, element)};
    }
    element = lanes(1).front();
    return ValuePair{constant(types_.first, vector)};
  }

  ValuePair shuffle() {
    const size_t each = type(0).lanes();
    std::vector<Bits> picked;
    for (const Bits pick : lanes(2)) {
      const auto index = static_cast<size_t>(pick);
      picked.push_back(pick == kPoisonLane ? 0 : lanes(index / each)[index % each]);
    }
    return {constant(types_.first, picked)};
  }

  ValuePair reduce(Bits total, std::span<const Bits> rest) {
    const Op step = ir::stepOfReduction(expression_.op);
    const Type element = types_.first;
    for (const Bits lane : rest) {
      const LaneResults next = element.isFloat()
                                   ? foldFloat(step, element, {total, lane})
                                   : *foldInteger(step, element.bits(), {total, lane});
      total = next.first & ir::lowMask(element.bits());
    }
    return {body_.constant(element, total)};
  }

  ir::Body &body_;
  const Expression &expression_;
  ir::ResultTypes types_;
};

} // namespace

std::optional<ValuePair> foldConstants(ir::Body &body, const Expression &expression,
                                       ir::ResultTypes types) {
  return Folder(body, expression, types).fold();
}

} // namespace lockstep::builder
