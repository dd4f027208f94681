#pragma once

#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// A comment that is meant for Lockstep.
struct Directive {
  enum class Kind : uint8_t { Version, Llvm, Origin, Callees, Drawn, Run, Never, Sometimes };

  Kind kind{};
  /// What follows the keyword, and where that starts.
  std::string_view text;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// In the order of the file. A comment that is almost a run line is an error, since passing over
/// it would turn a test into one that cannot fail.
Result<std::vector<Directive>> findDirectives(std::string_view text, char commentMark);

/// Whether the header of a case says that LLVM text follows.
bool saysItIsLlvm(std::string_view text);

/// LLVM text without the comments that are meant for Lockstep, and the lines that held only those.
std::string withoutDirectives(std::string_view text);

} // namespace lockstep::oracle
