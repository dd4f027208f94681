#include "generators/llvm_mutate/operation.h"
#include "generators/widen/site.h"

#include <llvm/IR/Constants.h>

#include <vector>

// A short computation on scalable vectors, which is defined at every length.
namespace lockstep::generators::widening {
namespace {

namespace id = llvm::Intrinsic;
using llvm::Instruction;

constexpr unsigned kMostVscale = 16;
constexpr unsigned kWidestLane = 64;

class ScalableChain {
public:
  explicit ScalableChain(Site &site)
      : site_(site), builder_(site.builder), random_(site.random),
        lanes_(random_.pick({2U, 4U, 4U, 8U, 16U})) {}

  void write() {
    values_.push_back(source(drawType()));
    for (uint32_t count = random_.between(1, 4); count > 0; --count) {
      const auto step =
          random_.pick({&ScalableChain::combine, &ScalableChain::combine, &ScalableChain::transform,
                        &ScalableChain::convert, &ScalableChain::choose, &ScalableChain::permute,
                        &ScalableChain::predicated});
      if (llvm::Value *next = (this->*step)(values_.back())) {
        values_.push_back(next);
      }
    }
    sink(values_.back());
  }

private:
  llvm::VectorType *vectorOf(llvm::Type *element) const {
    return llvm::ScalableVectorType::get(element, lanes_);
  }

  llvm::VectorType *drawType() {
    if (random_.oneIn(4)) {
      return vectorOf(random_.pick({builder_.getFloatTy(), builder_.getDoubleTy()}));
    }
    return vectorOf(builder_.getIntNTy(kBitsPerByte << random_.below(4)));
  }

  llvm::Value *splat(llvm::Value *scalar) {
    return builder_.CreateVectorSplat(llvm::ElementCount::getScalable(lanes_), scalar);
  }

  llvm::Value *cast(llvm::Value *vector, llvm::Type *type) {
    if (vector->getType()->isFPOrFPVectorTy() && type->isIntOrIntVectorTy()) {
      return site_.call(id::fptosi_sat, type, vector);
    }
    const bool isSigned = random_.oneIn(2);
    return builder_.CreateCast(llvm::CastInst::getCastOpcode(vector, isSigned, type, isSigned),
                               vector, type);
  }

  /// Lanes that differ, and that depend on the function's input.
  llvm::Value *source(llvm::Type *type) {
    llvm::Type *element = builder_.getIntNTy(type->getScalarSizeInBits());
    llvm::Value *steps = builder_.CreateStepVector(vectorOf(element));
    llvm::Value *scaled = builder_.CreateMul(steps, splat(site_.other(element)));
    llvm::Value *start = splat(site_.convert(&site_.value, element));
    return cast(builder_.CreateAdd(scaled, start), type);
  }

  llvm::Value *operand(llvm::Type *type) {
    switch (random_.below(4)) {
    case 0:
      return splat(site_.other(type->getScalarType()));
    case 1:
      return source(type);
    default:
      return cast(random_.pick(values_), type);
    }
  }

  /// No more than the lanes that there are at any length.
  llvm::Value *drawLength() {
    llvm::Value *most =
        builder_.CreateElementCount(builder_.getInt32Ty(), llvm::ElementCount::getScalable(lanes_));
    llvm::Value *wanted = builder_.CreateAnd(site_.other(builder_.getInt32Ty()), 4 * lanes_ - 1);
    return builder_.CreateBinaryIntrinsic(id::umin, wanted, most);
  }

  llvm::Value *drawMask(llvm::Value *x) {
    if (random_.oneIn(4)) {
      return site_.call(id::get_active_lane_mask, vectorOf(builder_.getInt1Ty()),
                        {builder_.getInt32(0), builder_.CreateOr(drawLength(), 1)});
    }
    llvm::Value *y = operand(x->getType());
    llvm::Value *mask = builder_.CreateCmp(drawPredicate(random_, x->getType()), x, y);
    if (!random_.oneIn(4)) {
      return mask;
    }
    llvm::Value *other = drawMask(random_.pick(values_));
    return builder_.CreateBinOp(random_.pick({Instruction::And, Instruction::Or, Instruction::Xor}),
                                mask, other);
  }

  llvm::Value *combine(llvm::Value *x) {
    llvm::Type *type = x->getType();
    llvm::Value *y = operand(type);
    if (type->isFPOrFPVectorTy()) {
      return random_.oneIn(3)
                 ? builder_.CreateBinaryIntrinsic(
                       random_.pick({id::minimum, id::maximum, id::copysign}), x, y)
                 : builder_.CreateBinOp(random_.pick({Instruction::FAdd, Instruction::FSub,
                                                      Instruction::FMul, Instruction::FDiv}),
                                        x, y);
    }
    if (random_.oneIn(3)) {
      return builder_.CreateBinaryIntrinsic(
          random_.pick({id::smin, id::smax, id::umin, id::umax, id::sadd_sat, id::uadd_sat,
                        id::ssub_sat, id::usub_sat}),
          x, y);
    }
    const Instruction::BinaryOps op =
        random_.pick({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::And,
                      Instruction::Or, Instruction::Xor, Instruction::Shl, Instruction::LShr,
                      Instruction::AShr, Instruction::UDiv, Instruction::SDiv, Instruction::SRem});
    if (Instruction::isShift(op)) {
      y = builder_.CreateAnd(y, type->getScalarSizeInBits() - 1);
    } else if (Instruction::isIntDivRem(op)) {
      y = builder_.CreateBinaryIntrinsic(id::smax, y, llvm::ConstantInt::get(type, 1));
    }
    return builder_.CreateBinOp(op, x, y);
  }

