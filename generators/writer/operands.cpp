#include "generators/writer/operands.h"

#include "backend/ir/bits.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace lockstep::generators {
namespace {

/// Beyond the swarm's limit, a restricted argument is still better than a guard.
constexpr unsigned kSpareArguments = 5;

} // namespace

Operands::Operands(FunctionWriter &writer, Swarm swarm)
    : writer_(writer), builder_(writer.builder()), random_(writer.random()),
      swarm_(std::move(swarm)) {
  for (const Value argument : writer.arguments()) {
    if (!writer.typeOf(argument).isPointer()) {
      scope_.push_back(argument);
    }
  }
}

Value Operands::add(Value value) {
  scope_.push_back(value);
  if (const Value second = writer_.body().second(value)) {
    scope_.push_back(second);
  }
  return value;
}

Type Operands::integerType() {
  const Type type = anyType().element();
  return type.isInteger() ? type : drawInteger(random_, swarm_.dialect);
}

Param Operands::param(Type type) {
  const bool narrow = type.isInteger() && type.isScalar() && type.bits() <= kI32.bits();
  if (narrow && random_.percent(swarm_.extensions)) {
    return {type, random_.pick({Extension::Sign, Extension::Zero})};
  }
  return type;
}

Value Operands::constant(Type type) {
  return constant(type, drawLanes(random_, type, [&] { return constants_.draw(random_, type); }));
}

Value Operands::constant(Type type, std::span<const Bits> lanes) {
  constants_.remember(type, lanes);
  return builder_.constant(type, lanes);
}

Value Operands::throughMemory(Value value) {
  const Type type = writer_.typeOf(value);
  const uint16_t size = ir::naturalAlignment(type);
  const Value place = random_.oneIn(2)
                          ? builder_.slot(type)
                          : builder_.address(writer_.owner().addGlobal(kI8, size, size));
  // Without `volatile`, even a code generator forwards the store.
  builder_.store(value, place, {.isVolatile = random_.oneIn(2)});
  const Value loaded = builder_.load(type, place, {.isVolatile = random_.oneIn(2)});
  writer_.equate(loaded, value);
  return loaded;
}

void Operands::startAfresh() {
  scope_.clear();
  constants_ = {};
  for (Argument &argument : arguments_) {
    argument.isTaken = false;
  }
}

Value Operands::takeArgument(Param param, Domain domain) {
  for (Argument &argument : arguments_) {
    if (!argument.isTaken && writer_.typeOf(argument.value) == param.type &&
        argument.domain == domain) {
      argument.isTaken = true;
      return argument.value;
    }
  }
  return arguments_.emplace_back(writer_.addArgument(param, domain), domain).value;
}

Value Operands::fresh(Type type, Domain domain) {
  const unsigned spare = domain.kind == Domain::Kind::Any ? 0 : kSpareArguments;
  const size_t taken =
      writer_.arguments().size() - std::ranges::count(arguments_, false, &Argument::isTaken);
  if (!writer_.isSubject() || taken >= swarm_.maxArguments + spare) {
    return {};
  }
  const Type wide = type.withElement(type.bits() < kI32.bits() && random_.oneIn(2) ? kI32 : kI64);
  Value value;
  if (type.isInteger() && wide.bits() > type.bits() && random_.percent(swarm_.dirtyLeaves)) {
    domain.lowBits = domain.lowBits != 0 ? domain.lowBits : type.bits();
    value = writer_.cast(Op::Trunc, takeArgument(wide, domain), type);
  } else {
    value = takeArgument(param(type), domain);
  }
  return add(random_.percent(swarm_.loadedLeaves) ? throughMemory(value) : value);
}

Value Operands::find(Type type) {
  const bool wantUnused = random_.oneIn(2);
  const size_t start = scope_.empty() ? 0 : random_.below(scope_.size());
  Value found;
  for (size_t step = 0; step < scope_.size(); ++step) {
    const Value value = scope_[(start + step) % scope_.size()];
    if (writer_.typeOf(value) == type) {
      found = value;
      if (!wantUnused || !writer_.isUsed(value)) {
        break;
      }
    }
  }
  return found;
}

Value Operands::variable(Type type) {
  if (random_.percent(swarm_.constantLeaves)) {
    return constant(type);
  }
  const Value found = find(type);
  if (found && random_.oneIn(2)) {
    return found;
  }
  if (const Value value = fresh(type)) {
    return value;
  }
  if (found) {
    return found;
  }
  if (!scope_.empty()) {
    return add(convert(random_.pick(scope_), type));
  }
  for (const Value argument : writer_.arguments()) {
    if (!writer_.typeOf(argument).isPointer()) {
      return convert(argument, type);
    }
  }
  return constant(type);
}

Value Operands::recent() {
  if (scope_.empty() || random_.oneIn(8)) {
    return variable(anyType());
  }
  if (random_.oneIn(2)) {
    return scope_.back();
  }
  const Value value = random_.pick(scope_);
  const auto unused = std::find_if(scope_.rbegin(), scope_.rend(),
                                   [&](Value other) { return !writer_.isUsed(other); });
  return unused != scope_.rend() && random_.oneIn(2) ? *unused : value;
}

