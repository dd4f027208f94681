#include "generators/generator.h"
#include "generators/values/random.h"

namespace lockstep::generators {

const Generator &pickGenerator(std::span<const Generator *const> choices, uint64_t seed,
                               uint64_t index) {
  uint32_t total = 0;
  for (const Generator *choice : choices) {
    total += choice->weight;
  }
  // The complement keeps this draw apart from the stream that makes the case.
  uint32_t ticket = Random(~seed, index).below(total);
  for (const Generator *choice : choices) {
    if (ticket < choice->weight) {
      return *choice;
    }
    ticket -= choice->weight;
  }
  return *choices.back();
}

} // namespace lockstep::generators
