#include "generators/dense/dense.h"

#include "generators/idiom/idiom.h"
#include "generators/writer/strands.h"

#include <array>
#include <utility>

// At these widths every constant is special and one in a few meets any side condition, so chance
// alone covers the space of small expressions.
namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 8;
constexpr unsigned kStrands = 12;
constexpr std::array kIdiomWidths = {2U, 3U, 3U, 4U, 4U, 5U, 6U};

void writeRandomOps(CaseWriter &owner) {
  Random &random = owner.random();
  const unsigned width = random.between(1, kAlwaysExhaustiveBits);
  const Type other = Type::integer(random.between(1, kBitsPerByte));
  Swarm swarm = drawSwarm(random, owner.dialect(), {.integers = 1, .overflow = 1});
  swarm.types.assign(4, Type::integer(width));
  swarm.types.push_back(other);
  swarm.maxArguments = width * 2 <= kAlwaysExhaustiveBits ? 2 : 1;
  swarm.dirtyLeaves = swarm.loadedLeaves = swarm.extraExports = 0;
  swarm.anchorsKept = 1;
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] {
    scribe.operands.fresh(Type::integer(width));
    scribe.expressions.steps(random.between(2, 3));
  });
}

} // namespace

Candidate makeDenseCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    if (random.oneIn(3)) {
      writeRandomOps(owner);
    } else {
      writeNarrowIdioms(owner, random.pick(kIdiomWidths));
    }
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
