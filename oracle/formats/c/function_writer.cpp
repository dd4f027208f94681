#include "oracle/formats/c/function_writer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace lockstep::oracle::c {

using ir::Shape;

std::string FunctionWriter::write() && {
  declareValues();
  for (const Block block : body_.layout()) {
    if (block != body_.entry()) {
      text_ += fmt::format("b{}:\n", block.index);
    }
    for (const Value value : body_.instructions(block)) {
      instruction(value);
    }
  }
  return std::move(text_);
}

Term FunctionWriter::term(Value value) { return {expression(value), body_.type(value)}; }

std::string FunctionWriter::expression(Value value) {
  const Type type = body_.type(value);
  const uint32_t index = body_.immediate(value);
  switch (body_.op(value)) {
  case Op::Argument:
    return signature_.params[index].passing == Passing::ByValue
               ? fmt::format("((ptr)&{}{})", kParameterPrefix, index)
               : fmt::format("{}{}", kParameterPrefix, index);
  case Op::GlobalAddress:
    return fmt::format("((ptr)&{})", symbolName(module_, GlobalId{index}));
  case Op::FunctionAddress:
    return fmt::format("((ptr){})", symbolName(module_, FunctionId{index}));
  case Op::BlockAddress:
    return spelling_.constant(kPtr, Bits{index} + 1);
  case Op::Slot:
    return fmt::format("((ptr)v{})", value.index);
  case Op::Constant:
  case Op::Poison:
  case Op::Undef:
    if (!type.isVector()) {
      return spelling_.constant(type, body_.isConstant(value) ? body_.bits(value) : 0);
    }
    [[fallthrough]];
  default:
    return fmt::format("v{}", value.index);
  }
}

void FunctionWriter::declareValues() {
  std::set<Value> variables;
  for (const Block block : body_.layout()) {
    for (const Value value : body_.instructions(block)) {
      if (body_.type(value).isValue()) {
        variables.insert(value);
      }
      if (const Value second = body_.second(value)) {
        variables.insert(second);
      }
      for (const Value used : body_.operands(value)) {
        if (body_.type(used).isVector() && body_.op(used) != Op::Argument) {
          variables.insert(used);
        }
      }
    }
  }
  for (const Value value : variables) {
    declare(value);
  }
}

/// Whatever is written piece by piece starts as zero, so nothing indeterminate is ever read.
void FunctionWriter::declare(Value value) {
  const Type type = body_.type(value);
  if (body_.op(value) == Op::Slot) {
    line("_Alignas({}) u8 v{}[{}] = {{0}};", body_.details(value).alignment, value.index,
         std::max(body_.immediate(value), 1U));
  } else if (body_.isConstant(value)) {
    std::vector<std::string> lanes;
    for (const Bits bits : body_.lanes(value)) {
      lanes.push_back(spelling_.constant(type.element(), bits));
    }
    const std::string list = fmt::format("{{{}}}", fmt::join(lanes, ", "));
    line("{} v{} = {};", spelling_.type(type), value.index,
         spelling_.isNativeVector(type) ? list : "{" + list + "}");
  } else if (body_.op(value) == Op::Phi) {
    line("{0} v{1}, next_v{1};", spelling_.type(type), value.index);
  } else {
    line("{} v{}{};", spelling_.type(type), value.index, type.isVector() ? " = {0}" : "");
  }
}

