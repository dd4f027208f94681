#include "generators/edit/retype.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "generators/edit/body_copy.h"
#include "generators/edit/walk.h"

#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

/// How far from a landmark a number may lie and still be taken to mean it.
constexpr Bits kNear = 2;

Bits moveHighBits(Bits bits, unsigned from, unsigned to) {
  if (to < from) {
    return bits >> (from - to);
  }
  const Bits fill = (bits & 1U) != 0 ? ir::lowMask(to - from) : 0;
  return bits << (to - from) | fill;
}

Bits moveLandmark(Bits bits, unsigned from, unsigned to) {
  const auto landmarks = std::to_array<std::pair<Bits, Bits>>({
      {0, 0},
      {ir::signBit(from), ir::signBit(to)},
      {from, to},
      {from / 2, to / 2},
      {Bits{1} << (from / 2), Bits{1} << (to / 2)},
  });
  for (const auto [old, counterpart] : landmarks) {
    if (((bits - old + kNear) & ir::lowMask(from)) <= 2 * kNear) {
      return counterpart + static_cast<Bits>(ir::asSigned(bits - old, from));
    }
  }
  if (bits < from) {
    return bits * to / from;
  }
  // Any other number keeps its sign and its low bits.
  const Bits sign = (bits & ir::signBit(from)) != 0 ? ir::signBit(to) : 0;
  return sign | (static_cast<Bits>(ir::asSigned(bits, from)) & ir::lowMask(to - 1));
}

Bits carryLane(Bits bits, Type from, Type to, Carry carry) {
  if (from.isFloat()) {
    return carry == Carry::HighBits ? moveHighBits(bits, from.bits(), to.bits())
                                    : ir::fromDouble(to, ir::toDouble(from, bits));
  }
  switch (carry) {
  case Carry::LowBits:
    return static_cast<Bits>(ir::asSigned(bits, from.bits()));
  case Carry::Landmark:
    return moveLandmark(bits, from.bits(), to.bits());
  case Carry::HighBits:
    return moveHighBits(bits, from.bits(), to.bits());
  case Carry::Unsigned:
    return bits;
  }
  std::unreachable();
}

Signature retypeSignature(Signature signature, const Retyping &retyping) {
  for (std::vector<Param> *list : {&signature.params, &signature.results}) {
    for (Param &param : *list) {
      param.type = retyping.apply(param.type);
    }
  }
  return signature;
}

/// Retypes one body, and mends what a plain change of types would break.
class BodyRetyper {
public:
  BodyRetyper(const ir::Body &source, ir::Body &target, const Retyping &retyping, CopyRules rules)
      : source_(source), target_(target), retyping_(retyping),
        copy_(source, target, std::move(rules)) {}

  void run() {
    copy_.copyBlocks();
    std::vector<Value> replacements(target_.valueCount());
    for (const Value original : instructionsOf(source_)) {
      const Value instruction = copy_.valueFor(original);
      if (const Value operand = idleOperand(instruction)) {
        replacements[instruction.index] = operand;
        target_.remove(instruction);
      } else {
        mendLaneNumbers(original, instruction);
      }
    }
    target_.replaceUses(replacements);
  }

private:
  /// The operand that an instruction now merely passes on, if any.
  Value idleOperand(Value instruction) const {
    const Op op = target_.op(instruction);
    const ir::Shape shape = ir::shapeOf(op);
    const bool passesFirst = ir::isCast(op) || op == Op::Splat || op == Op::ExtractElement ||
                             shape == ir::Shape::IntReduce || shape == ir::Shape::FloatReduce;
    if (!passesFirst && op != Op::InsertElement) {
      return {};
    }
    const Value operand = target_.operand(instruction, passesFirst ? 0 : 1);
    return target_.type(operand) == target_.type(instruction) ? operand : Value{};
  }

