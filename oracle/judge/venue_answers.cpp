#include "oracle/judge/venue_answers.h"

#include "oracle/case/race.h"
#include "oracle/formats/moved_case.h"

namespace lockstep::oracle {
namespace {

void addRace(const Case &moved, uint32_t first, VenueAnswers &own) {
  auto race = answerRace(moved, first, {}, own.answers.steps);
  if (!race) {
    own.rejection = std::move(race.error().message);
    return;
  }
  race->firstCall = static_cast<uint32_t>(own.subject.calls.size());
  for (uint32_t index = first; index < first + race->threads; ++index) {
    own.subject.calls.push_back(moved.calls[index]);
    own.answers.expectations.emplace_back();
    own.origins.push_back(index);
  }
  own.answers.races.push_back(*std::move(race));
}

} // namespace

VenueAnswers answerAt(const Venue &venue, const Case &original, const Answers &answers) {
  // A call may take another path there, and must not take for ever on it.
  constexpr uint64_t kSpareSteps = 100'000;
  const uint64_t steps = 4 * answers.steps + kSpareSteps;
  const Case &moved = *venue.moved;
  VenueAnswers own{.subject = {.module = moved.module, .llvm = moved.llvm}};
  Reference reference = referenceForMoved(original, moved, venue.vscale, {.steps = steps});
  for (uint32_t index = 0; index < moved.calls.size() && own.answers.steps < steps; ++index) {
    if (original.calls[index].race != 0) {
      addRace(moved, index, own);
      index += groupAt(moved.calls, index).size() - 1;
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
