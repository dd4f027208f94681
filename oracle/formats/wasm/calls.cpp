#include "backend/ir/bits.h"
#include "oracle/formats/wasm/function_writer.h"

#include <fmt/format.h>

namespace lockstep::oracle::wasm {
namespace {

constexpr uint64_t kExtraArgumentSize = sizeof(uint64_t);

/// Where each copy of a `byval` argument lies in the caller's frame, and then the extra arguments.
std::vector<uint64_t> outgoingOffsets(const Signature &signature) {
  std::vector<uint64_t> offsets;
  uint64_t end = 0;
  for (const Param &param : signature.params) {
    const bool isCopied = param.passing == Passing::ByValue;
    offsets.push_back(isCopied ? ir::alignUp(end, param.alignment) : end);
    end = offsets.back() + (isCopied ? std::max(param.size, 1U) : 0);
  }
  offsets.push_back(ir::alignUp(end, kExtraArgumentSize));
  return offsets;
}

std::string listOf(std::string_view head, std::span<const Param> params) {
  std::string types;
  for (const Param &param : params) {
    types += fmt::format(" {}", valueType(param.type));
  }
  return params.empty() ? "" : fmt::format(" ({}{})", head, types);
}

} // namespace

std::string typeOf(const Signature &signature) {
  return listOf("param", signature.params) + (signature.variadic ? " (param i64)" : "") +
         listOf("result", signature.results);
}

uint64_t FunctionWriter::outgoingSize(Value call) const {
  const Signature &signature = module_.signature(SignatureId{body_.immediate(call)});
  const size_t extras = body_.operands(call).size() - 1 - signature.params.size();
  return outgoingOffsets(signature).back() +
         (signature.variadic ? std::max<size_t>(extras, 1) * kExtraArgumentSize : 0);
}

std::string FunctionWriter::arguments(Value call) {
  const Signature &signature = module_.signature(SignatureId{body_.immediate(call)});
  const std::span<const Value> values = body_.operands(call).subspan(1);
  const std::vector<uint64_t> offsets = outgoingOffsets(signature);
  const bool isTail = body_.details(call).tail == TailKind::Must;
  std::string list;
  std::vector<std::string> copiesToOwnArguments;
  for (size_t index = 0; index < signature.params.size(); ++index) {
    if (signature.params[index].passing != Passing::ByValue) {
      list += " " + text(values[index]);
      continue;
    }
    const std::string copy = inFrame(offsets[index]);
    const std::string size = constant(kI32, signature.params[index].size);
    line(form("memory.copy", copy, address(values[index]), size));
    // The frame is gone after a tail call, but this function was given room of the same size.
    const std::string own = form("local.get", std::to_string(index));
    if (isTail) {
      copiesToOwnArguments.push_back(form("memory.copy", form("i32.wrap_i64", own), copy, size));
    }
    list += " " + (isTail ? own : form("i64.extend_i32_u", copy));
  }
  for (const std::string &copy : copiesToOwnArguments) {
    line(copy);
  }
  uint64_t offset = offsets.back();
  for (const Value extra : values.subspan(signature.params.size())) {
    line(typed(body_.type(extra), "store", inFrame(offset), text(extra)));
    offset += kExtraArgumentSize;
  }
  return signature.variadic ? list + " " + form("i64.extend_i32_u", inFrame(offsets.back())) : list;
}

void FunctionWriter::call(Value value) {
  const Signature &signature = module_.signature(SignatureId{body_.immediate(value)});
  const bool isTail = body_.details(value).tail == TailKind::Must;
  if (isTail && signature.variadic) {
    refusal_ = "WebAssembly has no variadic tail call";
  }
  const Value callee = body_.operand(value, 0);
  const FunctionId function{body_.immediate(callee)};
  const bool isDirect = body_.op(callee) == Op::FunctionAddress &&
                        typeOf(module_.signature(function)) == typeOf(signature);
  const std::string list = arguments(value);
  const std::string_view verb = isTail ? "return_call" : "call";
  const std::string made =
      isDirect
          ? form(verb, linker_.nameOf(function) + list)
          : form(fmt::format("{}_indirect{}{}", verb, typeOf(signature), list), address(callee));
  if (isTail) {
    leaveFrame();
  }
  if (isTail || signature.results.empty()) {
    line(made);
  } else if (const Value second = body_.second(value)) {
    define(value, form("local.set", localFor(second), made));
  } else {
    define(value, made);
  }
}

void FunctionWriter::ret(Value value) {
  const Value before = body_.previous(value);
  if (before && body_.details(before).tail == TailKind::Must) {
    return;
  }
  std::string head = "return";
  for (const Value result : body_.operands(value)) {
    head += " " + text(result);
  }
  leaveFrame();
  line(form(head));
}

} // namespace lockstep::oracle::wasm
