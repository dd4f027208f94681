#include "fuzz/blame/code_names.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <cstdlib>

namespace lockstep::fuzz {
namespace {

using Demangler = llvm::ItaniumPartialDemangler;

/// The passes that are spread over several files, by how the names of those begin.
constexpr auto kSpreadPasses = std::to_array<std::pair<llvm::StringRef, llvm::StringRef>>({
    {"InstCombine", "InstCombine"},
    {"InstructionCombining", "InstCombine"},
    {"LoopVectoriz", "LoopVectorize"},
    {"VPlan", "LoopVectorize"},
});

std::string demangledPart(const std::string &symbol,
                          char *(Demangler::*part)(char *, size_t *) const) {
  Demangler demangler;
  if (symbol.empty() || demangler.partialDemangle(symbol.c_str())) {
    return {};
  }
  const std::unique_ptr<char, decltype(&std::free)> text((demangler.*part)(nullptr, nullptr),
                                                         std::free);
  return text ? text.get() : "";
}

std::string passOf(const oracle::IndexedFunction &function) {
  const llvm::StringRef source = function.source;
  for (const auto &[start, pass] : kSpreadPasses) {
    if (source.starts_with(start)) {
      return pass.str();
    }
  }
  if (!source.empty()) {
    return source.rsplit('.').first.str();
  }
  const std::string context =
      demangledPart(function.symbol, &Demangler::getFunctionDeclContextName);
  llvm::StringRef scope = llvm::StringRef(context).split("::(anonymous").first.split('<').first;
  return scope.consume_front("llvm::") || scope.consume_front("lockstep::") ? scope.str() : "";
}

} // namespace

std::string functionNameOf(const std::string &symbol) {
  const std::string name = demangledPart(symbol, &Demangler::getFunctionName);
  return name.empty() ? symbol : name;
}

std::vector<std::string> passesOf(std::span<const oracle::IndexedFunction> functions) {
  std::vector<std::string> passes;
  passes.reserve(functions.size());
  for (size_t index = 0; index < functions.size(); ++index) {
    const std::string &source = functions[index].source;
    const bool goesOn = index > 0 && !source.empty() && source == functions[index - 1].source;
    passes.push_back(goesOn ? passes.back() : passOf(functions[index]));
  }
  return passes;
}

bool isNamedBy(const llvm::Regex &pattern, const oracle::IndexedFunction &function) {
  return (!function.source.empty() && pattern.match(function.source)) ||
         (!function.symbol.empty() && pattern.match(functionNameOf(function.symbol)));
}

} // namespace lockstep::fuzz
