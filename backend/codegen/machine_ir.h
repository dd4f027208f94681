#pragma once

#include "backend/codegen/target.h"
#include "backend/ir/scratch.h"

#include <lockstep/op.h>

#include <cstdint>
#include <span>
#include <utility>

// Machine IR is in SSA form, with block parameters for phis. Its blocks stand in an order in which
// each but the first follows one of its predecessors, and each definition comes before its uses.
// Only a plain jump goes to a block that has parameters or several predecessors, so every edge has
// a place for moves.
namespace lockstep::codegen {

using VReg = Id<struct VRegTag>;
using Label = Id<struct LabelTag>;

/// What a displacement counts from.
enum class Base : uint8_t {
  None,
  Register,
  Frame,     ///< The function's stack slots.
  Incoming,  ///< Its stack arguments.
  Outgoing,  ///< The stack arguments of its calls.
  Variables, ///< The module's writable globals.
  Constants, ///< Its other globals.
  Pool,      ///< The function's constants and tables.
};

struct Memory {
  Base base = Base::None;
  /// 0 when there is no index.
  uint8_t scale = 0;
  int32_t displacement = 0;

  bool operator==(const Memory &) const = default;
};

constexpr bool isData(Base base) { return base == Base::Variables || base == Base::Constants; }

struct MachineAddress {
  Memory memory;
  VReg base;
  VReg index;
};

/// Where a value is while it is in no register. From `Pooled` on, it is a constant: no instruction
/// defines it, and it is made again wherever it is needed.
enum class Home : uint8_t {
  Slot,      ///< A spill slot.
  Lent,      ///< The memory that a `bind` names.
  Pooled,    ///< Read-only memory.
  Immediate, ///< The payload; in a vector register, 0 or all ones.
  Address,   ///< The address of some memory.
  Function,  ///< The address of the function whose index is the payload.
  Import,    ///< The address that the linker finds for the symbol whose number is the payload.
};

struct VRegInfo {
  RegisterClass registerClass = RegisterClass::General;
  /// The bytes that its home holds.
  uint8_t size = sizeof(uint64_t);
  Home home = Home::Slot;
  /// With the payload as the displacement, for a home that names memory.
  Base base = Base::None;
  int64_t payload = 0;

  bool isConstant() const { return home >= Home::Pooled; }
  bool isInMemory() const { return home <= Home::Pooled; }
  Memory memory() const { return {base, 0, static_cast<int32_t>(payload)}; }
};

struct Operand {
  /// Of a virtual register or a label.
  uint32_t index = 0;
  Role role = Role::None;
  Register fixed = kNoRegister;
  /// Set by the allocator. Without one, the operand is at its home.
  Register assigned = kNoRegister;

  VReg vreg() const { return VReg{index}; }
};

using RoleSet = uint16_t;
template <typename... Roles> constexpr RoleSet anyOf(Roles... roles) {
  return static_cast<RoleSet>(((1U << std::to_underlying(roles)) | ...));
}

/// The base and index registers of an address are the last operands, in that order.
struct Instruction {
  uint16_t opcode = 0;
  /// The operand size in bytes.
  uint8_t size = 0;
  /// A condition code, or another choice that the opcode leaves open.
  uint8_t variant = 0;
  uint32_t firstOperand = 0;
  uint32_t operandCount = 0;
  bool hasFixedOperand = false;
  /// Not of a label, which may have more.
  uint8_t resultCount = 0;
  /// Those of its operands, which lets the allocator pass over most of its steps.
  RoleSet roles = 0;
  Memory memory;
  int64_t immediate = 0;

  bool has(RoleSet any) const { return (roles & any) != 0; }
};

/// An operand as it is handed to `MachineFunction::append`.
struct Argument {
  // NOLINTBEGIN(*-explicit-constructor): lets the operands of an instruction be one list.
  Argument(VReg reg) : index(reg.index) {}
  Argument(Label label) : kind(Role::Successor), index(label.index) {}
  Argument(const MachineAddress &address) : kind(Role::Address), address(address) {}
  Argument(int64_t immediate) : kind(Role::Immediate), immediate(immediate) {}
  // NOLINTEND(*-explicit-constructor)

