#include "generators/widen/widen.h"

#include "generators/widen/site.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace lockstep::generators {
namespace {

using Addition = bool (*)(widening::Site &);

constexpr unsigned kAttemptsPerSite = 6;
constexpr unsigned kValuesPerFurtherSite = 12;
constexpr unsigned kTailCallOdds = 12;

bool isMustTailCall(const llvm::Value *value) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && call->isMustTailCall();
}

void addAtSomeSites(llvm::Function &function, Addition addition, Random &random) {
  std::vector<llvm::Instruction *> values;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (isNumeric(instruction.getType()) && !isMustTailCall(&instruction)) {
      values.push_back(&instruction);
    }
  }
  Draft draft(function, random, function);
  // Each of these adds three functions, which cost a compiler more than all the rest.
  const bool isCostly =
      addition == widening::makeTailCalls || addition == widening::makeUnevenTailCalls;
  size_t wanted = isCostly ? 1 : random.between(1, 3) + values.size() / kValuesPerFurtherSite;
  for (size_t left = wanted * kAttemptsPerSite; left > 0 && wanted > 0 && !values.empty(); --left) {
    widening::Site site(draft, *random.pick(values));
    if (addition(site)) {
      --wanted;
    } else {
      site.undo();
    }
  }
}

std::vector<unsigned> conventionsFor(const LlvmAudience &audience) {
  namespace cc = llvm::CallingConv;
  std::vector<unsigned> conventions = {cc::Fast, cc::Fast, cc::Cold};
  llvm::append_range(conventions, audience.conventions.value_or(std::vector<unsigned>{
                                      cc::Tail, cc::PreserveMost, cc::PreserveAll, cc::PreserveNone,
                                      cc::Swift, cc::Win64}));
  return conventions;
}

Addition drawAddition(Random &random, const LlvmAudience &audience) {
  using namespace widening;
  if (audience.hasScalableVectors && random.oneIn(3)) {
    return computeOnScalableVectors;
  }
  if (random.oneIn(kTailCallOdds)) {
    const bool hasTailcc = llvm::is_contained(conventionsFor(audience), llvm::CallingConv::Tail);
    return hasTailcc && random.oneIn(2) ? makeUnevenTailCalls : makeTailCalls;
  }
  // The programs for other targets are linked with no library and no unwinder.
  if (audience.isForHost() && random.oneIn(3)) {
    return random.pick({callLibrary, callLibrary, callX86Intrinsics, callX86Intrinsics,
                        callUnknownFunction, invokeUnknownFunction});
  }
  return random.pick({copyAtWiderType, copyAtWiderType, copyAtWiderType, copyWithMoreLanes,
                      callRareIntrinsic, callRareIntrinsic, accessUnderMask, accessUnderMask,
                      passInAggregate, passInAggregate, consumeMask});
}

/// Only where every call is in sight, and none has to keep its caller's convention.
void changeConvention(llvm::Function &function, Random &random, const LlvmAudience &audience) {
  namespace conventions = llvm::CallingConv;
  const auto isMustTail = [](const llvm::Instruction &instruction) {
    return isMustTailCall(&instruction);
  };
  if (!function.hasLocalLinkage() || function.hasAddressTaken() || function.isVarArg() ||
      llvm::any_of(function.users(), isMustTailCall) ||
      llvm::any_of(llvm::instructions(function), isMustTail)) {
    return;
  }
  const conventions::ID convention = random.pick(conventionsFor(audience));
  // On x86-64 a cold function restores every register of its result but the first, a known bug.
  const llvm::Type *result = function.getReturnType();
  const bool fitsRegister = result->isIntOrPtrTy() && result->getScalarSizeInBits() <= kI64.bits();
  if (convention == conventions::Cold && !result->isVoidTy() && !fitsRegister) {
    return;
  }
  function.setCallingConv(convention);
  for (llvm::User *call : function.users()) {
    llvm::cast<llvm::CallBase>(call)->setCallingConv(convention);
  }
}

} // namespace

void widen(llvm::Module &module, Random &random, const LlvmAudience &audience) {
  using namespace widening;
  // An engine that lacks one kind refuses the whole module, so a case has few.
  const Addition addition = drawAddition(random, audience);
  const bool hasRecords = addition == passInAggregate || random.oneIn(3);
  for (llvm::Function *function : definedIn(module)) {
    if (hasRecords) {
      useRecordTypes(*function, random);
    }
    addAtSomeSites(*function, addition, random);
  }
  if (random.oneIn(2)) {
    for (llvm::Function *function : definedIn(module)) {
      changeConvention(*function, random, audience);
    }
  }
  perhapsAddDebugInfo(module, random);
}

} // namespace lockstep::generators
