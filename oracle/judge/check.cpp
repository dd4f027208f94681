#include "oracle/judge/check.h"

#include "oracle/case/compare.h"
#include "oracle/case/layout.h"
#include "oracle/case/target_images.h"
#include "oracle/engine/call_judge.h"
#include "oracle/formats/harness/private_globals.h"
#include "oracle/formats/llvm_fit.h"
#include "oracle/judge/race_check.h"
#include "oracle/judge/venue_answers.h"
#include "oracle/machine/stepped/stepped_code.h"
#include "oracle/system/process_tree.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kConventionKept = "the calling convention kept";

bool ordersZeros(const EngineInfo &info) {
  constexpr unsigned kFirstRelease = 21;
  unsigned release = 0;
  return info.family == "llvm" &&
         !llvm::StringRef(info.version).drop_until(llvm::isDigit).consumeInteger(0, release) &&
         release >= kFirstRelease;
}

/// One engine's turn at one case.
class Trial {
public:
  Trial(const Case &subject, const Answers &answers, Engine &engine,
        std::function<void(Phase, uint32_t)> announce)
      : subject_(subject), answers_(answers), engine_(engine), announce_(std::move(announce)),
        failed_(subject.module.functionCount()) {}

  EngineVerdict run(const CompileRequest &request) && {
    const double start = cpuSecondsSoFar();
    announce_(Phase::Compiling, 0);
    if (auto artifact = engine_.compile(subject_, request)) {
      for (const FunctionId function : ir::functionsOf(subject_.module)) {
        if ((*artifact)->fellBackOn(function)) {
          verdict_.fellBack.push_back(function);
        }
      }
      runEverywhere(**artifact);
    } else {
      record(std::move(artifact).error(), std::nullopt);
    }
    verdict_.cpuSeconds = cpuSecondsSoFar() - start;
    return std::move(verdict_);
  }

private:
  void runEverywhere(Artifact &artifact) {
    const std::vector<Venue> venues = artifact.venues();
    if (venues.empty()) {
      runAll(artifact);
      return;
    }
    std::optional<VenueAnswers> own;
    for (size_t index = 0; index < venues.size() && verdict_.disagreements.empty(); ++index) {
      venue_ = venues[index];
      artifact.enter(index);
      if (venue_.moved == nullptr) {
        runAll(artifact);
        continue;
      }
      if (!own || dependsOnVscale(subject_)) {
        own = answerAt(venue_, subject_, answers_);
      }
      if (index == 0) {
        noteLostCalls(*own);
      }
      runMoved(artifact, *own);
    }
    accountForVenue();
  }

  /// Chosen inputs may be lost, but not all of a function's, nor a call that someone wrote.
  void noteLostCalls(const VenueAnswers &own) {
    std::vector<bool> isJudged(subject_.module.functionCount());
    for (const Call &call : own.subject.calls) {
      isJudged[call.function.index] = true;
    }
    const auto isMissed = [&](uint32_t position) {
      const Call &call = subject_.calls[position];
      return !isJudged[call.function.index] ||
             (call.line != 0 && !std::ranges::binary_search(own.origins, position));
    };
    if (llvm::any_of(llvm::seq<uint32_t>(subject_.calls.size()), isMissed)) {
      verdict_.unsupported =
          fmt::format("a call has no right result on {}: {}", venue_.target->name, own.rejection);
    }
  }

  void runMoved(Artifact &artifact, const VenueAnswers &own) {
    Trial moved(own.subject, own.answers, engine_,
                [&](Phase phase, uint32_t call) { announce_(phase, own.origins[call]); });
    moved.venue_ = venue_;
    moved.runAll(artifact);
    for (Disagreement &disagreement : moved.verdict_.disagreements) {
      disagreement.call = disagreement.call.transform([&](uint32_t at) { return own.origins[at]; });
      verdict_.disagreements.push_back(std::move(disagreement));
    }
    if (moved.verdict_.unsupported) {
      verdict_.unsupported = std::move(moved.verdict_.unsupported);
      verdict_.machineFailed = moved.verdict_.machineFailed;
    }
  }

  /// What the emulator may have done is not held against the compiler.
  void accountForVenue() {
    if (verdict_.disagreements.empty()) {
      return;
    }
    if (std::string fault = engine_.emulatorFaultIn(subject_); !fault.empty()) {
      verdict_.disagreements.clear();
      verdict_.unsupported = std::move(fault);
    }
    for (Disagreement &disagreement : verdict_.disagreements) {
      disagreement.vscale = venue_.vscale;
      if (venue_.vscale != 0) {
        disagreement.detail +=
            fmt::format("The vectors had {} bits, so vscale was {}.\n",
                        venue_.vscale * venue_.target->vectorLengths.bitsPerVscale, venue_.vscale);
      }
    }
  }

  void runAll(Artifact &artifact) {
    uint32_t next = 0;
    for (const RaceAnswer &race : answers_.races) {
      if (!runCalls(artifact, next, race.firstCall)) {
        return;
      }
      runRace(artifact, race);
      next = race.firstCall + race.threads;
    }
    runCalls(artifact, next, static_cast<uint32_t>(subject_.calls.size()));
  }

