#pragma once

#include <lockstep/module.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lockstep::oracle::wasm {

/// Gives the symbols of a module their places in linear memory and in the table of functions.
class Linker {
public:
  explicit Linker(const Module &module);

  const Module &module() const { return module_; }
  /// With its `$`.
  std::string nameOf(FunctionId function) const;
  uint64_t addressOf(GlobalId global) const { return addresses_[global.index]; }
  /// Puts the function in the table.
  uint64_t addressOf(FunctionId function);

  /// The memory with its data, the table and the globals. Every function must be written first.
  std::string definitions();

private:
  std::string dataOf(GlobalId id);

  const Module &module_;
  std::vector<uint64_t> addresses_;
  uint64_t dataEnd_;
  std::vector<FunctionId> table_;
  std::map<FunctionId, uint64_t> places_;
};

} // namespace lockstep::oracle::wasm
