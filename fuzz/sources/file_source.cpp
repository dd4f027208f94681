#include "fuzz/sources/file_source.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "fuzz/sources/target_reading.h"
#include "generators/front_ends.h"
#include "generators/inputs/chosen_inputs.h"
#include "generators/inputs/shapes.h"
#include "generators/mutate/inputs.h"
#include "generators/mutate/mutate.h"
#include "oracle/case/case_file.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_cut.h"
#include "oracle/formats/load_case.h"
#include "oracle/system/in_child.h"
#include "oracle/system/wire.h"

#include <fmt/format.h>

#include <set>

namespace lockstep::fuzz {
namespace {

using oracle::Case;
using oracle::SourcedCase;

/// The names of the functions of each case.
using Groups = std::vector<std::vector<std::string>>;

constexpr unsigned kSecondsToRead = 60;

bool wantsChosenInputs(const CaseFile &file, const Case &subject) {
  const FunctionId main = subject.module.findFunction("main");
  const bool hasMain =
      main && subject.module.isDefined(main) && subject.module.signature(main).params.empty();
  return subject.calls.empty() && (file.inputs == CaseFile::Inputs::AlwaysChosen ||
                                   (file.inputs == CaseFile::Inputs::Chosen && !hasMain));
}

/// None if the file is to be run whole, which is also how an error in it comes to be reported.
Groups groupFunctions(const CaseFile &file, size_t together) {
  const Result<Case> whole = oracle::loadCase(file.path, {}, oracle::Calls::Optional);
  if (!whole || !whole->llvm || !wantsChosenInputs(file, *whole)) {
    return {};
  }
  Groups groups;
  std::optional<size_t> open;
  for (const auto [index, function] : llvm::enumerate(whole->llvm->module())) {
    if (function.isDeclaration()) {
      continue;
    }
    const bool shares = !generators::holdsPointerParameter(function);
    const bool joins = shares && open && groups[*open].size() < together;
    if (!joins) {
      groups.emplace_back();
      open = shares ? groups.size() - 1 : open;
    }
    (joins ? groups[*open] : groups.back())
        .push_back(whole->module.function(FunctionId{static_cast<uint32_t>(index)}).name);
  }
  return groups;
}

uint32_t countCalledFunctions(const Case &subject) {
  std::set<FunctionId> called;
  for (const oracle::Call &call : subject.calls) {
    called.insert(call.function);
  }
  return static_cast<uint32_t>(called.size());
}

std::string_view predicateFor(const oracle::Rejection &rejection) {
  if (rejection.kind == oracle::Rejection::Kind::Unsupported) {
    return "is beyond the reference";
  }
  return rejection.kind == oracle::Rejection::Kind::Undefined ? "has undefined behaviour"
                                                              : "goes over a limit";
}

Result<SourcedCase> answerStatedCalls(Case subject) {
  auto answers = oracle::answer(subject);
  if (answers) {
    return SourcedCase{std::move(subject), std::move(*answers)};
  }
  const auto &[position, rejection] = answers.error();
  const oracle::Call &call = subject.calls[position];
  return fail(fmt::format("{} {}: {}", oracle::formatCall(subject.module, call),
                          predicateFor(rejection), rejection.message),
              rejection.line != 0 ? rejection.line : call.line);
}

/// For a case in the backend's IR.
SourcedCase answerChosenCalls(Case subject) {
  generators::Random random(0);
  generators::addInputs(subject, random);
  Case tried = subject;
  const std::vector<oracle::Call> calls = std::move(tried.calls);
  SourcedCase made{.answers = oracle::answerDefinedCalls(subject, generators::kMutantLimits)};
  std::set<FunctionId> accounted;
  for (const oracle::Call &call : subject.calls) {
    accounted.insert(call.function);
  }
  for (const oracle::Call &call : calls) {
    if (accounted.insert(call.function).second) {
      tried.calls = {call};
      const oracle::Rejection why =
          oracle::answer(tried, generators::kMutantLimits).error().rejection;
      made.tally.skipped.push_back(
          {subject.module.function(call.function).name, generators::reasonForSkipping(why)});
    }
  }
  made.subject = std::move(subject);
  return made;
}

std::string describeChoice(const SourcedCase &made, bool isExhaustive) {
  std::string text;
  for (const FunctionId function : ir::functionsOf(made.subject.module)) {
    const auto calls = std::ranges::count(made.subject.calls, function, &oracle::Call::function);
    if (calls != 0) {
      text += fmt::format("@{}: {} {}{}\n", made.subject.module.function(function).name, calls,
                          calls == 1 ? "call" : "calls",
                          isExhaustive ? ", on every input for which it is defined"
                                       : " on chosen inputs");
    }
  }
  return text;
}

} // namespace

std::vector<CaseFile> splitIntoFunctions(const std::vector<CaseFile> &files, size_t together) {
  std::vector<CaseFile> split;
  for (const CaseFile &file : files) {
    Groups groups;
    if (!file.text && oracle::isLlvmFile(file.path)) {
      // LLVM's reader may crash on a damaged file.
      const std::optional<std::string> reply = oracle::runInChild(
          [&] { return oracle::wire::encode(groupFunctions(file, together)); }, kSecondsToRead);
      groups = reply ? oracle::wire::Reader(*reply).next<Groups>() : Groups();
    }
    if (groups.empty()) {
      split.push_back(file);
    }
    for (std::vector<std::string> &functions : groups) {
      split.push_back({.path = file.path, .functions = std::move(functions)});
    }
  }
  return split;
}

std::string FileSource::nameOf(uint64_t position) const {
  const auto &[path, text, inputs, functions] = files_[position];
  if (functions.empty()) {
    return path;
  }
  return fmt::format("{} @{}{}", path, functions.front(),
                     functions.size() == 1 ? ""
                                           : fmt::format(" and {} more", functions.size() - 1));
}

Result<SourcedCase> FileSource::makeFromFunctions(const CaseFile &file) const {
  const std::scoped_lock lock(mutex_);
  if (lastPath_ != file.path) {
    last_ = LOCKSTEP_TRY(oracle::loadCase(file.path, {}, oracle::Calls::Optional));
    lastPath_ = file.path;
  }
  std::vector<oracle::NamedSymbol> roots;
  for (const std::string &name : file.functions) {
    const FunctionId function = last_.module.findFunction(name);
    if (!function) {
      return fail("the file has changed since the run began");
    }
    roots.push_back({&oracle::functionAt(last_.llvm->module(), function), name});
  }
  const Case subject =
      oracle::caseOf(LOCKSTEP_TRY(oracle::LlvmSource::of(*oracle::copyReachable(roots))));
  generators::Random random(0);
  generators::ChosenInputs chosen = LOCKSTEP_TRY(
      generators::chooseInputs(subject, file.functions, generators::kThoroughEffort, random));
  SourcedCase made{.subject = std::move(chosen.subject),
                   .answers = std::move(chosen.answers),
                   .tally = {.skipped = std::move(chosen.skipped)}};
  made.tally.functions = countCalledFunctions(made.subject);
  made.note = describeChoice(made, chosen.isExhaustive);
  return made;
}

Result<SourcedCase> FileSource::make(uint64_t position, std::string_view /*steering*/) const {
  const CaseFile &file = files_[position];
  if (!file.functions.empty()) {
    return makeFromFunctions(file);
  }
  if (file.text) {
    return answerStatedCalls(LOCKSTEP_TRY(oracle::parseCase(*file.text)));
  }
  const auto load = [&](oracle::Calls calls) {
    return oracle::loadCase(file.path, generators::kFrontEnds, calls);
  };
  Case subject = LOCKSTEP_TRY(load(oracle::Calls::Optional));
  SourcedCase made;
  if (!subject.calls.empty()) {
    std::optional<Case> own = readForTarget(subject, destinations_);
    made = LOCKSTEP_TRY(answerStatedCalls(own ? *std::move(own) : std::move(subject)));
    made.note = annotate_ ? annotate_(made.subject, made.answers) : "";
  } else if (!subject.llvm && wantsChosenInputs(file, subject)) {
    made = answerChosenCalls(std::move(subject));
    made.note = describeChoice(made, false);
  }
  if (file.inputs != CaseFile::Inputs::AlwaysChosen && made.subject.calls.empty() &&
      made.tally.skipped.empty()) {
    // This says what the file lacks.
    LOCKSTEP_TRY(load(oracle::Calls::Required));
  }
  made.tally.functions = countCalledFunctions(made.subject);
  return made;
}

} // namespace lockstep::fuzz
