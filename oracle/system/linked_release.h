#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/TargetParser/Triple.h>

#include <array>

// Where the releases of LLVM that can be linked differ.
namespace lockstep::oracle {

/// Whether `llvm.lifetime.start` and `llvm.lifetime.end` take a size before their pointer.
inline constexpr bool kLifetimeHasSize = LLVM_VERSION_MAJOR < 22;

/// Whether a vector variant may return a struct of vectors.
inline constexpr bool kWidensStructs = LLVM_VERSION_MAJOR >= 20;

/// In the type that modules and targets take.
#if LLVM_VERSION_MAJOR >= 21
inline llvm::Triple linkedTriple(llvm::StringRef triple) { return llvm::Triple(triple); }
#else
inline llvm::StringRef linkedTriple(llvm::StringRef triple) { return triple; }
#endif

/// Empty where the release cannot tell without a target machine.
#if LLVM_VERSION_MAJOR >= 22
inline std::string dataLayoutOf(const llvm::Triple &triple) { return triple.computeDataLayout(); }
#else
inline std::string dataLayoutOf(const llvm::Triple & /*triple*/) { return {}; }
#endif

#if LLVM_VERSION_MAJOR >= 21
inline llvm::Attribute noCapture(llvm::LLVMContext &context) {
  return llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
}
#else
inline llvm::Attribute noCapture(llvm::LLVMContext &context) {
  return llvm::Attribute::get(context, llvm::Attribute::NoCapture);
}
#endif

/// What the methods of `llvm::OptPassGate` are declared with.
#if LLVM_VERSION_MAJOR >= 21
#define LOCKSTEP_PASS_GATE_CONST const
#else
#define LOCKSTEP_PASS_GATE_CONST
#endif

/// IEEE 754-2019's minimumNumber and maximumNumber, or their forerunners.
#if LLVM_VERSION_MAJOR >= 20
inline constexpr std::array kNumberExtremes{llvm::Intrinsic::minimumnum,
                                            llvm::Intrinsic::maximumnum};
#else
inline constexpr std::array kNumberExtremes{llvm::Intrinsic::minnum, llvm::Intrinsic::maxnum};
#endif

// Leaving a promise out is always sound.
#if LLVM_VERSION_MAJOR >= 20
inline bool hasSameSign(const llvm::ICmpInst &compare) { return compare.hasSameSign(); }
inline void setSameSign(llvm::ICmpInst &compare) { compare.setSameSign(); }
#else
inline bool hasSameSign(const llvm::ICmpInst & /*compare*/) { return false; }
inline void setSameSign(llvm::ICmpInst & /*compare*/) {}
#endif

} // namespace lockstep::oracle
