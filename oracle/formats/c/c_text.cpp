#include "oracle/formats/c/c_text.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/formats/c/function_writer.h"
#include "oracle/formats/c/prelude.h"
#include "oracle/formats/c/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace lockstep::oracle {
namespace {

/// A global is a structure of byte arrays, with pointers between them.
class GlobalWriter {
public:
  GlobalWriter(c::Spelling &spelling, const Module &module, GlobalId id)
      : global_(module.global(id)), name_(c::symbolName(module, id)) {
    uint32_t position = 0;
    for (const auto &[start, target] : global_.relocations) {
      addBytes(position, start);
      members_ += fmt::format(" char *at{};", start);
      values_.push_back(fmt::format("(char *)&{} + {}",
                                    target.global ? c::symbolName(module, target.global)
                                                  : c::symbolName(module, target.function),
                                    target.offset));
      isPacked_ = isPacked_ || start % kPtr.storeSize() != 0;
      position = start + spelling.storeSize(kPtr);
    }
    addBytes(position, static_cast<uint32_t>(global_.bytes.size()));
    if (global_.bytes.empty()) {
      members_ = " u8 unused;";
      values_ = {"0"};
    }
    if (isPacked_ && !spelling.dialect().gnu) {
      spelling.refuse("a global with a misaligned pointer");
    }
  }

  std::string declaration() const {
    return fmt::format("struct {}{} {{{} }};\n{}{};\n", isPacked_ ? "__attribute__((packed)) " : "",
                       name_, members_, global_.linkage == Linkage::External ? "extern " : "",
                       head());
  }

  std::string definition() const {
    return fmt::format("{} = {{{}}};\n", head(), fmt::join(values_, ", "));
  }

private:
  void addBytes(uint32_t begin, uint32_t end) {
    if (begin == end) {
      return;
    }
    std::span<const uint8_t> bytes = std::span(global_.bytes).subspan(begin, end - begin);
    while (bytes.size() > 1 && bytes.back() == 0) {
      bytes = bytes.first(bytes.size() - 1);
    }
    members_ += fmt::format(" u8 at{}[{}];", begin, end - begin);
    values_.push_back(fmt::format("{{{}}}", fmt::join(bytes, ",")));
  }

  std::string head() const {
    const unsigned least = global_.relocations.empty() ? 1 : kPtr.storeSize();
    return fmt::format(
        "{0}_Alignas({1}) {2}struct {3} {3}", global_.linkage == Linkage::External ? "" : "static ",
        std::max<unsigned>(global_.alignment, least), global_.constant ? "const " : "", name_);
  }

  const Global &global_;
  std::string name_;
  std::string members_;
  std::vector<std::string> values_;
  bool isPacked_ = false;
};

std::string functionHead(c::Spelling &spelling, const Module &module, FunctionId id) {
  const Function &function = module.function(id);
  const Signature &signature = module.signature(id);
  const bool isStatic = module.isDefined(id) && function.linkage != Linkage::External;
  const bool isMain = function.name == "main" && spelling.resultType(signature) == "u32";
  return fmt::format("{}{}{} {}({})", isStatic ? "static " : "",
                     function.noInline && spelling.dialect().gnu ? "__attribute__((noinline)) "
                                                                 : "",
                     isMain ? "int" : spelling.resultType(signature), c::symbolName(module, id),
                     spelling.parameters(signature, c::FunctionWriter::kParameterPrefix));
}

/// The host's maths functions, on arguments that no compiler can fold with a library of its own.
std::string defineHostMaths(const Module &module) {
  std::string text;
  for (const FunctionId id : ir::functionsOf(module)) {
    const std::string &name = module.function(id).name;
    if (module.isDefined(id) || !name.starts_with(kHarnessPrefix)) {
      continue;
    }
    const bool isBinary = module.signature(id).params.size() > 1;
    text += fmt::format(
        "\nf64 {0}({1});\nf64 {2}({1}) {{\n  {3}\n}}\n", name.substr(kHarnessPrefix.size()),
        isBinary ? "f64 a, f64 b" : "f64 a", c::symbolName(module, id),
        fmt::format(fmt::runtime(isBinary ? "volatile f64 x = a != a ? a + a : a, y = b != b ? b + "
                                            "b : b; return {}(x, y);"
                                          : "volatile f64 x = a; return {}(x);"),
                    name.substr(kHarnessPrefix.size())));
  }
  return text;
}

} // namespace

Result<std::string> toCText(const Module &module, const CDialect &dialect) {
  c::Spelling spelling(dialect);
  std::string declarations;
  std::string data;
  std::string functions;
  for (const FunctionId id : ir::functionsOf(module)) {
    const std::string head = functionHead(spelling, module, id);
    if (module.isDefined(id)) {
      functions +=
          fmt::format("\n{} {{\n{}}}\n", head, c::FunctionWriter(spelling, module, id).write());
    }
    if (module.isDefined(id) || !c::isLibraryFunction(module.function(id).name)) {
      declarations += head + ";\n";
    }
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    const GlobalWriter global(spelling, module, id);
    declarations += global.declaration();
    data += global.definition();
  }
  if (const auto &refusal = spelling.refusal()) {
    return fail(*refusal);
  }
  const std::string code =
      fmt::format("{}\n{}\n{}{}", spelling.definitions(), declarations, data, functions);
  return c::preludeFor(code, dialect) + code;
}

Result<std::string> formatC(const Module &module, const CDialect &dialect) {
  const std::string text = LOCKSTEP_TRY(toCText(module, dialect));
  return "/* Exits with 0 if right and 1 if wrong. Build with -ffp-contract=off -lm -latomic. "
         "*/\n" +
         text + defineHostMaths(module);
}

} // namespace lockstep::oracle
