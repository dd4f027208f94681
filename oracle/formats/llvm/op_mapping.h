#pragma once

#include <lockstep/op.h>

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include <array>
#include <cstddef>
#include <optional>
#include <utility>

// What LLVM calls our ops and modifiers. Translation reads these tables from left to right, and
// import from right to left.
namespace lockstep::oracle {

template <typename Ours, typename Theirs, size_t Size> struct Mapping {
  std::array<std::pair<Ours, Theirs>, Size> rows;

  constexpr std::optional<Theirs> toLlvm(Ours ours) const {
    for (const auto &row : rows) {
      if (row.first == ours) {
        return row.second;
      }
    }
    return std::nullopt;
  }
  constexpr std::optional<Ours> fromLlvm(Theirs theirs) const {
    for (const auto &row : rows) {
      if (row.second == theirs) {
        return row.first;
      }
    }
    return std::nullopt;
  }
};

/// Ops that are one instruction with the same operands.
inline constexpr Mapping kOpcodes{std::to_array<std::pair<Op, unsigned>>({
    {Op::Add, llvm::Instruction::Add},
    {Op::Sub, llvm::Instruction::Sub},
    {Op::Mul, llvm::Instruction::Mul},
    {Op::UDiv, llvm::Instruction::UDiv},
    {Op::SDiv, llvm::Instruction::SDiv},
    {Op::URem, llvm::Instruction::URem},
    {Op::SRem, llvm::Instruction::SRem},
    {Op::And, llvm::Instruction::And},
    {Op::Or, llvm::Instruction::Or},
    {Op::Xor, llvm::Instruction::Xor},
    {Op::Shl, llvm::Instruction::Shl},
    {Op::LShr, llvm::Instruction::LShr},
    {Op::AShr, llvm::Instruction::AShr},
    {Op::ICmp, llvm::Instruction::ICmp},
    {Op::Select, llvm::Instruction::Select},
    {Op::Freeze, llvm::Instruction::Freeze},
    {Op::FAdd, llvm::Instruction::FAdd},
    {Op::FSub, llvm::Instruction::FSub},
    {Op::FMul, llvm::Instruction::FMul},
    {Op::FDiv, llvm::Instruction::FDiv},
    {Op::FRem, llvm::Instruction::FRem},
    {Op::FNeg, llvm::Instruction::FNeg},
    {Op::FCmp, llvm::Instruction::FCmp},
    {Op::Trunc, llvm::Instruction::Trunc},
    {Op::ZExt, llvm::Instruction::ZExt},
    {Op::SExt, llvm::Instruction::SExt},
    {Op::FPTrunc, llvm::Instruction::FPTrunc},
    {Op::FPExt, llvm::Instruction::FPExt},
    {Op::FPToSI, llvm::Instruction::FPToSI},
    {Op::FPToUI, llvm::Instruction::FPToUI},
    {Op::SIToFP, llvm::Instruction::SIToFP},
    {Op::UIToFP, llvm::Instruction::UIToFP},
    {Op::Bitcast, llvm::Instruction::BitCast},
    {Op::PtrToInt, llvm::Instruction::PtrToInt},
    {Op::IntToPtr, llvm::Instruction::IntToPtr},
    {Op::ExtractElement, llvm::Instruction::ExtractElement},
    {Op::InsertElement, llvm::Instruction::InsertElement},
    {Op::VaArg, llvm::Instruction::VAArg},
})};

/// Ops that are one intrinsic with the same operands. Where the op may carry a flag, the intrinsic
/// takes it as one more operand.
inline constexpr Mapping kIntrinsics{std::to_array<std::pair<Op, llvm::Intrinsic::ID>>({
    {Op::FShl, llvm::Intrinsic::fshl},
    {Op::FShr, llvm::Intrinsic::fshr},
    {Op::BSwap, llvm::Intrinsic::bswap},
    {Op::BitReverse, llvm::Intrinsic::bitreverse},
    {Op::CtPop, llvm::Intrinsic::ctpop},
    {Op::Ctlz, llvm::Intrinsic::ctlz},
    {Op::Cttz, llvm::Intrinsic::cttz},
    {Op::Abs, llvm::Intrinsic::abs},
    {Op::SMin, llvm::Intrinsic::smin},
    {Op::SMax, llvm::Intrinsic::smax},
    {Op::UMin, llvm::Intrinsic::umin},
    {Op::UMax, llvm::Intrinsic::umax},
    {Op::SAddOverflow, llvm::Intrinsic::sadd_with_overflow},
    {Op::UAddOverflow, llvm::Intrinsic::uadd_with_overflow},
    {Op::SSubOverflow, llvm::Intrinsic::ssub_with_overflow},
    {Op::USubOverflow, llvm::Intrinsic::usub_with_overflow},
    {Op::SMulOverflow, llvm::Intrinsic::smul_with_overflow},
    {Op::UMulOverflow, llvm::Intrinsic::umul_with_overflow},
    {Op::SAddSat, llvm::Intrinsic::sadd_sat},
    {Op::UAddSat, llvm::Intrinsic::uadd_sat},
    {Op::SSubSat, llvm::Intrinsic::ssub_sat},
    {Op::USubSat, llvm::Intrinsic::usub_sat},
    {Op::FAbs, llvm::Intrinsic::fabs},
    {Op::Sqrt, llvm::Intrinsic::sqrt},
    {Op::Fma, llvm::Intrinsic::fma},
    {Op::Floor, llvm::Intrinsic::floor},
    {Op::Ceil, llvm::Intrinsic::ceil},
    {Op::RoundToZero, llvm::Intrinsic::trunc},
    {Op::Round, llvm::Intrinsic::round},
    {Op::RoundEven, llvm::Intrinsic::roundeven},
    {Op::Rint, llvm::Intrinsic::rint},
    {Op::NearbyInt, llvm::Intrinsic::nearbyint},
    {Op::CopySign, llvm::Intrinsic::copysign},
    {Op::MinNum, llvm::Intrinsic::minnum},
    {Op::MaxNum, llvm::Intrinsic::maxnum},
    {Op::Minimum, llvm::Intrinsic::minimum},
    {Op::Maximum, llvm::Intrinsic::maximum},
    {Op::Ldexp, llvm::Intrinsic::ldexp},
    {Op::Frexp, llvm::Intrinsic::frexp},
    {Op::FPToSISat, llvm::Intrinsic::fptosi_sat},
    {Op::FPToUISat, llvm::Intrinsic::fptoui_sat},
    {Op::ReduceAdd, llvm::Intrinsic::vector_reduce_add},
    {Op::ReduceMul, llvm::Intrinsic::vector_reduce_mul},
    {Op::ReduceAnd, llvm::Intrinsic::vector_reduce_and},
    {Op::ReduceOr, llvm::Intrinsic::vector_reduce_or},
    {Op::ReduceXor, llvm::Intrinsic::vector_reduce_xor},
    {Op::ReduceSMin, llvm::Intrinsic::vector_reduce_smin},
    {Op::ReduceSMax, llvm::Intrinsic::vector_reduce_smax},
    {Op::ReduceUMin, llvm::Intrinsic::vector_reduce_umin},
    {Op::ReduceUMax, llvm::Intrinsic::vector_reduce_umax},
    {Op::ReduceFAdd, llvm::Intrinsic::vector_reduce_fadd},
    {Op::ReduceFMul, llvm::Intrinsic::vector_reduce_fmul},
    {Op::ReduceMinNum, llvm::Intrinsic::vector_reduce_fmin},
    {Op::ReduceMaxNum, llvm::Intrinsic::vector_reduce_fmax},
    {Op::ReduceMinimum, llvm::Intrinsic::vector_reduce_fminimum},
    {Op::ReduceMaximum, llvm::Intrinsic::vector_reduce_fmaximum},
    {Op::StackSave, llvm::Intrinsic::stacksave},
    {Op::StackRestore, llvm::Intrinsic::stackrestore},
    {Op::LifetimeStart, llvm::Intrinsic::lifetime_start},
    {Op::LifetimeEnd, llvm::Intrinsic::lifetime_end},
    {Op::MemCpy, llvm::Intrinsic::memcpy},
    {Op::MemMove, llvm::Intrinsic::memmove},
    {Op::MemSet, llvm::Intrinsic::memset},
    {Op::VaStart, llvm::Intrinsic::vastart},
    {Op::VaCopy, llvm::Intrinsic::vacopy},
    {Op::VaEnd, llvm::Intrinsic::vaend},
})};

/// An op that LLVM has had only since some release.
struct NewOp {
  Op op;
  unsigned since;
};

inline constexpr auto kNewOps = std::to_array<NewOp>({
    {Op::Ldexp, 17},
    {Op::Frexp, 17},
    {Op::ReduceMinimum, 17},
    {Op::ReduceMaximum, 17},
});

/// An op that has had flags only since some release. They are left out for an older one.
inline constexpr auto kOpsWithNewFlags = std::to_array<NewOp>({
    {Op::Or, 18},
    {Op::ZExt, 18},
    {Op::UIToFP, 19},
    {Op::Trunc, 19},
    {Op::ICmp, 20},
});

inline constexpr Mapping kPredicates{std::to_array<std::pair<Predicate, llvm::CmpInst::Predicate>>({
    {Predicate::Eq, llvm::CmpInst::ICMP_EQ},        {Predicate::Ne, llvm::CmpInst::ICMP_NE},
    {Predicate::Ult, llvm::CmpInst::ICMP_ULT},      {Predicate::Ule, llvm::CmpInst::ICMP_ULE},
    {Predicate::Ugt, llvm::CmpInst::ICMP_UGT},      {Predicate::Uge, llvm::CmpInst::ICMP_UGE},
    {Predicate::Slt, llvm::CmpInst::ICMP_SLT},      {Predicate::Sle, llvm::CmpInst::ICMP_SLE},
    {Predicate::Sgt, llvm::CmpInst::ICMP_SGT},      {Predicate::Sge, llvm::CmpInst::ICMP_SGE},
    {Predicate::FFalse, llvm::CmpInst::FCMP_FALSE}, {Predicate::FTrue, llvm::CmpInst::FCMP_TRUE},
    {Predicate::FOeq, llvm::CmpInst::FCMP_OEQ},     {Predicate::FOne, llvm::CmpInst::FCMP_ONE},
    {Predicate::FOgt, llvm::CmpInst::FCMP_OGT},     {Predicate::FOge, llvm::CmpInst::FCMP_OGE},
    {Predicate::FOlt, llvm::CmpInst::FCMP_OLT},     {Predicate::FOle, llvm::CmpInst::FCMP_OLE},
    {Predicate::FOrd, llvm::CmpInst::FCMP_ORD},     {Predicate::FUno, llvm::CmpInst::FCMP_UNO},
    {Predicate::FUeq, llvm::CmpInst::FCMP_UEQ},     {Predicate::FUne, llvm::CmpInst::FCMP_UNE},
    {Predicate::FUgt, llvm::CmpInst::FCMP_UGT},     {Predicate::FUge, llvm::CmpInst::FCMP_UGE},
    {Predicate::FUlt, llvm::CmpInst::FCMP_ULT},     {Predicate::FUle, llvm::CmpInst::FCMP_ULE},
})};

inline constexpr Mapping kRmwOps{std::to_array<std::pair<RmwOp, llvm::AtomicRMWInst::BinOp>>({
    {RmwOp::Xchg, llvm::AtomicRMWInst::Xchg},
    {RmwOp::Add, llvm::AtomicRMWInst::Add},
    {RmwOp::Sub, llvm::AtomicRMWInst::Sub},
    {RmwOp::And, llvm::AtomicRMWInst::And},
    {RmwOp::Nand, llvm::AtomicRMWInst::Nand},
    {RmwOp::Or, llvm::AtomicRMWInst::Or},
    {RmwOp::Xor, llvm::AtomicRMWInst::Xor},
    {RmwOp::Max, llvm::AtomicRMWInst::Max},
    {RmwOp::Min, llvm::AtomicRMWInst::Min},
    {RmwOp::UMax, llvm::AtomicRMWInst::UMax},
    {RmwOp::UMin, llvm::AtomicRMWInst::UMin},
    {RmwOp::FAdd, llvm::AtomicRMWInst::FAdd},
    {RmwOp::FSub, llvm::AtomicRMWInst::FSub},
    {RmwOp::FMax, llvm::AtomicRMWInst::FMax},
    {RmwOp::FMin, llvm::AtomicRMWInst::FMin},
})};

inline constexpr Mapping kOrderings{std::to_array<std::pair<Ordering, llvm::AtomicOrdering>>({
    {Ordering::None, llvm::AtomicOrdering::NotAtomic},
    {Ordering::Unordered, llvm::AtomicOrdering::Unordered},
    {Ordering::Monotonic, llvm::AtomicOrdering::Monotonic},
    {Ordering::Acquire, llvm::AtomicOrdering::Acquire},
    {Ordering::Release, llvm::AtomicOrdering::Release},
    {Ordering::AcqRel, llvm::AtomicOrdering::AcquireRelease},
    {Ordering::SeqCst, llvm::AtomicOrdering::SequentiallyConsistent},
})};

inline constexpr Mapping kTailKinds{
    std::to_array<std::pair<TailKind, llvm::CallInst::TailCallKind>>({
        {TailKind::None, llvm::CallInst::TCK_None},
        {TailKind::Hint, llvm::CallInst::TCK_Tail},
        {TailKind::Must, llvm::CallInst::TCK_MustTail},
        {TailKind::Never, llvm::CallInst::TCK_NoTail},
    })};

} // namespace lockstep::oracle
