#include "backend/x64/select/selector.h"

#include "backend/ir/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr Weight kUsualWeight = 16;
/// Each loop is taken to run eight times, down to this depth.
constexpr uint32_t kLoopWeightShift = 3;
constexpr uint32_t kDeepestWeighedLoop = 6;

} // namespace

Result<MachineFunction> selectInstructions(const Module &module, FunctionId function,
                                           const Symbols &symbols, Cpu cpu) {
  return Selector(module, function, symbols, cpu).run();
}

Selector::Selector(const Module &module, FunctionId function, const Symbols &symbols, Cpu cpu)
    : module_(module), body_(module.body(function)), signature_(module.signature(function)),
      symbols_(symbols), cpu_(cpu), cfg_(body_), order_(orderBlocks(body_, cfg_)),
      code_(describeTarget(module.pinnedRegisters())), values_(body_.valueCount()),
      blocks_(body_.blockCount()) {
  const size_t expected = body_.instructionCount() + body_.layout().size() * 4;
  code_.vregs.reserve(body_.valueCount() + expected);
  code_.instructions.reserve(expected * 2);
  code_.operands.reserve(expected * 4);
  defined_.reserve(body_.valueCount());
}

Result<MachineFunction> Selector::run() {
  survey();
  for (const Block block : std::views::reverse(order_.blocks)) {
    selectBlock(block);
    if (error_) {
      return std::unexpected(std::move(*error_));
    }
  }
  std::ranges::reverse(code_.instructions);
  resolveRegisters();
  if (error_) {
    return std::unexpected(std::move(*error_));
  }
  code_.findBlocks();
  if (code_.movesStackPointer) {
    code_.target.allocatable[std::to_underlying(RegisterClass::General)] &= ~only(Rbp);
  }
  return std::move(code_);
}

void Selector::survey() {
  ArgumentPlaces places;
  parameters_.reserve(signature_.params.size());
  for (const Param &param : signature_.params) {
    const ArgumentPlace place = places.next(param);
    parameters_.push_back(param.passing == Passing::ByValue
                              ? addressConstant(at(Base::Incoming, int64_t(place.offset)).memory)
                              : temporary(isInVectorRegister(param.type)));
  }
  if (places.stackBytes() > kMaxDisplacement) {
    refuse("its arguments are too large");
  }

  uint32_t epoch = 0;
  for (const Block block : order_.blocks) {
    surveyBlock(block, epoch);
  }
  collectPhiInputs();
  // A block's address is that of a word at the start of the pool: see `selectIndirectBranch`.
  reservePool(blockAddresses_ * kDword);
  if (startsVaList_) {
    registerSaveArea_ = reserveFrame(
        kGeneralArguments.size() * kQword + kVectorArguments.size() * kVectorSize, kVectorSize);
  }
}

void Selector::surveyBlock(Block block, uint32_t &epoch) {
  blocks_[block.index].label = code_.addLabel();
  const Op terminator = body_.op(body_.last(block));
  bool cold = terminator == Op::Unreachable;
  for (const Value instruction : body_.instructions(block)) {
    infoOf(instruction).epoch = epoch;
    epoch += body_.hasEffect(instruction) ? 1 : 0;
    for (const Value used : body_.operands(instruction)) {
      if (infoOf(used).uses++ == 0 && body_.op(used) == Op::BlockAddress) {
        blocks_[body_.immediate(used)].addressNumber = blockAddresses_++;
      }
    }
    switch (body_.op(instruction)) {
    case Op::Call:
      cold |= terminator == Op::Ret && callsExitHandler(instruction);
      break;
    case Op::VaStart:
      startsVaList_ = true;
      break;
    case Op::Slot:
      placeSlot(instruction);
      break;
    default:
      break;
    }
  }
  blocks_[block.index].cold = cold && block != body_.entry();
}

void Selector::placeSlot(Value slot) {
  if (const uint16_t alignment = body_.details(slot).alignment; alignment <= kStackAlignment) {
    const int32_t offset = reserveFrame(body_.immediate(slot), alignment);
    infoOf(slot).reg = addressConstant(at(Base::Frame, offset).memory);
  }
}

/// This is all that legalisation leaves of a guard's exit, which is expected not to be taken.
bool Selector::callsExitHandler(Value call) const {
  static const Signature handler = ir::exitHandlerSignature();
  return module_.signature(SignatureId{body_.immediate(call)}) == handler;
}

void Selector::selectBlock(Block block) {
  block_ = block;
  current_ = body_.last(block);
  for (; current_ && body_.op(current_) != Op::Phi; current_ = body_.previous(current_)) {
    if (isDemanded(current_) || body_.hasEffect(current_)) {
      beginGroup();
      select(current_);
      endGroup();
    }
  }

  beginGroup();
  emitLabel(blocks_[block.index].label, weightOf(block), blocks_[block.index].cold);
  for (Value phi = body_.first(block); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
    if (infoOf(phi).uses != 0) {
      define(phi, temporary(isInVectorRegister(body_.type(phi))));
      code_.appendOperand({infoOf(phi).reg.index, Role::Def});
    }
  }
  if (block == body_.entry()) {
    selectArguments();
  }
  endGroup();
}

