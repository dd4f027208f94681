#include "oracle/reference/llvm/operations.h"

#include "oracle/reference/llvm/promises.h"
#include "oracle/system/linked_release.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Operator.h>

namespace lockstep::oracle {
namespace {

using NamedOperation = llvm::StringSwitch<std::optional<Operation>>;

/// The vectoriser takes such a hint as leave to reorder sums.
bool forcesVectorising(const llvm::Instruction &terminator) {
  return hasLoopProperty(terminator, "llvm.loop.vectorize.enable") ||
         hasLoopProperty(terminator, "llvm.loop.vectorize.width");
}

} // namespace

std::optional<Operation> operationOfOpcode(unsigned opcode) {
  using enum Operation;
  // By name, as releases add opcodes.
  // clang-format off
  return NamedOperation(llvm::Instruction::getOpcodeName(opcode))
      .Case("add", Add).Case("sub", Sub).Case("mul", Mul)
      .Case("udiv", UDiv).Case("sdiv", SDiv).Case("urem", URem).Case("srem", SRem)
      .Case("and", And).Case("or", Or).Case("xor", Xor)
      .Case("shl", Shl).Case("lshr", LShr).Case("ashr", AShr)
      .Case("fadd", FAdd).Case("fsub", FSub).Case("fmul", FMul).Case("fdiv", FDiv)
      .Case("frem", FRem).Case("fneg", FNeg).Case("icmp", ICmp).Case("fcmp", FCmp)
      .Case("trunc", Trunc).Case("zext", ZExt).Case("sext", SExt)
      .Case("fptrunc", FPTrunc).Case("fpext", FPExt).Case("fptosi", FPToSI).Case("fptoui", FPToUI)
      .Case("sitofp", SIToFP).Case("uitofp", UIToFP).Case("bitcast", Bitcast)
      .Case("ptrtoint", PtrToInt).Case("ptrtoaddr", PtrToInt).Case("inttoptr", IntToPtr)
      .Case("addrspacecast", Bitcast)
      .Case("extractelement", ExtractElement).Case("insertelement", InsertElement)
      .Default(std::nullopt);
  // clang-format on
}

std::optional<Operation> updateOf(llvm::AtomicRMWInst::BinOp update) {
  using enum Operation;
  // clang-format off
  return NamedOperation(llvm::AtomicRMWInst::getOperationName(update))
      .Case("xchg", Exchange).Case("add", Add).Case("sub", Sub)
      .Case("and", And).Case("nand", Nand).Case("or", Or).Case("xor", Xor)
      .Case("max", SMax).Case("min", SMin).Case("umax", UMax).Case("umin", UMin)
      .Case("fadd", FAdd).Case("fsub", FSub).Case("fmax", MaxNum).Case("fmin", MinNum)
      .Case("fmaximum", Maximum).Case("fminimum", Minimum)
      .Case("uinc_wrap", IncrementWrapping).Case("udec_wrap", DecrementWrapping)
      .Case("usub_cond", SubtractIfNoBorrow).Case("usub_sat", USubSat)
      .Default(std::nullopt);
  // clang-format on
}

Predicate predicateOf(llvm::CmpInst::Predicate predicate) {
  using enum Predicate;
  // Both in LLVM's order.
  constexpr std::array kOfFloats{FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd,
                                 FUno,   FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue};
  constexpr std::array kOfIntegers{Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle};
  return llvm::CmpInst::isFPPredicate(predicate)
             ? kOfFloats[predicate]
             : kOfIntegers[predicate - llvm::CmpInst::FIRST_ICMP_PREDICATE];
}

Ordering orderingOf(llvm::AtomicOrdering ordering) {
  switch (ordering) {
  case llvm::AtomicOrdering::NotAtomic:
    return Ordering::None;
  case llvm::AtomicOrdering::Unordered:
    return Ordering::Unordered;
  case llvm::AtomicOrdering::Monotonic:
    return Ordering::Monotonic;
  case llvm::AtomicOrdering::Acquire:
    return Ordering::Acquire;
  case llvm::AtomicOrdering::Release:
    return Ordering::Release;
  case llvm::AtomicOrdering::AcquireRelease:
    return Ordering::AcqRel;
  default:
    return Ordering::SeqCst;
  }
}

Flags flagsOf(const llvm::Value &value) {
  const auto flagIf = [](bool holds, Flags flag) { return holds ? flag : kNoFlags; };
  if (const auto *address = llvm::dyn_cast<llvm::GEPOperator>(&value)) {
    return flagIf(address->isInBounds(), kInBounds) | flagIf(address->hasNoUnsignedWrap(), kNuw) |
           flagIf(address->hasNoUnsignedSignedWrap(), kNsw);
  }
  if (const auto *wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&value)) {
    return flagIf(wrapping->hasNoUnsignedWrap(), kNuw) | flagIf(wrapping->hasNoSignedWrap(), kNsw);
  }
  if (const auto *narrowing = llvm::dyn_cast<llvm::TruncInst>(&value)) {
    return flagIf(narrowing->hasNoUnsignedWrap(), kNuw) |
           flagIf(narrowing->hasNoSignedWrap(), kNsw);
  }
  if (const auto *exact = llvm::dyn_cast<llvm::PossiblyExactOperator>(&value)) {
    return flagIf(exact->isExact(), kExact);
  }
  if (const auto *disjoint = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&value)) {
    return flagIf(disjoint->isDisjoint(), kDisjoint);
  }
  if (const auto *widening = llvm::dyn_cast<llvm::PossiblyNonNegInst>(&value)) {
    return flagIf(widening->hasNonNeg(), kNonNeg);
  }
  const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(&value);
  return flagIf(comparison != nullptr && hasSameSign(*comparison), kSameSign);
}

