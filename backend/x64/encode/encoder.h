#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/module_code.h"
#include "backend/codegen/regalloc/allocation.h"
#include "backend/ir/scratch.h"
#include "backend/x64/opcodes.h"

// Without this, Xbyak has assertions and a warning, and the library must neither abort nor print.
#ifndef NDEBUG
#define NDEBUG
#endif
#include <xbyak/xbyak.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

namespace lockstep::x64 {

/// Turns one allocated function into bytes. Xbyak reports a fault by throwing.
///
/// Labels are kept here, in a plain array: Xbyak's own cost a hash-table entry each.
class Encoder : Xbyak::CodeGenerator {
public:
  /// The function goes at `start` of `buffer`, which begins with the start of the module's code.
  Encoder(const codegen::MachineFunction &function, const codegen::Allocation &allocation,
          std::span<uint8_t> buffer, size_t start, codegen::ModuleCode &code);

  /// Which forward jumps take the short form: those whose targets seem near enough, or none.
  enum class ShortJumps : uint8_t { Guessed, None };

  /// Nothing if a guess was wrong.
  std::optional<codegen::Extent> run(ShortJumps shortJumps);

  /// In instructions and moves.
  static constexpr uint32_t kLongestCopiedBlock = 5;
  /// One more than this may set up the frame, each for itself.
  static constexpr uint32_t kMostFramelessBlocks = 7;

private:
  /// From the stack pointer up: outgoing arguments, spills, slots, and the saved registers.
  struct Frame {
    RegisterSet saved = 0;
    uint32_t outgoing = 0;
    uint32_t slots = 0;
    /// Without the saved registers.
    uint32_t size = 0;
    uint32_t savedBytes = 0;
  };

  /// A register or memory, as Xbyak takes either.
  struct Place {
    Xbyak::Reg reg;
    std::optional<Xbyak::Address> address;

    // NOLINTNEXTLINE(*-explicit-constructor): it only ever stands for an Xbyak operand.
    operator const Xbyak::Operand &() const {
      return address ? static_cast<const Xbyak::Operand &>(*address) : reg;
    }
  };

  static constexpr uint32_t kNowhere = std::numeric_limits<uint32_t>::max();

  struct BlockState {
    /// Where it is, once it is encoded.
    uint32_t offset = kNowhere;
    /// The block that a jump to it really goes to.
    uint32_t destination = 0;
    /// Its first edit. The last block is followed by an entry that has only this.
    uint32_t firstEdit = 0;
    /// Generous guesses at its offset and that of its end, made before anything is encoded.
    uint32_t guessedStart = 0;
    uint32_t guessedEnd = 0;
    /// In bytes, or 0.
    uint8_t alignment = 0;
    /// It runs before the frame is set up, on the way to an early return.
    bool isFrameless = false;
    bool setsUpFrame = false;
  };

  /// What the rules for unwinding say so far. An epilogue leaves them between the other two.
  enum class Described : uint8_t { NoFrame, Frame, LeftFrame };

  struct Jump {
    uint32_t end;
    uint32_t block;
    bool isShort;
  };

  /// As the hardware numbers them.
  enum class Arithmetic : uint8_t { Add, Or, AddCarry, SubBorrow, And, Sub, Xor, Compare };

  using Combiner = void (CodeGenerator::*)(const Xbyak::Operand &, const Xbyak::Operand &);

  /// The first byte of a two-byte opcode.
  static constexpr uint8_t kEscape = 0x0f;
  static constexpr uint8_t kNearJump = 0xe9;

  // encode_blocks.cpp
  void findEdits();
  uint32_t lengthOf(uint32_t block) const;
  Opcode terminatorOf(uint32_t block) const {
    return static_cast<Opcode>(function_.instructions[function_.blocks[block].last].opcode);
  }
  bool isShort(uint32_t block, Opcode terminator) const {
    return terminatorOf(block) == terminator && lengthOf(block) <= kLongestCopiedBlock;
  }
  void threadJumps();
  bool isEmpty(uint32_t block) const;
  void alignLoop(uint32_t header);
  ScratchVector<uint32_t> orderBlocks() const;
  void guessOffsets(std::span<const uint32_t> order);
  bool patchJumps();
  void encodeBlock(uint32_t block);
  void encodeContents(uint32_t block);
  uint32_t destinationOf(size_t operand) const;
  void jumpTo(uint32_t block, std::optional<Condition> condition = {});
  size_t skipIf(Condition condition);
  void land(size_t skip);
  void repeatIf(Condition condition, size_t start);
  void patchDistance(size_t position, size_t from, size_t to);

