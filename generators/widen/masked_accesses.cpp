#include "generators/widen/site.h"

#include <array>
#include <bit>

namespace lockstep::generators::widening {
namespace {

namespace id = llvm::Intrinsic;

/// A few accesses to one buffer, under masks that are often the same.
class MaskedAccesses {
public:
  MaskedAccesses(Site &site, llvm::FixedVectorType *type)
      : site_(site), builder_(site.builder), random_(site.random), type_(type),
        lanes_(type->getNumElements()), alignment_(type->getScalarSizeInBits() / kBitsPerByte),
        data_(site.convert(&site.value, type)), mask_(drawMask()) {
    llvm::SmallVector<llvm::Constant *> contents(2 * lanes_);
    std::ranges::generate(contents,
                          [&] { return site.draft.drawConstant(type->getElementType()); });
    buffer_ = site.addGlobal(llvm::ConstantArray::get(
        llvm::ArrayType::get(type->getElementType(), contents.size()), contents));
  }

  void write() {
    for (uint32_t count = random_.between(1, 3); count > 0; --count) {
      if (random_.oneIn(2)) {
        store();
      } else {
        site_.observe(load());
      }
      if (random_.oneIn(3)) {
        mask_ = random_.oneIn(2) ? builder_.CreateNot(mask_) : drawMask();
      }
    }
  }

private:
  enum class Way : uint8_t { InPlace, Indexed, Packed, Plain };

  Way drawWay() {
    return random_.pick({Way::InPlace, Way::InPlace, Way::Indexed, Way::Packed, Way::Plain});
  }

  llvm::Value *drawMask() {
    llvm::Type *maskType = type_->getWithNewType(builder_.getInt1Ty());
    if (random_.oneIn(4)) {
      llvm::SmallVector<llvm::Constant *> lanes(lanes_);
      std::ranges::generate(lanes, [&] { return builder_.getInt1(random_.oneIn(2)); });
      return llvm::ConstantVector::get(lanes);
    }
    if (random_.oneIn(2)) {
      llvm::Value *other = site_.other(type_);
      return type_->isIntOrIntVectorTy() ? builder_.CreateICmpSLT(data_, other)
                                         : builder_.CreateFCmpOLT(data_, other);
    }
    llvm::Value *number = site_.convert(&site_.value, builder_.getInt32Ty());
    if (random_.oneIn(2)) {
      return builder_.CreateBitCast(builder_.CreateTrunc(number, builder_.getIntNTy(lanes_)),
                                    maskType);
    }
    llvm::Value *count = builder_.CreateAdd(builder_.CreateAnd(number, std::bit_ceil(lanes_) - 1),
                                            builder_.getInt32(1));
    return site_.call(id::get_active_lane_mask, maskType,
                      {builder_.getInt32(random_.below(2)), count});
  }

  llvm::Value *drawAddress() {
    return builder_.CreateConstGEP1_32(type_->getElementType(), buffer_,
                                       random_.oneIn(2) ? 0 : random_.below(lanes_ + 1));
  }

  /// A lane that is masked off may point far outside the buffer.
  llvm::Value *drawAddresses() {
    llvm::Type *indexType = type_->getWithNewType(builder_.getIntNTy(random_.pick({32U, 64U})));
    llvm::Value *wild = site_.convert(data_, indexType);
    llvm::Value *indexes = builder_.CreateAnd(wild, std::bit_floor(2 * lanes_) - 1);
    if (random_.oneIn(4)) {
      indexes = builder_.CreateSelect(mask_, indexes, wild);
    }
    return builder_.CreateGEP(type_->getElementType(), buffer_, indexes);
  }

  llvm::Value *load() {
    llvm::Value *otherwise = random_.oneIn(2) ? data_ : site_.other(type_);
    switch (drawWay()) {
    case Way::InPlace:
      return builder_.CreateMaskedLoad(type_, drawAddress(), alignment_, mask_, otherwise);
    case Way::Indexed:
      return builder_.CreateMaskedGather(type_, drawAddresses(), alignment_, mask_, otherwise);
    case Way::Packed:
      return random_.oneIn(2)
                 ? site_.call(id::masked_expandload, type_, {drawAddress(), mask_, otherwise})
                 : site_.call(id::experimental_vector_compress, type_, {data_, mask_, otherwise});
    case Way::Plain:
      break;
    }
    return builder_.CreateAlignedLoad(type_, drawAddress(), alignment_);
  }

  void store() {
    llvm::Value *stored = random_.oneIn(4) ? site_.other(type_) : data_;
    switch (drawWay()) {
    case Way::InPlace:
      builder_.CreateMaskedStore(stored, drawAddress(), alignment_, mask_);
      break;
    case Way::Indexed:
      builder_.CreateMaskedScatter(stored, drawAddresses(), alignment_, mask_);
      break;
    case Way::Packed:
      site_.call(id::masked_compressstore, builder_.getVoidTy(), {stored, drawAddress(), mask_});
      break;
    case Way::Plain:
      builder_.CreateAlignedStore(stored, drawAddress(), alignment_);
      break;
    }
  }

  Site &site_;
  PlainBuilder &builder_;
  Random &random_;
  llvm::FixedVectorType *type_;
  unsigned lanes_;
  llvm::Align alignment_;
  llvm::Value *data_;
  llvm::Value *mask_;
  llvm::GlobalVariable *buffer_ = nullptr;
};

} // namespace

bool accessUnderMask(Site &site) {
  constexpr std::array kLaneCounts = {2U, 3U, 4U, 4U, 4U, 8U, 8U, 16U};
  llvm::Type *element = site.value.getType()->getScalarType();
  if (!llvm::is_contained({8U, 16U, 32U, 64U}, element->getScalarSizeInBits())) {
    return false;
  }
  MaskedAccesses(site, llvm::FixedVectorType::get(element, site.random.pick(kLaneCounts))).write();
  return true;
}

} // namespace lockstep::generators::widening
