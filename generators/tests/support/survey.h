#pragma once

#include "generators/generator.h"

#include <cstdint>
#include <set>
#include <string>

namespace lockstep::generators {

struct Share {
  uint32_t part = 0;
  uint32_t whole = 0;

  void count(bool inPart) {
    part += inPart ? 1 : 0;
    ++whole;
  }
  double percent() const { return whole == 0 ? 0 : 100.0 * part / whole; }
};

/// How good a generator's cases are, as the reference sees them run.
struct Survey {
  /// Cases that are defined on all their anchors.
  Share valid;
  /// Functions that keep 32 inputs, or were offered every input there is.
  Share wellFedFunctions;
  /// Cases in which most functions do.
  Share wellFedCases;
  /// Of the returned and stored values that may depend on arguments, those that differ between
  /// runs.
  Share varying;
  /// Of the shifts and divisions by a variable, those whose operand does not even look guarded.
  Share bare;
  /// Such as "add", "add nsw", "icmp slt", "atomicrmw nand" and "fence acquire".
  std::set<std::string> written;
  std::set<std::string> executed;
};

Survey survey(const Generator &generator, uint64_t seed, uint64_t cases);

} // namespace lockstep::generators
