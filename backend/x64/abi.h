#pragma once

#include "backend/x64/registers.h"

#include <lockstep/module.h>

#include <cstdint>

// The System V calling convention, for signatures of legal types.
namespace lockstep::x64 {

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
