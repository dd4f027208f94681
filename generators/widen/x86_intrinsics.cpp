// LLVM turns these into plain IR where it can, and elsewhere tracks bits and lanes through them.
#include "generators/llvm_mutate/operation.h"
#include "generators/widen/site.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include <array>
#include <span>
#include <vector>

namespace lockstep::generators::widening {
namespace {

namespace x86 = llvm::Intrinsic;

// clang-format off
constexpr auto kOnXmm = std::to_array<x86::ID>({
    x86::x86_sse2_psll_w, x86::x86_sse2_psll_d, x86::x86_sse2_psll_q,
    x86::x86_sse2_psrl_w, x86::x86_sse2_psrl_d, x86::x86_sse2_psrl_q,
    x86::x86_sse2_psra_w, x86::x86_sse2_psra_d,
    x86::x86_sse2_pslli_w, x86::x86_sse2_psrli_d, x86::x86_sse2_psrli_q, x86::x86_sse2_psrai_w,
    x86::x86_sse2_packsswb_128, x86::x86_sse2_packssdw_128, x86::x86_sse2_packuswb_128,
    x86::x86_sse41_packusdw, x86::x86_sse2_pavg_b, x86::x86_sse2_pavg_w,
    x86::x86_sse2_pmulh_w, x86::x86_sse2_pmulhu_w,
    x86::x86_sse2_pmadd_wd, x86::x86_ssse3_pmadd_ub_sw_128,
    x86::x86_ssse3_pshuf_b_128, x86::x86_ssse3_psign_b_128, x86::x86_ssse3_psign_d_128,
    x86::x86_ssse3_phadd_w_128, x86::x86_ssse3_phadd_d_128, x86::x86_ssse3_phadd_sw_128,
    x86::x86_ssse3_phsub_w_128, x86::x86_ssse3_phsub_d_128});
constexpr auto kOnYmm = std::to_array<x86::ID>({
    x86::x86_avx2_psll_d, x86::x86_avx2_psrl_w, x86::x86_avx2_psra_d,
    x86::x86_avx2_pslli_q, x86::x86_avx2_psrli_w, x86::x86_avx2_psrai_d,
    x86::x86_avx2_psllv_d_256, x86::x86_avx2_psllv_q_256, x86::x86_avx2_psrlv_d_256,
    x86::x86_avx2_psrlv_q_256, x86::x86_avx2_psrav_d_256,
    x86::x86_avx2_packsswb, x86::x86_avx2_packssdw, x86::x86_avx2_packuswb, x86::x86_avx2_packusdw,
    x86::x86_avx2_pavg_b, x86::x86_avx2_pmulh_w, x86::x86_avx2_pmulhu_w,
    x86::x86_avx2_pmadd_wd, x86::x86_avx2_pmadd_ub_sw, x86::x86_avx2_pshuf_b, x86::x86_avx2_psign_w,
    x86::x86_avx2_phadd_w, x86::x86_avx2_phadd_d, x86::x86_avx2_phsub_d, x86::x86_avx2_phsub_sw});
// clang-format on

/// A few intrinsics on one size of register, with plain IR between them. They stand in a function
/// that has their features and passes no vector, so that no other function's convention changes.
class IntrinsicChain {
public:
  explicit IntrinsicChain(Site &site)
      : site_(site), isWide_(random_.oneIn(2)),
        function_(llvm::Function::Create(llvm::FunctionType::get(site.builder.getVoidTy(), false),
                                         llvm::Function::InternalLinkage, "intrinsics",
                                         site.value.getModule())),
        inner_(llvm::BasicBlock::Create(site.context, "", function_)) {
    function_->addFnAttr("target-features", isWide_ || random_.oneIn(3) ? "+avx2" : "+sse4.1");
    function_->setDoesNotThrow();
  }

