#pragma once

#include "backend/x64/registers.h"

#include <lockstep/module.h>

#include <array>
#include <cstdint>

// The System V calling convention, for signatures of legal types.
namespace lockstep::x64 {

inline constexpr auto kGeneralArguments = std::to_array<Register>({Rdi, Rsi, Rdx, Rcx, R8, R9});
inline constexpr auto kVectorArguments =
    std::to_array<Register>({Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7});

// The fields of a `va_list`.
inline constexpr int32_t kGeneralOffsetField = 0;
inline constexpr int32_t kVectorOffsetField = 4;
inline constexpr int32_t kStackAreaField = 8;
inline constexpr int32_t kSaveAreaField = 16;
// The save area holds the general argument registers, and then the vector ones.
inline constexpr uint32_t kFirstSavedVector = kGeneralArguments.size() * kQword;
inline constexpr uint32_t kSaveAreaSize = kFirstSavedVector + kVectorArguments.size() * kVectorSize;

constexpr bool isInVectorRegister(Type type) { return type.isVector() || type.isFloat(); }

/// A register, or else an offset among the stack arguments.
struct ArgumentPlace {
  Register reg = codegen::kNoRegister;
  uint64_t offset = 0;

  bool isOnStack() const { return reg == codegen::kNoRegister; }
};

/// Hands out the places of one call's arguments, from the first to the last.
class ArgumentPlaces {
public:
  ArgumentPlace next(const Param &param);

  unsigned generalCount() const { return generalCount_; }
  unsigned vectorCount() const { return vectorCount_; }
  uint64_t stackBytes() const { return stackBytes_; }
  uint64_t stackAlignment() const { return stackAlignment_; }

private:
  ArgumentPlace onStack(uint64_t size, uint64_t alignment);

  unsigned generalCount_ = 0;
  unsigned vectorCount_ = 0;
  uint64_t stackBytes_ = 0;
  uint64_t stackAlignment_ = kStackAlignment;
};

/// Hands out the registers of at most two results.
class ResultPlaces {
public:
  Register next(Type type) {
    if (isInVectorRegister(type)) {
      return vectorCount_++ == 0 ? Xmm0 : Xmm1;
    }
    return generalCount_++ == 0 ? Rax : Rdx;
  }

private:
  unsigned generalCount_ = 0;
  unsigned vectorCount_ = 0;
};

} // namespace lockstep::x64