  /// `None` for a register, whose role is in the opcode table.
  Role kind = Role::None;
  uint32_t index = 0;
  MachineAddress address;
  int64_t immediate = 0;
};

/// An estimate of how often a block runs, beside the others of its function.
using Weight = uint32_t;
inline constexpr Weight kColdWeight = 1;

struct MachineBlock {
  /// The positions of its label and its terminator.
  uint32_t first = 0;
  uint32_t last = 0;
  Weight weight = kColdWeight;
  /// Better emitted after the others.
  bool outOfLine = false;
};

/// A 32-bit word of the pool that is to hold the distance from `anchor`, in the pool, to a label.
struct TableEntry {
  uint32_t position = 0;
  uint32_t anchor = 0;
  Label label;
};

class MachineFunction {
public:
  explicit MachineFunction(const Target &target) : target(target) {}

  VReg addVReg(const VRegInfo &info) {
    vregs.push_back(info);
    return VReg{static_cast<uint32_t>(vregs.size() - 1)};
  }
  Label addLabel();
  /// The registers among the arguments take their roles from the opcode table. A `result`
  /// goes before them all.
  Instruction &append(uint16_t opcode, unsigned size, std::span<const Argument> arguments,
                      VReg result = {});
  /// Adds to the last instruction, which must have no address.
  void appendOperand(const Operand &operand);
  /// `opcode` is the target's that has `kStartsBlock`.
  void appendLabel(uint16_t opcode, Label label, Weight weight, bool outOfLine = false);
  /// Derives the blocks and edges from the finished instructions.
  void findBlocks();

  const OpcodeInfo &info(const Instruction &instruction) const {
    return target.opcodes[instruction.opcode];
  }
  const VRegInfo &info(VReg reg) const { return vregs[reg.index]; }
  std::span<Operand> operandsAt(uint32_t position) {
    const Instruction &instruction = instructions[position];
    return {operands.data() + instruction.firstOperand, instruction.operandCount};
  }
  std::span<const Operand> operandsAt(uint32_t position) const {
    const Instruction &instruction = instructions[position];
    return {operands.data() + instruction.firstOperand, instruction.operandCount};
  }

  uint32_t blockCount() const { return static_cast<uint32_t>(blocks.size()); }
  uint32_t blockOf(Label label) const { return labels_[label.index].block; }
  std::span<const uint32_t> successors(uint32_t block) const { return successors_.of(block); }
  /// In block order.
  std::span<const uint32_t> predecessors(uint32_t block) const { return predecessors_.of(block); }
  std::span<const Operand> parameters(uint32_t block) const {
    return operandsAt(blocks[block].first);
  }
  /// What the jump that ends `block` passes, if its target has parameters.
  std::span<const Operand> arguments(uint32_t block) const {
    return operandsAt(blocks[block].last).subspan(1);
  }

  Target target;
  ScratchVector<VRegInfo> vregs;
  ScratchVector<Instruction> instructions;
  ScratchVector<Operand> operands;
  ScratchVector<MachineBlock> blocks;

  ScratchVector<uint8_t> pool;
  ScratchVector<TableEntry> tableEntries;
  uint32_t slotBytes = 0;
  uint32_t outgoingBytes = 0;
  bool makesCalls = false;
  bool movesStackPointer = false;

private:
  struct LabelInfo {
    uint32_t block = 0;
    Weight weight = kColdWeight;
    bool outOfLine = false;
  };
  struct Edges {
    ScratchVector<uint32_t> starts;
    ScratchVector<uint32_t> ends;

    std::span<const uint32_t> of(uint32_t block) const {
      return {ends.data() + starts[block], starts[block + 1] - starts[block]};
    }
  };

  void findEdges();

  ScratchVector<LabelInfo> labels_;
  Edges successors_;
  Edges predecessors_;
};

} // namespace lockstep::codegen
