#pragma once

#include <lockstep/result.h>

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// `NAME[:OPTION,...]`, where an option is `KEY` or `KEY=VALUE`. Commas within square brackets
/// belong to the value, which keeps its brackets.
struct EngineSpec {
  struct Option {
    std::string key;
    std::string value;
  };

  std::string text;
  std::string name;
  std::vector<Option> options;
};

Result<EngineSpec> parseEngineSpec(std::string_view text);

/// Splits at each separator that is not within square brackets, which must match.
Result<std::vector<std::string_view>> splitOutsideBrackets(std::string_view text, char separator);

} // namespace lockstep::oracle
