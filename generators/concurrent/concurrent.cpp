#include "generators/concurrent/concurrent.h"

#include "generators/concurrent/rivals.h"
#include "generators/values/patterns.h"
#include "generators/writer/atomics.h"
#include "generators/writer/branches.h"
#include "generators/writer/pressure.h"
#include "generators/writer/scribe.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

/// Stepping costs far more than compiling, so a case is small.
constexpr uint32_t kRowCount = 2;

Type drawCellType(Random &random, const Dialect &dialect) {
  if (dialect.wideIntegers && random.oneIn(4)) {
    return kI128;
  }
  return random.oneIn(8) ? drawFloat(random, dialect) : random.pick({kI8, kI16, kI32, kI64});
}

void writeSubject(CaseWriter &owner, const SharedCell &cell) {
  Random &random = owner.random();
  Swarm swarm = drawSwarm(random, owner.dialect(), {.integers = 1});
  swarm.types.insert(swarm.types.end(), swarm.types.size(), cell.type);
  Scribe scribe(owner, std::move(swarm));
  const auto writeOperations = [&] {
    const Value pointer = cell.address(scribe.builder);
    for (uint32_t count = random.between(1, 2); count > 0; --count) {
      scribe.expressions.steps(random.below(2));
      writeAtomic(scribe, pointer, cell.type);
    }
    if (random.oneIn(8)) {
      writeIf(scribe, scribe.expressions.condition(),
              [&] { writeAtomic(scribe, pointer, cell.type); });
    }
  };
  if (random.oneIn(16)) {
    writeUnderPressure(scribe, writeOperations);
  } else {
    writeOperations();
  }
  scribe.writer.wantRows(kRowCount);
  scribe.finish();
}

} // namespace

Candidate makeInterferenceCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  const Type type = drawCellType(random, owner.dialect());
  const uint32_t count = SharedCell::kGlobalSize / type.storeSize();
  const SharedCell cell{owner.addGlobal(type, count, SharedCell::kGlobalAlignment), type};
  writeSubject(owner, cell);
  Candidate candidate = std::move(owner).finish();
  std::vector<oracle::Call> calls = std::exchange(candidate.subject.calls, {});
  candidate.anchors.clear();
  calls.resize(std::min<size_t>(calls.size(), kRowCount));

  oracle::Case &subject = candidate.subject;
  const FunctionId exchanger = addExchanger(subject.module, cell);
  const FunctionId neighbours = addNeighbourWriter(subject.module, cell);
  for (const oracle::Call &call : calls) {
    const Bits value =
        random.oneIn(2) ? specialPattern(random, type) : uniformPattern(random, type);
    addRace(subject, {call, {exchanger, {{type, {value}}}}});
  }
  if (!calls.empty()) {
    addRace(subject, {calls.front(), {neighbours}});
  }
  return candidate;
}

Candidate makeConcurrentCase(Random &random, const Profile &profile) {
  if (random.oneIn(2)) {
    return makeLitmusCase(random);
  }
  return random.oneIn(4) ? makeContentionCase(random) : makeInterferenceCase(random, profile);
}

} // namespace lockstep::generators
