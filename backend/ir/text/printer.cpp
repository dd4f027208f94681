#include "backend/ir/text/printer.h"

#include "backend/ir/body.h"
#include "backend/ir/branch_weights.h"
#include "backend/ir/local_names.h"
#include "backend/ir/text/literal.h"
#include "backend/ir/text/syntax.h"
#include "backend/ir/typing.h"

#include <fmt/format.h>

#include <iterator>
#include <utility>

namespace lockstep {
namespace ir {
namespace {

/// The word and a space, or nothing for no word.
std::string spaced(std::string_view word) { return word.empty() ? "" : fmt::format("{} ", word); }

std::string formatVisibility(Linkage linkage, bool dsoLocal) {
  return spaced(kLinkageWords[std::to_underlying(linkage)]) + (dsoLocal ? "" : "dso_preemptable ");
}

std::string formatParam(const Param &param) {
  std::string text = toString(param.type);
  if (param.extension != Extension::None) {
    text += fmt::format(" {}", kExtensionWords[std::to_underlying(param.extension)]);
  }
  if (param.passing != Passing::Direct) {
    text += fmt::format(" {}({}, {})", kPassingWords[std::to_underlying(param.passing)], param.size,
                        param.alignment);
  }
  return text;
}

std::string formatResults(const std::vector<Param> &results) {
  if (results.empty()) {
    return "void";
  }
  if (results.size() == 1) {
    return spaced(kExtensionWords[std::to_underlying(results[0].extension)]) +
           toString(results[0].type);
  }
  return fmt::format("{{{}, {}}}", toString(results[0].type), toString(results[1].type));
}

class FunctionPrinter {
public:
  FunctionPrinter(const Module &module, FunctionId function, std::string &text)
      : module_(module), function_(function), body_(module.body(function)),
        names_(module, function), text_(text) {}

  void printFunction() {
    printHeader();
    if (!module_.isDefined(function_)) {
      text_ += '\n';
      return;
    }
    text_ += " {\n";
    for (const Block block : body_.layout()) {
      if (body_.layout().size() > 1 || !body_.name(block).empty()) {
        write("{}:\n", names_.of(block));
      }
      for (const Value value : body_.instructions(block)) {
        text_ += "  ";
        printInstruction(value);
        text_ += '\n';
      }
    }
    text_ += "}\n";
  }

  void printInstruction(Value value) {
    if (const Value second = body_.second(value)) {
      write("%{}, %{} = ", names_.of(value), names_.of(second));
    } else if (!body_.type(value).isVoid()) {
      write("%{} = ", names_.of(value));
    }
    text_ += nameOf(body_.op(value));
    printModifiers(body_.details(value));
    separator_ = " ";
    switch (shapeOf(body_.op(value))) {
    case Shape::Phi:
      printPhi(value);
      break;
    case Shape::Switch:
      printSwitch(value);
      break;
    case Shape::Call:
      printCall(value);
      break;
    default:
      printPlain(value);
    }
  }

private:
  template <typename... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  /// Starts the next item of a list.
  void separate() { text_ += std::exchange(separator_, ", "); }

  void printWord(std::string_view word) {
    if (!word.empty()) {
      text_ += ' ';
      text_ += word;
    }
  }

  void printHeader() {
    const Function &function = module_.function(function_);
    const Signature &signature = module_.signature(function_);
    const bool defined = module_.isDefined(function_);
    write("{} {}{} @{}(", defined ? "define" : "declare",
          formatVisibility(function.linkage, function.dsoLocal), formatResults(signature.results),
          formatName(function.name));
    separator_ = "";
    for (size_t index = 0; index < signature.params.size(); ++index) {
      separate();
      text_ += formatParam(signature.params[index]);
      if (defined) {
        write(" %{}", names_.ofArgument(index));
      }
    }
    if (signature.variadic) {
      separate();
      text_ += "...";
    }
    text_ += function.noInline ? ") noinline" : ")";
  }

  void printModifiers(const Details &details) {
    for (const Flags flag : singleFlags()) {
      if (details.has(flag)) {
        printWord(nameOfFlag(flag));
      }
    }
    printWord(nameOf(details.predicate));
    printWord(nameOf(details.rmw));
    printWord(kTailWords[std::to_underlying(details.tail)]);
  }

