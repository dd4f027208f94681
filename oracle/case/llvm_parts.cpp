#include "oracle/case/llvm_parts.h"

#include "backend/ir/bits.h"
#include "oracle/case/outline.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kImageAlignment = sizeof(uint64_t);

bool isOwnPart(llvm::Type *type) {
  if (type->isAggregateType() || type->isScalableTy()) {
    return false;
  }
  const std::vector<Type> parts = partsOf(type);
  return parts.size() == 1 && parts.front().isVector() == type->isVectorTy() &&
         parts.front().isFloat() == type->isFPOrFPVectorTy();
}

/// What a part is loaded and stored as.
llvm::Type *carrierOfPart(llvm::Type *type, ImageCursor::Padding padding) {
  if (!type->isIntOrIntVectorTy()) {
    return type;
  }
  const Type part = partsOf(type).front();
  const bool fillsWord = padding == ImageCursor::Padding::Written && !part.isVector();
  return type->getWithNewBitWidth(
      (fillsWord ? ir::unpackedSize(part) : ir::unpackedLaneSize(part)) * kBitsPerByte);
}

} // namespace

unsigned memberCount(llvm::Type *type) {
  if (const auto *vector = llvm::dyn_cast<llvm::VectorType>(type)) {
    const llvm::ElementCount lanes = vector->getElementCount();
    return lanes.getKnownMinValue() * (lanes.isScalable() ? kVscale : 1);
  }
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

llvm::Value *memberOf(llvm::IRBuilderBase &builder, llvm::Value *whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

llvm::Value *joinMembers(llvm::IRBuilderBase &builder, llvm::Type *type,
                         llvm::function_ref<llvm::Value *(llvm::Type *)> makeMember) {
  llvm::Value *whole = llvm::Constant::getNullValue(type);
  for (const unsigned index : llvm::seq(memberCount(type))) {
    llvm::Value *member = makeMember(type->getContainedType(type->isStructTy() ? index : 0));
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member, index)
                               : builder.CreateInsertValue(whole, member, index);
  }
  return whole;
}

llvm::SmallVector<llvm::Value *> splitIntoParts(llvm::IRBuilderBase &builder, llvm::Value *value) {
  llvm::Type *type = value->getType();
  if (isOwnPart(type)) {
    return {value};
  }
  llvm::SmallVector<llvm::Value *> parts;
  if (type->isIntegerTy() || type->isFloatingPointTy()) {
    llvm::Value *bits =
        builder.CreateBitCast(value, builder.getIntNTy(type->getScalarSizeInBits()));
    for (const Type limb : partsOf(type)) {
      llvm::Value *rest =
          parts.empty() ? bits : builder.CreateLShr(bits, parts.size() * kMaxIntegerBits);
      parts.push_back(builder.CreateTrunc(rest, builder.getIntNTy(limb.bits())));
    }
  } else if (!type->isVoidTy()) {
    for (const unsigned index : llvm::seq(memberCount(type))) {
      parts.append(splitIntoParts(builder, memberOf(builder, value, index)));
    }
  }
  return parts;
}

llvm::Value *joinParts(llvm::IRBuilderBase &builder, llvm::Type *type,
                       llvm::function_ref<llvm::Value *(llvm::Type *)> makePart) {
  if (isOwnPart(type)) {
    return makePart(type);
  }
  if (type->isIntegerTy() || type->isFloatingPointTy()) {
    llvm::Type *wide = builder.getIntNTy(type->getScalarSizeInBits());
    llvm::Value *bits = nullptr;
    uint64_t shift = 0;
    for (const Type limb : partsOf(type)) {
      llvm::Value *part = builder.CreateZExt(makePart(builder.getIntNTy(limb.bits())), wide);
      bits = shift == 0 ? part : builder.CreateOr(bits, builder.CreateShl(part, shift));
      shift += limb.bits();
    }
    return builder.CreateBitCast(bits, type);
  }
  return joinMembers(builder, type,
                     [&](llvm::Type *member) { return joinParts(builder, member, makePart); });
}

llvm::Value *ImageCursor::take(uint32_t size) {
  const uint32_t start = std::exchange(position_, ir::alignUp(position_ + size, kImageAlignment));
  return start == 0 ? image_ : builder_.CreateConstGEP1_64(builder_.getInt8Ty(), image_, start);
}

llvm::Value *ImageCursor::load(llvm::Type *type) {
  return joinParts(builder_, type, [&](llvm::Type *part) {
    llvm::Value *place = take(ir::unpackedSize(partsOf(part).front()));
    return builder_.CreateTrunc(builder_.CreateAlignedLoad(carrierOfPart(part, Padding::Written),
                                                           place, llvm::Align(kImageAlignment)),
                                part);
  });
}

void ImageCursor::store(llvm::Value *value, Padding padding) {
  for (llvm::Value *part : splitIntoParts(builder_, value)) {
    llvm::Value *place = take(ir::unpackedSize(partsOf(part->getType()).front()));
    builder_.CreateAlignedStore(builder_.CreateZExt(part, carrierOfPart(part->getType(), padding)),
                                place, llvm::Align(kImageAlignment));
  }
}

} // namespace lockstep::oracle
