#pragma once

#include "oracle/case/profile.h"
#include "oracle/worker/prober.h"

#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// A probe that gave a wrong value, crashed or hung. It is a finding, and no missing ability.
struct FailedProbe {
  /// "add i32 xx".
  std::string name;
  /// As `.lir`.
  std::string text;
};

struct Abilities {
  /// What the engine's file excludes, and what the engine refused.
  oracle::Profile cannot;
  /// At most one for each op.
  std::vector<FailedProbe> failures;
};

enum class Thoroughness : uint8_t { Abilities, EveryOp };

/// Gives the engine many small functions at a time, and splits what it refuses. An error means that
/// the answers say nothing lasting about it.
Result<Abilities> interview(oracle::Prober &prober, const std::string &engine,
                            const oracle::Profile &excluded, Thoroughness thoroughness);

} // namespace lockstep::fuzz
