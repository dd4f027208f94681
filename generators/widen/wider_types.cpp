#include "generators/llvm_mutate/operation.h"
#include "generators/llvm_mutate/retyping.h"
#include "generators/widen/site.h"

#include <array>
#include <bit>
#include <map>

// The expressions that generators write, idioms included, once more at types that `.lir` lacks.
namespace lockstep::generators::widening {
namespace {

constexpr std::array kWideWidths = {129U, 160U, 192U, 200U, 255U, 256U, 256U, 256U, 256U, 512U};
constexpr std::array kLongVectorBits = {576U, 768U, 1024U, 1024U};
constexpr unsigned kMostLanes = 128;
constexpr unsigned kMostDepth = 4;

bool isLanewise(const llvm::Value *value) {
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || !isNumeric(value->getType())) {
    return false;
  }
  if (llvm::isa<llvm::CallInst>(instruction)) {
    const Family *family = familyOf(*instruction);
    return family != nullptr && family->kind != Family::Kind::Other;
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::SelectInst,
                   llvm::CastInst>(instruction) &&
         !llvm::isa<llvm::BitCastInst>(instruction) &&
         isNumeric(instruction->getOperand(0)->getType());
}

class Copier {
public:
  Copier(Site &site, const Retyping &retyping) : site_(site), retyping_(retyping) {}

  bool run() {
    llvm::Value *result = isLanewise(&site_.value) ? copy(&site_.value, kMostDepth, true) : nullptr;
    if (result != nullptr) {
      site_.observe(result);
    }
    return result != nullptr;
  }

private:
  /// With `fills`, an input may get bits in its new upper part too.
  llvm::Value *copyInput(llvm::Value *input, bool fills) {
    llvm::Type *type = retyping_.apply(input->getType());
    llvm::Value *converted = site_.convert(input, type);
    if (!fills || type->getScalarSizeInBits() <= kMaxIntegerBits || site_.random.oneIn(3)) {
      return converted;
    }
    llvm::Value *count =
        llvm::ConstantInt::get(type, site_.random.below(type->getScalarSizeInBits()));
    return site_.random.oneIn(2)
               ? site_.builder.CreateXor(converted, site_.builder.CreateShl(converted, count))
               : site_.builder.CreateAdd(converted, site_.draft.drawConstant(type));
  }

  llvm::Value *copyInstruction(llvm::Instruction &original, unsigned depth, bool fills) {
    llvm::SmallVector<llvm::Value *> operands(original.operand_values());
    for (auto [position, operand] : llvm::enumerate(operands)) {
      // A count or a divisor has to stay what it was.
      const bool isGuarded = position == 1 && (original.isShift() || original.isIntDivRem());
      if (!llvm::isa<llvm::Constant>(operand)) {
        operand = copy(operand, isGuarded ? 0 : depth - 1, fills && !isGuarded);
      }
      if (operand == nullptr) {
        return nullptr;
      }
    }
    llvm::Instruction *copied = site_.builder.Insert(original.clone());
    copied->mutateType(retyping_.apply(original.getType()));
    for (llvm::Use &operand : copied->operands()) {
      operand.set(operands[operand.getOperandNo()]);
    }
    return retyping_.apply(*copied, site_.draft);
  }

  llvm::Value *copy(llvm::Value *value, unsigned depth, bool fills) {
    const std::pair key(value, depth == 0 && !fills);
    if (!copies_.contains(key)) {
      llvm::Value *copied =
          depth > 0 && isLanewise(value)
              ? copyInstruction(*llvm::cast<llvm::Instruction>(value), depth, fills)
              : copyInput(value, fills);
      copies_[key] = copied;
    }
    return copies_[key];
  }

  Site &site_;
  Retyping retyping_;
  std::map<std::pair<llvm::Value *, bool>, llvm::Value *> copies_;
};

/// That of the data, also where the value is a comparison of them.
llvm::Type *dataTypeOf(const llvm::Instruction &value) {
  return (llvm::isa<llvm::CmpInst>(value) ? value.getOperand(0) : &value)->getType();
}

} // namespace

bool copyAtWiderType(Site &site) {
  const bool takesSource = llvm::isa<llvm::CastInst>(site.value) && site.random.oneIn(2);
  llvm::Type *from = takesSource ? site.value.getOperand(0)->getType() : dataTypeOf(site.value);
  // A condition must stay one bit wide, and a vector of huge lanes takes long to compile.
  if (!isNumeric(from) || from->isIntOrIntVectorTy(1) ||
      (from->isVectorTy() && from->isIntOrIntVectorTy())) {
    return false;
  }
  llvm::Type *to = from->isIntegerTy() ? site.builder.getIntNTy(site.random.pick(kWideWidths))
                                       : site.random.pick({llvm::Type::getBFloatTy(site.context),
                                                           llvm::Type::getX86_FP80Ty(site.context),
                                                           llvm::Type::getFP128Ty(site.context)});
  return Copier(site, {.from = from->getScalarType(), .to = to}).run();
}

bool copyWithMoreLanes(Site &site) {
  const unsigned width = dataTypeOf(site.value)->getScalarSizeInBits();
  if (width < kBitsPerByte || width > kI64.bits() || !std::has_single_bit(width)) {
    return false;
  }
  return Copier(site, {.lanes = std::min(site.random.pick(kLongVectorBits) / width, kMostLanes)})
      .run();
}

} // namespace lockstep::generators::widening
