#include "backend/x64/select/branches.h"
#include "backend/x64/select/calls.h"
#include "backend/x64/select/select.h"
#include "backend/x64/select/topics.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace lockstep::x64 {
namespace {

using namespace codegen;

/// Walks a function backwards, and hands each instruction to the rules for its topic.
class Selector {
public:
  Selector(const Module &module, FunctionId function, const Symbols &symbols, Cpu cpu)
      : out_(module, function, symbols, cpu), calls_(out_), branches_(out_) {}

  Result<MachineFunction> run();

private:
  void survey(Block block);
  void selectBlock(Block block);
  void select(Value instruction);
  /// Groups are made from the last to the first, and all is turned round at the end.
  void endGroup();
  std::unexpected<Error> refusal() const;

  Selection out_;
  CallSelector calls_;
  BranchSelector branches_;
  uint32_t epoch_ = 0;
  size_t groupStart_ = 0;
};

Result<MachineFunction> Selector::run() {
  for (const Block block : branches_.order()) {
    survey(block);
  }
  branches_.collectPhiInputs();
  for (const Block block : std::views::reverse(branches_.order())) {
    selectBlock(block);
    if (out_.refusal) {
      return refusal();
    }
  }
  MachineFunction &code = out_.code;
  std::ranges::reverse(code.instructions);
  out_.resolveRegisters();
  if (out_.refusal) {
    return refusal();
  }
  code.findBlocks();
  if (code.movesStackPointer) {
    code.target.allocatable[std::to_underlying(RegisterClass::General)] &= ~only(Rbp);
  }
  return std::move(code);
}

void Selector::survey(Block block) {
  const ir::Body &body = out_.body;
  for (const Value instruction : body.instructions(block)) {
    out_.infoOf(instruction).epoch = epoch_;
    epoch_ += body.hasEffect(instruction) ? 1 : 0;
    for (const Value used : body.operands(instruction)) {
      ++out_.infoOf(used).uses;
      if (body.op(used) == Op::BlockAddress && !out_.infoOf(used).reg) {
        branches_.placeBlockAddress(used);
      }
    }
    if (body.op(instruction) == Op::VaStart) {
      calls_.reserveSaveArea();
    } else if (body.op(instruction) == Op::Slot) {
      placeSlot(out_, instruction);
    }
  }
}

void Selector::selectBlock(Block block) {
  const ir::Body &body = out_.body;
  Value &current = out_.current;
  out_.block = block;
  for (current = body.last(block); current && body.op(current) != Op::Phi;
       current = body.previous(current)) {
    if (out_.isDemanded(current) || body.hasEffect(current)) {
      select(current);
      endGroup();
      if (out_.refusal) {
        return;
      }
    }
  }
  branches_.selectLabel();
  if (block == body.entry()) {
    calls_.selectArguments();
  }
  endGroup();
}

void Selector::select(Value instruction) {
  const Type type = out_.body.type(instruction);
  const Details &details = out_.body.details(instruction);
  using enum ir::Shape;
  switch (ir::shapeOf(out_.body.op(instruction))) {
  case IntUnary:
  case ByteSwap:
  case IntBinary:
  case IntTernary:
  case Overflow:
    return out_.define(instruction, type.isVector() ? selectVector(out_) : selectInteger(out_));
  case IntCompare:
  case FloatCompare:
    return out_.define(instruction, type.isVector() ? selectVector(out_)
                                                    : setIf(out_, compare(out_, instruction)));
  case Select:
    return out_.define(instruction, selectSelect(out_));
  case Identity:
  case PtrToInt:
  case IntToPtr:
    return out_.define(instruction, out_.reg(out_.operand(0)));
  case FloatUnary:
  case FloatBinary:
  case FloatTernary:
    return out_.define(instruction, selectFloat(out_));
  case IntNarrow:
  case IntWiden:
  case FloatNarrow:
  case FloatWiden:
  case FloatToInt:
  case IntToFloat:
    return out_.define(instruction, selectCast(out_));
  case Bitcast:
    return out_.define(instruction, selectBitcast(out_));
  case Splat:
    return out_.define(instruction, selectSplat(out_));
  case ExtractElement:
    return out_.define(instruction, selectExtract(out_));
  case InsertElement:
    return out_.define(instruction, selectInsert(out_));
  case Shuffle:
    return out_.define(instruction, selectShuffle(out_));
  case Slot:
    return out_.define(instruction, selectSlot(out_));
  case Alloca:
    return out_.define(instruction, selectAlloca(out_));
  case StackSave:
    return out_.define(instruction, out_.compute(Opcode::ReadStackTop, kQword, {}));
  case PointerEffect:
    return out_.body.op(instruction) == Op::VaStart ? calls_.selectVaStart()
                                                    : selectStackRestore(out_);
  case PtrAdd:
    return out_.define(instruction, selectPtrAdd(out_));
  case Load:
  case AtomicLoad:
    return out_.define(instruction, load(out_, type, address(out_, out_.operand(0))));
  case Store:
    return selectStore(out_);
  case AtomicStore:
    return selectAtomicStore(out_);
  case AtomicRmw:
    return out_.define(instruction, selectAtomicRmw(out_));
  case CmpXchg:
    return out_.define(instruction, selectCmpXchg(out_));
  case CmpXchgPair:
    return out_.define(instruction, selectCmpXchgPair(out_));
  case Fence:
    return selectFence(out_);
  case Call:
    return calls_.selectCall();
  case PinnedLoad:
    return out_.define(instruction, out_.compute(Opcode::ReadPinned, kQword, {details.immediate}));
  case PinnedStore:
    out_.emit(Opcode::WritePinned, kQword, {out_.reg(out_.operand(0)), details.immediate});
    return;
  case Bind:
    return out_.define(instruction, selectBind(out_));
  case Br:
  case CondBr:
  case Switch:
  case IndirectBr:
  case Unreachable:
    return branches_.selectTerminator();
  case Ret:
    return calls_.selectReturn();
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
    return out_.refuseInstruction();
  }
}

void Selector::endGroup() {
  std::ranges::reverse(std::span(out_.code.instructions).subspan(groupStart_));
  groupStart_ = out_.code.instructions.size();
}

std::unexpected<Error> Selector::refusal() const {
  const ir::Body &body = out_.body;
  const Value current = out_.current;
  const uint32_t line = current ? body.line(current) : 0;
  if (!out_.refusal->empty()) {
    return fail(*out_.refusal, line);
  }
  const bool byOperand = body.type(current).isVoid() && !body.operands(current).empty();
  return fail(fmt::format("cannot select {} of {}", ir::nameOf(body.op(current)),
                          toString(body.type(byOperand ? out_.operand(0) : current))),
              line);
}

} // namespace

Result<MachineFunction> selectInstructions(const Module &module, FunctionId function,
                                           const Symbols &symbols, Cpu cpu) {
  return Selector(module, function, symbols, cpu).run();
}

} // namespace lockstep::x64
