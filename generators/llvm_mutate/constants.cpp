#include "generators/llvm_mutate/edits.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <array>

namespace lockstep::generators::edits {
namespace {

using llvm::APInt;
using llvm::Constant;

unsigned asCount(const APInt &number) { return number.urem(number.getBitWidth()); }
APInt asDivisor(const APInt &number) { return number.isZero() ? number + 1 : number; }
APInt signBitLike(const APInt &number) { return APInt::getSignMask(number.getBitWidth()); }
APInt onesLike(const APInt &number) { return APInt::getAllOnes(number.getBitWidth()); }
APInt sizedLike(const APInt &number, unsigned value) {
  return numberFrom(value, number.getBitWidth());
}

/// How one constant of a fold may follow from another: what folds ask for, and where the sum,
/// difference or product of the two starts to overflow.
using Relation = APInt (*)(const APInt &);

constexpr auto kRelations = std::to_array<Relation>({
    [](const APInt &c) { return c; },
    [](const APInt &c) { return -c; },
    [](const APInt &c) { return ~c; },
    [](const APInt &c) { return c + 1; },
    [](const APInt &c) { return c - 1; },
    [](const APInt &c) { return c + c; },
    [](const APInt &c) { return c + c + c; },
    [](const APInt &c) { return c.lshr(1); },
    [](const APInt &c) { return c & -c; },
    [](const APInt &c) { return c ^ signBitLike(c); },
    [](const APInt &c) { return signBitLike(c) - c; },
    [](const APInt &c) { return ~signBitLike(c) - c; },
    [](const APInt &c) { return sizedLike(c, c.getBitWidth()) - c; },
    [](const APInt &c) { return sizedLike(c, c.getBitWidth() - 1) - c; },
    [](const APInt &c) { return sizedLike(c, c.countr_zero()); },
    [](const APInt &c) { return sizedLike(c, c.countl_zero()); },
    [](const APInt &c) { return sizedLike(c, c.getActiveBits()); },
    [](const APInt &c) { return sizedLike(c, 1).shl(asCount(c)); },
    [](const APInt &c) { return onesLike(c).shl(asCount(c)); },
    [](const APInt &c) { return ~onesLike(c).shl(asCount(c)); },
    [](const APInt &c) { return onesLike(c).lshr(asCount(c)); },
    [](const APInt &c) { return ~onesLike(c).lshr(asCount(c)); },
    [](const APInt &c) { return signBitLike(c).lshr(asCount(c)); },
    [](const APInt &c) { return onesLike(c).udiv(asDivisor(c)); },
    [](const APInt &c) { return onesLike(c).udiv(asDivisor(c)) + 1; },
    [](const APInt &c) { return signBitLike(c).udiv(asDivisor(c)) + 1; },
});

bool isPlainNumber(const llvm::Use &operand) {
  auto *constant = llvm::dyn_cast<Constant>(operand.get());
  return constant != nullptr && isNumeric(constant->getType()) && !lanesOf(constant).empty();
}

Constant *varied(Draft &draft, Constant *lane) {
  Random &random = draft.random();
  llvm::Type *type = lane->getType();
  const std::optional<APInt> old = patternOf(lane);
  if (!old || random.oneIn(2)) {
    return scalarConstant(type, draft.numbers().draw(random, type));
  }
  const APInt oneBit = APInt::getOneBitSet(old->getBitWidth(), random.below(old->getBitWidth()));
  if (!type->isIntegerTy()) {
    return scalarConstant(type, *old ^ (random.oneIn(2) ? oneBit : signBitLike(*old)));
  }
  return scalarConstant(type, random.oneIn(4) ? *old ^ oneBit : random.pick(kRelations)(*old));
}

/// Most of a type's numbers would make a shift by them poison.
Constant *fitFor(const llvm::Use &operand, Constant *lane) {
  const bool isCount = llvm::cast<llvm::Instruction>(operand.getUser())->isShift() &&
                       operand.getOperandNo() == 1 && llvm::isa<llvm::ConstantInt>(lane);
  if (!isCount) {
    return lane;
  }
  const APInt count = *patternOf(lane);
  return scalarConstant(lane->getType(), sizedLike(count, asCount(count)));
}

/// Each distinct scalar among the constants, with the first operand that holds it.
using Scalars = llvm::MapVector<Constant *, const llvm::Use *>;
using Substitution = llvm::DenseMap<Constant *, Constant *>;

Scalars scalarsOf(llvm::ArrayRef<llvm::Use *> operands) {
  Scalars scalars;
  for (const llvm::Use *operand : operands) {
    for (Constant *lane : lanesOf(llvm::cast<Constant>(operand->get()))) {
      scalars.insert({lane, operand});
    }
  }
  return scalars;
}

void substitute(llvm::ArrayRef<llvm::Use *> operands, const Substitution &substitution) {
  for (llvm::Use *operand : operands) {
    llvm::SmallVector<Constant *> lanes = lanesOf(llvm::cast<Constant>(operand->get()));
    for (Constant *&lane : lanes) {
      lane = substitution.contains(lane) ? substitution.at(lane) : lane;
    }
    operand->set(constantFromLanes(operand->get()->getType(), lanes));
  }
}

/// An integer that has been drawn again.
struct Redrawn {
  APInt before;
  APInt after;
};

/// The successor of `old`. It mostly stands to an earlier one as it did before, and else anew.
APInt follow(Random &random, const APInt &old, llvm::ArrayRef<Redrawn> earlier) {
  const unsigned width = old.getBitWidth();
  std::vector<APInt> keeping;
  for (const auto &[before, after] : earlier) {
    for (const Relation relation : kRelations) {
      if (relation(before.sextOrTrunc(width)) == old) {
        keeping.push_back(relation(after.sextOrTrunc(width)));
      }
    }
  }
  if (!keeping.empty() && !random.oneIn(3)) {
    return random.pick(keeping);
  }
  const APInt leader = random.pick(earlier).after.sextOrTrunc(width);
  return random.pick(kRelations)(leader);
}

bool takesImmediate(const llvm::Instruction &instruction, unsigned index) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && !call->isLifetimeStartOrEnd() && index < call->arg_size() &&
         call->paramHasAttr(index, llvm::Attribute::ImmArg) &&
         call->getArgOperand(index)->getType()->isIntegerTy();
}

void changeMask(Random &random, llvm::ShuffleVectorInst &shuffle) {
  llvm::SmallVector<int> mask(shuffle.getShuffleMask());
  const auto *source = llvm::cast<llvm::FixedVectorType>(shuffle.getOperand(0)->getType());
  int &lane = mask[random.below(mask.size())];
  if (random.oneIn(3)) {
    std::swap(lane, mask[random.below(mask.size())]);
  } else {
    lane = random.oneIn(4) ? llvm::PoisonMaskElem
                           : static_cast<int>(random.below(2 * source->getNumElements()));
  }
  shuffle.setShuffleMask(mask);
}

} // namespace

