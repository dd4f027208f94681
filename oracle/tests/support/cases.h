#pragma once

#include "oracle/judge/check.h"

#include <initializer_list>
#include <string>
#include <string_view>

// Shorthands for tests. Each throws if its input is refused, which fails the test with the cause.
namespace lockstep::oracle {

Case caseOf(std::string_view text);

/// Checks the case in this process, on engines of `faultyRegistry`.
Verdict verdictOf(const Case &subject, std::initializer_list<std::string_view> engines,
                  const CompileRequest &request = {});

/// One line for each disagreement, as in "wrong-code: expected 3, got 4", and for an engine that
/// cannot run the case. Empty if all is well.
std::string complaintsOf(const Verdict &verdict);

} // namespace lockstep::oracle
