#pragma once

#include "backend/codegen/block_order.h"
#include "backend/codegen/machine_ir.h"
#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/scratch.h"
#include "backend/x64/abi.h"
#include "backend/x64/opcodes.h"
#include "backend/x64/select/select.h"

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace lockstep::x64 {

using codegen::Argument;
using codegen::Base;
using codegen::Home;
using codegen::Label;
using codegen::MachineAddress;
using codegen::Role;
using codegen::VReg;

/// Selects the instructions of one function.
///
/// It goes backwards, and passes over an instruction that has no effect and whose register nobody
/// has asked for. So a user absorbs a load, an address or a comparison simply by not asking.
///
/// The bits of a register above the width of its value are garbage, for i1 too. Flags pass only
/// within the machine code of one instruction, or to that of the very next.
class Selector {
public:
  Selector(const Module &module, FunctionId function, const Symbols &symbols, Cpu cpu);

  Result<codegen::MachineFunction> run();

private:
  using Arguments = std::initializer_list<Argument>;

  struct ValueInfo {
    VReg reg;
    uint32_t uses = 0;
    /// Equal for two instructions of one block that have no effect between them.
    uint32_t epoch = 0;
    bool demanded = false;
  };

  struct BlockInfo {
    Label label;
    /// Its number among the blocks whose address is taken.
    uint32_t addressNumber = Block::kNone;
    /// Where the edges of the current switch or indirect branch meet, if it has phis.
    Label landing;
    /// The last jump through a table that leads here, named by its first operand, and its edge.
    uint32_t tableJump = Block::kNone;
    Label tableEdge;
    bool cold = false;
  };

  /// A block for the moves of one edge, to be emitted after the current terminator.
  struct Edge {
    Label label;
    Block target;
    /// Where it goes in place of the target, if several edges pass the same arguments.
    Label landing;
  };

  struct PhiInput {
    std::pair<Block, Block> edge;
    size_t sequence;
    Value value;

    auto operator<=>(const PhiInput &) const = default;
  };

  struct Case {
    uint64_t value;
    Block target;
  };

  struct CachedConstant {
    Bits bits = 0;
    VReg reg;
  };

  // selector.cpp: the walk, and emitting.
  void survey();
  void surveyBlock(Block block, uint32_t &epoch);
  void placeSlot(Value slot);
  bool callsExitHandler(Value call) const;
  void selectBlock(Block block);
  void select(Value instruction);
  void beginGroup() { groupStart_ = code_.instructions.size(); }
  void endGroup();
  void resolveRegisters();
  void refuse(std::string message);
  void refuseInstruction();
  codegen::Weight weightOf(Block block) const;
  codegen::Instruction &emit(Opcode opcode, unsigned size, Arguments arguments);
  /// Emits with a new register as the first operand, and returns that.
  VReg compute(Opcode opcode, unsigned size, Arguments sources, uint8_t variant = 0);
  VReg temporary(bool isVector = false);
  void define(Value value, VReg reg);
  void emitLabel(Label label, codegen::Weight weight, bool outOfLine = false);

  // operands.cpp
  ValueInfo &infoOf(Value value) { return values_[value.index]; }
  Value operand(size_t index) const { return body_.operand(current_, index); }
  unsigned sizeOf(Value value) const { return body_.type(value).storeSize(); }
  /// The size at which arithmetic on it is done.
  unsigned wordSizeOf(Value value) const { return sizeOf(value) > kDword ? kQword : kDword; }
  bool isOnlyUse(Value value, Op op) const;
  bool isDemanded(Value value) const { return value && values_[value.index].demanded; }
  VReg reg(Value value);
  VReg leaf(Value value);
  VReg functionAddress(FunctionId function);
  VReg integerConstant(uint64_t bits);
  VReg vectorConstant(Bits bits);
  VReg splatConstant(unsigned laneSize, uint64_t lane);
  VReg addressConstant(codegen::Memory memory);
  uint32_t reservePool(size_t size);
  std::optional<int64_t> constantOf(Value value) const;
  std::optional<int64_t> immediateOf(Value value) const;
  Argument regOrImmediate(Value value);
  bool canFoldLoad(Value value, unsigned size) const;
  Argument regOrMemory(Value value, unsigned size);
  Argument source(Value value, unsigned size);
  /// To `size` bytes, and at least to 4.
  VReg extended(Value value, bool isSigned, unsigned size = kDword);

  // memory.cpp
  MachineAddress address(Value pointer);
  MachineAddress withBase(Value pointer, MachineAddress result);
  bool absorbOffset(Value offset, int64_t scale, bool mayIndex, MachineAddress &result);
  VReg wideIndex(Value index);
  std::optional<codegen::Memory> fixedMemory(Value pointer);
  VReg load(Type type, const MachineAddress &from);
  void store(Value value, const MachineAddress &to);
  void selectStore();
  bool updateInPlace();
  void copyBytes(MachineAddress to, MachineAddress from, uint32_t size);
  int32_t reserveFrame(uint64_t size, uint64_t alignment);
  VReg selectPtrAdd();
  VReg selectSlot();
  VReg selectAlloca();
  void selectPointerEffect();
  VReg selectBind();

  // atomics.cpp
  void selectAtomicStore();
  void selectFence();
  VReg selectAtomicRmw();
  VReg selectCmpXchg();
  VReg selectCmpXchgPair();

  // integers.cpp
  VReg selectInteger();
  std::pair<Value, Value> commutedOperands(unsigned size) const;
  VReg selectAdd();
  VReg selectAnd();
  VReg selectBinary(Opcode opcode, unsigned size);
  VReg selectMultiply();
  VReg multiply(unsigned size);
  std::pair<VReg, VReg> product(Opcode opcode);
  VReg selectDivision();
  VReg selectShift();
  Argument shiftCount(Value count, unsigned size);
  VReg selectFunnelShift();
  VReg selectBitCount();
  VReg selectMinMax();
  VReg selectOverflow();

  // conditions.cpp
  Condition testCondition(Value condition);
  std::optional<Condition> flagsLeftBy(Value instruction) const;
  void defineFlagResult();
  Condition compareIntegers(Value comparison);
  void testAgainstZero(Value value);
  Condition compareFloats(Value comparison);
  Condition compare(Value comparison);
  VReg setIf(Condition condition);
  VReg moveIf(Condition condition, unsigned size, VReg chosen, VReg otherwise);
  VReg selectSelect();

  // floats.cpp
  VReg selectFloat();
  VReg selectFloatSign();
  VReg selectFloatMinMax();
  VReg selectCast();
  VReg selectBitcast();

  // vectors.cpp
  VReg selectVector();
  VReg packed(Opcode opcode, VReg left, const Argument &right);
  VReg inverted(VReg vector);
  VReg blend(VReg mask, VReg chosen, VReg otherwise);
  VReg equalLanes(unsigned laneSize, VReg left, VReg right);
  VReg greaterLanes(unsigned laneSize, bool isSigned, VReg left, VReg right);
  VReg selectVectorCompare();
  VReg selectVectorFloatCompare();
  VReg selectVectorMinMax();
  VReg selectVectorAbs();
  VReg selectVectorMultiply();
  VReg selectVectorShift();
  VReg shiftLanes(Op op, unsigned laneSize, VReg vector, const Argument &count);
  VReg shiftBytes(Op op, VReg vector, unsigned count);

  // lanes.cpp
  VReg inLowestLane(Value scalar);
  std::optional<unsigned> laneOf(Value vector, Value index) const;
  VReg selectSplat();
  VReg selectExtract();
  VReg selectInsert();
  VReg insertByte(VReg vector, unsigned lane);
  VReg selectShuffle();
  VReg shuffleDwords(std::span<const uint8_t> bytes);
  VReg shuffleBytes(std::span<const uint8_t> bytes);

  // calls.cpp
  void selectArguments();
  void saveVariadicRegisters(const ArgumentPlaces &named);
  void selectVaStart();
  void selectCall();
  bool isTailCall(Value instruction) const;
  VReg passed(Value value, const Param &param);
  void passArguments(const Signature &signature, Base area);
  int32_t stageObjects(const Signature &signature);
  void emitCall(Opcode opcode);
  void selectReturn();

  // branches.cpp
  void selectTerminator();
  bool hasPhis(Block block) const;
  void collectPhiInputs();
  void jumpTo(Block target);
  Label edgeTo(Block target);
  Label sharedEdgeTo(Block target);
  void emitEdges();
  void branch(Condition condition, Label taken, Label otherwise);
  void selectSwitch();
  void dispatch(VReg key, unsigned size, std::span<const Case> cases);
  Argument keyOperand(uint64_t value, unsigned size);
  void dispatchByTable(VReg key, unsigned size, std::span<const Case> cases);
  void selectIndirectBranch();
  void jumpThrough(VReg anchor, const MachineAddress &entry);
  Label tableEdgeTo(Block target);

  static constexpr size_t kCachedConstants = 16;

  const Module &module_;
  const ir::Body &body_;
  const Signature &signature_;
  const Symbols &symbols_;
  Cpu cpu_;
  ir::Cfg cfg_;
  codegen::BlockOrder order_;
  codegen::MachineFunction code_;
  ScratchVector<ValueInfo> values_;
  ScratchVector<BlockInfo> blocks_;
  /// Of the phis that are used: by edge, and then in the order of the phis.
  ScratchVector<PhiInput> phiInputs_;
  /// The values that were defined, the last in the function first.
  ScratchVector<Value> defined_;
  /// By parameter number: its register, or for one passed by value the address of the object.
  ScratchVector<VReg> parameters_;
  std::array<CachedConstant, kCachedConstants> vectorConstants_;
  uint32_t blockAddresses_ = 0;
  bool startsVaList_ = false;
  int32_t registerSaveArea_ = 0;
  std::optional<Error> error_;

  Block block_;
  Value current_;
  size_t groupStart_ = 0;
  ScratchVector<Edge> edges_;
  ScratchVector<Block> landings_;
  ScratchVector<Case> cases_;
  ScratchVector<codegen::Operand> fixedOperands_;
};

/// Marks a register that stands for an IR value whose definition is yet to be selected.
inline constexpr uint32_t kPendingRegister = 1U << 31U;

/// Displacements up to this size are folded into addresses, and frames may be this large.
inline constexpr int64_t kMaxDisplacement = 1 << 29;

constexpr MachineAddress at(Base base, int64_t displacement) {
  return {{base, 0, static_cast<int32_t>(displacement)}};
}

constexpr MachineAddress at(VReg base, int64_t displacement = 0) {
  return {{Base::Register, 0, static_cast<int32_t>(displacement)}, base};
}

constexpr MachineAddress indexed(VReg base, VReg index, uint64_t scale) {
  return {{Base::Register, static_cast<uint8_t>(scale)}, base, index};
}

} // namespace lockstep::x64
