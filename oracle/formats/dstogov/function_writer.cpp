#include "oracle/formats/dstogov/function_writer.h"

#include "oracle/formats/lowered/lowered.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <array>
#include <utility>

namespace lockstep::oracle::dstogov {
namespace {

constexpr std::string_view kLookAhead =
    "\tint32_t stops_folding = COPY(later);\n\tint32_t later = 0;\n";

bool takesUnsigned(const ir::Body &body, Value instruction) {
  constexpr std::array kOps = {Op::UDiv,         Op::URem,         Op::UMin,   Op::UMax,
                               Op::UAddOverflow, Op::USubOverflow, Op::UIToFP, Op::UMulOverflow,
                               Op::LShr,         Op::ZExt};
  const Predicate predicate = body.details(instruction).predicate;
  return llvm::is_contained(kOps, body.op(instruction)) ||
         (predicate >= Predicate::Ult && predicate <= Predicate::Uge);
}

/// Void unless that operand is the address of a load or a store.
Type accessedType(const ir::Body &body, Value user, size_t operand) {
  if (body.op(user) == Op::Load) {
    return body.type(user);
  }
  return body.op(user) == Op::Store && operand == 1 ? body.type(body.operand(user, 0)) : kVoid;
}

} // namespace

FunctionWriter::FunctionWriter(const Module &module, FunctionId function, Preamble &preamble)
    : module_(module), function_(function), body_(module.body(function)), cfg_(body_),
      preamble_(preamble), edgeCounts_(body_.blockCount()), edges_(body_.blockCount()) {}

Result<std::string> FunctionWriter::write(bool folds) && {
  surveyUses();
  const Signature &signature = module_.signature(function_);
  for (const auto [index, param] : llvm::enumerate(signature.params)) {
    const bool isCopied = param.passing == Passing::ByValue;
    code_ +=
        fmt::format("\t{0} p_{1} = PARAM(b_{2}, \"p{1}\", {1}){3};\n", nameOf(typeOf(param)),
                    index + 1, body_.entry().index,
                    isCopied ? fmt::format(" ByVal({}, {})", param.size, param.alignment) : "");
  }
  code_ += folds ? "" : kLookAhead;
  std::vector<std::string> blocks;
  for (const Block block : cfg_.reversePostOrder()) {
    region_ = control_ = fmt::format("b_{}", block.index);
    for (const Value value : body_.instructions(block)) {
      if (body_.op(value) == Op::Slot) {
        slot(value);
      }
    }
    for (const Value value : body_.instructions(block)) {
      instruction(value);
    }
    blocks.push_back(std::exchange(code_, {}));
  }
  if (!refusal_.empty()) {
    return fail(refusal_);
  }
  std::string text = fmt::format("func {}{}\n{{\n{}", symbolName(module_, function_),
                                 prototype(signature), constants_);
  for (const auto [block, code] : llvm::zip(cfg_.reversePostOrder(), blocks)) {
    text += startOf(block) + code;
  }
  return text + "}\n";
}

void FunctionWriter::surveyUses() {
  for (const Block block : cfg_.reversePostOrder()) {
    for (const Block successor : body_.successors(block)) {
      ++edgeCounts_[successor.index];
    }
    for (const Value user : body_.instructions(block)) {
      for (const auto [index, used] : llvm::enumerate(body_.operands(user))) {
        if (takesUnsigned(body_, user)) {
          unsigned_.insert(used);
        }
        if (body_.op(used) == Op::Slot) {
          const Type type = accessedType(body_, user, index);
          Type &agreed = variables_.emplace(used, type).first->second;
          const bool isWhole = type != kI1 && type.storeSize() == body_.immediate(used);
          agreed = agreed == type && isWhole ? type : kVoid;
        }
      }
    }
  }
}

std::string FunctionWriter::constant(SignedType type, const std::string &text) {
  const auto [named, isNew] = constantNames_.emplace(
      fmt::format("{} {}", nameOf(type), text), fmt::format("c_{}", constantNames_.size() + 1));
  if (isNew) {
    constants_ += fmt::format("\t{} {} = {};\n", nameOf(type), named->second, text);
  }
  return named->second;
}

std::string FunctionWriter::functionConstant(const std::string &symbol,
                                             const std::string &signature) {
  return constant({kPtr}, fmt::format("func {}{}", symbol, signature));
}

/// The name of a function that is not yet compiled stands for a thunk, but data gets the address.
std::string FunctionWriter::functionAddress(FunctionId function) {
  const std::string symbol = symbolName(module_, function);
  if (function < function_ || !module_.isDefined(function)) {
    return functionConstant(symbol, prototype(module_.signature(function)));
  }
  preamble_.declarations.insert(
      fmt::format("var {0}.address[8] = {{ uintptr_t func({0}) }};\n", symbol));
  const std::string cell = constant({kPtr}, fmt::format("sym({}.address)", symbol));
  return effectWithData({kPtr}, "LOAD", {cell}).name;
}

FunctionWriter::Term FunctionWriter::data(SignedType type, std::string_view opcode,
                                          const Operands &operands) {
  Term term{fmt::format("d_{}", ++nodeCount_), type};
  code_ += fmt::format("\t{} {} = {}({});\n", nameOf(type), term.name, opcode,
                       fmt::join(operands, ", "));
  return term;
}

void FunctionWriter::effect(std::string_view opcode, Operands operands) {
  effectWithData({}, opcode, std::move(operands));
}

FunctionWriter::Term FunctionWriter::effectWithData(SignedType type, std::string_view opcode,
                                                    Operands operands) {
  Term term{fmt::format("d_{}", ++nodeCount_), type};
  operands.insert(operands.begin(), std::exchange(control_, fmt::format("l_{}", nodeCount_)));
  const std::string result =
      type.type.isVoid() ? "" : fmt::format("{} {}, ", nameOf(type), term.name);
  code_ += fmt::format("\t{}{} = {}({});\n", result, control_, opcode, fmt::join(operands, ", "));
  return term;
}

SignedType FunctionWriter::typeOfValue(Value value) const {
  if (body_.op(value) == Op::Argument) {
    return typeOf(module_.signature(function_).params[body_.immediate(value)]);
  }
  if (const auto found = terms_.find(value); found != terms_.end()) {
    return found->second.type;
  }
  return withSign(body_.type(value), !body_.isLeaf(value) && unsigned_.contains(value));
}

SignedType FunctionWriter::commonType(std::span<const Value> values) const {
  const auto found = llvm::find_if(values, [&](Value value) { return !body_.isConstant(value); });
  return typeOfValue(found != values.end() ? *found : values.front());
}

std::string FunctionWriter::as(SignedType type, const Term &term) {
  return term.type == type ? term.name : data(type, "BITCAST", {term.name}).name;
}

std::string FunctionWriter::as(SignedType type, Value value) {
  const uint32_t index = body_.immediate(value);
  switch (body_.op(value)) {
  case Op::Constant:
    return constant(type, body_.bits(value));
  case Op::Poison:
  case Op::Undef:
    return constant(type, Bits{0});
  case Op::BlockAddress:
    return constant(type, numberOfBlock(Block{index}));
  case Op::Argument:
    return as(type, {fmt::format("p_{}", index + 1), typeOfValue(value)});
  case Op::GlobalAddress: {
    const std::string symbol = fmt::format("sym({})", symbolName(module_, GlobalId{index}));
    return as(type, {constant({kPtr}, symbol), {kPtr}});
  }
  case Op::FunctionAddress:
    return as(type, {functionAddress(FunctionId{index}), {kPtr}});
  default:
    return as(type, terms_.at(value));
  }
}

void FunctionWriter::instruction(Value value) {
  const auto operand = [&](size_t index) { return plain(body_.operand(value, index)); };
  switch (body_.op(value)) {
  case Op::Slot:
    return;
  case Op::Phi:
    terms_[value] = {fmt::format("phi_{}", value.index), typeOfValue(value)};
    return;
  case Op::Load:
    return load(value);
  case Op::Store:
    return store(value);
  case Op::Alloca:
    return allocate(value);
  case Op::StackSave:
    terms_[value] = effectWithData({kPtr}, "BLOCK_BEGIN", {});
    return;
  case Op::StackRestore:
    return effect("BLOCK_END", {operand(0)});
  case Op::MemCpy:
  case Op::MemMove:
  case Op::MemSet:
    return bulk(value);
  case Op::Call:
    return call(value);
  case Op::VaStart:
    return effect("VA_START", {operand(0)});
  case Op::VaEnd:
    return effect("VA_END", {operand(0)});
  case Op::VaCopy:
    return effect("VA_COPY", {operand(0), operand(1)});
  case Op::VaArg:
    terms_[value] = effectWithData(typeOfValue(value), "VA_ARG", {operand(0)});
    return;
  case Op::Guard:
  case Op::GuardNot:
    return guard(value);
  case Op::PinnedLoad:
  case Op::PinnedStore:
    return pinned(value);
  default:
    if (ir::info(body_.op(value)).has(ir::kTerminator)) {
      return terminator(value);
    }
    Term result = compute(value);
    terms_[value] = std::move(result);
  }
}

} // namespace lockstep::oracle::dstogov
