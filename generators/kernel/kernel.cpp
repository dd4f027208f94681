#include "generators/kernel/kernel.h"

#include "generators/idiom/idiom.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

/// Here a flag rests on guesses, and each that is false for some input costs that input.
constexpr std::array kGuessedFlagChances = {0U, 0U, 10U, 40U};
constexpr unsigned kKernelArguments = 10;

Swarm drawKernelSwarm(CaseWriter &owner) {
  Random &random = owner.random();
  Swarm swarm = drawSwarm(
      random, owner.dialect().forVectors(),
      {.integers = 2, .overflow = random.below(4) / 3, .floats = random.oneIn(3) ? 2U : 0U});
  if (!random.oneIn(4)) {
    keepToPlainOps(swarm);
  }
  if (random.oneIn(2)) {
    swarm.types.assign(1, swarm.types.front());
  }
  // Two lanes are seldom worth a vector.
  if (random.oneIn(2)) {
    std::ranges::replace(swarm.types, kI64, random.pick({kI16, kI32, kI32}));
  }
  swarm.flags = random.pick(kGuessedFlagChances);
  // A store that no element needs is enough to stop a vectoriser.
  swarm.loadedLeaves = swarm.extraExports = 0;
  swarm.maxArguments = kKernelArguments;
  swarm.anchorsKept = kAnchorCount;
  return swarm;
}

/// The comparison that holds when a minimum or a maximum takes its first operand.
Predicate preferenceOf(Op op) {
  switch (op) {
  case Op::SMin:
    return Predicate::Slt;
  case Op::SMax:
    return Predicate::Sgt;
  case Op::UMin:
    return Predicate::Ult;
  case Op::UMax:
    return Predicate::Ugt;
  case Op::MinNum:
    return Predicate::FOlt;
  case Op::MaxNum:
    return Predicate::FOgt;
  default:
    return Predicate::None;
  }
}

} // namespace

Kernel::Kernel(CaseWriter &owner) : scribe(owner, drawKernelSwarm(owner)) {}

Kernel::Kernel(CaseWriter &owner, FunctionId helper)
    : scribe(owner, drawKernelSwarm(owner), helper) {}

Type Kernel::promoted(Type type) {
  if (!type.isInteger() || type.bits() >= kI64.bits()) {
    return type;
  }
  if (type.bits() < kI32.bits() && (form == Form::Raw || random.oneIn(4))) {
    return kI32;
  }
  return random.oneIn(8) ? Type::integer(std::min(2 * type.bits(), kI64.bits())) : type;
}

Value Kernel::formula(std::span<const Value> inputs, Type type) {
  const size_t scope = scribe.openScope();
  const Type working = promoted(random.oneIn(2) ? type : builder.typeOf(inputs.front()));
  std::vector<Value> terms;
  for (const Value input : inputs) {
    terms.push_back(operands.convert(input, working));
    operands.addAlone(terms.back());
  }
  constexpr uint32_t kIdiomRarity = 6;
  if (random.oneIn(kIdiomRarity)) {
    writeIdiomOn(scribe, terms);
    return scribe.mergeScope(scope, type);
  }
  Value latest = terms.front();
  for (const Value term : std::span(terms).subspan(1)) {
    latest = scribe.expressions.join(latest, term);
  }
  for (uint32_t count = random.below(3) + (terms.size() == 1 ? 1 : 0); count > 0; --count) {
    const Value extended = scribe.expressions.extend(latest);
    latest = extended ? extended : latest;
  }
  return scribe.mergeScope(scope, type);
}

Op Kernel::drawAccumulation(Type type) {
  if (type.isFloat()) {
    return random.pick({Op::FAdd, Op::FAdd, Op::FAdd, Op::FSub, Op::FMul, Op::Minimum, Op::Maximum,
                        Op::MinNum, Op::MaxNum});
  }
  return random.pick({Op::Add, Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul, Op::And,
                      Op::Or, Op::Xor, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax,
                      Op::UAddSat});
}

Value Kernel::accumulate(Op op, Value total, Value term) {
  const Type type = builder.typeOf(total);
  const Type working = op == Op::UAddSat || form == Form::Canonical ? type : promoted(type);
  total = operands.convert(total, working);
  term = operands.convert(term, working);
  if (random.oneIn(ir::info(op).has(ir::kCommutative) ? 2 : 8)) {
    std::swap(total, term);
  }
  const Predicate preference = preferenceOf(op);
  if (preference != Predicate::None && random.oneIn(2)) {
    const Value keeps = scribe.writer.compare(preference, total, term);
    return operands.convert(scribe.writer.emit({Op::Select, {keeps, total, term}}), type);
  }
  // Whether a flag holds on certain operands is not checked again later.
  const bool isGuess = !scribe.writer.isCertain(total) || !scribe.writer.isCertain(term);
  const Flags flags =
      isGuess && random.percent(operands.swarm().flags) ? drawFlags(random, op) : kNoFlags;
  return operands.convert(scribe.writer.emit({op, {total, term}, {.flags = flags}}), type);
}

Value Kernel::connect(Op op, Value first, Value second) {
  if (random.below(4) >= selectShare_) {
    return builder.emit(op, {first, second});
  }
  return op == Op::And ? builder.select(first, second, builder.boolean(false))
                       : builder.select(first, builder.boolean(true), second);
}

void Kernel::writeScoped(BodyWriter body) {
  const size_t scope = scribe.openScope();
  body();
  scribe.closeScope(scope);
}

void Kernel::branch(Value condition, BodyWriter then, BodyWriter otherwise) {
  const Block first = builder.createBlock();
  const Block second = builder.createBlock();
  builder.condBr(condition, first, second);
  builder.setBlock(first);
  writeScoped(then);
  const Block join = otherwise ? builder.createBlock() : second;
  builder.br(join);
  if (otherwise) {
    builder.setBlock(second);
    writeScoped(otherwise);
    builder.br(join);
  }
  builder.setBlock(join);
}

} // namespace lockstep::generators