  llvm::Value *transform(llvm::Value *x) {
    llvm::Type *type = x->getType();
    if (type->isFPOrFPVectorTy()) {
      return site_.call(random_.pick({id::fabs, id::sqrt, id::floor, id::ceil, id::trunc, id::round,
                                      id::roundeven}),
                        type, x);
    }
    if (random_.oneIn(2)) {
      return site_.call(random_.pick({id::abs, id::ctlz, id::cttz}), type,
                        {x, builder_.getFalse()});
    }
    if (random_.oneIn(2)) {
      return site_.call(random_.pick({id::ctpop, id::bitreverse}), type, x);
    }
    llvm::Value *low = operand(type);
    llvm::Value *count = operand(type);
    return site_.call(random_.pick({id::fshl, id::fshr}), type, {x, low, count});
  }

  llvm::Value *convert(llvm::Value *x) {
    llvm::Value *from = random_.oneIn(4) ? drawMask(x) : x;
    return cast(from, drawType());
  }

  llvm::Value *choose(llvm::Value *x) {
    llvm::Value *mask = drawMask(x);
    return builder_.CreateSelect(mask, x, operand(x->getType()));
  }

  llvm::Value *permute(llvm::Value *x) {
    auto *type = llvm::cast<llvm::VectorType>(x->getType());
    llvm::Value *y = operand(type);
    const uint32_t lane = random_.below(lanes_);
    switch (random_.below(4)) {
    case 0:
      return random_.oneIn(2) ? builder_.CreateVectorReverse(x)
                              : builder_.CreateInsertElement(
                                    x, builder_.CreateExtractElement(y, lanes_ - 1 - lane), lane);
    case 1: {
      llvm::Type *fixed = llvm::FixedVectorType::get(type->getElementType(), lanes_);
      return builder_.CreateInsertVector(type, x, site_.other(fixed), builder_.getInt64(0));
    }
    case 2: {
      llvm::Value *both = site_.call(id::vector_interleave2,
                                     llvm::VectorType::getDoubleElementsVectorType(type), {x, y});
      return builder_.CreateExtractVector(type, both,
                                          builder_.getInt64(lane % 2 == 0 ? 0 : lanes_));
    }
    default:
      return site_.call(id::experimental_vector_compress, type, {x, drawMask(x), y});
    }
  }

  /// The lanes past an explicit length are poison, and `vp.merge` covers those.
  llvm::Value *predicated(llvm::Value *x) {
    llvm::Type *type = x->getType();
    llvm::Value *mask = drawMask(x);
    llvm::Value *length = drawLength();
    llvm::Value *y = operand(type);
    const id::ID op = type->isFPOrFPVectorTy()
                          ? random_.pick({id::vp_fadd, id::vp_fsub, id::vp_fmul})
                          : random_.pick({id::vp_add, id::vp_sub, id::vp_mul, id::vp_xor});
    llvm::Value *result = site_.call(op, type, {x, y, mask, length});
    return site_.call(id::vp_merge, type, {mask, result, x, length});
  }

  void sink(llvm::Value *x) {
    llvm::Type *element = x->getType()->getScalarType();
    if (element->isIntegerTy() && random_.oneIn(3)) {
      site_.observe(site_.call(
          random_.pick({id::vector_reduce_add, id::vector_reduce_and, id::vector_reduce_or,
                        id::vector_reduce_xor, id::vector_reduce_smax, id::vector_reduce_umin}),
          element, x));
    }
    if (random_.oneIn(4)) {
      llvm::Value *mask = drawMask(x);
      site_.observe(site_.call(id::experimental_cttz_elts, builder_.getInt32Ty(),
                               {mask, builder_.getFalse()}));
    }
    llvm::Value *buffer = site_.addGlobal(llvm::Constant::getNullValue(
        llvm::ArrayType::get(element, uint64_t{kMostVscale} * lanes_)));
    const llvm::Align alignment(element->getScalarSizeInBits() / kBitsPerByte);
    if (random_.oneIn(2)) {
      builder_.CreateAlignedStore(x, buffer, alignment);
    } else if (random_.oneIn(2)) {
      builder_.CreateMaskedStore(x, buffer, alignment, drawMask(x));
    } else {
      llvm::Value *steps = builder_.CreateStepVector(
          vectorOf(builder_.getIntNTy(random_.pick({kWidestLane / 2, kWidestLane}))));
      llvm::Value *places =
          builder_.CreateGEP(element, buffer, builder_.CreateVectorReverse(steps));
      builder_.CreateMaskedScatter(x, places, alignment, drawMask(x));
    }
  }

  Site &site_;
  PlainBuilder &builder_;
  Random &random_;
  /// At a `vscale` of 1.
  unsigned lanes_;
  std::vector<llvm::Value *> values_;
};

} // namespace

bool computeOnScalableVectors(Site &site) {
  ScalableChain(site).write();
  return true;
}

} // namespace lockstep::generators::widening
