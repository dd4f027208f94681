#include "backend/ir/bits.h"
#include "backend/x64/sysv/places.h"
#include "oracle/formats/dstogov/function_writer.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace lockstep::oracle::dstogov {
namespace {

/// What `ALLOCA` gives, for a size that is a multiple of it.
constexpr uint64_t kStackAlignment = 16;
constexpr SignedType kAddress{kPtr};

bool passesOnStack(const Signature &signature) {
  const auto isFloat = [](const Param &param) { return param.type.isFloat(); };
  const auto isCopied = [](const Param &param) { return param.passing == Passing::ByValue; };
  const size_t floats = llvm::count_if(signature.params, isFloat);
  return floats > x64::kVectorArguments.size() || llvm::any_of(signature.params, isCopied) ||
         signature.params.size() - floats > x64::kGeneralArguments.size();
}

std::string accessName(std::string_view verb, bool isVariable, const Details &details) {
  return fmt::format("{}{}{}", isVariable ? "V" : "", verb, details.has(kVolatile) ? "_v" : "");
}

} // namespace

void FunctionWriter::slot(Value value) {
  if (const Type type = variables_[value]; !type.isVoid()) {
    terms_[value] = data({type}, "VAR", {region_, fmt::format("\"v{}\"", value.index)});
    return;
  }
  const uint64_t alignment = body_.details(value).alignment;
  const uint64_t padding = alignment > kStackAlignment ? alignment : 0;
  const uint64_t size = ir::alignUp(std::max(body_.immediate(value), 1U), alignment) + padding;
  Term start = effectWithData(kAddress, "ALLOCA", {constant(kAddress, size)});
  if (padding != 0) {
    start = data(kAddress, "ADD", {start.name, constant(kAddress, alignment - 1)});
    start = data(kAddress, "AND", {start.name, constant(kAddress, -alignment)});
  }
  terms_[value] = start;
}

void FunctionWriter::load(Value value) {
  const Value pointer = body_.operand(value, 0);
  const bool isVariable = body_.op(pointer) == Op::Slot && !variables_[pointer].isVoid();
  const std::string name = accessName("LOAD", isVariable, body_.details(value));
  if (body_.type(value) == kI1) {
    terms_[value] = lowestBit(effectWithData(withSign(kI8, true), name, {plain(pointer)}));
  } else {
    terms_[value] =
        effectWithData(typeOfValue(isVariable ? pointer : value), name, {plain(pointer)});
  }
}

void FunctionWriter::store(Value value) {
  const Value x = body_.operand(value, 0);
  const Value pointer = body_.operand(value, 1);
  const bool isVariable = body_.op(pointer) == Op::Slot && !variables_[pointer].isVoid();
  effect(accessName("STORE", isVariable, body_.details(value)),
         {plain(pointer), as(typeOfValue(isVariable ? pointer : x), x)});
}

void FunctionWriter::allocate(Value value) {
  const Value size = body_.operand(value, 0);
  const auto whole = [&] {
    return ir::alignUp(std::max<uint64_t>(body_.bits(size), 1), kStackAlignment);
  };
  const std::string bytes =
      body_.isConstant(size) ? constant(kAddress, whole()) : as(kAddress, size);
  terms_[value] = effectWithData(kAddress, "ALLOCA", {bytes});
}

void FunctionWriter::pinned(Value value) {
  const std::string number = std::to_string(machineRegister(body_.immediate(value)));
  if (body_.op(value) == Op::PinnedStore) {
    effect("RSTORE", {plain(body_.operand(value, 0)), number});
    return;
  }
  // The result of `RLOAD` is the register itself, and so changes with it.
  const SignedType type = typeOfValue(value);
  const Term copy = data(
      type, "VAR", {fmt::format("b_{}", body_.entry().index), fmt::format("\"r{}\"", value.index)});
  const Term live = effectWithData(type, "RLOAD", {number});
  effect("VSTORE_v", {copy.name, live.name});
  terms_[value] = effectWithData(type, "VLOAD_v", {copy.name});
}

FunctionWriter::Term FunctionWriter::callLibrary(std::string_view name, const Signature &signature,
                                                 Operands arguments) {
  const std::string opcode = fmt::format("CALL/{}", arguments.size());
  arguments.insert(arguments.begin(),
                   functionConstant(fmt::format("@{}", name), prototype(signature)));
  return effectWithData(typeOf(signature.results.front()), opcode, std::move(arguments));
}

void FunctionWriter::bulk(Value value) {
  const std::span<const Value> operands = body_.operands(value);
  const bool fills = body_.op(value) == Op::MemSet;
  // The operands of our `memcpy` may be equal.
  callLibrary(fills ? "memset" : "memmove", {{kPtr}, {kPtr, fills ? kI32 : kPtr, kI64}},
              {plain(operands[0]),
               fills ? resize(operands[1], {kI32}, false).name : plain(operands[1]),
               as({kI64}, operands[2])});
}

void FunctionWriter::call(Value value) {
  const Signature &signature = module_.signature(SignatureId{body_.immediate(value)});
  const bool isTail = body_.details(value).tail == TailKind::Must;
  if (isTail && (signature.variadic || passesOnStack(signature))) {
    refusal_ = "dstogov/ir promises no tail call with arguments on the stack";
  }
  const Value callee = body_.operand(value, 0);
  Operands operands = {
      body_.op(callee) == Op::FunctionAddress
          ? functionConstant(symbolName(module_, FunctionId{body_.immediate(callee)}),
                             prototype(signature))
          : data(kAddress, "PROTO", {plain(callee), "func " + prototype(signature)}).name};
  for (const auto [index, argument] : llvm::enumerate(body_.operands(value).subspan(1))) {
    const bool isNamed = index < signature.params.size();
    operands.push_back(isNamed ? as(typeOf(signature.params[index]), argument) : plain(argument));
  }
  for (const auto [index, param] : llvm::enumerate(signature.params)) {
    if (param.passing == Passing::ByValue) {
      std::string &operand = operands[index + 1];
      operand = data(kAddress, "ARGVAL",
                     {operand, std::to_string(param.size), std::to_string(param.alignment)})
                    .name;
    }
  }
  const Param result = signature.results.empty() ? Param() : signature.results.front();
  const std::string opcode =
      fmt::format("{}/{}", isTail ? "TAILCALL" : "CALL", operands.size() - 1);
  terms_[value] = effectWithData(typeOf(result), opcode, std::move(operands));
}

void FunctionWriter::guard(Value value) {
  const std::span<const Value> operands = body_.operands(value);
  const std::string condition = plain(operands[0]);
  Operands kept;
  for (const Value each : operands.subspan(2)) {
    kept.push_back(plain(each));
  }
  if (!kept.empty()) {
    effect(fmt::format("SNAPSHOT/{}", kept.size()), kept);
  }
  const FunctionId leave{body_.immediate(operands[1])};
  effect(body_.op(value) == Op::Guard ? "GUARD" : "GUARD_NOT",
         {condition, functionConstant(symbolName(module_, leave), prototype({}))});
  region_.clear();
}

} // namespace lockstep::oracle::dstogov
