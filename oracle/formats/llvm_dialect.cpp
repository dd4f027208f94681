#include "oracle/formats/llvm_dialect.h"

#include "backend/ir/body.h"
#include "oracle/case/profile.h"
#include "oracle/formats/llvm/op_mapping.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/system/linked_release.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <array>
#include <vector>

namespace lockstep::oracle {
namespace {

/// Intrinsics whose names once said nothing of their pointer's type.
struct NewSuffix {
  std::string_view prefix;
  unsigned since;
};

constexpr auto kNewSuffixes = std::to_array<NewSuffix>({{"llvm.stack", 18}, {"llvm.va_", 19}});

constexpr unsigned kFirstWithSplats = 18;
constexpr unsigned kFirstWithoutLifetimeSize = 22;

void dropNewFlags(ir::Body &body, unsigned release) {
  for (uint32_t index = 0; index < body.valueCount(); ++index) {
    const Value value{index};
    for (const NewFlag &flag : kNewFlags) {
      if (flag.op == body.op(value) && release < flag.since) {
        Details details = body.details(value);
        details.flags &= ~flag.flags;
        body.setDetails(value, details);
      }
    }
  }
}

std::string intrinsicName(llvm::StringRef name, LlvmDialect dialect) {
  for (const NewSuffix &suffix : kNewSuffixes) {
    if (name.starts_with(suffix.prefix) && dialect.release < suffix.since) {
      name.consume_back(".p0");
    }
  }
  std::vector<llvm::StringRef> parts;
  for (const llvm::StringRef part : llvm::split(name, '.')) {
    parts.push_back(dialect.typedPointers && part == "p0" ? "p0i8" : part);
  }
  return llvm::join(parts, ".");
}

/// A splat's type is the last vector type before it, whether or not it stands next to it.
void spellOutSplats(std::string &line) {
  constexpr std::string_view kOpening = " splat (";
  constexpr unsigned kDecimal = 10;
  for (size_t start = line.find(kOpening); start != std::string::npos;
       start = line.find(kOpening, start + 1)) {
    const llvm::StringRef before = llvm::StringRef(line).take_front(start);
    llvm::StringRef type = before.take_front(before.rfind(" x ")).rsplit('<').second;
    unsigned lanes = 0;
    if (type.consumeInteger(kDecimal, lanes)) {
      continue;
    }
    const size_t first = start + kOpening.size();
    const size_t end = line.find(')', first);
    const std::vector<std::string> elements(lanes, line.substr(first, end - first));
    line.replace(start, end + 1 - start, fmt::format(" <{}>", fmt::join(elements, ", ")));
  }
}

/// A size of -1 means the whole object.
void addLifetimeSize(std::string &line) {
  if (const size_t name = line.find("void @llvm.lifetime."); name != std::string::npos) {
    line.insert(line.find('(', name) + 1, line.starts_with("declare") ? "i64, " : "i64 -1, ");
  }
}

std::string respell(llvm::StringRef text, unsigned release) {
  std::string result;
  for (const llvm::StringRef original : llvm::split(text.trim(), '\n')) {
    std::string line = original.str();
    const bool isString = original.contains(" c\"");
    if (!isString && release < kFirstWithSplats) {
      spellOutSplats(line);
    }
    if (!isString && !kLifetimeHasSize && release < kFirstWithoutLifetimeSize) {
      addLifetimeSize(line);
    }
    result += line + "\n";
  }
  return result;
}

} // namespace

Result<std::string> toLlvmText(const Module &module, LlvmDialect dialect) {
  if (dialect.typedPointers && Profile{.lacking = {Ability::ByValue}}.firstAvoidedIn(module)) {
    return fail("byval and sret are not written with typed pointers");
  }
  Module source = module;
  for (const FunctionId function : ir::functionsOf(source)) {
    dropNewFlags(source.body(function), dialect.release);
  }
  llvm::LLVMContext context;
  llvm::Module target("", context);
  translateToLlvm(source, target, LlvmFolder::None);
  for (llvm::Function &function : target) {
    if (function.isIntrinsic()) {
      // Each release gives an intrinsic its own attributes as it reads it.
      function.setAttributes({});
      function.setName(intrinsicName(function.getName(), dialect));
    }
  }
  return respell(dialect.typedPointers ? printWithTypedPointers(target) : spelled(target),
                 dialect.release);
}

} // namespace lockstep::oracle
