#include "oracle/judge/check.h"

#include <utility>

namespace lockstep::oracle {

std::expected<Answers, RejectedCall> answer(const Case &subject, const ReferenceLimits &limits) {
  Reference reference(subject.module, limits);
  Answers answers;
  answers.expectations.reserve(subject.calls.size());
  for (uint32_t index = 0; index < subject.calls.size(); ++index) {
    std::expected<Expectation, Rejection> expectation = reference.run(subject.calls[index]);
    if (!expectation) {
      return std::unexpected(RejectedCall{index, std::move(expectation).error()});
    }
    answers.expectations.push_back(*std::move(expectation));
    answers.steps += reference.steps();
  }
  return answers;
}

Answers answerDefinedCalls(Case &subject, const ReferenceLimits &limits) {
  Reference reference(subject.module, limits);
  Answers answers;
  answers.expectations.reserve(subject.calls.size());
  std::vector<Call> defined;
  defined.reserve(subject.calls.size());
  for (Call &call : subject.calls) {
    if (std::expected<Expectation, Rejection> expectation = reference.run(call)) {
      defined.push_back(std::move(call));
      answers.expectations.push_back(*std::move(expectation));
      answers.steps += reference.steps();
    }
  }
  subject.calls = std::move(defined);
  return answers;
}

} // namespace lockstep::oracle
