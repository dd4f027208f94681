#include "fuzz/text/case_text.h"

#include "oracle/case/case_file.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/case/race.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lockstep::fuzz {
namespace {

std::string formatCalls(const Module &module, std::span<const oracle::Call> threads) {
  std::vector<std::string> calls;
  for (const oracle::Call &call : threads) {
    calls.push_back(oracle::formatCall(module, call));
  }
  return fmt::format("{}", fmt::join(calls, " || "));
}

std::string formatOutcome(const Module &module, const oracle::Call &call,
                          const oracle::Expectation &right) {
  std::string text;
  const std::vector<Type> types = oracle::resultTypes(module, call.function);
  if (right.results && !types.empty()) {
    text += " == " + oracle::formatResults(module, types, *right.results);
  }
  if (right.memory) {
    for (const std::string &change :
         oracle::formatMemory(module, *right.memory, oracle::initialMemory(module))) {
      text += ", " + change;
    }
  }
  if (right.exits) {
    for (const oracle::Exit<oracle::Pattern> &exit : *right.exits) {
      text += ", " + oracle::formatExit(module, exit);
    }
  }
  text += "\n" + right.output.value_or("");
  return text.ends_with('\n') ? text : text + "\n";
}

/// A line for each outcome that the reference's interleavings have.
std::string formatOutcomes(const Module &module, std::span<const oracle::Call> threads,
                           const oracle::RaceAnswer &answer) {
  std::string text = "\n";
  for (const oracle::Expectation &outcome : answer.outcomes) {
    text += fmt::format("    {}\n", oracle::formatExpectation(
                                        module, oracle::resultTypes(module, threads), outcome));
  }
  return text;
}

} // namespace

std::string formatTranscript(const oracle::Case &subject, const oracle::Answers &answers) {
  std::string text;
  auto race = answers.races.begin();
  for (size_t first = 0; first < subject.calls.size();) {
    const std::span<const oracle::Call> group = oracle::groupAt(subject.calls, first);
    text += formatCalls(subject.module, group);
    text += group.size() == 1
                ? formatOutcome(subject.module, group.front(), answers.expectations[first])
                : formatOutcomes(subject.module, group, *race++);
    first += group.size();
  }
  return text;
}

std::string failingCallIn(std::string_view text, const oracle::Disagreement &disagreement) {
  const Result<oracle::Case> subject = oracle::parseCase(text);
  if (!subject || !disagreement.call || *disagreement.call >= subject->calls.size()) {
    return {};
  }
  return formatCalls(subject->module, oracle::groupAt(subject->calls, *disagreement.call));
}

std::string formatDisagreement(const oracle::Disagreement &disagreement, std::string_view call) {
  std::string text =
      fmt::format("{}{}{}\n", oracle::nameOf(disagreement.kind), call.empty() ? "" : " in ", call);
  if (!disagreement.expected.empty()) {
    text += fmt::format("    expected: {}\n", disagreement.expected);
  }
  text += fmt::format("    got:      {}\n", disagreement.got) + disagreement.detail;
  return text.ends_with('\n') ? text : text + "\n";
}

} // namespace lockstep::fuzz
