#include "generators/loop/loop.h"

#include "generators/loop/nest.h"

#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 3;
/// Each is a little over a power of two, so that a vector loop may leave a remainder.
constexpr std::array kTripLimits = {19U, 40U, 70U, 70U, 135U, 135U, 270U};
constexpr std::array kOuterTripLimits = {3U, 4U, 8U, 16U};
constexpr uint32_t kNestTrips = 280;

/// The most trips of each loop of a nest, from the outside in.
std::vector<uint32_t> drawLimits(Random &random) {
  constexpr uint32_t kNestRarity = 5;
  if (!random.oneIn(kNestRarity)) {
    return {random.pick(kTripLimits)};
  }
  if (random.oneIn(8)) {
    return {3, 3, 16};
  }
  const uint32_t outer = random.pick(kOuterTripLimits);
  return {outer, kNestTrips / (outer + 2)};
}

void writeFunction(CaseWriter &owner) {
  Kernel kernel(owner);
  std::vector<uint32_t> limits = drawLimits(kernel.random);
  for (uint32_t count = kernel.random.oneIn(4) ? 2 : 1; count > 0; --count) {
    loop::Nest(kernel, limits).write();
    // Neighbours with equal counts may be fused, or forward their stores.
    limits = kernel.random.oneIn(2) ? limits : drawLimits(kernel.random);
  }
  kernel.scribe.finish();
}

} // namespace

Candidate makeLoopCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