MathFlags mathFlagsOf(const llvm::Instruction &instruction) {
  if (!llvm::isa<llvm::FPMathOperator>(instruction)) {
    return 0;
  }
  const llvm::FastMathFlags flags = instruction.getFastMathFlags();
  const auto flagIf = [](bool holds, MathFlags flag) { return holds ? flag : MathFlags{0}; };
  const bool isEstimate =
      flags.approxFunc() || instruction.hasMetadata(llvm::LLVMContext::MD_fpmath);
  return flagIf(flags.noNaNs(), kNoNans) | flagIf(flags.noInfs(), kNoInfinities) |
         flagIf(flags.noSignedZeros(), kNoSignedZeros) |
         flagIf(flags.allowReassoc(), kReassociate) | flagIf(flags.allowReciprocal(), kReciprocal) |
         flagIf(flags.allowContract(), kContract) | flagIf(isEstimate, kApproximate);
}

MathFlags mathFlagsOf(const llvm::Function &function) {
  constexpr std::array<std::pair<llvm::StringRef, MathFlags>, 6> kAttributes{{
      {"no-nans-fp-math", kNoNans},
      {"no-infs-fp-math", kNoInfinities},
      {"no-signed-zeros-fp-math", kNoSignedZeros},
      {"approx-func-fp-math", kApproximate},
      {"less-precise-fpmad", kContract},
      {"unsafe-fp-math", kRewriteFlags | kNoSignedZeros},
  }};
  MathFlags flags = 0;
  for (const auto &[name, allowed] : kAttributes) {
    flags |= function.getFnAttribute(name).getValueAsString() == "true" ? allowed : 0;
  }
  for (const auto *semantics : {&llvm::APFloat::IEEEsingle(), &llvm::APFloat::IEEEdouble()}) {
    flags |= function.getDenormalMode(*semantics) != llvm::DenormalMode::getIEEE() ? kMayFlush : 0;
  }
  for (const llvm::BasicBlock &block : function) {
    flags |= forcesVectorising(*block.getTerminator()) ? kReassociate : 0;
  }
  return flags;
}

} // namespace lockstep::oracle
