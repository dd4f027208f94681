#include "fuzz/performance/measure.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/performance/stopwatch.h"
#include "fuzz/store/files.h"
#include "fuzz/store/version.h"
#include "fuzz/text/case_text.h"
#include "oracle/system/wire.h"
#include "oracle/worker/worker.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using oracle::EngineVerdict;
using oracle::Failure;
using oracle::FindingKind;

/// What a worker sends back for each engine that it timed to the end, in order.
struct Figures {
  Timing compile;
  Timing run;
  uint64_t codeBytes = 0;
};

bool passed(const EngineVerdict &verdict) {
  return !verdict.unsupported && verdict.disagreements.empty();
}

FindingKind findingFor(Failure::Kind kind) {
  switch (kind) {
  case Failure::Kind::CompilerHang:
    return FindingKind::CompilerHang;
  case Failure::Kind::RunCrash:
    return FindingKind::RunCrash;
  case Failure::Kind::RunHang:
    return FindingKind::RunHang;
  default:
    return FindingKind::CompilerCrash;
  }
}

/// An engine, and what it has taken so far.
struct Entrant {
  Stopwatch stopwatch;
  EngineVerdict *verdict = nullptr;
  std::vector<double> compileTimes;
  std::vector<double> runTimes;
  uint64_t codeBytes = 0;

  Stopwatch::Outcome<void> takeTurn() {
    if (compileTimes.empty()) {
      codeBytes = LOCKSTEP_TRY(stopwatch.codeBytes());
    }
    compileTimes.push_back(LOCKSTEP_TRY(stopwatch.timeCompiling()));
    runTimes.push_back(LOCKSTEP_TRY(stopwatch.timeRunning()));
    return {};
  }

  void record(const Failure &failure) const {
    if (failure.kind == Failure::Kind::Unsupported) {
      verdict->unsupported = failure.message;
    } else {
      verdict->disagreements.push_back({.kind = findingFor(failure.kind), .got = failure.message});
    }
  }
};

/// An engine that fails meanwhile has that added to its verdict.
std::vector<Figures> timeEngines(const oracle::Case &subject,
                                 std::span<oracle::Engine *const> engines,
                                 const oracle::PhaseListener &listener, unsigned rounds,
                                 oracle::Verdict &verdict) {
  std::vector<Entrant> entrants;
  for (size_t index = 0; index < engines.size(); ++index) {
    const auto announce = [&listener, index](oracle::Phase phase) { listener(index, phase, 0); };
    entrants.push_back({Stopwatch(subject, *engines[index], announce), &verdict.engines[index]});
  }
  // Taking turns spreads whatever else the machine does over all engines alike.
  for (unsigned round = 0; round < rounds; ++round) {
    for (Entrant &entrant : entrants) {
      if (!passed(*entrant.verdict)) {
        continue;
      }
      if (const auto turn = entrant.takeTurn(); !turn) {
        entrant.record(turn.error());
      }
    }
  }
  std::vector<Figures> figures;
  for (const Entrant &entrant : entrants) {
    if (passed(*entrant.verdict)) {
      figures.push_back(
          {summarize(entrant.compileTimes), summarize(entrant.runTimes), entrant.codeBytes});
    }
  }
  return figures;
}

oracle::Checker checkThenTime(unsigned rounds, oracle::Logbook &out) {
  return [rounds, &out](const oracle::Case &subject, const oracle::Answers &answers,
                        std::span<oracle::Engine *const> engines,
                        const oracle::CompileRequest &request,
                        const oracle::PhaseListener &listener) {
    if (!answers.races.empty()) {
      const EngineVerdict refusal{.unsupported = "calls on several threads cannot be timed"};
      return oracle::Verdict{.engines = std::vector(engines.size(), refusal)};
    }
    oracle::Verdict verdict = oracle::check(subject, answers, engines, request, listener);
    // A case with callees is checked once more, on the pairs, of which there are none.
    if (verdict.reference.empty() && !engines.empty()) {
      out.reset();
      out.append(oracle::wire::encode(timeEngines(subject, engines, listener, rounds, verdict)));
    }
    return verdict;
  };
}

void addFailures(const std::string &program, const std::string &engine, std::string_view caseText,
                 const std::vector<oracle::Disagreement> &disagreements, BenchRun &run) {
  for (const oracle::Disagreement &disagreement : disagreements) {
    std::string message = formatDisagreement(disagreement, failingCallIn(caseText, disagreement));
    message.pop_back();
    run.failures.push_back(
        {program, engine, std::string(nameOf(disagreement.kind)), std::move(message)});
  }
}

void addProgram(const std::string &program, const oracle::CheckedCase &checked,
                std::span<const Figures> figures, BenchRun &run) {
  if (checked.error || checked.discarded) {
    run.errors.push_back(describeAt(program, checked.error.value_or(Error{"it makes no call"})));
    return;
  }
  const oracle::Verdict &verdict = checked.verdict;
  addFailures(program, std::string(oracle::kReferenceName), checked.text, verdict.reference, run);
  for (size_t index = 0; index < run.engines.size(); ++index) {
    const std::string &engine = run.engines[index];
    const EngineVerdict &own = verdict.engines[index];
    addFailures(program, engine, checked.text, own.disagreements, run);
    if (own.machineFailed) {
      run.errors.push_back(*own.unsupported);
    } else if (own.unsupported) {
      run.failures.push_back({program, engine, std::string(BenchFailure::kUnsupported),
                              "unsupported: " + *own.unsupported});
    }
    if (passed(own) && !figures.empty()) {
      const auto &[compile, running, codeBytes] = figures.front();
      run.results.push_back({program, engine, checked.instructions, compile, running, codeBytes});
      figures = figures.subspan(1);
    }
  }
}

} // namespace

std::string specForTiming(const std::string &spec) {
  const Result<oracle::EngineSpec> parsed = oracle::parseEngineSpec(spec);
  if (!parsed || (parsed->name != "native" && parsed->name != "llvm")) {
    return spec;
  }
  return spec + (parsed->options.empty() ? ":nocheck" : ",nocheck");
}

Result<BenchRun> measure(const oracle::EngineRegistry &registry, const oracle::CaseSource &programs,
                         const BenchOptions &options) {
  oracle::Logbook figures = LOCKSTEP_TRY(oracle::Logbook::create());
  oracle::WorkerSetup setup{.registry = &registry,
                            .source = &programs,
                            .limits = options.limits,
                            .checker = checkThenTime(options.rounds, figures)};
  // No program is timed on the heap that another left behind.
  setup.limits.cases = 1;
  for (const std::string &spec : options.engines) {
    LOCKSTEP_TRY(createEngine(registry, spec));
    setup.engines.push_back(specForTiming(spec));
  }
  const auto worker = LOCKSTEP_TRY(oracle::Worker::start(std::move(setup)));
  worker->abandonWhen(options.shouldStop);

  BenchRun run{.version = versionLine(),
               .cpu = llvm::sys::getHostCPUName().str(),
               .rounds = options.rounds,
               .engines = options.engines};
  for (uint64_t position = 0; position < programs.size().value_or(0); ++position) {
    const std::string program = programs.nameOf(position);
    if (options.onProgram) {
      options.onProgram(program);
    }
    figures.reset();
    const std::vector<oracle::CheckedCase> checked = worker->check(position, 1);
    if (checked.empty()) {
      run.errors.push_back("interrupted in " + program);
      break;
    }
    addProgram(program, checked.front(),
               oracle::wire::Reader(figures.records()).next<std::vector<Figures>>(), run);
  }
  return run;
}

} // namespace lockstep::fuzz
