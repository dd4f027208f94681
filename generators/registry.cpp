#include "generators/float/float.h"
#include "generators/fold/fold.h"
#include "generators/generator.h"
#include "generators/overflow/overflow.h"

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

// Name, summary, version, weight.
constexpr auto kGenerators = std::to_array<Generator>({
    {"fold", "short integer expressions at every width", 1, 4, makeFoldCase},
    {"overflow", "checked arithmetic and the uses of its flags", 1, 2, makeOverflowCase},
    {"float", "float arithmetic, comparisons and conversions", 1, 2, makeFloatCase},
});

} // namespace

std::span<const Generator> allGenerators() { return kGenerators; }

const Generator *findGenerator(std::string_view name) {
  const auto *found = std::ranges::find(kGenerators, name, &Generator::name);
  return found == kGenerators.end() ? nullptr : found;
}

} // namespace lockstep::generators