  // encode_references.cpp
  void referTo(codegen::Reference::Kind kind, int64_t symbol);
  void noteDataReference(codegen::Base section) const;
  void findDisplacements(size_t firstReference);

  // encode_frame.cpp
  void layOutFrame();
  bool needsFrame(uint32_t block) const;
  bool needsFrame(codegen::Location location) const;
  void postponeFrame();
  void describe(codegen::FrameRule::Kind kind, Register reg, uint32_t distance = 0);
  void describeFrame(Described wanted);
  void encodePrologue();
  void probeFrame(uint32_t pushed);
  void encodeEpilogue();
  void growStack();
  void transferTo(bool isTail);

  // encode_operands.cpp
  static Xbyak::Reg general(Register reg, unsigned size);
  static Xbyak::Reg32e wide(Register reg, unsigned size);
  Xbyak::Reg general(size_t operand) const;
  Xbyak::Reg32e wide(size_t operand) const;
  Xbyak::Xmm vector(size_t operand) const;
  Place place(size_t operand) const;
  Place vectorPlace(size_t operand) const;
  bool isImmediate(size_t operand) const {
    return operands_[operand].role == codegen::Role::Immediate;
  }
  uint32_t immediate() const { return static_cast<uint32_t>(instruction_->immediate); }
  uint8_t immediateByte() const { return static_cast<uint8_t>(instruction_->immediate); }
  Condition condition() const { return static_cast<Condition>(instruction_->variant); }
  /// A size of 0 leaves the width to the instruction.
  Xbyak::Address address(unsigned size) const;
  Xbyak::Address addressOf(codegen::Memory memory, unsigned size,
                           const Xbyak::RegExp &registers = {}) const;
  Xbyak::Address homeOf(codegen::VReg value, unsigned size) const;
  Xbyak::RegExp inFrame(uint32_t offset) const;
  void encodeMove(const codegen::Move &move);
  void rematerialize(Register reg, codegen::VReg value);
  void loadVector(const Xbyak::Xmm &to, const Xbyak::Address &from, unsigned size);
  void storeVector(const Xbyak::Address &to, const Xbyak::Xmm &from, unsigned size);
  bool areFlagsLive() const;

  // encode_registers.cpp
  void encodeBetween(uint8_t opcode, unsigned size, Register rm, Register reg);
  void moveRegister(Register to, Register from);
  bool encodeOnRegisters(Arithmetic operation, size_t source);
  bool encodeOnRegisters();

  // encode_instructions.cpp
  void encodeInstruction();
#define X64_OP(enumerator, mnemonic, form, traits, level)
#define X64_SEQUENCE(enumerator, mnemonic, form, traits, level) void encode##enumerator();
#include "backend/x64/opcodes.def"
#undef X64_SEQUENCE
#undef X64_OP
  void makeConditional(size_t opcodeByte, Condition condition);
  void fetchLoop(Combiner combine);

  const codegen::MachineFunction &function_;
  const codegen::Allocation &allocation_;
  codegen::ModuleCode &code_;
  size_t poolOffset_;
  Frame frame_;
  Described described_ = Described::NoFrame;
  ScratchVector<BlockState> blocks_;
  ScratchVector<Jump> jumps_;

  /// The block whose turn it is, though it may be ending with a copy of another.
  uint32_t block_ = 0;
  uint32_t followingBlock_ = 0;
  uint32_t position_ = 0;
  const codegen::Instruction *instruction_ = nullptr;
  std::span<const codegen::Operand> operands_;
};

} // namespace lockstep::x64
