#include "generators/writer/expressions.h"

#include "backend/ir/typing.h"
#include "generators/writer/shuffle_masks.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

using ir::Shape;

constexpr unsigned kStepAttempts = 24;
constexpr unsigned kTypeAttempts = 8;

/// Whether the op has no single result for some floats, so that guesses will not do as samples.
bool isPickyAboutFloats(Op op) {
  return op == Op::FPToSI || op == Op::FPToUI || op == Op::Bitcast || op == Op::CopySign ||
         op == Op::MinNum || op == Op::MaxNum || op == Op::ReduceMinNum || op == Op::ReduceMaxNum;
}

/// What a flag is mostly wanted for. Arithmetic on `i1` would soon leave nothing else.
bool consumesFlag(Op op) {
  return op == Op::Select || op == Op::And || op == Op::Or || op == Op::Xor || ir::isCast(op) ||
         ir::shapeOf(op) == Shape::IntReduce || op == Op::Shuffle;
}

} // namespace

bool takesAsChiefOperand(Op op, Type type) {
  switch (ir::shapeOf(op)) {
  case Shape::IntUnary:
  case Shape::IntBinary:
  case Shape::IntTernary:
  case Shape::Overflow:
  case Shape::IntCompare:
  case Shape::IntNarrow:
  case Shape::IntWiden:
  case Shape::IntToFloat:
    return type.isInteger();
  case Shape::ByteSwap:
    return type.isInteger() && type.bits() % kI16.bits() == 0;
  case Shape::FloatUnary:
  case Shape::FloatBinary:
  case Shape::FloatTernary:
  case Shape::FloatCompare:
  case Shape::FloatNarrow:
  case Shape::FloatWiden:
  case Shape::FloatToInt:
    return type.isFloat();
  case Shape::Ldexp:
  case Shape::Frexp:
    return type.isFloat() && type.withElement(kI32).isValid();
  case Shape::Splat:
    return type.isScalar();
  case Shape::ExtractElement:
  case Shape::Shuffle:
    return type.isVector();
  case Shape::IntReduce:
    return type.isVector() && type.isInteger();
  case Shape::FloatReduce:
  case Shape::OrderedReduce:
    return type.isVector() && type.isFloat();
  case Shape::Select:
  case Shape::Identity:
  case Shape::Bitcast:
  case Shape::InsertElement:
    return true;
  default:
    return false;
  }
}