  std::string operandText(Value value) const {
    const uint32_t index = body_.immediate(value);
    switch (body_.op(value)) {
    case Op::Constant:
      return formatConstant(body_.type(value), body_.lanes(value));
    case Op::Poison:
    case Op::Undef:
      return std::string(nameOf(body_.op(value)));
    case Op::GlobalAddress:
      return formatAddress(module_, {.global = GlobalId{index}});
    case Op::FunctionAddress:
      return formatAddress(module_, {.function = FunctionId{index}});
    case Op::BlockAddress:
      return fmt::format("blockaddress(%{})", names_.of(Block{index}));
    default:
      return "%" + names_.of(value);
    }
  }

  void printOperands(std::span<const Value> operands) {
    Type previous;
    for (const Value operand : operands) {
      separate();
      if (std::exchange(previous, body_.type(operand)) != body_.type(operand)) {
        text_ += toString(previous);
        text_ += ' ';
      }
      text_ += operandText(operand);
    }
  }

  void printLabel(Block block) {
    separate();
    write("label %{}", names_.of(block));
  }

  void printPlain(Value value) {
    const Shape shape = shapeOf(body_.op(value));
    const Details &details = body_.details(value);
    if (shape == Shape::Slot || hasLeadingType(shape)) {
      separate();
      text_ +=
          shape == Shape::Slot ? fmt::to_string(details.immediate) : toString(body_.type(value));
    }
    printOperands(body_.operands(value));
    for (const Block target : body_.targets(value)) {
      printLabel(target);
    }
    if (shape == Shape::StoreTrunc || (statesType(shape) && !hasLeadingType(shape))) {
      write(" to {}",
            toString(shape == Shape::StoreTrunc ? details.memoryType : body_.type(value)));
    }
    printWord(nameOf(details.ordering));
    printWord(nameOf(details.failureOrdering));
    const bool byteOffset = shape == Shape::PtrAdd && details.immediate == 1;
    if (!immediateWord(shape).empty() && !byteOffset) {
      write(", {} {}", immediateWord(shape), details.immediate);
    }
    if (shape == Shape::CondBr && details.immediate != 0) {
      write(", weights {}", fmt::join(unpackWeights(details.immediate), ", "));
    }
    if (takesAlignment(shape)) {
      write(", align {}", details.alignment);
    }
  }

  void printPhi(Value phi) {
    printWord(toString(body_.type(phi)));
    for (size_t index = 0; index < body_.operands(phi).size(); ++index) {
      separate();
      write("[{}, %{}]", operandText(body_.operand(phi, index)),
            names_.of(body_.targets(phi)[index]));
    }
  }

  void printSwitch(Value value) {
    printOperands(body_.operands(value).first(1));
    printLabel(body_.targets(value).front());
    separator_ = " ";
    for (size_t index = 1; index < body_.operands(value).size(); ++index) {
      separate();
      write("[{}, label %{}]", operandText(body_.operand(value, index)),
            names_.of(body_.targets(value)[index]));
    }
  }

  void printCall(Value call) {
    const Signature &signature = module_.signature(SignatureId{body_.immediate(call)});
    const std::span<const Value> arguments = body_.operands(call).subspan(1);
    const size_t fixed = signature.params.size();
    write(" {} {}(", formatResults(signature.results), operandText(body_.operand(call, 0)));
    separator_ = "";
    for (size_t index = 0; index < fixed; ++index) {
      separate();
      write("{} {}", formatParam(signature.params[index]), operandText(arguments[index]));
    }
    if (signature.variadic) {
      separate();
      text_ += "...";
      separator_ = " ";
      printOperands(arguments.subspan(fixed));
    }
    text_ += ')';
  }

  const Module &module_;
  FunctionId function_;
  const Body &body_;
  LocalNames names_;
  std::string &text_;
  std::string_view separator_;
};

} // namespace
} // namespace ir

std::string toString(const Module &module) {
  std::string text;
  if (module.pinnedRegisters() != 0) {
    text += fmt::format("pinned {}\n", module.pinnedRegisters());
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    const Global &global = module.global(id);
    if (global.declared) {
      text += fmt::format("declare {} @{}\n", global.constant ? "constant" : "global",
                          ir::formatName(global.name));
      continue;
    }
    text += fmt::format("@{} = {}{} {}, align {}\n", ir::formatName(global.name),
                        ir::formatVisibility(global.linkage, global.dsoLocal),
                        global.constant ? "constant" : "global",
                        ir::formatInitializer(module, global), global.alignment);
  }
  for (const FunctionId id : ir::functionsOf(module)) {
    if (!text.empty()) {
      text += '\n';
    }
    ir::FunctionPrinter(module, id, text).printFunction();
  }
  return text;
}

} // namespace lockstep