bool changeConstant(Draft &draft) {
  llvm::Use *operand = draft.pickOperand(isPlainNumber);
  if (operand == nullptr) {
    return false;
  }
  Constant *old = draft.random().pick(lanesOf(llvm::cast<Constant>(operand->get())));
  substitute(operand, Substitution({{old, fitFor(*operand, varied(draft, old))}}));
  return true;
}

bool changeEqualConstants(Draft &draft) {
  const std::vector<llvm::Use *> operands = draft.operands(isPlainNumber);
  if (operands.empty()) {
    return false;
  }
  const auto [old, operand] = draft.random().pick(scalarsOf(operands));
  substitute(operands, Substitution({{old, fitFor(*operand, varied(draft, old))}}));
  return true;
}

bool redrawConstantsTogether(Draft &draft) {
  // A fold looks at a few constants, and in a larger function the others must stay as they are.
  constexpr size_t kMostRedrawn = 4;
  Random &random = draft.random();
  const std::vector<llvm::Use *> operands = draft.operands(isPlainNumber);
  auto scalars = scalarsOf(operands).takeVector();
  random.shuffle(scalars);
  scalars.truncate(std::min<size_t>(scalars.size(), random.between(2, kMostRedrawn)));

  Substitution substitution;
  std::vector<Redrawn> integers;
  for (const auto &[old, operand] : scalars) {
    const bool isInteger = llvm::isa<llvm::ConstantInt>(old);
    const bool follows = isInteger && !integers.empty() && !random.oneIn(4);
    Constant *drawn =
        follows ? scalarConstant(old->getType(), follow(random, *patternOf(old), integers))
                : varied(draft, old);
    substitution[old] = fitFor(*operand, drawn);
    if (isInteger) {
      integers.push_back({*patternOf(old), *patternOf(substitution[old])});
    }
  }
  substitute(operands, substitution);
  return scalars.size() > 1;
}

bool makeLanesUneven(Draft &draft) {
  llvm::Use *operand = draft.pickOperand([](const llvm::Use &each) {
    return isPlainNumber(each) && llvm::isa<llvm::FixedVectorType>(each->getType());
  });
  if (operand == nullptr) {
    return false;
  }
  llvm::SmallVector<Constant *> lanes = lanesOf(llvm::cast<Constant>(operand->get()));
  Constant *&lane = lanes[draft.random().below(lanes.size())];
  lane = draft.random().oneIn(3) ? llvm::PoisonValue::get(lane->getType())
                                 : fitFor(*operand, varied(draft, lane));
  operand->set(llvm::ConstantVector::get(lanes));
  return true;
}

bool changeImmediate(Draft &draft) {
  llvm::Instruction *instruction = draft.pickInstruction([](const llvm::Instruction &each) {
    const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&each);
    const auto isImmediate = [&](const llvm::Use &operand) {
      return takesImmediate(each, operand.getOperandNo());
    };
    return (llvm::isa<llvm::ShuffleVectorInst>(each) && !each.getType()->isScalableTy()) ||
           (choice != nullptr && choice->getNumCases() > 0) ||
           llvm::any_of(each.operands(), isImmediate);
  });
  if (instruction == nullptr) {
    return false;
  }
  Random &random = draft.random();
  if (auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(instruction)) {
    changeMask(random, *shuffle);
  } else if (auto *choice = llvm::dyn_cast<llvm::SwitchInst>(instruction)) {
    const auto each = *(choice->case_begin() + random.below(choice->getNumCases()));
    each.setValue(llvm::cast<llvm::ConstantInt>(varied(draft, each.getCaseValue())));
  } else {
    std::vector<unsigned> indices;
    llvm::copy_if(llvm::seq(instruction->getNumOperands()), std::back_inserter(indices),
                  [&](unsigned index) { return takesImmediate(*instruction, index); });
    llvm::Use &operand = instruction->getOperandUse(random.pick(indices));
    // Immediates are switches and small sets of bits, such as the classes of a float.
    constexpr unsigned kMostBits = 10;
    APInt bits = *patternOf(llvm::cast<Constant>(operand.get()));
    bits.flipBit(random.below(std::min(bits.getBitWidth(), kMostBits)));
    operand.set(scalarConstant(operand->getType(), bits));
  }
  return true;
}

} // namespace lockstep::generators::edits
