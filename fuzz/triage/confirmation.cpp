#include "fuzz/triage/confirmation.h"

#include "fuzz/reduce/patience.h"
#include "oracle/case/case_file.h"
#include "oracle/formats/harness/driven_module.h"
#include "oracle/worker/worker_setup.h"

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using oracle::Probe;

/// A try costs milliseconds in process, and tens of them with a compiler to start.
constexpr unsigned kTriesInProcess = 64;
constexpr unsigned kTriesOfCommand = 12;

oracle::ProbeOptions optionsToRepeat(const oracle::Disagreement &disagreement) {
  // The whole limit has been waited out once, for this very case.
  if (isHang(disagreement.kind)) {
    return {.hangSeconds = oracle::WorkerLimits::kUsualSeconds / 4};
  }
  return {};
}

} // namespace

oracle::Case plainestCase() {
  return oracle::parseCase("; run: @f(5)\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n").value();
}

Probe tryAfresh(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                oracle::Prober &prober) {
  oracle::ProbeOptions options = optionsToRepeat(disagreement);
  options.freshWorker = true;
  return prober.probe(subject, disagreement.engine, options);
}

Probe tryRepeatedly(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                    const oracle::EngineInfo &engine, oracle::Prober &prober) {
  const unsigned tries = engine.runsInProcess ? kTriesInProcess : kTriesOfCommand;
  Probe probe;
  for (unsigned done = 0; done < tries && probe.status == Probe::Status::Passed; ++done) {
    probe = prober.probe(subject, disagreement.engine, optionsToRepeat(disagreement));
  }
  return probe;
}

std::optional<FailingBundle> tryAsBundle(const Neighbourhood &neighbours,
                                         const oracle::Disagreement &disagreement,
                                         oracle::Prober &prober) {
  std::vector<const oracle::Case *> parts;
  size_t before = 0;
  for (const oracle::Case &part : neighbours.cases) {
    before += parts.size() < neighbours.own ? part.calls.size() : 0;
    parts.push_back(&part);
  }
  const size_t ownCalls = neighbours.cases[neighbours.own].calls.size();
  const oracle::Case inOrder = oracle::joinCases(parts);
  // A probe names only the first call that fails, and a neighbour may have a bug of its own. But
  // what the neighbours' calls leave behind may be the cause, too.
  oracle::Case ownFirst = inOrder;
  std::ranges::rotate(ownFirst.calls, ownFirst.calls.begin() + static_cast<ptrdiff_t>(before));
  for (const auto &[subject, first] :
       {std::pair<const oracle::Case &, size_t>(ownFirst, 0), {inOrder, before}}) {
    const Probe probe = prober.probe(subject, disagreement.engine, {.freshWorker = true});
    const size_t call = probe.disagreement.call.value_or(first);
    if (probe.status == Probe::Status::Failed && call >= first && call < first + ownCalls) {
      return FailingBundle{subject, probe.disagreement};
    }
  }
  return std::nullopt;
}

} // namespace lockstep::fuzz
