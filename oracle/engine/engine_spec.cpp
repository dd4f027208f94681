#include "oracle/engine/engine_spec.h"

#include "backend/ir/try.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace lockstep::oracle {

Result<std::vector<std::string_view>> splitOutsideBrackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t position = 0; position < text.size() && depth >= 0; ++position) {
    if (text[position] == '[') {
      ++depth;
    } else if (text[position] == ']') {
      --depth;
    } else if (text[position] == separator && depth == 0) {
      parts.push_back(text.substr(start, position - start));
      start = position + 1;
    }
  }
  if (depth != 0) {
    return fail(fmt::format("the square brackets in '{}' do not match", text));
  }
  parts.push_back(text.substr(start));
  return parts;
}

Result<EngineSpec> parseEngineSpec(std::string_view text) {
  const size_t colon = text.find(':');
  EngineSpec spec{.text = std::string(text), .name = std::string(text.substr(0, colon))};
  if (spec.name.empty()) {
    return fail(fmt::format("'{}' names no engine: write NAME[:OPTION,...]", text));
  }
  if (colon == std::string_view::npos) {
    return spec;
  }
  for (const llvm::StringRef option :
       LOCKSTEP_TRY(splitOutsideBrackets(text.substr(colon + 1), ','))) {
    const auto [key, value] = option.split('=');
    if (key.trim().empty()) {
      return fail(fmt::format("'{}' has an option without a name", text));
    }
    spec.options.push_back({key.trim().str(), value.str()});
  }
  return spec;
}

} // namespace lockstep::oracle
