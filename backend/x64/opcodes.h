#pragma once

#include "backend/codegen/target.h"
#include "backend/x64/registers.h"

#include <lockstep/compile.h>

#include <cstdint>
#include <utility>

namespace lockstep::x64 {

enum class Opcode : uint8_t {
#define X64_OP(enumerator, mnemonic, form, traits, level) enumerator,
#define X64_SEQUENCE X64_OP
#include "backend/x64/opcodes.def"
#undef X64_SEQUENCE
#undef X64_OP
};

inline constexpr codegen::OpcodeTraits kVectorResult = codegen::kFirstTargetTrait;
/// Leaves nothing of the earlier flags.
inline constexpr codegen::OpcodeTraits kSetsFlags = kVectorResult << 1U;
inline constexpr codegen::OpcodeTraits kReadsFlags = kVectorResult << 2U;

/// The operands of an opcode. `d` is a result, `t` a result in the register of the next operand,
/// `r` a register, `m` a register or memory, and `i` an immediate. Where x86 allows it, selection
/// may give an address or an immediate in place of a register.
enum class Form : uint8_t {
  Variable,    ///< each states its own role
  Produce,     ///< d
  Consume,     ///< r
  Convert,     ///< d, r
  Map,         ///< d, m
  Modify,      ///< t, r
  Binary,      ///< t, r, m
  Blend,       ///< t, r, r
  Combine,     ///< d, r, r
  Compare,     ///< m, m
  Update,      ///< r, r
  Shift,       ///< t, r, rcx
  DoubleShift, ///< t, r, r, rcx
  Product,     ///< d rax, d rdx, rax, m
  Divide,      ///< d rax, early rdx, rax, m
  Fetch,       ///< early rax, address, r
  CmpXchg,     ///< d rax, address, rax, r
  CmpXchgPair, ///< d rax, d rdx, address, rax, rdx, rbx, rcx
  CopyBytes,   ///< d rdi, d rsi, d rcx, rdi, rsi, rcx
  Extract,     ///< d, vector r, i
  SseCompare,  ///< vector r, m
  // The rest have a vector result.
  Insert,     ///< t, r, general r, i
  Sse,        ///< t, r, m
  SseWith,    ///< t, r, m, i
  SseMerge,   ///< t, r, r
  SseShift,   ///< t, r, r
  SseMap,     ///< d, m
  SseMapWith, ///< d, m, i
  Avx,        ///< d, r, m
  AvxFused,   ///< t, r, r, m
};

/// As the hardware numbers them, and then two that test two flags after a float comparison.
enum class Condition : uint8_t {
  // clang-format off
  Overflow, NoOverflow, Below, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above,
  Sign, NoSign, Parity, NoParity, Less, GreaterOrEqual, LessOrEqual, Greater,
  OrderedAndEqual, UnorderedOrNotEqual,
  // clang-format on
};

constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(std::to_underlying(condition) ^ 1U);
}

/// The variant of an update in memory that is atomic.
inline constexpr uint8_t kLocked = 1;

Cpu levelOf(Opcode opcode);

codegen::Target describeTarget(unsigned pinnedRegisters);

} // namespace lockstep::x64