  void write() && {
    for (uint32_t count = random_.between(1, 3); count > 0; --count) {
      results_.push_back(callSomeIntrinsic());
    }
    llvm::Value *last = random_.oneIn(2) ? results_.back() : disguise(results_.back());
    if (random_.oneIn(4)) {
      last = inner_.CreateExtractElement(last, random_.below(lanesIn(last)));
    }
    inner_.CreateAlignedStore(last, site_.addGlobal(llvm::Constant::getNullValue(last->getType())),
                              llvm::Align());
    inner_.CreateRetVoid();
    site_.builder.CreateCall(function_);
  }

private:
  static unsigned lanesIn(const llvm::Value *vector) {
    return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
  }

  llvm::Value *passedIn(llvm::Type *type) {
    llvm::Value *place = site_.addGlobal(llvm::Constant::getNullValue(type));
    llvm::Value *number = random_.oneIn(2) ? site_.convert(&site_.value, type) : site_.other(type);
    site_.builder.CreateAlignedStore(number, place, llvm::Align());
    return inner_.CreateAlignedLoad(type, place, llvm::Align());
  }

  /// Such as counts, and the places of a shuffle.
  llvm::Constant *smallNumbers(llvm::Type *type) {
    const auto draw = [&] {
      return llvm::ConstantInt::get(type->getScalarType(), random_.below(2 * kBitsPerByte + 2));
    };
    const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    if (vector == nullptr) {
      return draw();
    }
    llvm::SmallVector<llvm::Constant *> lanes(vector->getNumElements());
    const uint32_t drawn = random_.oneIn(3) ? 1 : lanes.size();
    std::ranges::fill(lanes, llvm::Constant::getNullValue(type->getScalarType()));
    std::generate_n(lanes.begin(), drawn, draw);
    return llvm::ConstantVector::get(lanes);
  }

  /// With lanes moved, or with bits that are known.
  llvm::Value *disguise(llvm::Value *vector) {
    if (random_.oneIn(2)) {
      llvm::SmallVector<int> mask(lanesIn(vector));
      const uint32_t turn = random_.below(mask.size());
      const bool isRegular = random_.oneIn(2);
      for (const auto [lane, source] : llvm::enumerate(mask)) {
        source = static_cast<int>(isRegular ? lane ^ turn : random_.below(mask.size()));
      }
      return inner_.CreateShuffleVector(vector, mask);
    }
    llvm::Type *type = vector->getType();
    using enum llvm::Instruction::BinaryOps;
    const auto op = random_.pick({And, Or, LShr, AShr, Shl});
    const uint32_t count = random_.below(type->getScalarSizeInBits());
    return inner_.CreateBinOp(op, vector,
                              llvm::Instruction::isShift(op) ? llvm::ConstantInt::get(type, count)
                                                             : site_.draft.drawConstant(type));
  }

  llvm::Value *drawOperand(llvm::Type *type, bool isFirst) {
    if (random_.oneIn(isFirst ? 8 : 2)) {
      return random_.oneIn(2) ? smallNumbers(type) : site_.draft.drawConstant(type);
    }
    const bool chains = !results_.empty() && !random_.oneIn(4) &&
                        llvm::CastInst::isBitCastable(results_.back()->getType(), type);
    llvm::Value *operand = chains ? inner_.CreateBitCast(results_.back(), type) : passedIn(type);
    return type->isVectorTy() && random_.oneIn(3) ? disguise(operand) : operand;
  }

  llvm::Value *callSomeIntrinsic() {
    const x86::ID intrinsic = isWide_ ? random_.pick(kOnYmm) : random_.pick(kOnXmm);
    llvm::FunctionType *type = llvm::Intrinsic::getType(site_.context, intrinsic);
    llvm::SmallVector<llvm::Value *> operands;
    for (llvm::Type *parameter : type->params()) {
      operands.push_back(drawOperand(parameter, operands.empty()));
    }
    return inner_.CreateCall(declareIntrinsic(*function_->getParent(), intrinsic, type), operands);
  }

  Site &site_;
  Random &random_ = site_.random;
  const bool isWide_;
  llvm::Function *function_;
  PlainBuilder inner_;
  std::vector<llvm::Value *> results_;
};

} // namespace

bool callX86Intrinsics(Site &site) {
  IntrinsicChain(site).write();
  return true;
}

} // namespace lockstep::generators::widening
