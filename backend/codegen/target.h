#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

// What the register allocator and its checker know about a machine.
namespace lockstep::codegen {

/// Registers of all classes share one numbering.
using Register = uint8_t;
using RegisterSet = uint32_t;
inline constexpr unsigned kRegisterCount = std::numeric_limits<RegisterSet>::digits;
inline constexpr Register kNoRegister = 0xff;

constexpr RegisterSet only(Register reg) { return RegisterSet{1} << reg; }
constexpr bool contains(RegisterSet set, Register reg) {
  return reg != kNoRegister && (set & only(reg)) != 0;
}
constexpr Register lowest(RegisterSet set) { return static_cast<Register>(std::countr_zero(set)); }

/// For `for (Register reg : RegistersIn{set})`.
struct RegistersIn {
  RegisterSet set;

  RegistersIn begin() const { return *this; }
  static RegistersIn end() { return {0}; }
  Register operator*() const { return lowest(set); }
  RegistersIn &operator++() {
    set &= set - 1;
    return *this;
  }
  bool operator==(const RegistersIn &) const = default;
};

enum class RegisterClass : uint8_t { General, Vector };
inline constexpr size_t kRegisterClassCount = 2;

/// An instruction writes its early results, reads its uses, destroys its clobbers, and then writes
/// its other results.
enum class Role : uint8_t {
  None,
  Use,
  UseOrMemory,   ///< May be read from the value's home, unless the instruction has an address.
  BlockArgument, ///< Of a jump, for the target's parameter of the same number.
  Def,
  TiedDef,   ///< Operand 0, in the register from which operand 1 is read.
  EarlyDef,  ///< Shares a register with no use.
  Address,   ///< Stands for the instruction's address.
  Immediate, ///< Stands for the instruction's immediate.
  Successor, ///< A label.
};

constexpr bool isUse(Role role) { return role >= Role::Use && role <= Role::BlockArgument; }
constexpr bool isDef(Role role) { return role >= Role::Def && role <= Role::EarlyDef; }

struct OperandRole {
  Role role = Role::None;
  Register fixed = kNoRegister;
};

using OpcodeTraits = uint8_t;
inline constexpr OpcodeTraits kPlain = 0;
inline constexpr OpcodeTraits kStartsBlock = 1U << 0U; ///< Its results are the block's parameters.
inline constexpr OpcodeTraits kCommutes = 1U << 1U;    ///< Operands 1 and 2 may be exchanged.
inline constexpr OpcodeTraits kCalls = 1U << 2U;       ///< Clobbers all but preserved registers.
/// This bit and those above it mean what the target likes.
inline constexpr OpcodeTraits kFirstTargetTrait = 1U << 3U;

inline constexpr size_t kMaxListedOperands = 7;

/// Labels, jumps, calls and returns have more operands than are listed, which state their own role.
struct OpcodeInfo {
  std::string_view name;
  std::array<OperandRole, kMaxListedOperands> roles;
  OpcodeTraits traits = kPlain;

  constexpr bool has(OpcodeTraits any) const { return (traits & any) != 0; }
};

struct Target {
  std::span<const OpcodeInfo> opcodes;
  std::array<RegisterSet, kRegisterClassCount> allocatable{};
  /// Never allocated. Moves may use them, and so may the encoding of any one instruction.
  std::array<Register, kRegisterClassCount> scratch{};
  /// Those that keep their value across a call.
  RegisterSet preserved = 0;
};

} // namespace lockstep::codegen
