#pragma once

#include "oracle/case/case.h"
#include "oracle/machine/coverage/coverage.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A corpus entry is a `.lir` case whose last line is a comment that lists its points, so that a
// corpus can be minimised with no compiler at hand.
namespace lockstep::oracle {

/// Keeps few calls, as mutants get new ones.
std::string formatCorpusEntry(Case subject, std::vector<CoveragePoint> points);

/// The positions, ascending, of a small set of the texts that has all their points. A text that
/// lists none, such as a user's own case, is always kept.
std::vector<size_t> minimiseCorpus(std::span<const std::string> texts);

} // namespace lockstep::oracle
