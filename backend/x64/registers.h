#pragma once

#include "backend/codegen/target.h"

#include <algorithm>
#include <array>

namespace lockstep::x64 {

using codegen::only;
using codegen::Register;
using codegen::RegisterSet;

/// As the hardware numbers them, with the vector registers after the general ones.
enum : Register {
  // clang-format off
  Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15,
  Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7,
  Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13, Xmm14, Xmm15,
  // clang-format on
};

inline constexpr RegisterSet kGeneralRegisters = only(Xmm0) - 1;
inline constexpr RegisterSet kVectorRegisters = ~kGeneralRegisters;
inline constexpr RegisterSet kPreservedRegisters =
    only(Rbx) | only(Rbp) | only(R12) | only(R13) | only(R14) | only(R15);

constexpr Register pinnedRegister(unsigned number) { return static_cast<Register>(R15 - number); }

/// DWARF's number for a general register.
constexpr uint8_t dwarfNumberOf(Register reg) {
  constexpr auto kInDwarfOrder = std::to_array<Register>({Rax, Rdx, Rcx, Rbx, Rsi, Rdi, Rbp, Rsp});
  return reg >= R8 ? reg : std::ranges::find(kInDwarfOrder, reg) - kInDwarfOrder.begin();
}

// Sizes in bytes.
inline constexpr unsigned kByte = 1;
inline constexpr unsigned kWord = 2;
inline constexpr unsigned kDword = 4;
inline constexpr unsigned kQword = 8;
inline constexpr unsigned kVectorSize = 16;
inline constexpr unsigned kStackAlignment = 16;

} // namespace lockstep::x64
