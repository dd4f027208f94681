// The instructions that hold a program to what it says of its values.

#include "backend/ir/try.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/values/float_format.h"
#include "oracle/reference/values/lane.h"

#include <llvm/Support/KnownBits.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

bool mayBeNull(const Lane &pointer) { return pointer.object == 0 && knownOnes(pointer) == 0; }

bool mayBeMisaligned(const Lane &pointer, ValueType type, uint64_t alignment) {
  return (possibleOnes(asNumber(pointer, type.bits())) & (alignment - 1)) != 0;
}

bool mayLeaveRanges(const ValuePromise &promise, ValueType type, std::span<const Lane> limbs) {
  llvm::SmallVector<Lane, 1> numbers;
  for (unsigned limb = 0; limb < limbs.size(); ++limb) {
    numbers.push_back(asNumber(limbs[limb], type.piece(limb).bits()));
  }
  const llvm::APInt bits = joinLimbs(numbers.data(), type.bits());
  const llvm::APInt open = joinLimbs(numbers.data(), type.bits(), &Lane::unspecified);
  llvm::KnownBits known(type.bits());
  known.One = bits & ~open;
  known.Zero = ~bits & ~open;
  const auto holdsAll = [&](const llvm::ConstantRange &range) {
    return range.contains(llvm::ConstantRange::fromKnownBits(known, /*IsSigned=*/false)) ||
           range.contains(llvm::ConstantRange::fromKnownBits(known, /*IsSigned=*/true));
  };
  return llvm::any_of(promise.ranges,
                      [&](const auto &choices) { return llvm::none_of(choices, holdsAll); });
}

/// The promises that make a value poison.
Doubt brokenPromise(const ValuePromise &promise, ValueType type, std::span<const Lane> limbs) {
  const Lane &lane = limbs.front();
  if (promise.nonNull && mayBeNull(lane)) {
    return Doubt::BrokenNonNull;
  }
  if (promise.alignment > 1 && mayBeMisaligned(lane, type, promise.alignment)) {
    return Doubt::BrokenAlignment;
  }
  if (promise.forbiddenClasses != llvm::fcNone && type.isFloat() &&
      (possibleClasses(lane, type) & promise.forbiddenClasses) != llvm::fcNone) {
    return Doubt::BrokenFloatClass;
  }
  return !promise.ranges.empty() && mayLeaveRanges(promise, type, limbs) ? Doubt::BrokenRange
                                                                         : Doubt::None;
}

} // namespace

Checked<> Executor::stepPromise() {
  switch (computation().op) {
  case Operation::Check:
    return checkValue();
  case Operation::Assume:
    return LOCKSTEP_TRY(numberOf("what is assumed", operand(0))) != 0 ? Checked<>()
                                                                      : undefined(text());
  case Operation::AssumeReturned:
    return assumeReturned();
  case Operation::AssumeSeparate:
    return operand(0).object == 0 || operand(0).object != operand(1).object
               ? Checked<>()
               : undefinedAt("both pointers of separate_storage are into one object", operand(0));
  case Operation::BeginWatch:
    return beginWatch();
  case Operation::EndWatch:
    return endWatch();
  case Operation::DeclareScope:
    thread_->watches.declareScope(static_cast<uint32_t>(computation().immediate));
    return {};
  case Operation::Progress:
    memory().noteProgress();
    return {};
  case Operation::PromiseProgress:
    ++promisedTurns_;
    return {};
  case Operation::Refuse:
    return unsupported(text());
  default:
    return undefined(text());
  }
}

Checked<> Executor::checkValue() {
  const ValuePromise &promise = routine_->valuePromises[current_->first];
  const ValueType type = computation().result;
  std::copy_n(&operand(0), type.size(), result());
  for (unsigned first = 0; first < type.size(); first += type.limbs()) {
    LOCKSTEP_TRY(checkElement(promise, type.element(), {result() + first, type.limbs()}));
  }
  return {};
}

Checked<> Executor::checkElement(const ValuePromise &promise, ValueType type,
                                 std::span<Lane> limbs) {
  const bool mustBeDefined =
      promise.noUndef || promise.dereferenceable != 0 || promise.dereferenceableOrNull != 0;
  const auto checkDefined = [&]() -> Checked<> {
    const auto bad = std::ranges::find_if(limbs, &Lane::isUndefOrPoison);
    return mustBeDefined && bad != limbs.end()
               ? inexact(promise.noUndef ? "a noundef value" : "a dereferenceable pointer", *bad)
               : Checked<>();
  };
  LOCKSTEP_TRY(checkDefined());
  for (unsigned limb = 0; chooses() && limb < limbs.size(); ++limb) {
    chooser_.settle(limbs[limb], type.piece(limb));
    if (!promise.ranges.empty() || promise.forbiddenClasses != llvm::fcNone) {
      limbs[limb] = placed(limbs[limb], type.piece(limb).bits());
    }
  }
  // A pointer that a mask has taken out of its object owes its alignment to the mask.
  const Lane &first = limbs.front();
  const bool isAstray =
      chooses() && type.isPointer() && first.object != 0 && !memory().isInBounds(first);
  const Lane address = isAstray ? placed(first, type.bits()) : first;
  const std::span<const Lane> seen =
      isAstray ? std::span(&address, 1) : std::span<const Lane>(limbs);
  const Doubt broken = first.poison ? Doubt::None : brokenPromise(promise, type, seen);
  if (broken != Doubt::None) {
    std::ranges::fill(limbs, poisonLane(broken));
    return checkDefined();
  }
  const Lane pointer = memory().located(limbs.front());
  const bool isNull = pointer.isExact() && pointer.bits == 0;
  const uint64_t size =
      std::max(promise.dereferenceable, isNull ? 0 : promise.dereferenceableOrNull);
  Checked<> readable = size != 0 ? memory().checkDereferenceable(pointer, size) : Checked<>();
  if (!readable && readable.error().kind == Fault::Kind::Undefined) {
    readable.error().text = "the pointer is not as dereferenceable as stated";
  }
  return readable;
}

/// A poison result is refined by the argument, and a poison argument by any result.
Checked<> Executor::assumeReturned() {
  const ValueType type = computation().operands[0];
  for (unsigned index = 0; index < type.size(); ++index) {
    const unsigned width = type.piece(index).bits();
    const Lane &returned = (&operand(0))[index];
    const Lane &argument = (&operand(1))[index];
    const Lane one = placed(returned, width);
    const Lane other = placed(argument, width);
    const Bits open = chooses() ? one.unspecified | other.unspecified : 0;
    if (!returned.poison && !argument.poison &&
        ((one.bits ^ other.bits) | (one.unspecified ^ other.unspecified)) & ~open) {
      return undefined("the result is not the argument that is marked as returned");
    }
  }
  return {};
}

Checked<> Executor::beginWatch() {
  gather(list());
  const CallPromise &promise = routine_->callPromises[computation().immediate];
  const uint32_t birth = promise.ofBody ? frame().birth : memory().births();
  LOCKSTEP_TRY(thread_->watches.begin(memory(), promise, birth, passed_));
  std::ranges::copy(passed_, result());
  return {};
}

Checked<> Executor::endWatch() {
  gather(list());
  LOCKSTEP_TRY(thread_->watches.end(memory(), passed_));
  std::ranges::copy(passed_, result());
  return {};
}

} // namespace lockstep::oracle
