#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/cli/junit.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::fuzz {

/// Whether a disagreement fails the test, and the word for what it is.
std::pair<bool, std::string_view> weigh(const Attribution &attribution, const Policy &policy);

/// A case as one test for each engine, and one for the reference if that has a complaint.
std::vector<TestResult> resultsOf(const std::string &name, const oracle::CheckedCase &checked,
                                  const std::vector<Attribution> &attributions,
                                  const CampaignOptions &options);

/// The tests that failed or were skipped, with the reason.
std::string formatFailures(const std::vector<TestResult> &results);

} // namespace lockstep::fuzz