  /// Returns whether the artifact can go on.
  bool runCalls(Artifact &artifact, uint32_t next, uint32_t end) {
    if (next == end) {
      return true;
    }
    if (CallJudge *interpreted = artifact.callJudge()) {
      interpretCalls(*interpreted, next, end);
      return true;
    }
    announce_(Phase::Running, next);
    const auto calls = std::span(subject_.calls).subspan(next, end - next);
    auto ran = artifact.run(calls, [&](size_t /*call*/, const Outcome &outcome) {
      judge(next, outcome, artifact.addresses());
      if (++next < end) {
        announce_(Phase::Running, next);
      }
      return true;
    });
    if (!ran) {
      record(ran.error(), next < end ? std::optional(next) : std::nullopt);
    }
    return ran.has_value();
  }

  void interpretCalls(CallJudge &artifact, uint32_t next, uint32_t end) {
    using enum CallJudge::Ruling::Kind;
    // By function: why none of its calls could be judged, or nothing once one has been.
    std::map<FunctionId, std::optional<std::string>> unjudged;
    for (; next < end; ++next) {
      const Call &call = subject_.calls[next];
      if (failed_[call.function.index]) {
        continue;
      }
      announce_(Phase::Running, next);
      auto [kind, difference] = artifact.judge(call, answers_.expectations[next]);
      if (kind == Open) {
        unjudged.try_emplace(call.function, "in the optimiser's output, " + difference.got);
        continue;
      }
      unjudged[call.function].reset();
      const auto isAllowed = [&](const Expectation &other) {
        return artifact.judge(call, other).kind != Wrong;
      };
      if (kind == Wrong && !isRightByOwnRules(next, isAllowed)) {
        failed_[call.function.index] = true;
        verdict_.disagreements.push_back({FindingKind::WrongCode, engine_.info().spec, next,
                                          std::move(difference.expected), std::move(difference.got),
                                          "The optimiser made this:\n\n" + artifact.text()});
      }
    }
    for (const auto &[function, reason] : unjudged) {
      verdict_.unsupported = reason ? reason : verdict_.unsupported;
    }
  }

  /// An LLVM module's answers follow today's LangRef, by which `minnum` and `maxnum` order zeros.
  /// Other compilers, and older releases, do not promise that.
  bool isRightByOwnRules(uint32_t call, llvm::function_ref<bool(const Expectation &)> allows) {
    if (subject_.llvm == nullptr || ordersZeros(engine_.info())) {
      return false;
    }
    if (!lenient_) {
      lenient_.emplace(subject_, ReferenceLimits{}, OppositeZeros::EitherOne, venue_.vscale);
    }
    auto expected = lenient_->run(subject_.calls[call]);
    if (expected) {
      forgetGlobals(subject_.module, privateGlobals_, *expected);
    }
    return !expected || allows(*expected);
  }

  void runRace(Artifact &artifact, const RaceAnswer &race) {
    if (MachineCode *inProcess = artifact.machineCode()) {
      SteppedCode code(*inProcess);
      runRace(code, race);
    } else if (const Result<RaceCode *> code = artifact.raceCode(); !code) {
      verdict_.unsupported = code.error().message;
    } else if (*code == nullptr) {
      verdict_.unsupported = "threads need a single engine that runs in process, or llvm-N";
    } else {
      runRace(**code, race);
    }
  }

  void runRace(RaceCode &code, const RaceAnswer &race) {
    const FunctionId function = subject_.calls[race.firstCall].function;
    if (failed_[function.index]) {
      return;
    }
    const auto announce = [&] { announce_(Phase::Running, race.firstCall); };
    announce();
    RaceVerdict result = checkRace(subject_, race, code, *venue_.target, announce);
    verdict_.histogram += result.histogram;
    if (result.disagreement) {
      failed_[function.index] = true;
      result.disagreement->engine = engine_.info().spec;
      verdict_.disagreements.push_back(*std::move(result.disagreement));
    } else if (!result.incomplete.empty()) {
      verdict_.unsupported = "not every schedule could be tried: " + result.incomplete;
    }
  }

  void judge(uint32_t call, const Outcome &outcome, const Addresses &addresses) {
    std::optional<Expectation> visible;
    if (!privateGlobals_.empty()) {
      forgetGlobals(subject_.module, privateGlobals_, visible.emplace(answers_.expectations[call]));
    }
    const Expectation &stated = visible ? *visible : answers_.expectations[call];
    const std::optional<Expectation> placed =
        withPointersAsBytes(stated, addresses, *venue_.target);
    const Expectation &expected = placed ? *placed : stated;
    const FunctionId function = subject_.calls[call].function;
    const auto isAllowed = [&](const Expectation &one) {
      const std::optional<Expectation> own = withPointersAsBytes(one, addresses, *venue_.target);
      return matches(own ? *own : one, outcome, addresses);
    };
    if (failed_[function.index]) {
      return;
    }
    const bool right = isAllowed(expected) || isRightByOwnRules(call, isAllowed);
    if (right && outcome.conventionFault.empty()) {
      return;
    }
    failed_[function.index] = true;
    const Module &module = subject_.module;
    Difference difference =
        right ? Difference{std::string(kConventionKept), outcome.conventionFault}
              : describeDifference(module, resultTypes(module, function), expected,
                                   observe(module, outcome, addresses, expected));
    verdict_.disagreements.push_back({FindingKind::WrongCode, engine_.info().spec, call,
                                      std::move(difference.expected), std::move(difference.got)});
  }

