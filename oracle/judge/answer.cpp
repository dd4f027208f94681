#include "backend/ir/try.h"
#include "oracle/case/race.h"
#include "oracle/judge/check.h"
#include "oracle/reference/interleavings/interleavings.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace lockstep::oracle {
namespace {

/// A function whose calls run out of steps so much more often than they end gets no further ones.
constexpr int kMostEndlessInExcess = 3;

class Answerer {
public:
  Answerer(const Case &subject, const ReferenceLimits &limits)
      : subject_(subject), limits_(limits), reference_(subject, limits) {
    answers_.expectations.reserve(subject.calls.size());
  }

  /// Answers the call at `first`, or the `count` threads there, unless they are rejected.
  std::expected<void, Rejection> add(uint32_t first, uint32_t count) {
    if (count == 1) {
      answers_.expectations.push_back(LOCKSTEP_TRY(reference_.run(subject_.calls[first])));
      answers_.steps += reference_.steps();
      return {};
    }
    answers_.races.push_back(LOCKSTEP_TRY(answerRace(subject_, first, limits_, answers_.steps)));
    // Calls that were rejected will be gone.
    answers_.races.back().firstCall = static_cast<uint32_t>(answers_.expectations.size());
    answers_.expectations.resize(answers_.expectations.size() + count);
    return {};
  }

  Answers take() { return std::move(answers_); }

private:
  const Case &subject_;
  const ReferenceLimits &limits_;
  Reference reference_;
  Answers answers_;
};

uint32_t groupSize(const Case &subject, uint32_t first) {
  return static_cast<uint32_t>(groupAt(subject.calls, first).size());
}

} // namespace

std::expected<Answers, RejectedCall> answer(const Case &subject, const ReferenceLimits &limits) {
  Answerer answerer(subject, limits);
  for (uint32_t first = 0; first < subject.calls.size(); first += groupSize(subject, first)) {
    if (auto added = answerer.add(first, groupSize(subject, first)); !added) {
      return std::unexpected(RejectedCall{first, std::move(added).error()});
    }
  }
  return answerer.take();
}

Answers answerDefinedCalls(Case &subject, const ReferenceLimits &limits) {
  Answerer answerer(subject, limits);
  std::vector<Call> defined;
  defined.reserve(subject.calls.size());
  std::vector<int> endlessInExcess(subject.module.functionCount());
  for (uint32_t first = 0; first < subject.calls.size();) {
    const uint32_t count = groupSize(subject, first);
    if (count == 1) {
      subject.calls[first].race = 0;
    }
    const std::span group = std::span(subject.calls).subspan(first, count);
    if (int &excess = endlessInExcess[group.front().function.index];
        excess < kMostEndlessInExcess) {
      if (const auto added = answerer.add(first, count)) {
        std::ranges::move(group, std::back_inserter(defined));
        excess = std::max(excess - 1, 0);
      } else if (count == 1 && added.error().kind == Rejection::Kind::LimitExceeded) {
        ++excess;
      }
    }
    first += count;
  }
  subject.calls = std::move(defined);
  return answerer.take();
}

} // namespace lockstep::oracle
