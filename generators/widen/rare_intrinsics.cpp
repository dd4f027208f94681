#include "generators/llvm_mutate/operation.h"
#include "generators/widen/site.h"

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

llvm::Value *rearrangeLanes(Site &site, llvm::Value *x) {
  auto *type = llvm::cast<llvm::VectorType>(x->getType());
  if (site.random.oneIn(2)) {
    return site.call(id::vector_reverse, type, x);
  }
  return site.call(id::vector_interleave2, llvm::VectorType::getDoubleElementsVectorType(type),
                   {x, site.other(type)});
}

} // namespace

bool callRareIntrinsic(Site &site) {
  const llvm::Type *type = site.value.getType();
  const bool isInteger = type->isIntOrIntVectorTy();
  auto write = isInteger ? site.random.pick({compareThreeWays, compareThreeWays, shiftSaturating,
                                             multiplyFixedPoint})
                         : site.random.pick({testClass, testClass, multiplyAndAdd});
  if (type->isVectorTy() && site.random.oneIn(3)) {
    write = rearrangeLanes;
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
