#include "generators/llvm_mutate/edits.h"
#include "generators/llvm_mutate/operation.h"
#include "oracle/system/linked_release.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include <array>

namespace lockstep::generators::edits {
namespace {

using llvm::Attribute;
using llvm::Instruction;

struct Flag {
  bool (*isAllowedOn)(const Instruction &);
  bool (*isSet)(const Instruction &);
  void (*set)(Instruction &, bool);
};

template <typename... Kinds>
constexpr Flag flagOf(bool (*isSet)(const Instruction &), void (*set)(Instruction &, bool)) {
  return {[](const Instruction &each) { return llvm::isa<Kinds...>(each); }, isSet, set};
}

template <auto IsSet, auto Set, typename... Kinds> constexpr Flag plainFlag() {
  return flagOf<Kinds...>([](const Instruction &each) { return (each.*IsSet)(); },
                          [](Instruction &each, bool on) { (each.*Set)(on); });
}

template <auto IsSet, auto Set> constexpr Flag wrapFlag() {
  return plainFlag<IsSet, Set, llvm::OverflowingBinaryOperator, llvm::TruncInst>();
}

template <auto IsSet, auto Set> constexpr Flag mathFlag() {
  return plainFlag<IsSet, Set, llvm::FPMathOperator>();
}

template <auto Wanted> constexpr Flag addressFlag() {
  using Address = llvm::GetElementPtrInst;
  return flagOf<Address>(
      [](const Instruction &each) {
        return (llvm::cast<Address>(each).getNoWrapFlags() & Wanted()) == Wanted();
      },
      [](Instruction &each, bool on) {
        auto &address = llvm::cast<Address>(each);
        address.setNoWrapFlags(on ? address.getNoWrapFlags() | Wanted()
                                  : llvm::GEPNoWrapFlags::none());
      });
}

constexpr auto kFlags = std::to_array<Flag>({
    wrapFlag<&Instruction::hasNoSignedWrap, &Instruction::setHasNoSignedWrap>(),
    wrapFlag<&Instruction::hasNoUnsignedWrap, &Instruction::setHasNoUnsignedWrap>(),
    plainFlag<&Instruction::isExact, &Instruction::setIsExact, llvm::PossiblyExactOperator>(),
    plainFlag<&Instruction::hasNonNeg, &Instruction::setNonNeg, llvm::PossiblyNonNegInst>(),
    flagOf<llvm::PossiblyDisjointInst>(
        [](const Instruction &each) {
          return llvm::cast<llvm::PossiblyDisjointInst>(each).isDisjoint();
        },
        [](Instruction &each, bool on) {
          llvm::cast<llvm::PossiblyDisjointInst>(each).setIsDisjoint(on);
        }),
    flagOf<llvm::ICmpInst>(
        [](const Instruction &each) {
          return oracle::hasSameSign(llvm::cast<llvm::ICmpInst>(each));
        },
        [](Instruction &each, bool on) {
          each.dropPoisonGeneratingFlags();
          if (on) {
            oracle::setSameSign(llvm::cast<llvm::ICmpInst>(each));
          }
        }),
    addressFlag<&llvm::GEPNoWrapFlags::inBounds>(),
    addressFlag<&llvm::GEPNoWrapFlags::noUnsignedSignedWrap>(),
    addressFlag<&llvm::GEPNoWrapFlags::noUnsignedWrap>(),
    mathFlag<&Instruction::hasNoNaNs, &Instruction::setHasNoNaNs>(),
    mathFlag<&Instruction::hasNoInfs, &Instruction::setHasNoInfs>(),
    mathFlag<&Instruction::hasNoSignedZeros, &Instruction::setHasNoSignedZeros>(),
    mathFlag<&Instruction::hasAllowReciprocal, &Instruction::setHasAllowReciprocal>(),
    mathFlag<&Instruction::hasAllowReassoc, &Instruction::setHasAllowReassoc>(),
    mathFlag<&Instruction::hasAllowContract, &Instruction::setHasAllowContract>(),
    mathFlag<&Instruction::hasApproxFunc, &Instruction::setHasApproxFunc>(),
});

std::vector<Flag> flagsFor(const Instruction &instruction) {
  std::vector<Flag> flags;
  std::ranges::copy_if(kFlags, std::back_inserter(flags),
                       [&](const Flag &flag) { return flag.isAllowedOn(instruction); });
  return flags;
}

bool takesFlags(const Instruction &instruction) { return !flagsFor(instruction).empty(); }

/// Neither empty nor full.
llvm::ConstantRange drawRange(Draft &draft, const llvm::Type *type) {
  const llvm::APInt lower = draft.random().oneIn(3) ? llvm::APInt(type->getScalarSizeInBits(), 0)
                                                    : draft.numbers().draw(draft.random(), type);
  const llvm::APInt upper = draft.numbers().draw(draft.random(), type);
  return {lower, upper == lower ? upper + 1 : upper};
}

/// A promise about a value of this type. `noalias` and `dereferenceable` suit only a parameter.
Attribute drawAttribute(Draft &draft, llvm::Type *type, bool isParameter) {
  Random &random = draft.random();
  llvm::LLVMContext &context = type->getContext();
  if (type->isIntOrIntVectorTy() && !random.oneIn(3)) {
    return Attribute::get(context, Attribute::Range, drawRange(draft, type));
  }
  if (type->isFPOrFPVectorTy() && !random.oneIn(4)) {
    const llvm::FPClassTest classes =
        random.pick({llvm::fcNan, llvm::fcInf, llvm::fcNan | llvm::fcInf, llvm::fcZero,
                     llvm::fcNegZero, llvm::fcNegative, llvm::fcPositive, llvm::fcSubnormal});
    return Attribute::getWithNoFPClass(context, classes);
  }
  if (!type->isPointerTy() || random.oneIn(4)) {
    return Attribute::get(context, Attribute::NoUndef);
  }
  const unsigned bytes = random.pick({2U, 4U, 8U, 16U, 32U});
  const std::array choices = {Attribute::get(context, Attribute::NonNull),
                              Attribute::getWithAlignment(context, llvm::Align(bytes)),
                              Attribute::getWithDereferenceableBytes(context, bytes),
                              Attribute::get(context, Attribute::NoAlias)};
  return choices[random.below(isParameter ? choices.size() : 2)];
}

/// For the result or a parameter, of a function or of a call.
template <typename Holder> bool toggleAttributeOf(Draft &draft, Holder &holder) {
  const llvm::FunctionType *signature = holder.getFunctionType();
  // The result has the index before that of the first parameter.
  const unsigned index = draft.random().below(signature->getNumParams() + 1);
  llvm::Type *type = signature->getContainedType(index);
  if (!isNumeric(type) && !type->isPointerTy()) {
    return false;
  }
  const Attribute drawn =
      drawAttribute(draft, type, index > 0 && std::is_same_v<Holder, llvm::Function>);
  const llvm::AttributeList list = holder.getAttributes();
  const bool drops = list.hasAttributeAtIndex(index, drawn.getKindAsEnum()) &&
                     (drawn.isEnumAttribute() || draft.random().oneIn(2));
  llvm::LLVMContext &context = type->getContext();
  holder.setAttributes(drops ? list.removeAttributeAtIndex(context, index, drawn.getKindAsEnum())
                             : list.addAttributeAtIndex(context, index, drawn));
  return true;
}

} // namespace

void addSomeFlag(Instruction &instruction, Random &random) {
  if (const std::vector<Flag> flags = flagsFor(instruction); !flags.empty()) {
    random.pick(flags).set(instruction, true);
  }
}

bool toggleFlag(Draft &draft) {
  Instruction *instruction = draft.pickInstruction(takesFlags);
  if (instruction == nullptr) {
    return false;
  }
  const std::vector<Flag> flags = flagsFor(*instruction);
  Flag flag = draft.random().pick(flags);
  // A fold that forgets to ask for a flag shows once that one is gone.
  flag = flag.isSet(*instruction) ? flag : draft.random().pick(flags);
  flag.set(*instruction, !flag.isSet(*instruction));
  return true;
}

/// Some folds ask for the same flag on every instruction that they match.
bool redrawAllFlags(Draft &draft) {
  const Instruction *model = draft.pickInstruction(takesFlags);
  if (model == nullptr) {
    return false;
  }
  const bool isAlike = draft.random().oneIn(2);
  for (const Flag &flag : flagsFor(*model)) {
    const bool on = draft.random().oneIn(2);
    for (Instruction &instruction : llvm::instructions(draft.function())) {
      if (flag.isAllowedOn(instruction)) {
        flag.set(instruction, isAlike ? on : draft.random().oneIn(2));
      }
    }
  }
  return true;
}

bool toggleAttribute(Draft &draft) {
  Instruction *call =
      draft.random().oneIn(2) ? draft.pickInstruction(llvm::IsaPred<llvm::CallBase>) : nullptr;
  return call != nullptr ? toggleAttributeOf(draft, llvm::cast<llvm::CallBase>(*call))
                         : toggleAttributeOf(draft, draft.function());
}

bool toggleLoadMetadata(Draft &draft) {
  Instruction *load = draft.pickInstruction(llvm::IsaPred<llvm::LoadInst>);
  if (load == nullptr) {
    return false;
  }
  unsigned kind = llvm::LLVMContext::MD_noundef;
  llvm::MDNode *node = llvm::MDNode::get(load->getContext(), {});
  const bool isAboutValue = !draft.random().oneIn(3);
  if (isAboutValue && load->getType()->isPointerTy()) {
    kind = llvm::LLVMContext::MD_nonnull;
  } else if (isAboutValue && load->getType()->isIntOrIntVectorTy()) {
    kind = llvm::LLVMContext::MD_range;
    const llvm::ConstantRange range = drawRange(draft, load->getType());
    node = llvm::MDBuilder(load->getContext()).createRange(range.getLower(), range.getUpper());
  }
  load->setMetadata(kind, load->hasMetadata(kind) ? nullptr : node);
  return true;
}

bool addAssumption(Draft &draft) {
  const llvm::Use *operand = draft.pickOperand([](const llvm::Use &each) {
    return !llvm::isa<llvm::Constant>(each.get()) && !each->getType()->isVectorTy();
  });
  if (operand == nullptr) {
    return false;
  }
  llvm::Value *value = operand->get();
  llvm::Value *bound = draft.drawConstant(value->getType());
  PlainBuilder builder(placeOf(*operand));
  builder.CreateAssumption(
      builder.CreateCmp(drawPredicate(draft.random(), value->getType()), value, bound));
  return true;
}

} // namespace lockstep::generators::edits