void FunctionWriter::instruction(Value value) {
  const Details &details = body_.details(value);
  switch (ir::shapeOf(body_.op(value))) {
  case Shape::IntUnary:
  case Shape::ByteSwap:
  case Shape::IntBinary:
  case Shape::IntTernary:
  case Shape::Overflow:
  case Shape::IntCompare:
  case Shape::Select:
  case Shape::FloatUnary:
  case Shape::FloatBinary:
  case Shape::FloatTernary:
  case Shape::Ldexp:
  case Shape::Frexp:
  case Shape::FloatCompare:
  case Shape::IntNarrow:
  case Shape::IntWiden:
  case Shape::FloatNarrow:
  case Shape::FloatWiden:
  case Shape::FloatToInt:
  case Shape::IntToFloat:
  case Shape::PtrToInt:
  case Shape::IntToPtr:
  case Shape::Splat:
    laneWise(value);
    break;
  case Shape::Identity:
  case Shape::Bind:
    line("{} = {};", expression(value), operand(value, 0).text);
    break;
  case Shape::Bitcast:
    bitcast(value);
    break;
  case Shape::ExtractElement:
    line("{} = {};", expression(value), indexedLane(operand(value, 0), operand(value, 1)).text);
    break;
  case Shape::InsertElement:
    line("{} = {};", expression(value), operand(value, 0).text);
    line("{} = {};", indexedLane(term(value), operand(value, 2)).text, operand(value, 1).text);
    break;
  case Shape::Shuffle:
    shuffle(value);
    break;
  case Shape::IntReduce:
  case Shape::FloatReduce:
  case Shape::OrderedReduce:
    reduce(value);
    break;
  case Shape::Slot:
    break;
  case Shape::Alloca:
  case Shape::StackSave:
  case Shape::PointerEffect:
    stackOp(value);
    break;
  case Shape::PtrAdd:
    line("{} = {} + (u64){} * {}u;", expression(value), operand(value, 0).text,
         spelling_.asSigned(operand(value, 1)), details.immediate);
    break;
  case Shape::Load:
    load(term(value), operand(value, 0).text, details);
    break;
  case Shape::Store:
    store(operand(value, 0), operand(value, 1).text, details);
    break;
  case Shape::StoreTrunc:
    storeTruncated(value);
    break;
  case Shape::MemCopy:
  case Shape::MemSet:
    bulkMemory(value);
    break;
  case Shape::AtomicLoad:
  case Shape::AtomicStore:
  case Shape::AtomicRmw:
  case Shape::CmpXchg:
  case Shape::Fence:
    atomic(value);
    break;
  case Shape::Call:
    call(value);
    break;
  case Shape::VaCopy:
  case Shape::VaArg:
    variadic(value);
    break;
  case Shape::Guard:
  case Shape::ExitCall:
    exitCall(value);
    break;
  case Shape::PinnedLoad:
    line("{} = ({})pinned_registers[{}];", expression(value), spelling_.type(body_.type(value)),
         details.immediate);
    break;
  case Shape::PinnedStore:
    line("pinned_registers[{}] = (u64){};", details.immediate, operand(value, 0).text);
    break;
  case Shape::Phi:
    line("{0} = next_{0};", expression(value));
    break;
  case Shape::Br:
  case Shape::CondBr:
  case Shape::Switch:
  case Shape::IndirectBr:
  case Shape::Ret:
  case Shape::Unreachable:
    terminator(value);
    break;
  case Shape::Leaf:
  case Shape::CmpXchgPair:
    spelling_.refuse(ir::nameOf(body_.op(value)));
    break;
  }
}

void FunctionWriter::terminator(Value value) {
  const std::span<const Block> targets = body_.targets(value);
  const std::set<Block> successors(targets.begin(), targets.end());
  for (const Block successor : successors) {
    for (Value phi = body_.first(successor); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      line("next_{} = {};", expression(phi), expression(body_.incoming(phi, body_.blockOf(value))));
    }
  }
  switch (body_.op(value)) {
  case Op::Br:
    line("goto b{};", targets[0].index);
    break;
  case Op::CondBr:
    line("if ({}) goto b{}; else goto b{};", operand(value, 0).text, targets[0].index,
         targets[1].index);
    break;
  case Op::Switch:
    switchOn(value);
    break;
  case Op::Ret: {
    std::vector<std::string> results;
    for (const Value result : body_.operands(value)) {
      results.push_back(expression(result));
    }
    ret(results);
    break;
  }
  default:
    // An indirect branch, or unreachable code, which is one with nowhere to go.
    for (const Block successor : successors) {
      line("if ((u64){} == {}) goto b{};", operand(value, 0).text, successor.index + 1,
           successor.index);
    }
    line("{}", spelling_.dialect().gnu ? "__builtin_unreachable();" : "for (;;) {}");
  }
}

void FunctionWriter::switchOn(Value value) {
  const std::span<const Block> targets = body_.targets(value);
  const Term selector = operand(value, 0);
  const bool isWide = selector.type.bits() > kWordBits;
  if (!isWide) {
    line("switch ({}) {{", selector.text);
  }
  for (size_t index = 1; index < targets.size(); ++index) {
    const std::string label = operand(value, index).text;
    if (isWide) {
      line("if ({} == {}) goto b{};", selector.text, label, targets[index].index);
    } else {
      line("case {}: goto b{};", label, targets[index].index);
    }
  }
  if (!isWide) {
    line("}}");
  }
  line("goto b{};", targets[0].index);
}

} // namespace lockstep::oracle::c
