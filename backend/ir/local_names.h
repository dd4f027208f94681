#pragma once

#include <lockstep/module.h>

#include <string>
#include <vector>

namespace lockstep::ir {

/// What text calls the values and blocks of one function, without the `%`. Given names are kept,
/// with a suffix where they repeat; the rest are numbered in the order in which they are written.
class LocalNames {
public:
  LocalNames(const Module &module, FunctionId function);

  const std::string &ofArgument(size_t index) const { return arguments_[index]; }
  /// "?" for what stands in no block.
  const std::string &of(Value value) const { return values_[value.index]; }
  const std::string &of(Block block) const { return blocks_[block.index]; }

private:
  std::vector<std::string> arguments_;
  std::vector<std::string> values_;
  std::vector<std::string> blocks_;
};

} // namespace lockstep::ir