bool isShift(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

Predicate drawPredicate(Random &random, Type type) {
  return random.pick(type.isFloat() ? ir::floatPredicates() : ir::integerPredicates());
}

Flags drawFlags(Random &random, Op op) {
  // It is what front ends write, and older releases have no other.
  if (op == Op::PtrAdd && random.oneIn(2)) {
    return kInBounds;
  }
  const auto allowed = static_cast<Flags>(ir::info(op).allowedFlags & ~kVolatile);
  const auto some = static_cast<Flags>(allowed & random.next());
  return some != kNoFlags ? some : allowed;
}

Expressions::Expressions(Operands &operands)
    : operands_(operands), writer_(operands.writer()), random_(operands.writer().random()) {}

Value Expressions::partner(Value x) {
  if (random_.percent(operands_.swarm().reuse)) {
    return x;
  }
  const Value y = operands_.any(writer_.typeOf(x));
  return y != x ? y : operands_.constant(writer_.typeOf(x));
}

std::optional<Instruction> Expressions::draftBinary(Op op, Value x) {
  const Type type = writer_.typeOf(x);
  if (isShift(op) && !(reckless_ && random_.oneIn(2))) {
    const bool isCount = writer_.always(x, [&](Bits bits) { return bits < type.bits(); });
    if (random_.oneIn(isCount ? 2 : 16)) {
      return Instruction{op, {operands_.any(type), operands_.keepBelow(x, type.bits())}};
    }
    const Value shifted = writer_.isSubject() && random_.oneIn(8) ? operands_.constant(type) : x;
    return Instruction{op,
                       {shifted, shifted == x ? operands_.below(type, type.bits())
                                              : operands_.variableBelow(type, type.bits())}};
  }
  Value y = partner(x);
  if (random_.oneIn(writer_.body().isConstant(y) && ir::info(op).has(ir::kCommutative) ? 8 : 3)) {
    std::swap(x, y);
  }
  if (ir::info(op).has(ir::kMayTrap)) {
    y = operands_.keepDivisible(x, y, op != Op::UDiv && op != Op::URem);
  }
  return y ? std::optional(Instruction{op, {x, y}}) : std::nullopt;
}

Instruction Expressions::draftTernary(Op op, Value x) {
  const Type type = writer_.typeOf(x);
  Value y = type.isInteger() && random_.oneIn(2) ? x : partner(x);
  const Value z =
      type.isInteger() && random_.oneIn(2) ? operands_.below(type, type.bits()) : partner(x);
  if (random_.oneIn(2)) {
    std::swap(x, y);
  }
  return random_.oneIn(4) ? Instruction{op, {z, y, x}} : Instruction{op, {x, y, z}};
}

Instruction Expressions::draftComparison(Value x) {
  const Type type = writer_.typeOf(x);
  Value y;
  if (random_.oneIn(4)) {
    y = writer_.builder().constant(type, 0);
  } else if (random_.oneIn(4) && writer_.always(x, [](Bits) { return true; })) {
    y = operands_.constant(type, writer_.anySample(x));
  } else {
    y = partner(x);
  }
  if (random_.oneIn(4)) {
    std::swap(x, y);
  }
  if (type.isFloat()) {
    return {Op::FCmp, {x, y}, {.predicate = random_.pick(ir::floatPredicates())}};
  }
  const Predicate predicate = random_.oneIn(8) ? random_.pick({Predicate::Eq, Predicate::Ne})
                                               : random_.pick(ir::integerPredicates());
  return {Op::ICmp, {x, y}, {.predicate = predicate}};
}

Instruction Expressions::draftSelect(Value x) {
  Value flag = x;
  const Type given = writer_.typeOf(x);
  if (given.element() != kI1 || random_.oneIn(8)) {
    flag = random_.oneIn(2) ? comparison(x)
                            : condition(random_.oneIn(4) ? kI1 : given.withElement(kI1));
  } else {
    const Type type = operands_.anyType();
    const Type fitting = given.isVector() ? given.withElement(type.element()) : type;
    x = operands_.any(fitting.isValid() ? fitting : given.withElement(kI8));
  }
  Value y = partner(x);
  // Choosing between what was compared is how min, max, abs and clamps are spelt.
  const ir::Body &body = writer_.body();
  if ((body.op(flag) == Op::ICmp || body.op(flag) == Op::FCmp) && random_.oneIn(2)) {
    const Value compared = random_.pick(body.operands(flag));
    y = compared != x && writer_.typeOf(compared) == writer_.typeOf(x) ? compared : y;
  }
  if (random_.oneIn(2)) {
    std::swap(x, y);
  }
  return {Op::Select, {flag, x, y}};
}

std::optional<Instruction> Expressions::draftCast(Op op, Value x) {
  const Type from = writer_.typeOf(x);
  const Dialect &dialect = operands_.swarm().dialect;
  for (unsigned attempt = 0; attempt < kTypeAttempts; ++attempt) {
    Type element = operands_.anyType().element();
    if (attempt > 1 || random_.oneIn(4)) {
      element = random_.oneIn(2) ? drawFloat(random_, dialect) : drawInteger(random_, dialect);
    }
    const Type to = from.withElement(op == Op::Trunc && random_.oneIn(8) ? kI1 : element);
    if (to.isValid() && ir::isValidCast(op, from, to)) {
      return Instruction{op, {x}, {}, to};
    }
  }
  return std::nullopt;
}

std::optional<Instruction> Expressions::draftBitcast(Value x) {
  const Type from = writer_.typeOf(x);
  const Swarm &swarm = operands_.swarm();
  const unsigned size = from.totalBits();
  for (unsigned attempt = 0; attempt < kTypeAttempts; ++attempt) {
    const unsigned bits =
        swarm.theme.vectors > 0 ? random_.pick({size, from.bits(), 1U, 8U, 16U, 32U, 64U}) : size;
    const bool isFloat = swarm.theme.floats > 0 && random_.oneIn(2);
    const Type element = isFloat ? Type::floating(bits) : Type::integer(bits);
    const Type to = bits == size ? element : Type::vector(element, size / bits);
    const bool inDialect =
        (element != kF16 || swarm.dialect.halves) && (bits <= 64 || swarm.dialect.wideIntegers);
    if (to.isValid() && to != from && to.totalBits() == size && inDialect) {
      return Instruction{Op::Bitcast, {x}, {}, to};
    }
  }
  return std::nullopt;
}

std::optional<Instruction> Expressions::draftLaneAccess(Op op, Value x) {
  const Type given = writer_.typeOf(x);
  Type type = given;
  if (!given.isVector()) {
    type = operands_.anyType();
    if (!type.isVector() || type.element() != given) {
      type = drawVector(random_, operands_.swarm().dialect, given);
    }
  }
  if (op == Op::Splat) {
    return Instruction{op, {x}, {}, type};
  }
  const Value index = operands_.below(random_.pick({kI8, kI32, kI32, kI64}), type.lanes());
  if (op == Op::ExtractElement) {
    return Instruction{op, {x, index}};
  }
  Value vector = x;
  if (!given.isVector()) {
    vector = reckless_ ? writer_.builder().poison(type) : operands_.any(type);
  }
  const Value element = given.isVector() ? operands_.any(type.element()) : x;
  return Instruction{op, {vector, element, index}};
}

Instruction Expressions::draftShuffle(Value x) {
  const Type type = writer_.typeOf(x);
  const unsigned lanes = type.lanes();
  const unsigned most = std::min(kMaxLanes, kMaxVectorBits / type.bits());
  const unsigned odd =
      operands_.swarm().dialect.oddLaneCounts ? random_.between(1, lanes + 1) : lanes;
  const unsigned count =
      std::min(most, random_.pick({lanes, lanes, lanes, lanes, 2 * lanes, (lanes + 1) / 2, odd}));
  std::vector<Bits> mask = drawShuffleMask(random_, lanes, count);
  Builder &builder = writer_.builder();
  Value y;
  if (random_.oneIn(4)) {
    y = random_.oneIn(4) ? builder.undef(type) : builder.poison(type);
    for (Bits &pick : mask) {
      pick %= lanes;
    }
  } else {
    y = random_.oneIn(8) ? builder.constant(type, 0) : partner(x);
  }
  if (reckless_) {
    mask[random_.below(count)] = kPoisonLane;
  }
  return {Op::Shuffle, {x, y, builder.constant(Type::vector(kI8, count), mask)}};
}

std::optional<Instruction> Expressions::draft(Op op, Value x) {
  const Type type = writer_.typeOf(x);
  switch (ir::shapeOf(op)) {
  case Shape::IntBinary:
  case Shape::Overflow:
  case Shape::FloatBinary:
    return draftBinary(op, x);
  case Shape::IntTernary:
  case Shape::FloatTernary:
    return draftTernary(op, x);
  case Shape::IntCompare:
  case Shape::FloatCompare:
    return draftComparison(x);
  case Shape::Select:
    return draftSelect(x);
  case Shape::Ldexp:
    return Instruction{op, {x, operands_.any(type.withElement(kI32))}};
  case Shape::OrderedReduce:
    return Instruction{op, {operands_.any(type.element()), x}};
  case Shape::Bitcast:
    return draftBitcast(x);
  case Shape::Splat:
  case Shape::ExtractElement:
  case Shape::InsertElement:
    return draftLaneAccess(op, x);
  case Shape::Shuffle:
    return draftShuffle(x);
  default:
    return ir::isCast(op) ? draftCast(op, x) : Instruction{op, {x}};
  }
}

Value Expressions::write(Instruction instruction) {
  const auto isGuessedFloat = [&](Value operand) {
    return writer_.typeOf(operand).isFloat() && !writer_.isCertain(operand);
  };
  if (isPickyAboutFloats(instruction.op) &&
      std::ranges::any_of(instruction.operands, isGuessedFloat)) {
    return {};
  }
  const Swarm &swarm = operands_.swarm();
  // Few floats fit an integer, so such a conversion would otherwise hardly ever be written.
  const bool narrowDomain = ir::shapeOf(instruction.op) == Shape::FloatToInt;
  const Tolerance tolerance{narrowDomain ? std::min(swarm.anchorsKept, 2U) : swarm.anchorsKept,
                            random_.oneIn(4), reckless_};
  if (ir::info(instruction.op).allowedFlags != kNoFlags &&
      (reckless_ || random_.percent(swarm.flags))) {
    instruction.details.flags = drawFlags(random_, instruction.op);
    if (const Value value = writer_.tryEmit(instruction, tolerance)) {
      return operands_.add(value);
    }
    instruction.details.flags = kNoFlags;
  }
  const Value value = writer_.tryEmit(instruction, tolerance);
  return value ? operands_.add(value) : value;
}

Value Expressions::apply(Op op, Value x) {
  if (!takesAsChiefOperand(op, writer_.typeOf(x))) {
    return {};
  }
  std::optional<Instruction> instruction = draft(op, x);
  return instruction ? write(std::move(*instruction)) : Value{};
}

/// The same instruction again, or a sibling on the same operands, as `sub` is to `icmp`.
Value Expressions::repeat(Value original) {
  const ir::Body &body = writer_.body();
  original = body.definition(original);
  const ir::OpInfo &info = ir::info(body.op(original));
  if (!info.isComputation()) {
    return {};
  }
  Instruction again{
      info.op, {}, {.predicate = body.details(original).predicate}, body.type(original)};
  again.operands.assign(body.operands(original).begin(), body.operands(original).end());
  const bool certain =
      std::ranges::all_of(again.operands, [&](Value value) { return writer_.isCertain(value); });
  const Op sibling = random_.pick(operands_.swarm().ops);
  if (certain && again.operands.size() == 2 && !random_.oneIn(4)) {
    if (ir::operandCount(ir::shapeOf(sibling)) == 2 && random_.oneIn(2)) {
      again.op = sibling;
      again.details = {};
    }
    if (again.op == Op::ICmp || again.op == Op::FCmp) {
      again.details.predicate = drawPredicate(random_, writer_.typeOf(again.operands[0]));
    }
    if (random_.oneIn(2)) {
      std::swap(again.operands[0], again.operands[1]);
    }
  }
  return write(std::move(again));
}

Value Expressions::step() {
  const Value x = operands_.recent();
  if (const Value again = random_.percent(2 * operands_.swarm().reuse) ? repeat(x) : Value{}) {
    return again;
  }
  const Value sheltered = random_.percent(operands_.swarm().speculation) ? speculate(x) : Value{};
  return sheltered ? sheltered : extend(x);
}

Value Expressions::join(Value x, Value y) {
  const bool isFloat = writer_.typeOf(x).isFloat();
  for (unsigned attempt = 0; attempt < kStepAttempts; ++attempt) {
    const Op op = random_.pick(operands_.swarm().ops);
    const bool isTotal = !isShift(op) && !ir::info(op).has(ir::kMayTrap);
    if (isTotal && ir::shapeOf(op) == (isFloat ? Shape::FloatBinary : Shape::IntBinary)) {
      if (const Value value = write({op, {x, y}})) {
        return value;
      }
    }
  }
  return operands_.add(writer_.emit(isFloat ? Op::FAdd : Op::Add, x, y));
}

Value Expressions::extend(Value x) {
  for (unsigned attempt = 1; attempt <= kStepAttempts; ++attempt) {
    const Op op = random_.pick(operands_.swarm().ops);
    if (writer_.typeOf(x).bits() > 1 || consumesFlag(op) || random_.oneIn(8)) {
      if (const Value value = apply(op, x)) {
        return value;
      }
    }
    if (attempt % 8 == 0) {
      x = operands_.variable(operands_.anyType());
    }
  }
  return {};
}

void Expressions::steps(unsigned count) {
  for (; count > 0; --count) {
    step();
  }
}

Value Expressions::comparison(Value x) {
  const Instruction instruction = draftComparison(x);
  const Value value = write(instruction);
  return value ? value : writer_.emit(instruction);
}

Value Expressions::condition(Type type) {
  Value flag;
  for (const Value value : operands_.inScope()) {
    if (writer_.typeOf(value) == type && (!writer_.isUsed(value) || random_.oneIn(8))) {
      flag = value;
    }
  }
  if (flag) {
    return flag;
  }
  Value x = operands_.recent();
  if (writer_.typeOf(x).withElement(kI1) != type) {
    const Type compared = type.withElement(operands_.anyType().element());
    x = operands_.variable(compared.isValid() ? compared : type.withElement(kI8));
  }
  return comparison(x);
}

} // namespace lockstep::generators
