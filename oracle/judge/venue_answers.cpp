#include "oracle/judge/venue_answers.h"

#include "oracle/formats/moved_case.h"

namespace lockstep::oracle {

VenueAnswers answerAt(const Venue &venue, const Case &original, const Answers &answers) {
  // A call may take another path there, and must not take for ever on it.
  constexpr uint64_t kSpareSteps = 100'000;
  const uint64_t steps = 4 * answers.steps + kSpareSteps;
  const Case &moved = *venue.moved;
  VenueAnswers own{.subject = {.module = moved.module, .llvm = moved.llvm}};
  Reference reference = referenceForMoved(original, moved, venue.vscale, {.steps = steps});
  for (uint32_t index = 0; index < moved.calls.size() && own.answers.steps < steps; ++index) {
    if (original.calls[index].race != 0) {
      own.rejection = "threads need a single engine that runs in process";
      continue;
    }
    auto expected = reference.run(moved.calls[index]);
    own.answers.steps += reference.steps();
    if (expected) {
      own.subject.calls.push_back(moved.calls[index]);
      own.answers.expectations.push_back(*std::move(expected));
      own.origins.push_back(index);
    } else if (own.rejection.empty()) {
      own.rejection = std::move(expected.error().message);
    }
  }
  return own;
}

} // namespace lockstep::oracle
