#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// The first line of a refusal, without the numbers and names that differ from case to case.
std::string causeOf(std::string_view refusal);

/// Counts refusals by cause, under the first line of the first of each. Past a few dozen causes,
/// the rest are counted together.
void countRefusal(std::map<std::string, uint64_t> &counts, std::string_view refusal,
                  uint64_t times = 1);

} // namespace lockstep::fuzz
