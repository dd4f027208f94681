#include "generators/fold/fold.h"

#include "generators/writer/branches.h"
#include "generators/writer/orderings.h"
#include "generators/writer/strands.h"

#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 5;
constexpr unsigned kStrands = 6;
constexpr std::array kLengths = {2U, 3U, 4U, 4U, 5U, 6U, 8U, 12U};

void writeStrand(Scribe &scribe) {
  Random &random = scribe.random;
  if (random.oneIn(16)) {
    writeOrderings(scribe);
    return;
  }
  scribe.expressions.steps(random.pick(kLengths));
  if (random.oneIn(8)) {
    const auto arm = [&] { scribe.expressions.steps(random.below(3)); };
    if (random.oneIn(4)) {
      writeSwitch(scribe, scribe.operands.recent(), arm);
    } else {
      writeIf(scribe, scribe.expressions.condition(), arm);
    }
    scribe.expressions.steps(random.below(3));
  }
}

void writeFunction(CaseWriter &owner) {
  Random &random = owner.random();
  Swarm swarm =
      drawSwarm(random, owner.dialect(), {.integers = 1, .overflow = random.below(3) / 2});
  if (random.oneIn(4)) {
    foldConstants(random, swarm);
  }
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] { writeStrand(scribe); });
}

} // namespace

Candidate makeFoldCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
