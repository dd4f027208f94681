#pragma once

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

// How `opt` and `llc` are told to leave passes out, and how they say which they run.
namespace lockstep::oracle {

/// With no limit, every pass is run and named.
inline std::string bisectFlag(std::optional<uint32_t> limit) {
  // The largest `int` switches bisection off.
  constexpr uint32_t kEveryPass = std::numeric_limits<int>::max() - 1;
  return fmt::format("-opt-bisect-limit={}", limit.value_or(kEveryPass));
}

/// The pass that the line says is run, or empty.
inline std::string_view stepInLine(llvm::StringRef line) {
  return line.starts_with("BISECT: running pass") ? line.split(") ").second.split(" on ").first
                                                  : llvm::StringRef();
}

} // namespace lockstep::oracle
