#include "generators/promise/decorator.h"
#include "oracle/system/linked_release.h"

#include <llvm/IR/Operator.h>

namespace lockstep::generators {

void Decorator::addWrapFlags(llvm::Instruction &instruction) {
  using Wrap = llvm::OverflowingBinaryOperator;
  const unsigned width = instruction.getOperand(0)->getType()->getScalarSizeInBits();
  const auto holds = [&](bool isSigned) {
    const llvm::ConstantRange x = seen(instruction.getOperand(0)).range(width, isSigned);
    if (llvm::isa<llvm::TruncInst>(instruction)) {
      return (isSigned ? x.getMinSignedBits() : x.getActiveBits()) <=
             instruction.getType()->getScalarSizeInBits();
    }
    return llvm::ConstantRange::makeGuaranteedNoWrapRegion(
               llvm::cast<llvm::BinaryOperator>(instruction).getOpcode(),
               seen(instruction.getOperand(1)).range(width, isSigned),
               isSigned ? Wrap::NoSignedWrap : Wrap::NoUnsignedWrap)
        .contains(x);
  };
  if (!random_.oneIn(4) && holds(true)) {
    instruction.setHasNoSignedWrap();
  }
  if (!random_.oneIn(4) && holds(false)) {
    instruction.setHasNoUnsignedWrap();
  }
}

void Decorator::addIntegerFlags(llvm::Instruction &instruction) {
  if (auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    if (seen(address).isInObject() && guesses(2)) {
      using Flags = llvm::GEPNoWrapFlags;
      address->setNoWrapFlags(address->getNoWrapFlags() |
                              random_.pick({Flags::inBounds(), Flags::noUnsignedSignedWrap()}));
    }
    return;
  }
  const auto isSeenInteger = [&](const llvm::Value *operand) {
    return operand->getType()->isIntOrIntVectorTy() && seen(operand).isKnown();
  };
  if (instruction.getNumOperands() == 0 ||
      !llvm::all_of(instruction.operand_values(), isSeenInteger)) {
    return;
  }
  const auto bitsOf = [&](unsigned position) {
    const llvm::Value *operand = instruction.getOperand(position);
    return seen(operand).bits(operand->getType()->getScalarSizeInBits());
  };
  const llvm::KnownBits x = bitsOf(0);
  if (llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction)) {
    addWrapFlags(instruction);
  } else if (llvm::isa<llvm::PossiblyNonNegInst>(instruction) && x.isNonNegative()) {
    instruction.setNonNeg();
  } else if (auto *merge = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&instruction)) {
    merge->setIsDisjoint(merge->isDisjoint() || llvm::KnownBits::haveNoCommonBitsSet(x, bitsOf(1)));
  } else if (instruction.isShift() && bitsOf(1).getMaxValue().ule(x.countMinTrailingZeros())) {
    instruction.setIsExact();
  } else if (auto *compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
    const llvm::KnownBits y = bitsOf(1);
    if ((x.isNonNegative() && y.isNonNegative()) || (x.isNegative() && y.isNegative())) {
      oracle::setSameSign(*compare);
    }
  }
}

/// The flags that allow a result to change. They hold for the calls in which it cannot.
llvm::FastMathFlags Decorator::guessLicences() {
  llvm::FastMathFlags licences;
  if (guesses(2)) {
    licences.setAllowReassoc(!random_.oneIn(3));
    licences.setNoSignedZeros(!random_.oneIn(3));
    licences.setAllowContract(random_.oneIn(3));
    licences.setAllowReciprocal(random_.oneIn(4));
    licences.setApproxFunc(random_.oneIn(8));
  }
  return licences;
}

void Decorator::addMathFlags(llvm::Instruction &instruction, llvm::FastMathFlags licences) {
  llvm::FPClassTest classes = llvm::fcNone;
  const auto note = [&](const llvm::Value *value) {
    if (value->getType()->isFPOrFPVectorTy()) {
      classes |= seen(value).isKnown() ? seen(value).classes() : llvm::fcAllFlags;
    }
  };
  note(&instruction);
  // A select or a phi promises nothing of what it does not take.
  if (!llvm::isa<llvm::SelectInst, llvm::PHINode>(instruction)) {
    llvm::for_each(instruction.operand_values(), note);
  }
  llvm::FastMathFlags flags = random_.oneIn(8) ? llvm::FastMathFlags() : licences;
  flags.setNoNaNs(!random_.oneIn(4) && (classes & llvm::fcNan) == llvm::fcNone);
  flags.setNoInfs(!random_.oneIn(4) && (classes & llvm::fcInf) == llvm::fcNone);
  flags.setNoSignedZeros(flags.noSignedZeros() ||
                         (random_.oneIn(2) && (classes & llvm::fcZero) == llvm::fcNone));
  instruction.setFastMathFlags(flags);
}

} // namespace lockstep::generators
