#include "generators/llvm_mutate/operation.h"
#include "generators/widen/site.h"
#include "oracle/system/linked_release.h"

#include <llvm/IR/Constants.h>

#include <bit>

namespace lockstep::generators::widening {
namespace {

namespace id = llvm::Intrinsic;

llvm::Value *compareThreeWays(Site &site, llvm::Value *x) {
  llvm::Type *type = x->getType();
  llvm::Type *result = type->getWithNewBitWidth(site.random.pick({2U, 8U, 8U, 32U, 32U, 64U}));
  const id::ID intrinsic = site.random.pick({id::scmp, id::ucmp});
  llvm::Value *order = site.call(intrinsic, result, {x, site.other(type)});
  if (site.random.oneIn(2)) {
    return order;
  }
  const auto predicate =
      site.random.pick({llvm::CmpInst::ICMP_EQ, llvm::CmpInst::ICMP_NE, llvm::CmpInst::ICMP_SLT,
                        llvm::CmpInst::ICMP_SGT, llvm::CmpInst::ICMP_ULT});
  return site.builder.CreateICmp(
      predicate, order, llvm::ConstantInt::getSigned(result, site.random.pick({-1, 0, 1})));
}

llvm::Value *shiftSaturating(Site &site, llvm::Value *x) {
  llvm::Type *type = x->getType();
  const unsigned width = type->getScalarSizeInBits();
  llvm::Value *count = site.random.oneIn(2)
                           ? llvm::ConstantInt::get(type, site.random.below(width))
                           : site.builder.CreateAnd(site.other(type), std::bit_floor(width) - 1);
  return site.call(site.random.pick({id::sshl_sat, id::ushl_sat}), type, {x, count});
}

llvm::Value *multiplyFixedPoint(Site &site, llvm::Value *x) {
  llvm::Type *type = x->getType();
  const id::ID intrinsic =
      site.random.pick({id::smul_fix, id::umul_fix, id::smul_fix_sat, id::umul_fix_sat});
  return site.call(
      intrinsic, type,
      {x, site.other(type), site.builder.getInt32(site.random.below(type->getScalarSizeInBits()))});
}

llvm::Value *testClass(Site &site, llvm::Value *x) {
  const uint32_t any = site.random.below(llvm::fcAllFlags + 1);
  const uint32_t classes =
      site.random.pick<uint32_t>({any, any, llvm::fcNan, llvm::fcInf, llvm::fcFinite, llvm::fcZero,
                                  llvm::fcNormal, llvm::fcSubnormal, llvm::fcNegative});
  return site.builder.createIsFPClass(x,
                                      site.random.oneIn(4) ? ~classes & llvm::fcAllFlags : classes);
}

llvm::Value *multiplyAndAdd(Site &site, llvm::Value *x) {
  return site.call(id::fmuladd, x->getType(),
                   {x, site.other(x->getType()), site.other(x->getType())});
}

llvm::Value *roundToInteger(Site &site, llvm::Value *x) {
  const bool isLong = site.random.oneIn(2);
  const id::ID intrinsic = isLong ? site.random.pick({id::llrint, id::llround})
                                  : site.random.pick({id::lrint, id::lround});
  llvm::Type *integer = isLong ? site.builder.getInt64Ty() : site.builder.getInt32Ty();
  // Only `lrint` and `llrint` take vectors in every release that has them.
  if (intrinsic == id::lround || intrinsic == id::llround) {
    x = site.convert(x, x->getType()->getScalarType());
  }
  return site.call(intrinsic, x->getType()->getWithNewType(integer), x);
}

llvm::Value *chooseNumber(Site &site, llvm::Value *x) {
  return site.call(site.random.pick(oracle::kNumberExtremes), x->getType(),
                   {x, site.other(x->getType())});
}

llvm::Value *rearrangeLanes(Site &site, llvm::Value *x) {
  auto *type = llvm::cast<llvm::FixedVectorType>(x->getType());
  llvm::Type *twice = llvm::VectorType::getDoubleElementsVectorType(type);
  PlainBuilder &builder = site.builder;
  switch (site.random.below(4)) {
  case 0:
    return site.call(id::vector_reverse, type, x);
  case 1:
    return site.call(id::vector_interleave2, twice, {x, site.other(type)});
  case 2: {
    llvm::Value *halves = site.call(id::vector_deinterleave2, llvm::StructType::get(type, type),
                                    site.convert(x, twice));
    return builder.CreateExtractValue(halves, site.random.below(2));
  }
  default: {
    llvm::Value *place = builder.getInt64(site.random.oneIn(2) ? 0 : type->getNumElements());
    return site.random.oneIn(2) ? builder.CreateInsertVector(twice, site.other(twice), x, place)
                                : builder.CreateExtractVector(type, site.convert(x, twice), place);
  }
  }
}

/// Lanes that are masked off, or lie past the length, keep `x` or do not count.
llvm::Value *predicateLanes(Site &site, llvm::Value *x) {
  auto *type = llvm::cast<llvm::FixedVectorType>(x->getType());
  PlainBuilder &builder = site.builder;
  llvm::Value *y = site.other(type);
  llvm::Value *mask = builder.CreateCmp(drawPredicate(site.random, type), x, y);
  llvm::Value *length = builder.CreateURem(site.other(builder.getInt32Ty()),
                                           builder.getInt32(type->getNumElements() + 1));
  if (type->isIntOrIntVectorTy() && site.random.oneIn(2)) {
    llvm::Type *element = type->getElementType();
    const id::ID reduction =
        site.random.pick({id::vp_reduce_add, id::vp_reduce_mul, id::vp_reduce_and, id::vp_reduce_or,
                          id::vp_reduce_xor, id::vp_reduce_smin, id::vp_reduce_smax,
                          id::vp_reduce_umin, id::vp_reduce_umax});
    return site.call(reduction, element, {site.other(element), x, mask, length});
  }
  const id::ID op = type->isFPOrFPVectorTy()
                        ? site.random.pick({id::vp_fadd, id::vp_fmul, id::vp_copysign})
                        : site.random.pick({id::vp_add, id::vp_mul, id::vp_smax, id::vp_umin,
                                            id::vp_sadd_sat, id::vp_usub_sat});
  return site.call(id::vp_merge, type,
                   {mask, site.call(op, type, {x, y, mask, length}), x, length});
}

} // namespace

bool callRareIntrinsic(Site &site) {
  const llvm::Type *type = site.value.getType();
  const bool isInteger = type->isIntOrIntVectorTy();
  auto write =
      isInteger
          ? site.random.pick(
                {compareThreeWays, compareThreeWays, shiftSaturating, multiplyFixedPoint})
          : site.random.pick({testClass, testClass, multiplyAndAdd, roundToInteger, chooseNumber});
  if (type->isVectorTy() && site.random.oneIn(2)) {
    write = site.random.pick({rearrangeLanes, rearrangeLanes, predicateLanes});
  }
  llvm::Value *result = write(site, &site.value);
  if (result != nullptr) {
    site.observe(result);
  }
  return result != nullptr;
}

bool consumeMask(Site &site) {
  constexpr unsigned kMostLanes = 64;
  constexpr unsigned kMostBits = 1024;
  PlainBuilder &builder = site.builder;
  const unsigned width = kBitsPerByte << site.random.below(4);
  const unsigned lanes =
      std::min(2U << site.random.below(std::countr_zero(kMostLanes)), kMostBits / width);
  llvm::Type *type = llvm::FixedVectorType::get(builder.getIntNTy(width), lanes);
  llvm::Value *x = site.convert(&site.value, type);
  llvm::Value *y = site.other(type);
  llvm::Value *mask = builder.CreateICmp(drawPredicate(site.random, type), x, y);
  switch (site.random.below(4)) {
  case 0:
    site.observe(builder.CreateBitCast(mask, builder.getIntNTy(lanes)));
    break;
  case 1:
    site.observe(site.call(id::experimental_vector_compress, type, {x, mask, y}));
    break;
  default:
    site.observe(site.call(id::experimental_cttz_elts,
                           builder.getIntNTy(site.random.pick({32U, 64U})),
                           {mask, builder.getFalse()}));
  }
  return true;
}

} // namespace lockstep::generators::widening
