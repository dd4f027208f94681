#include "fuzz/triage/known_findings.h"

#include "fuzz/blame/blame.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/reducer.h"
#include "fuzz/triage/confirmation.h"
#include "oracle/case/llvm_source.h"
#include "oracle/system/spelled.h"

#include <llvm/IR/Module.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using oracle::FindingKind;
using oracle::Probe;

/// Known cases are small, and a known hang must not cost each run the whole limit.
const oracle::ProbeOptions kAfresh{.freshWorker = true, .hangSeconds = 1};

bool isSameProgram(const oracle::Case &one, const oracle::Case &other) {
  if ((one.llvm == nullptr) != (other.llvm == nullptr)) {
    return false;
  }
  // Comments and layout make no difference, and the linked LLVM prints without them.
  const auto textOf = [](const oracle::Case &each) {
    return each.llvm ? oracle::spelled(each.llvm->module()) : toString(each.module);
  };
  return textOf(one) == textOf(other);
}

/// Line numbers move from one build to the next, and a value that is read from a stray register
/// changes from run to run. Neither makes it another failure.
bool failsAsRecorded(const KnownCase &known, const oracle::EngineInfo &engine,
                     const oracle::Disagreement &now, oracle::Prober &prober) {
  if (!known.mayFailAs(engine, now.kind)) {
    return false;
  }
  if (!known.record) {
    return true;
  }
  const oracle::Disagreement &then = known.record->disagreement;
  if (now.kind != FindingKind::WrongCode && now.kind != FindingKind::RunCrash) {
    return crashMessage(now) == crashMessage(then);
  }
  const auto gist = [](const oracle::Disagreement &each) {
    return each.got.substr(0, each.kind == FindingKind::RunCrash ? each.got.find_first_of(":\n")
                                                                 : std::string::npos);
  };
  // Within one run, all workers have their stray values at the same addresses.
  const bool isSameBuild = engine.runsInProcess && engine.version == known.record->version;
  return gist(now) == gist(then) || !known.lists(engine) || isSameBuild ||
         gist(prober.probe(known.subject, engine.spec, kAfresh).disagreement) != gist(now);
}

/// A second bug in the same op at another width would be reduced to the known one.
bool hasSpread(const KnownCase &known, const oracle::EngineInfo &engine,
               const oracle::Disagreement &now, oracle::Prober &prober) {
  if (!known.record || !known.record->reach || !known.lists(engine)) {
    return false;
  }
  BugSignature signature = signatureOf(known.subject, now, {});
  measureReach(signature, known.subject, now, prober);
  return signature.widestBits > known.record->reach->bits ||
         (signature.reachesVectors && !known.record->reach->vectors);
}

bool isBareReturn(const BugSignature &signature) {
  return signature.llvmOps.empty() &&
         std::ranges::all_of(signature.shape, [](const Trait &each) { return each.op == Op::Ret; });
}

/// Then the known case would fail whether or not its own bug is there.
bool failsOnAnything(const KnownCase &known, const oracle::Disagreement &now,
                     oracle::Prober &prober) {
  return !isBareReturn(signatureOf(known.subject, now, {})) &&
         prober.probe(plainestCase(), now.engine, kAfresh).status == Probe::Status::Failed;
}

/// If reduction leaves none of the case's ops, the engine fails on anything.
bool hasCollapsed(const BugSignature &reduced, const BugSignature &asWritten) {
  return reduced.shape != asWritten.shape && isBareReturn(reduced);
}

/// A hint, without a probe: whether either has the other's ops, or the crash's place may decide.
bool isWorthTrying(const KnownCase &known, const Finding &finding) {
  const BugSignature written = signatureOf(known.subject, finding.disagreement, {});
  return written.shape == finding.signature.shape ||
         mayRepeat(finding.subject, finding.disagreement, written.atAnyWidth()) ||
         mayRepeat(known.subject, finding.disagreement, finding.signature.atAnyWidth());
}

} // namespace

bool stockFailsToo(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                   oracle::Prober &prober) {
  const std::optional<std::string> stock = stockEngineOf(disagreement.engine);
  if (!stock) {
    return true;
  }
  const Probe probe = prober.probe(failingPart(subject, disagreement), *stock,
                                   isHang(disagreement.kind) ? kAfresh : oracle::ProbeOptions{});
  return probe.status == Probe::Status::Failed && probe.disagreement.kind == disagreement.kind;
}

std::optional<KnownFindings::Sighting> KnownFindings::sight(const KnownCase &known,
                                                            const oracle::EngineInfo &engine,
                                                            Form form, oracle::Prober &prober) {
  const std::tuple key(&known, engine.spec, form);
  if (const std::scoped_lock lock(mutex_); sightings_.contains(key)) {
    return sightings_.at(key);
  }
  const Probe probe = prober.probe(known.subject, engine.spec, kAfresh);
  std::optional<Sighting> sighting;
  if (probe.status == Probe::Status::Failed &&
      failsAsRecorded(known, engine, probe.disagreement, prober) &&
      !failsOnAnything(known, probe.disagreement, prober) &&
      !hasSpread(known, engine, probe.disagreement, prober)) {
    const Reduced reduced = form == Form::Reduced
                                ? reduce(known.subject, probe.disagreement, prober)
                                : Reduced{known.subject, probe.disagreement};
    const Blame blamed = blame(reduced.subject, reduced.disagreement, engine, prober);
    sighting = {reduced.subject, reduced.disagreement, blamed,
                signatureOf(reduced.subject, reduced.disagreement, blamed.culprit)};
    measureConstant(sighting->signature, reduced.subject, reduced.disagreement, prober);
  }
  const std::scoped_lock lock(mutex_);
  return sightings_[key] = sighting;
}

