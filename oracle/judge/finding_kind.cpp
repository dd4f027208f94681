#include "oracle/judge/check.h"

#include <algorithm>
#include <array>

namespace lockstep::oracle {
namespace {

/// Indexed by `FindingKind`.
constexpr auto kNames = std::to_array<std::string_view>(
    {"wrong-code", "not-atomic", "compiler-crash", "compiler-hang", "run-crash", "run-hang",
     "reference-suspect", "wrong-expectation"});
static_assert(kNames.size() == static_cast<size_t>(FindingKind::WrongExpectation) + 1);

} // namespace

std::string_view nameOf(FindingKind kind) { return kNames[static_cast<size_t>(kind)]; }

std::optional<FindingKind> findingKindNamed(std::string_view name) {
  const auto *const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    return std::nullopt;
  }
  return static_cast<FindingKind>(found - kNames.begin());
}

} // namespace lockstep::oracle
