#pragma once

#include "oracle/judge/check.h"

#include <string>
#include <vector>

namespace lockstep::oracle {

/// A case as it is at a venue, with only the calls that are defined there.
struct VenueAnswers {
  Case subject;
  Answers answers;
  /// For each of those calls, its position in the original.
  std::vector<uint32_t> origins;
  /// Why the first of the others is not.
  std::string rejection;
};

/// `answers` are the original's, and bound the steps.
VenueAnswers answerAt(const Venue &venue, const Case &original, const Answers &answers);

} // namespace lockstep::oracle
