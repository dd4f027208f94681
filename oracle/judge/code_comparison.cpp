#include "oracle/judge/code_comparison.h"

#include "backend/ir/try.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <vector>

namespace lockstep::oracle {
namespace {

using llvm::StringRef;
using Words = llvm::SmallVector<StringRef, 0>;

/// The symbol whose definition begins with this line, if any. A function's includes its constants.
StringRef symbolBegunBy(StringRef line) {
  if (line.contains(",@object") || line.contains(",%object")) {
    return line.split(".type").second.split(',').first.trim();
  }
  return line.split("-- Begin function ").second.trim();
}

std::map<StringRef, Words> definitionsIn(StringRef assembly) {
  std::map<StringRef, Words> definitions;
  StringRef current;
  for (const StringRef line : llvm::split(assembly, '\n')) {
    if (const StringRef name = symbolBegunBy(line); !name.empty()) {
      current = name;
    }
    if (!line.ltrim().starts_with(".ident")) {
      llvm::SplitString(line, definitions[current], " \t,()[]");
    }
  }
  return definitions;
}

/// Without a modifier or an offset: `.LCPI0_0` for `:lo12:.LCPI0_0`, `f` for `f@PLT`.
StringRef symbolIn(StringRef word) {
  word = word.rtrim(':');
  word = word.substr(word.rfind(':') + 1).ltrim("$*");
  return word.substr(0, word.find_first_of("@+-")).split("$local").first;
}

/// Labels that are numbered through the whole file are numbered anew, so that a change in one
/// function does not show in the next.
std::vector<std::string> normalised(const Words &words) {
  std::map<StringRef, size_t> numbers;
  std::vector<std::string> result;
  for (const StringRef word : words) {
    const StringRef symbol = symbolIn(word);
    std::string &text = result.emplace_back(word);
    if (symbol.starts_with(".Ltmp") || symbol.starts_with(".Lpcrel")) {
      const size_t number = numbers.try_emplace(symbol, numbers.size()).first->second;
      text.replace(text.find(symbol), symbol.size(), ".Ltmp" + std::to_string(number));
    }
  }
  return result;
}

/// The symbols of `assembly` that `base` defines in another way or not at all, and all that refer
/// to those.
std::set<std::string> symbolsThatDiffer(std::string_view assembly, std::string_view base) {
  const std::map<StringRef, Words> ours = definitionsIn(assembly);
  const std::map<StringRef, Words> theirs = definitionsIn(base);
  std::multimap<StringRef, StringRef> users;
  std::vector<StringRef> pending;
  for (const auto &[name, words] : ours) {
    if (!theirs.contains(name) || normalised(words) != normalised(theirs.at(name))) {
      pending.push_back(name);
    }
    for (const StringRef word : words) {
      StringRef symbol = symbolIn(word);
      // The local alias of a symbol.
      if (!ours.contains(symbol)) {
        symbol.consume_front(".L");
      }
      if (!symbol.empty() && ours.contains(symbol)) {
        users.emplace(symbol, name);
      }
    }
  }
  std::set<std::string> differing;
  while (!pending.empty()) {
    const StringRef name = pending.back();
    pending.pop_back();
    if (differing.emplace(name).second) {
      const auto [first, last] = users.equal_range(name);
      llvm::append_range(pending, llvm::make_second_range(llvm::make_range(first, last)));
    }
  }
  return differing;
}

} // namespace

std::expected<std::vector<std::set<FunctionId>>, Failure>
functionsThatDiffer(AssemblyWriter &patched, AssemblyWriter &base, Bundle cases, double cpuSeconds,
                    ToolWatcher *watcher) {
  const Result<DrivenModule> driven = addDriverHooks(cases);
  if (!driven) {
    return std::unexpected(Failure{Failure::Kind::Unsupported, driven.error().message});
  }
  const std::string ours = LOCKSTEP_TRY(patched.assemblyOf(driven->module, cpuSeconds));
  if (watcher != nullptr) {
    watcher->compiled(cases, *driven);
  }
  const std::string theirs = LOCKSTEP_TRY(base.assemblyOf(driven->module, cpuSeconds));
  const std::set<std::string> symbols = symbolsThatDiffer(ours, theirs);
  // A symbol that is not external has a prefix in assembly.
  const auto differsAt = [&](uint32_t position) {
    const std::string &name = driven->names[position];
    return symbols.contains(name) || symbols.contains(".L" + name);
  };
  std::vector<std::set<FunctionId>> differing(cases.size());
  for (size_t index = 0; index < cases.size(); ++index) {
    const Placement &placement = driven->placements[index];
    const bool dataDiffers = llvm::any_of(placement.globals, differsAt);
    for (const Call &call : cases[index]->calls) {
      if (dataDiffers || differsAt(placement.functions[call.function.index]) ||
          differsAt(placement.entries[call.function.index])) {
        differing[index].insert(call.function);
      }
    }
  }
  return differing;
}

} // namespace lockstep::oracle
