#include "generators/writer/shuffle_masks.h"

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

struct Pick {
  unsigned position;
  unsigned lanes;
  /// Drawn once for the whole mask, and once for this position.
  unsigned shared;
  unsigned own;
};

/// Each is taken modulo the number of lanes there are to pick from.
constexpr auto kPatterns = std::to_array<unsigned (*)(const Pick &)>({
    [](const Pick &pick) { return pick.own; },
    [](const Pick &pick) { return pick.own % pick.lanes; },
    [](const Pick &pick) { return pick.shared; },
    // Concatenation, or the low or high part.
    [](const Pick &pick) { return pick.position + pick.shared % 2 * (pick.lanes / 2); },
    // Blends.
    [](const Pick &pick) { return pick.position + pick.own % 2 * pick.lanes; },
    [](const Pick &pick) { return pick.position + (pick.position + pick.shared) % 2 * pick.lanes; },
    // A window over both, and a rotation of one.
    [](const Pick &pick) { return pick.position + pick.shared; },
    [](const Pick &pick) { return (pick.position + pick.shared) % pick.lanes; },
    // Reversal within groups, and exchange of groups.
    [](const Pick &pick) { return pick.position ^ (pick.shared % pick.lanes); },
    [](const Pick &pick) { return 2 * pick.lanes - 1 - pick.position; },
    // Interleaving, its inverse, and transposition.
    [](const Pick &pick) {
      return pick.position / 2 + pick.position % 2 * pick.lanes +
             pick.shared % 2 * (pick.lanes / 2);
    },
    [](const Pick &pick) { return 2 * pick.position + pick.shared % 2; },
    [](const Pick &pick) {
      return (pick.position & ~1U) + pick.position % 2 * pick.lanes + pick.shared % 2;
    },
    // Every second to fourth lane, as a truncation or a field of records takes them.
    [](const Pick &pick) { return pick.position * (2 + pick.shared % 3) + pick.shared / 4 % 2; },
    // Each lane twice, and lanes spread out as by an extension.
    [](const Pick &pick) { return pick.position / 2 + pick.shared % 2 * (pick.lanes / 2); },
    [](const Pick &pick) { return (pick.position & ~1U) + pick.shared % 2; },
    [](const Pick &pick) {
      const unsigned scale = 2U << pick.shared % 2;
      return pick.position % scale == 0 ? pick.position / scale : pick.lanes;
    },
    // A run of the second within the first.
    [](const Pick &pick) {
      const unsigned run = 1U << pick.shared % 3;
      const bool isWithin = pick.position / run == pick.shared / 4 % std::max(pick.lanes / run, 1U);
      return isWithin ? pick.lanes + pick.position % run : pick.position;
    },
    // The same permutation in each group of four.
    [](const Pick &pick) {
      return (pick.position & ~3U) + (pick.shared >> (pick.position % 4 * 2) & 3U);
    },
});

} // namespace

std::vector<Bits> drawShuffleMask(Random &random, unsigned lanes, unsigned count) {
  const auto pattern = random.pick(kPatterns);
  const unsigned shared = random.below(256);
  std::vector<Bits> mask(count);
  for (unsigned position = 0; position < count; ++position) {
    mask[position] = pattern({position, lanes, shared, random.below(2 * lanes)}) % (2 * lanes);
  }
  if (random.oneIn(4)) {
    const uint32_t position = random.below(count);
    mask[position] = random.below(2 * lanes);
  }
  return mask;
}

} // namespace lockstep::generators
