#include "generators/float/float.h"

#include "generators/writer/branches.h"
#include "generators/writer/strands.h"

#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 4;
constexpr unsigned kStrands = 10;
/// Rounding soon drowns a small error, and a NaN everything, so these are short.
constexpr std::array kLengths = {1U, 2U, 2U, 3U, 3U, 4U, 6U};

void writeStrand(Scribe &scribe) {
  Random &random = scribe.random;
  scribe.expressions.steps(random.pick(kLengths));
  if (random.oneIn(8)) {
    writeIf(scribe, scribe.expressions.condition(),
            [&] { scribe.expressions.steps(random.below(2)); });
  }
}

void writeFunction(CaseWriter &owner) {
  Random &random = owner.random();
  Swarm swarm = drawSwarm(random, owner.dialect(), {.integers = 1, .floats = 3});
  if (random.oneIn(4)) {
    foldConstants(random, swarm);
  }
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] { writeStrand(scribe); });
}

} // namespace

Candidate makeFloatCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