KnownFindings::Support KnownFindings::weigh(const Finding &finding, const KnownCase &known,
                                            Form form, oracle::Prober &prober) {
  const std::unique_lock lock = claim(known);
  const bool isItsCase = isSameProgram(known.subject, finding.subject);
  // Neither can be shown by a probe.
  if (finding.flaky || finding.disagreement.engine == oracle::kReferenceName) {
    return isItsCase ? Support::Proof : Support::None;
  }
  if (!isItsCase && !isWorthTrying(known, finding)) {
    return Support::None;
  }
  const std::optional<Sighting> written = sight(known, finding.engine, Form::AsWritten, prober);
  if (!written || !failsAlike(written->disagreement, finding.disagreement)) {
    return Support::None;
  }
  const bool isWrongCode = finding.disagreement.kind == FindingKind::WrongCode;
  if (isItsCase && (known.saysHowItFails() || isWrongCode)) {
    return Support::Proof;
  }
  std::optional<Sighting> sighting = written;
  if (form == Form::Reduced) {
    // What a case is reduced to may be any crash of a broken engine, unless the file rules that
    // out.
    if ((!known.saysHowItFails() && !isWrongCode) ||
        !mayRepeat(known.subject, written->disagreement, finding.signature.atAnyWidth())) {
      return Support::None;
    }
    sighting = sight(known, finding.engine, form, prober);
    if (!sighting || hasCollapsed(sighting->signature, written->signature)) {
      return Support::None;
    }
  }
  return compare(finding, known, sighting->signature, prober);
}

KnownFindings::Support KnownFindings::compare(const Finding &finding, const KnownCase &known,
                                              const BugSignature &sighted, oracle::Prober &prober) {
  BugSignature own = finding.signature;
  own.causes.clear();
  BugSignature bucket = sighted;
  if (own.shapeKey() == bucket.shapeKey() && !isSameBug(own, bucket)) {
    return Support::Likeness;
  }
  // A place is evidence only if the finding was recorded with these words.
  if (!known.record) {
    own.place = bucket.place = {};
  }
  if (!isSameBug(own, bucket)) {
    return Support::None;
  }
  const bool hasSameOps =
      bucket.shape.empty() ? !bucket.llvmOps.empty() : own.shape.size() == bucket.shape.size();
  if (!bucket.place.empty() || hasSameOps) {
    return Support::Proof;
  }
  // The ops around the known ones, or among so many, may be the cause.
  return confirmRepeat(finding.subject, finding.disagreement, sighted.atAnyWidth(), prober)
             ? Support::Proof
             : Support::Likeness;
}

KnownFindings::Match KnownFindings::match(const Finding &finding, const Lab &lab) {
  if (!finding.signature.causes.empty()) {
    return matchByCause(finding, lab);
  }
  oracle::Prober &prober = lab.prober;
  Match match;
  // A known case may be written by hand, and so be larger than what the reducer makes of it.
  for (const Form form : {Form::AsWritten, Form::Reduced}) {
    for (const KnownCase &known : cases_) {
      match.isLookalike |= known.record && known.record->id == idFor(finding.signature);
      if (!known.covers(finding.engine, finding.signature.culprit) ||
          !known.mayFailAs(finding.engine, finding.disagreement.kind)) {
        continue;
      }
      const Support evidence = weigh(finding, known, form, prober);
      if (evidence == Support::Proof &&
          (!known.isBuiltIn || stockFailsToo(finding.subject, finding.disagreement, prober))) {
        return {&known};
      }
      match.isLookalike |= evidence != Support::None;
    }
  }
  return match;
}

bool KnownFindings::mayMatch(const Finding &finding) const {
  return std::ranges::any_of(cases_, [&](const KnownCase &known) {
    if (!known.covers(finding.engine, known.blame) ||
        !known.mayFailAs(finding.engine, finding.disagreement.kind)) {
      return false;
    }
    // One cause in LLVM may show in any ops.
    const std::unique_lock lock = claim(known);
    return isLlvmItself(finding.engine) ||
           mayRepeat(finding.subject, finding.disagreement,
                     signatureOf(known.subject, finding.disagreement, {}).atAnyWidth());
  });
}

bool KnownFindings::holds(const oracle::Case &subject) const {
  return std::ranges::any_of(cases_, [&](const KnownCase &known) {
    const std::unique_lock lock = claim(known);
    return isSameProgram(known.subject, subject);
  });
}

std::unique_lock<std::mutex> KnownFindings::claim(const KnownCase &known) const {
  return known.subject.llvm ? std::unique_lock(llvmMutex_) : std::unique_lock<std::mutex>();
}

} // namespace lockstep::fuzz