void Selector::select(Value instruction) {
  const Type type = body_.type(instruction);
  const Details &details = body_.details(instruction);
  using enum ir::Shape;
  switch (ir::shapeOf(body_.op(instruction))) {
  case IntUnary:
  case ByteSwap:
  case IntBinary:
  case IntTernary:
  case Overflow:
    return define(instruction, type.isVector() ? selectVector() : selectInteger());
  case IntCompare:
  case FloatCompare:
    return define(instruction, type.isVector() ? selectVector() : setIf(compare(instruction)));
  case Select:
    return define(instruction, selectSelect());
  case Identity:
  case PtrToInt:
  case IntToPtr:
    return define(instruction, reg(operand(0)));
  case FloatUnary:
  case FloatBinary:
  case FloatTernary:
    return define(instruction, selectFloat());
  case IntNarrow:
  case IntWiden:
  case FloatNarrow:
  case FloatWiden:
  case FloatToInt:
  case IntToFloat:
    return define(instruction, selectCast());
  case Bitcast:
    return define(instruction, selectBitcast());
  case Splat:
    return define(instruction, selectSplat());
  case ExtractElement:
    return define(instruction, selectExtract());
  case InsertElement:
    return define(instruction, selectInsert());
  case Shuffle:
    return define(instruction, selectShuffle());
  case Slot:
    return define(instruction, selectSlot());
  case Alloca:
    return define(instruction, selectAlloca());
  case StackSave:
    return define(instruction, compute(Opcode::ReadStackTop, kQword, {}));
  case PointerEffect:
    return selectPointerEffect();
  case PtrAdd:
    return define(instruction, selectPtrAdd());
  case Load:
  case AtomicLoad:
    return define(instruction, load(type, address(operand(0))));
  case Store:
    return selectStore();
  case AtomicStore:
    return selectAtomicStore();
  case AtomicRmw:
    return define(instruction, selectAtomicRmw());
  case CmpXchg:
    return define(instruction, selectCmpXchg());
  case CmpXchgPair:
    return define(instruction, selectCmpXchgPair());
  case Fence:
    return selectFence();
  case Call:
    return selectCall();
  case PinnedLoad:
    return define(instruction, compute(Opcode::ReadPinned, kQword, {details.immediate}));
  case PinnedStore:
    emit(Opcode::WritePinned, kQword, {reg(operand(0)), details.immediate});
    return;
  case Bind:
    return define(instruction, selectBind());
  case Br:
  case CondBr:
  case Switch:
  case IndirectBr:
  case Ret:
  case Unreachable:
    return selectTerminator();
  case Leaf:
  case Phi:
  case Ldexp:
  case Frexp:
  case IntReduce:
  case FloatReduce:
  case OrderedReduce:
  case StoreTrunc:
  case MemCopy:
  case MemSet:
  case VaCopy:
  case VaArg:
  case Guard:
  case ExitCall:
    return refuseInstruction();
  }
}

/// Groups are made from the last to the first, and all is turned round at the end.
void Selector::endGroup() {
  std::ranges::reverse(std::span(code_.instructions).subspan(groupStart_));
}

void Selector::resolveRegisters() {
  const auto resolve = [&](uint32_t &index) {
    if (index >= kPendingRegister && index != VReg::kNone) {
      index = values_[index - kPendingRegister].reg.index;
    }
  };
  // A value may simply share the register of an earlier one.
  for (const Value value : std::views::reverse(defined_)) {
    resolve(infoOf(value).reg.index);
  }
  for (Operand &operand : code_.operands) {
    resolve(operand.index);
    if (operand.index == VReg::kNone) {
      return refuse("a value is used and never defined");
    }
  }
}

void Selector::refuse(std::string message) {
  if (!error_) {
    error_ = Error{std::move(message), current_ ? body_.line(current_) : 0};
  }
}

void Selector::refuseInstruction() {
  const bool byOperand = body_.type(current_).isVoid() && !body_.operands(current_).empty();
  refuse(fmt::format("cannot select {} of {}", ir::nameOf(body_.op(current_)),
                     toString(body_.type(byOperand ? operand(0) : current_))));
}

Weight Selector::weightOf(Block block) const {
  const uint32_t depth = std::min(order_.loopDepth[block.index], kDeepestWeighedLoop);
  return blocks_[block.index].cold ? kColdWeight : kUsualWeight << (depth * kLoopWeightShift);
}

Instruction &Selector::emit(Opcode opcode, unsigned size, Arguments arguments) {
  if (levelOf(opcode) > cpu_) {
    refuseInstruction();
  }
  return code_.append(std::to_underlying(opcode), size, arguments);
}

VReg Selector::compute(Opcode opcode, unsigned size, Arguments sources, uint8_t variant) {
  if (levelOf(opcode) > cpu_) {
    refuseInstruction();
  }
  const VReg result =
      temporary(code_.target.opcodes[std::to_underlying(opcode)].has(kVectorResult));
  code_.append(std::to_underlying(opcode), size, sources, result).variant = variant;
  return result;
}

VReg Selector::temporary(bool isVector) {
  static constexpr VRegInfo kInVectorRegister{RegisterClass::Vector, kVectorSize};
  static constexpr VRegInfo kInGeneralRegister{};
  return code_.addVReg(isVector ? kInVectorRegister : kInGeneralRegister);
}

/// No register stands for an instruction that cannot be selected.
void Selector::define(Value value, VReg reg) {
  if (!reg) {
    return refuseInstruction();
  }
  infoOf(value).reg = reg;
  defined_.push_back(value);
}

void Selector::emitLabel(codegen::Label label, Weight weight, bool outOfLine) {
  code_.appendLabel(std::to_underlying(Opcode::Label), label, weight, outOfLine);
}

} // namespace lockstep::x64
