#include "backend/ir/bits.h"
#include "oracle/formats/c/function_writer.h"
#include "oracle/formats/c/prelude.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace lockstep::oracle::c {

void FunctionWriter::call(Value value) {
  if (body_.details(value).tail == TailKind::Must) {
    spelling_.refuse("musttail");
  }
  const Signature &signature = module_.signature(SignatureId{body_.immediate(value)});
  const Value target = body_.operand(value, 0);
  const FunctionId function{body_.immediate(target)};
  const bool isDirect =
      body_.op(target) == Op::FunctionAddress && module_.signature(function) == signature;
  const std::string callee = isDirect
                                 ? symbolName(module_, function)
                                 : fmt::format("(({} (*)({})){})", spelling_.resultType(signature),
                                               spelling_.parameters(signature), expression(target));

  // The library's own declarations have real pointers.
  const bool isLibrary = isDirect && !module_.isDefined(function) &&
                         isLibraryFunction(module_.function(function).name);
  std::string copies;
  std::vector<std::string> arguments;
  for (const Value argument : body_.operands(value).subspan(1)) {
    const size_t index = arguments.size();
    if (index < signature.params.size() && signature.params[index].passing == Passing::ByValue) {
      const Param &param = signature.params[index];
      copies +=
          fmt::format("{0} copy{1}; memcpy(&copy{1}, (void *){2}, {3}); ",
                      spelling_.parameterType(param), index, expression(argument), param.size);
      arguments.push_back(fmt::format("copy{}", index));
    } else {
      const bool isPointer = isLibrary && body_.type(argument).isPointer();
      arguments.push_back((isPointer ? "(void *)" : "") + expression(argument));
    }
  }

  std::string statement = fmt::format("{}({});", callee, fmt::join(arguments, ", "));
  const Value second = body_.second(value);
  if (second) {
    statement = fmt::format("{} both = {} {} = both.first; {} = both.second;",
                            spelling_.resultType(signature), statement, expression(value),
                            expression(second));
  } else if (!signature.results.empty()) {
    statement = fmt::format("{} = {}{}", expression(value),
                            isLibrary && body_.type(value).isPointer() ? "(ptr)" : "", statement);
  }
  line("{}", second || !copies.empty() ? fmt::format("{{ {}{} }}", copies, statement) : statement);
}

void FunctionWriter::exitCall(Value value) {
  const Op op = body_.op(value);
  const bool isGuard = op != Op::ExitCall;
  const std::span<const Value> operands = body_.operands(value).subspan(isGuard ? 1 : 0);
  uint32_t size = 0;
  for (const Value kept : operands.subspan(1)) {
    size += ir::unpackedSize(body_.type(kept));
  }
  if (isGuard) {
    line("if ({}{})", op == Op::Guard ? "!" : "", operand(value, 0).text);
  }
  line("{{ _Alignas(8) u8 snapshot[{}] = {{0}};", std::max(size, 1U));
  uint32_t position = 0;
  for (const Value kept : operands.subspan(1)) {
    const Type type = body_.type(kept);
    line("  for (int i = 0; i < {}; ++i) {{", type.lanes());
    line("    u{0} bits = {1}; memcpy(snapshot + {2} + i * {3}, &bits, {3}); }}",
         containerBits(type), spelling_.toBits(spelling_.lane(term(kept), "i")).text, position,
         ir::unpackedLaneSize(type));
    position += ir::unpackedSize(type);
  }
  line("  {} = ((u64 (*)(u32, ptr, u64)){})({}u, (ptr)snapshot, {});",
       isGuard ? "u64 answer" : expression(value), expression(operands[0]), body_.immediate(value),
       size);
  if (isGuard) {
    std::vector<std::string> results;
    for (const Param &result : signature_.results) {
      const bool isAnswer = results.empty() && result.type.isInteger() && result.type.isScalar();
      results.push_back(fmt::format("result{}", results.size()));
      line("  {} {} = {};", spelling_.type(result.type), results.back(),
           isAnswer ? spelling_.wrap(result.type, "answer") : "{0}");
    }
    ret(results);
  }
  line("}}");
}

void FunctionWriter::ret(const std::vector<std::string> &results) {
  if (results.size() > 1) {
    line("{{ {} both; both.first = {}; both.second = {}; return both; }}",
         spelling_.resultType(signature_), results[0], results[1]);
  } else {
    line("return{};", results.empty() ? "" : " " + results[0]);
  }
}

void FunctionWriter::variadic(Value value) {
  const auto list = [&](size_t index) {
    return fmt::format("*(va_list *){}", operand(value, index).text);
  };
  const Op op = body_.op(value);
  if (op == Op::VaArg) {
    line("{} = va_arg({}, {});", expression(value), list(0), spelling_.type(body_.type(value)));
  } else if (op == Op::VaCopy) {
    line("va_copy({}, {});", list(0), list(1));
  } else if (op == Op::VaEnd) {
    line("va_end({});", list(0));
  } else if (!signature_.params.empty()) {
    const Type last = signature_.params.back().type;
    if (last == kF32 || (last.isScalar() && last.bits() < kIntBits)) {
      spelling_.refuse("va.start after a parameter that is promoted");
    }
    line("va_start({}, {}{});", list(0), kParameterPrefix, signature_.params.size() - 1);
  }
}

} // namespace lockstep::oracle::c
