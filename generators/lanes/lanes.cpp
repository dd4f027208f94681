#include "generators/lanes/lanes.h"

#include "generators/lanes/rows.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 2;
constexpr unsigned kMaxWidth = 16;
constexpr unsigned kRegisterBits = 128;

/// Mostly what fills a vector register.
unsigned drawWidth(Random &random, Type type) {
  const unsigned filling = kRegisterBits / std::max(type.bits(), kBitsPerByte);
  const unsigned any = random.between(2, 8);
  return std::clamp(random.pick({filling, filling, 2 * filling, 2U, 4U, 4U, 8U, any}), 2U,
                    kMaxWidth);
}

void writeFunction(CaseWriter &owner) {
  Kernel kernel(owner);
  Random &random = kernel.random;
  const unsigned width = drawWidth(random, kernel.operands.anyType());
  const Index origin = random.oneIn(8) ? kernel.indexes.argument(kI64, 0, kMaxWidth)
                                       : kernel.indexes.constant(kI64, 0);
  Rows rows(kernel, width, origin);
  for (uint32_t count = width <= 4 && random.oneIn(3) ? 2 : 1; count > 0; --count) {
    rows.consume(rows.draw(kernel.operands.anyType(), random.oneIn(3) ? 2 : 1));
  }
  kernel.scribe.finish();
}

} // namespace

Candidate makeLanesCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