  void record(Failure failure, std::optional<uint32_t> call) {
    const auto add = [&](FindingKind kind) {
      verdict_.disagreements.push_back(
          {.kind = kind, .engine = engine_.info().spec, .call = call, .got = failure.message});
    };
    switch (failure.kind) {
    case Failure::Kind::Machine:
      verdict_.machineFailed = true;
      [[fallthrough]];
    case Failure::Kind::Unsupported:
      verdict_.unsupported = std::move(failure.message);
      return;
    case Failure::Kind::CompilerCrash:
      return add(FindingKind::CompilerCrash);
    case Failure::Kind::CompilerHang:
      return add(FindingKind::CompilerHang);
    case Failure::Kind::RunCrash:
      return add(FindingKind::RunCrash);
    case Failure::Kind::RunHang:
      return add(FindingKind::RunHang);
    }
  }

  const Case &subject_;
  const Answers &answers_;
  Engine &engine_;
  std::function<void(Phase, uint32_t)> announce_;
  /// By function.
  std::vector<bool> failed_;
  std::vector<GlobalId> privateGlobals_ = privateGlobalsOf(subject_);
  std::optional<Reference> lenient_;
  Venue venue_{.target = &allTargets().front()};
  EngineVerdict verdict_;
};

/// Keeps the first for each function.
void addAboutReference(const Case &subject, Disagreement disagreement, Verdict &verdict) {
  const auto isRepeat = [&](const Disagreement &earlier) {
    return earlier.kind == disagreement.kind &&
           subject.calls[*earlier.call].function == subject.calls[*disagreement.call].function;
  };
  if (std::ranges::none_of(verdict.reference, isRepeat)) {
    disagreement.engine = kReferenceName;
    verdict.reference.push_back(std::move(disagreement));
  }
}

void checkRunLines(const Case &subject, const Answers &answers, Verdict &verdict) {
  for (uint32_t index = 0; index < subject.calls.size(); ++index) {
    const Call &call = subject.calls[index];
    if (call.race != 0 || !call.stated || implies(answers.expectations[index], *call.stated)) {
      continue;
    }
    auto [expected, got] =
        describeDifference(subject.module, resultTypes(subject.module, call.function), *call.stated,
                           answers.expectations[index]);
    addAboutReference(
        subject, {FindingKind::WrongExpectation, {}, index, std::move(expected), std::move(got)},
        verdict);
  }
  for (const RaceAnswer &race : answers.races) {
    if (std::optional<Disagreement> wrong = checkClaims(subject, race)) {
      addAboutReference(subject, *std::move(wrong), verdict);
    }
  }
}

/// A pair of engines belongs to the families of both.
bool areRelated(const Engine &first, const Engine &second) {
  return llvm::any_of(llvm::split(first.info().family, '+'), [&](llvm::StringRef family) {
    return llvm::is_contained(llvm::split(second.info().family, '+'), family);
  });
}

bool isSameWrongValue(const Disagreement &first, const Disagreement &second) {
  return first.kind == FindingKind::WrongCode && second.kind == FindingKind::WrongCode &&
         first.expected != kConventionKept && first.call == second.call &&
         first.expected == second.expected && first.got == second.got;
}

void suspectReference(const Case &subject, std::span<Engine *const> engines, Verdict &verdict) {
  for (size_t first = 0; first < engines.size(); ++first) {
    for (Disagreement wrong : verdict.engines[first].disagreements) {
      for (size_t second = first + 1; second < engines.size(); ++second) {
        const auto agrees = [&](const Disagreement &other) {
          return isSameWrongValue(wrong, other);
        };
        if (std::ranges::any_of(verdict.engines[second].disagreements, agrees) &&
            !areRelated(*engines[first], *engines[second])) {
          wrong.kind = FindingKind::ReferenceSuspect;
          wrong.detail = fmt::format("{} and {} agree with each other.\n", wrong.engine,
                                     engines[second]->info().spec);
          addAboutReference(subject, std::move(wrong), verdict);
          break;
        }
      }
    }
  }
}

} // namespace

Verdict check(const Case &subject, const Answers &answers, std::span<Engine *const> engines,
              const CompileRequest &request, const PhaseListener &listener) {
  Verdict verdict;
  checkRunLines(subject, answers, verdict);
  for (size_t index = 0; index < engines.size(); ++index) {
    const auto announce = [&listener, index](Phase phase, uint32_t call) {
      if (listener) {
        listener(index, phase, call);
      }
    };
    verdict.engines.push_back(Trial(subject, answers, *engines[index], announce).run(request));
  }
  suspectReference(subject, engines, verdict);
  return verdict;
}

} // namespace lockstep::oracle
