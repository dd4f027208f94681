#include "oracle/tests/support/cases.h"

#include "oracle/case/case_file.h"
#include "oracle/tests/support/faulty_engines.h"

#include <fmt/format.h>

#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace lockstep::oracle {
namespace {

template <typename T> T valueOf(Result<T> result) {
  if (!result) {
    const Error &error = result.error();
    throw std::runtime_error(fmt::format("{}:{}: {}", error.line, error.column, error.message));
  }
  return *std::move(result);
}

} // namespace

Case caseOf(std::string_view text) { return valueOf(parseCase(text)); }

Verdict verdictOf(const Case &subject, std::initializer_list<std::string_view> engines,
                  const CompileRequest &request) {
  const auto answers = answer(subject);
  if (!answers) {
    throw std::runtime_error(answers.error().rejection.message);
  }
  std::vector<std::unique_ptr<Engine>> owned;
  std::vector<Engine *> pointers;
  for (const std::string_view spec : engines) {
    pointers.push_back(owned.emplace_back(valueOf(faultyRegistry().create(spec))).get());
  }
  return check(subject, *answers, pointers, request);
}

std::string complaintsOf(const Verdict &verdict) {
  std::string text;
  const auto list = [&](const std::vector<Disagreement> &disagreements) {
    for (const Disagreement &disagreement : disagreements) {
      text += fmt::format("{}: expected {}, got {}\n", nameOf(disagreement.kind),
                          disagreement.expected, disagreement.got);
    }
  };
  for (const EngineVerdict &engine : verdict.engines) {
    if (engine.unsupported) {
      text += fmt::format("unsupported: {}\n", *engine.unsupported);
    }
    list(engine.disagreements);
  }
  list(verdict.reference);
  return text;
}

} // namespace lockstep::oracle
