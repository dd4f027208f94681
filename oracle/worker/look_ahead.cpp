#include "oracle/worker/look_ahead.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/judge/code_comparison.h"
#include "oracle/system/process_tree.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <vector>

namespace lockstep::oracle {
namespace {

using Step = std::expected<void, Failure>;

constexpr size_t kParts = 4;
/// A bundle that passes its limit may be merely large, unless its cases are this much quicker
/// alone.
constexpr double kHangFactor = 4;

FindingKind findingKindOf(const Failure &failure) {
  if (failure.kind == Failure::Kind::CompilerCrash) {
    return FindingKind::CompilerCrash;
  }
  if (failure.kind == Failure::Kind::CompilerHang) {
    return FindingKind::CompilerHang;
  }
  return failure.kind == Failure::Kind::RunHang ? FindingKind::RunHang : FindingKind::RunCrash;
}

bool declaresFunctions(const Case &subject) {
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    if (!subject.module.isDefined(function)) {
      return true;
    }
  }
  return false;
}

} // namespace

template <typename Attempt>
std::vector<LookAhead::FailedBundle> LookAhead::inParts(Bundle cases, const Attempt &attempt) {
  if (cases.empty()) {
    return {};
  }
  const double start = cpuSecondsSoFar();
  const Step done = attempt(cases);
  const double seconds = cpuSecondsSoFar() - start;
  double instructions = 0;
  for (const Case *subject : cases) {
    instructions += instructionCount(*subject);
  }
  for (const Case *subject : cases) {
    seconds_[subject] += seconds * instructionCount(*subject) / instructions;
  }
  if (!done && done.error().kind == Failure::Kind::Machine) {
    machineFailure_ = done.error().message;
    return {};
  }
  if (done || cases.size() == 1) {
    return {};
  }
  // Each part that hangs would be waited out again.
  const bool hung = done.error().kind == Failure::Kind::CompilerHang;
  const size_t size = hung ? 1 : (cases.size() + kParts - 1) / kParts;
  std::vector<FailedBundle> failed;
  for (size_t first = 0; first < cases.size(); first += size) {
    llvm::append_range(
        failed, inParts(cases.subspan(first, std::min(size, cases.size() - first)), attempt));
  }
  if (failed.empty() && done.error().kind != Failure::Kind::Unsupported) {
    failed.push_back({{cases.begin(), cases.end()}, done.error(), secondsFor(cases)});
  }
  return failed;
}

LookAhead::LookAhead(Engine &engine, Engine *base, Bundle cases, double hangSeconds,
                     ToolWatcher *watcher)
    : bundler_(engine.bundler()), spec_(engine.info().spec), hangSeconds_(hangSeconds) {
  std::vector<const Case *> wanted(cases.begin(), cases.end());
  std::erase_if(wanted, [&](const Case *subject) { return !bundler_->bundles(*subject); });

  AssemblyWriter *patched = engine.assemblyWriter();
  AssemblyWriter *original = base != nullptr ? base->assemblyWriter() : nullptr;
  if (patched != nullptr && original != nullptr) {
    inParts(wanted, [&](Bundle part) -> Step {
      auto differing =
          LOCKSTEP_TRY(functionsThatDiffer(*patched, *original, part, secondsFor(part), watcher));
      for (size_t index = 0; index < part.size(); ++index) {
        differing_[part[index]] = std::move(differing[index]);
      }
      return {};
    });
    std::erase_if(wanted, [&](const Case *subject) { return isAlike(*subject); });
  }

  // A target may lack a host function, and then only the cases that call one are split.
  const bool draws = takesDrawnFlags(spec_);
  std::map<std::pair<bool, decltype(Case::drawn)>, Cases> groups;
  for (const Case *subject : wanted) {
    groups[{declaresFunctions(*subject), draws ? subject->drawn : std::nullopt}].push_back(subject);
  }
  for (const auto &[key, group] : groups) {
    llvm::append_range(failed_, inParts(group, [&](Bundle part) -> Step {
                         if (part.size() > 1) {
                           LOCKSTEP_TRY(bundler_->prepare(part, secondsFor(part)));
                           compiled_.emplace_back(part.begin(), part.end());
                         }
                         return {};
                       }));
  }
}

double LookAhead::secondsFor(Bundle cases) const {
  double seconds = hangSeconds_;
  for (const Case *subject : cases) {
    seconds += bundler_->secondsPerInstruction() * instructionCount(*subject);
  }
  return seconds;
}

bool LookAhead::isAlike(const Case &subject) const {
  const auto found = differing_.find(&subject);
  return found != differing_.end() && found->second.empty();
}

const LookAhead::FailedBundle *LookAhead::unexplainedEndingIn(const Case &subject,
                                                              const EngineVerdict &verdict) {
  const auto bundle = llvm::find_if(
      failed_, [&](const FailedBundle &each) { return llvm::is_contained(each.cases, &subject); });
  if (bundle == failed_.end()) {
    return nullptr;
  }
  bundle->secondsAlone += verdict.cpuSeconds;
  bundle->isExplained |= llvm::any_of(verdict.disagreements, [](const Disagreement &each) {
    return each.kind != FindingKind::WrongCode;
  });
  const bool isMerelySlow = bundle->failure.kind == Failure::Kind::CompilerHang &&
                            bundle->seconds < kHangFactor * bundle->secondsAlone;
  return bundle->cases.back() == &subject && !bundle->isExplained && !isMerelySlow ? &*bundle
                                                                                   : nullptr;
}

Bundle LookAhead::amend(const Case &subject, EngineVerdict &verdict) {
  const FailedBundle *failed = unexplainedEndingIn(subject, verdict);
  verdict.cpuSeconds += seconds_[&subject];
  leaveOutWhatIsAlike(subject, verdict);
  if (machineFailure_) {
    verdict.unsupported = machineFailure_;
    verdict.machineFailed = true;
  }
  if (failed != nullptr) {
    verdict.disagreements.insert(
        verdict.disagreements.begin(),
        {.kind = findingKindOf(failed->failure), .engine = spec_, .got = failed->failure.message});
    return failed->cases;
  }
  const auto own = llvm::find_if(
      compiled_, [&](const Cases &each) { return llvm::is_contained(each, &subject); });
  return verdict.disagreements.empty() || own == compiled_.end() ? Bundle() : Bundle(*own);
}

void LookAhead::leaveOutWhatIsAlike(const Case &subject, EngineVerdict &verdict) {
  const auto found = differing_.find(&subject);
  if (found == differing_.end()) {
    return;
  }
  std::set<FunctionId> called;
  for (const Call &call : subject.calls) {
    called.insert(call.function);
  }
  verdict.compared = static_cast<uint32_t>(called.size());
  verdict.differed = static_cast<uint32_t>(found->second.size());
  std::erase_if(verdict.disagreements, [&](const Disagreement &disagreement) {
    return disagreement.call && !found->second.contains(subject.calls[*disagreement.call].function);
  });
}

} // namespace lockstep::oracle
