#pragma once

#include "oracle/case/case.h"
#include "oracle/judge/check.h"

namespace lockstep::oracle {

/// Makes each call state its right outcome. A thread has none of its own.
inline void stateAnswers(Case &subject, const Answers &answers) {
  for (size_t index = 0; index < subject.calls.size(); ++index) {
    if (subject.calls[index].race == 0) {
      subject.calls[index].stated = answers.expectations[index];
    }
  }
}

/// A run line that states nothing asks for a result, so a chosen call of an LLVM case that returns
/// poison must say so before it is written down.
inline void stateChosenResults(Case &subject, const Answers &answers) {
  for (size_t index = 0; index < subject.calls.size() && subject.llvm; ++index) {
    if (Call &call = subject.calls[index]; call.race == 0 && call.line == 0 && !call.stated) {
      call.stated = Expectation{.results = answers.expectations[index].results};
    }
  }
}

} // namespace lockstep::oracle