  /// The lane of a new vector for a lane of the old one.
  Bits movedLane(Bits lane, Type oldVector) const {
    const unsigned lanes = retyping_.apply(oldVector).lanes();
    const unsigned first = lanes == oldVector.lanes() ? 0 : retyping_.firstLane;
    return (lane + oldVector.lanes() - first) % oldVector.lanes() % lanes;
  }

  void mendLaneNumbers(Value original, Value instruction) {
    const Op op = source_.op(original);
    if (op != Op::Shuffle && op != Op::ExtractElement && op != Op::InsertElement) {
      return;
    }
    const size_t position = source_.operands(original).size() - 1;
    const Value number = source_.operand(original, position);
    const Type vector = source_.type(source_.operand(original, 0));
    if (op == Op::Shuffle) {
      target_.setOperand(instruction, position, movedMask(number, vector));
    } else if (source_.isConstant(number)) {
      const Type type = retyping_.apply(source_.type(number));
      target_.setOperand(instruction, position,
                         target_.constant(type, movedLane(source_.bits(number), vector)));
    }
  }

  Value movedMask(Value mask, Type vector) {
    Retyping onlyLanes = retyping_;
    onlyLanes.fromElement = kVoid;
    const auto lanes = source_.lanes(mask);
    oracle::Datum moved =
        onlyLanes.apply({source_.type(mask), {lanes.begin(), lanes.end()}}, Carry::LowBits);
    for (Bits &lane : moved.lanes) {
      if (lane != kPoisonLane) {
        const unsigned offset = lane >= vector.lanes() ? onlyLanes.apply(vector).lanes() : 0;
        lane = offset + movedLane(lane, vector);
      }
    }
    return target_.constant(moved.type, moved.lanes);
  }

  const ir::Body &source_;
  ir::Body &target_;
  const Retyping &retyping_;
  BodyCopy copy_;
};

} // namespace

Type Retyping::apply(Type type) const {
  if (!type.isInteger() && !type.isFloat()) {
    return type;
  }
  const Type element = type.element() == fromElement ? toElement : type.element();
  const unsigned oldLanes = type.isVector() ? type.lanes() : 0;
  const unsigned lanes = oldLanes == fromLanes ? toLanes : oldLanes;
  const Type changed = lanes == 0 ? element : Type::vector(element, lanes);
  return changed.isValid() ? changed : type;
}

oracle::Datum Retyping::apply(const oracle::Datum &datum, Carry carry) const {
  oracle::Datum changed{.type = apply(datum.type), .base = datum.base, .function = datum.function};
  const Type from = datum.type.element();
  const Type to = changed.type.element();
  const unsigned first = changed.type.lanes() == datum.type.lanes() ? 0 : firstLane;
  for (unsigned lane = 0; lane < changed.type.lanes(); ++lane) {
    const Bits bits = datum.lanes[(first + lane) % datum.lanes.size()];
    changed.lanes.push_back(from == to ? bits
                                       : carryLane(bits, from, to, carry) & ir::lowMask(to.bits()));
  }
  return changed;
}

Module retype(const Module &module, const Retyping &retyping, Carry constants) {
  Module result = module;
  const auto signature = [&](SignatureId id) {
    return result.addSignature(retypeSignature(module.signature(id), retyping));
  };
  const auto type = [&](Type old) { return retyping.apply(old); };
  for (const FunctionId function : ir::functionsOf(module)) {
    if (!module.isDefined(function)) {
      continue;
    }
    result.function(function).signature = signature(module.function(function).signature);
    const ir::Body &source = module.body(function);
    ir::Body &target = result.body(function) = ir::Body();
    const auto constant = [&](Value leaf) {
      if (!source.isConstant(leaf)) {
        return Value{};
      }
      const auto lanes = source.lanes(leaf);
      const oracle::Datum datum =
          retyping.apply({source.type(leaf), {lanes.begin(), lanes.end()}}, constants);
      return target.constant(datum.type, datum.lanes);
    };
    BodyRetyper(source, target, retyping, {constant, type, signature}).run();
  }
  return result;
}

} // namespace lockstep::generators
