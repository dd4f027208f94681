#pragma once

#include <lockstep/module.h>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <string>

// Names of letters, digits, `_` and one dot, which no library and no other symbol has.
namespace lockstep::oracle {

inline std::string plainLetters(std::string name) {
  constexpr size_t kLongest = 64;
  name.resize(std::min(name.size(), kLongest));
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return llvm::isAlpha(name[0]) ? name : "_" + name;
}

/// Of a defined function. `main` keeps its name.
inline std::string plainName(const Module &module, FunctionId id) {
  const std::string &name = module.function(id).name;
  return name == "main" ? name : fmt::format("{}.{}", plainLetters(name), id.index);
}

inline std::string plainName(const Module &module, GlobalId id) {
  return fmt::format("{}.g{}", plainLetters(module.global(id).name), id.index);
}

} // namespace lockstep::oracle
