#pragma once

#include "oracle/case/case.h"
#include "oracle/case/profile.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::generators {

class Random;

using oracle::Avoidance;
using oracle::formatProfile;
using oracle::parseProfile;
using oracle::Profile;

/// A case as its generator leaves it.
struct Candidate {
  oracle::Case subject;
  /// The calls that the generator evaluated as it went, and so holds to be defined. Positions in
  /// `subject.calls`, ascending.
  std::vector<uint32_t> anchors;
  /// Empty, or what the builder refused: a bug in the generator. Such a case has no calls.
  std::string fault;
};

} // namespace lockstep::generators