Value Operands::any(Type type) {
  return random_.percent(swarm_.constantOperands) ? constant(type) : variable(type);
}

Value Operands::convertElements(Value value, Type to) {
  const Type from = writer_.typeOf(value);
  if (from == to) {
    return value;
  }
  if (from.isFloat() != to.isFloat()) {
    const Op op = from.isFloat() ? random_.pick({Op::FPToSISat, Op::FPToUISat})
                                 : random_.pick({Op::SIToFP, Op::UIToFP});
    return writer_.cast(op, value, to);
  }
  if (from.bits() > to.bits()) {
    return writer_.cast(from.isFloat() ? Op::FPTrunc : Op::Trunc, value, to);
  }
  return writer_.cast(from.isFloat() ? Op::FPExt : random_.pick({Op::ZExt, Op::SExt}), value, to);
}

Value Operands::convert(Value value, Type to) {
  const Type from = writer_.typeOf(value);
  if (from.withElement(to.element()) == to) {
    return convertElements(value, to);
  }
  if (from.isVector() && to.isVector() && to.withElement(from.element()).isValid()) {
    const std::vector<Bits> mask =
        drawLanes(random_, to, [&] { return random_.below(from.lanes()); });
    const Value maskValue = builder_.constant(to.withElement(kI8), mask);
    return convertElements(writer_.emit({Op::Shuffle, {value, value, maskValue}}), to);
  }
  if (from.isVector()) {
    const Value lane = builder_.integer(kI32, random_.below(from.lanes()));
    value = writer_.emit(Op::ExtractElement, value, lane);
  }
  value = convertElements(value, to.element());
  return to.isVector() ? writer_.cast(Op::Splat, value, to) : value;
}

Value Operands::below(Type type, uint32_t bound) {
  if (!random_.percent(swarm_.constantOperands) && !random_.percent(swarm_.constantLeaves) &&
      random_.oneIn(writer_.isSubject() ? 2 : 8)) {
    return variableBelow(type, bound);
  }
  return constant(type, drawLanes(random_, type, [&]() -> Bits {
                    const Bits drawn = constants_.draw(random_, type);
                    return drawn < bound && drawn != 0 ? drawn : random_.below(bound);
                  }));
}

Value Operands::variableBelow(Type type, uint32_t bound) {
  const auto inRange = [&](Bits bits) { return bits < bound; };
  Value bare;
  for (const Value value : scope_) {
    if (writer_.typeOf(value) == type && writer_.always(value, inRange)) {
      bare = value;
    }
  }
  if (!bare || random_.oneIn(2)) {
    const Value value = random_.oneIn(8) ? Value{} : fresh(type, Domain::below(bound));
    bare = value ? value : bare;
  }
  return bare ? bare : keepBelow(variable(type), bound);
}

Value Operands::keepBelow(Value value, uint32_t bound) {
  const Type type = writer_.typeOf(value);
  if (bound > ir::lowMask(type.bits()) ||
      writer_.always(value, [&](Bits bits) { return bits < bound; })) {
    return value;
  }
  if (random_.oneIn(8)) {
    return writer_.emit(Op::UMin, value, builder_.integer(type, bound - 1));
  }
  if (random_.oneIn(std::has_single_bit(bound) ? 16 : 2)) {
    return writer_.emit(Op::URem, value, builder_.integer(type, bound));
  }
  return writer_.emit(Op::And, value, builder_.integer(type, std::bit_floor(bound) - 1));
}

Value Operands::keepDivisible(Value dividend, Value divisor, bool isSigned) {
  const Type type = writer_.typeOf(divisor);
  const Bits least = ir::signBit(type.bits());
  const bool mayOverflow =
      isSigned && !writer_.always(dividend, [&](Bits bits) { return bits != least; });
  const auto divides = [&](Bits bits) {
    return bits != 0 && (!mayOverflow || bits != ir::lowMask(type.bits()));
  };
  if (writer_.always(divisor, divides)) {
    return divisor;
  }
  if (type.bits() == 1 && mayOverflow) {
    return {};
  }
  if (writer_.body().isConstant(divisor)) {
    std::vector<Bits> lanes = writer_.anySample(divisor);
    std::ranges::replace_if(lanes, std::not_fn(divides), 1);
    return constant(type, lanes);
  }
  const Value other = random_.oneIn(4) ? Value{} : fresh(type, Domain::nonZero());
  if (other && writer_.always(other, divides)) {
    return other;
  }
  if (!writer_.isCertain(divisor) && random_.oneIn(2)) {
    return keepDivisible(dividend, constant(type), isSigned);
  }
  const Value one = builder_.integer(type, 1);
  if (!mayOverflow) {
    return writer_.emit(random_.pick({Op::Or, Op::UMax}), divisor, one);
  }
  const Value shifted = writer_.emit(Op::Add, divisor, one);
  const Value isBad = writer_.compare(Predicate::Ule, shifted, one);
  return writer_.emit({Op::Select, {isBad, one, divisor}});
}

} // namespace lockstep::generators
