#pragma once

#include "generators/builtins/builtin.h"
#include "generators/values/candidate.h"

#include <optional>
#include <string>
#include <vector>

namespace lockstep::generators {

/// A function that calls one builtin.
struct BuiltinCall {
  const builtins::Builtin *builtin = nullptr;
  builtins::Form form;
  unsigned immediate = 0;
  /// By operand. Those without a constant, and those past the end, are the function's parameters.
  std::vector<std::optional<oracle::Datum>> constants;
};

/// Adds that function and calls of it, each stating what the builtin's definition gives.
void addBuiltinCall(Candidate &candidate, Random &random, const BuiltinCall &call,
                    std::string name);

Candidate makeBuiltinsCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
