#include "generators/llvm_mutate/operation.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

using Opcode = llvm::Instruction;
namespace id = llvm::Intrinsic;

constexpr Operation named(id::ID intrinsic) { return {.intrinsic = intrinsic}; }

template <typename... Members> constexpr auto members(Members... each) {
  const auto asOperation = []<typename Member>(Member member) {
    if constexpr (std::is_same_v<Member, id::IndependentIntrinsics>) {
      return named(member);
    } else {
      return Operation{.opcode = member};
    }
  };
  return std::array{asOperation(each)...};
}

constexpr auto kIntegerUnary =
    members(Opcode::Freeze, id::abs, id::ctpop, id::ctlz, id::cttz, id::bswap, id::bitreverse);
constexpr auto kIntegerBinary =
    members(Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::UDiv, Opcode::SDiv, Opcode::URem,
            Opcode::SRem, Opcode::And, Opcode::Or, Opcode::Xor, Opcode::Shl, Opcode::LShr,
            Opcode::AShr, id::smin, id::smax, id::umin, id::umax, id::sadd_sat, id::uadd_sat,
            id::ssub_sat, id::usub_sat, id::sshl_sat, id::ushl_sat);
constexpr auto kIntegerTernary = members(id::fshl, id::fshr);
constexpr auto kFloatUnary = members(Opcode::FNeg, id::fabs, id::sqrt, id::floor, id::ceil,
                                     id::trunc, id::round, id::roundeven, id::rint, id::nearbyint);
constexpr auto kFloatBinary =
    members(Opcode::FAdd, Opcode::FSub, Opcode::FMul, Opcode::FDiv, Opcode::FRem, id::copysign,
            id::minnum, id::maxnum, id::minimum, id::maximum);
constexpr auto kFloatTernary = members(id::fma, id::fmuladd);
constexpr auto kExtensions = members(Opcode::ZExt, Opcode::SExt);
constexpr auto kToFloat = members(Opcode::SIToFP, Opcode::UIToFP);
constexpr auto kToInteger = members(Opcode::FPToSI, Opcode::FPToUI, id::fptosi_sat, id::fptoui_sat);
constexpr auto kThreeWay = members(id::scmp, id::ucmp);
constexpr auto kWithOverflow =
    members(id::sadd_with_overflow, id::uadd_with_overflow, id::ssub_with_overflow,
            id::usub_with_overflow, id::smul_with_overflow, id::umul_with_overflow);
constexpr auto kIntegerReductions =
    members(id::vector_reduce_add, id::vector_reduce_mul, id::vector_reduce_and,
            id::vector_reduce_or, id::vector_reduce_xor, id::vector_reduce_smin,
            id::vector_reduce_smax, id::vector_reduce_umin, id::vector_reduce_umax);
constexpr auto kOrderedReductions = members(id::vector_reduce_fadd, id::vector_reduce_fmul);
constexpr auto kFloatReductions = members(id::vector_reduce_fmin, id::vector_reduce_fmax,
                                          id::vector_reduce_fminimum, id::vector_reduce_fmaximum);

using enum Family::Kind;

constexpr auto kFamilies = std::to_array<Family>({
    {KeepsInteger, 1, kIntegerUnary},
    {KeepsInteger, 2, kIntegerBinary},
    {KeepsInteger, 3, kIntegerTernary},
    {KeepsFloat, 1, kFloatUnary},
    {KeepsFloat, 2, kFloatBinary},
    {KeepsFloat, 3, kFloatTernary},
    {Other, 1, kExtensions},
    {Other, 1, kToFloat},
    {Other, 1, kToInteger},
    {Other, 2, kThreeWay},
    {Other, 2, kWithOverflow},
    {Other, 1, kIntegerReductions},
    {Other, 2, kOrderedReductions},
    {Other, 1, kFloatReductions},
});

} // namespace

std::span<const Family> allFamilies() { return kFamilies; }

const Family *familyOf(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const Operation own =
      call != nullptr ? named(call->getIntrinsicID()) : Operation{instruction.getOpcode()};
  const auto *family = std::ranges::find_if(
      kFamilies, [&](const Family &each) { return llvm::is_contained(each.members, own); });
  return family == kFamilies.end() ? nullptr : family;
}

Operation pickOperation(Random &random, const Family &family) {
  const Operation first = random.pick(family.members);
  return first.opcode != Opcode::Call ? first : random.pick(family.members);
}

llvm::CmpInst::Predicate drawPredicate(Random &random, const llvm::Type *operands) {
  using llvm::CmpInst;
  return static_cast<CmpInst::Predicate>(
      operands->isFPOrFPVectorTy()
          ? random.between(CmpInst::FIRST_FCMP_PREDICATE, CmpInst::LAST_FCMP_PREDICATE)
          : random.between(CmpInst::FIRST_ICMP_PREDICATE, CmpInst::LAST_ICMP_PREDICATE));
}

llvm::Function *declareIntrinsic(llvm::Module &module, id::ID intrinsic, llvm::FunctionType *type) {
  llvm::SmallVector<llvm::Type *> overloads;
  if (!id::getIntrinsicSignature(intrinsic, type, overloads)) {
    return nullptr;
  }
  const std::string name = id::getName(intrinsic, overloads, &module, type);
  return llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
}

llvm::Value *build(PlainBuilder &builder, Random &random, Operation operation, llvm::Type *result,
                   llvm::ArrayRef<llvm::Value *> operands) {
  if (operation.opcode == Opcode::Freeze) {
    return builder.CreateFreeze(operands[0]);
  }
  if (Opcode::isCast(operation.opcode)) {
    return builder.CreateCast(static_cast<Opcode::CastOps>(operation.opcode), operands[0], result);
  }
  if (operation.opcode != Opcode::Call) {
    return builder.CreateNAryOp(operation.opcode, operands);
  }
  llvm::SmallVector<llvm::Value *> arguments(operands);
  if (llvm::is_contained({id::abs, id::ctlz, id::cttz}, operation.intrinsic)) {
    arguments.push_back(builder.getInt1(random.oneIn(2)));
  }
  const auto types = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
  llvm::Function *callee =
      declareIntrinsic(*builder.GetInsertBlock()->getModule(), operation.intrinsic,
                       llvm::FunctionType::get(result, types, false));
  return callee == nullptr ? nullptr : builder.CreateCall(callee, arguments);
}

} // namespace lockstep::generators
