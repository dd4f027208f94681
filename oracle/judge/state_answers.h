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

} // namespace lockstep::oracle
