#pragma once

#include "oracle/reference/reference.h"

#include <gmock/gmock.h>

#include <string>
#include <string_view>

// Small programs through the reference, with the answer as text.
namespace lockstep::oracle {

/// The first call of a `.lir` case: what a run line would state of it, less `nothing else`, or
/// `undefined: MESSAGE` or `limit: MESSAGE`.
std::string referenceAnswer(std::string_view text, const ReferenceLimits &limits = {});

/// The same for a `@main` that runs `instructions` and returns `%r` as `type`. `rest` holds the
/// module's other parts; the host functions that are used are declared.
std::string referenceValue(std::string_view type, std::string_view instructions,
                           std::string_view rest = "");

inline auto isUndefined(const std::string &cause) {
  return testing::AllOf(testing::StartsWith("undefined: "), testing::HasSubstr(cause));
}

inline auto exceedsLimit(const std::string &cause) {
  return testing::AllOf(testing::StartsWith("limit: "), testing::HasSubstr(cause));
}

} // namespace lockstep::oracle
