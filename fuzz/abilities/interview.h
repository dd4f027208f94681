#pragma once

#include "oracle/case/profile.h"
#include "oracle/worker/prober.h"

#include <lockstep/result.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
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
  /// What it leaves to a code generator other than the one asked for.
  oracle::Profile handsOn;
  /// What it said when it refused, by the name of the op or the ability.
  std::map<std::string, std::string> refusals;
  /// At most one for each op, and one for each of `brokenTypes`.
  std::vector<FailedProbe> failures;
  /// Those that do not even pass through a function that returns its argument.
  std::vector<std::string> brokenTypes;
  /// The abilities that such types stand for.
  oracle::Profile broken;
  /// Whether it gets the plainest function wrong, so that nothing more is asked.
  bool isHopeless = false;

  void add(Abilities other);
};

enum class Thoroughness : uint8_t {
  Abilities,
  EveryOp,
  /// Every op, but only for `handsOn`. No hang is waited out, and an op that fails is left for the
  /// cases to show.
  FallBacks,
};

/// An interview is a row of short rounds. The answers of each depend only on those before it.
struct Round {
  size_t number = 0;
  size_t count = 0;
  std::function<Result<Abilities>()> ask;
};

/// Gives the answers of a round, from memory or by asking. Nothing ends the interview early.
using RoundKeeper = std::function<Result<std::optional<Abilities>>(const Round &round)>;

/// Gives the engine many small functions at a time, and splits what it refuses. An error means that
/// the answers say nothing lasting about it.
Result<Abilities> interview(oracle::Prober &prober, const std::string &engine,
                            const oracle::Profile &excluded, Thoroughness thoroughness,
                            const RoundKeeper &keeper = {});

} // namespace lockstep::fuzz
