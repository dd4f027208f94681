#include "backend/ir/bits.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/retyped_case.h"
#include "fuzz/reduce/slices.h"
#include "fuzz/reduce/stand_ins.h"
#include "fuzz/triage/llvm_shape.h"
#include "fuzz/triage/signature.h"
#include "generators/edit/compact.h"
#include "generators/mutate/inputs.h"
#include "oracle/case/llvm_case.h"
#include "oracle/formats/llvm_import.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace lockstep::fuzz {
namespace {

using oracle::Probe;

/// Room for a bucket's ops and the casts between them.
constexpr unsigned kSliceDepth = 4;

/// Reduction takes lanes, width, constants and flags away, so a suspect may have more of each.
bool isSuspect(const Trait &seen, const Trait &trait, const BugSignature &bucket) {
  if (!bucket.message.empty()) {
    return seen.op == trait.op;
  }
  const unsigned widest = std::max(trait.maxBits, bucket.widestBits);
  const unsigned bits = trait.oddWidth ? seen.maxBits : commonWidthFor(seen.maxBits);
  const bool sameLanes = seen.vector == trait.vector || (seen.vector && bucket.reachesVectors);
  return seen.op == trait.op && seen.variant == trait.variant && sameLanes &&
         seen.floating == trait.floating && bits >= trait.minBits && bits <= widest &&
         (seen.oddWidth || !trait.oddWidth) && (seen.hasConstant || !trait.hasConstant) &&
         (seen.hasFlags || !trait.hasFlags);
}

/// The position of an instruction's only constant operand, if that is an integer.
std::optional<size_t> loneConstantOf(const ir::Body &body, Value instruction) {
  const auto operands = body.operands(instruction);
  const auto isConstant = [&](Value operand) { return body.isConstant(operand); };
  const auto found = std::ranges::find_if(operands, isConstant);
  if (std::ranges::count_if(operands, isConstant) != 1 || !body.type(*found).isInteger()) {
    return std::nullopt;
  }
  return found - operands.begin();
}

std::string numberIn(const ir::Body &body, Value constant) {
  return fmt::format("{}", ir::asSigned(body.bits(constant), body.type(constant).bits()));
}

bool holdsConstant(const ir::Body &body, Value instruction, const BugSignature &bucket) {
  const auto isIt = [&](Value operand) {
    return body.isConstant(operand) && numberIn(body, operand) == bucket.constant;
  };
  return bucket.constant.empty() || std::ranges::any_of(body.operands(instruction), isIt);
}

/// None unless every trait of the bucket is there.
std::set<Site> findSuspects(const Module &module, const BugSignature &bucket) {
  std::set<Site> suspects;
  std::set<Trait> found;
  for (const Site site : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(site.function);
    const Trait seen = traitOf(body, site.value);
    for (const Trait &trait : bucket.shape) {
      if (trait == kPreemptableSymbol
              ? usesPreemptableSymbol(module, body, site.value)
              : isSuspect(seen, trait, bucket) && holdsConstant(body, site.value, bucket)) {
        suspects.insert(site);
        found.insert(trait);
      }
    }
  }
  return found.size() == bucket.shape.size() ? suspects : std::set<Site>{};
}

/// Probes whatever of a variation is valid and defined.
Probe probeVariation(oracle::Case variation, const oracle::Disagreement &disagreement,
                     const oracle::ReferenceLimits &limits, oracle::Prober &prober) {
  generators::compact(variation, generators::allSymbols(variation.module));
  if (!verify(variation.module)) {
    return {.status = Probe::Status::Rejected};
  }
  const uint64_t steps = oracle::answerDefinedCalls(variation, limits).steps;
  if (variation.calls.empty()) {
    return {.status = Probe::Status::Rejected};
  }
  return prober.probe(
      variation, disagreement.engine,
      {.hangSeconds = patienceFor(disagreement.kind, variation, steps), .limits = limits});
}

bool repeats(const Probe &probe, const oracle::Disagreement &disagreement) {
  return probe.status == Probe::Status::Failed && failsAlike(probe.disagreement, disagreement);
}

/// Whether the case has the lanes that the bucket's reduction could not do without.
bool hasNeededLanes(const oracle::Case &subject, const BugSignature &bucket) {
  if (!bucket.needsOneLane && !bucket.needsOddLanes) {
    return true;
  }
  const BugSignature own = signatureOf(subject, {}, {});
  return (own.needsOneLane || !bucket.needsOneLane) && (own.needsOddLanes || !bucket.needsOddLanes);
}

oracle::Case replaceSuspects(oracle::Case subject, const std::set<Site> &suspects,
                             const oracle::ReferenceLimits &limits) {
  const Module module = subject.module;
  const Trace trace(module, subject.calls, limits);
  std::vector<Site> removable(suspects.begin(), suspects.end());
  std::erase_if(removable, [&](Site site) { return !hasStandIn(module, trace, site); });
  replaceByObserved(subject, trace, removable, StandIn::Argument, false);
  return subject;
}

struct Retold {
  oracle::Case subject;
  oracle::Disagreement disagreement;
};

/// The experiments here edit our own IR. They say something of an LLVM case only if its import goes
/// wrong in the very same way.
std::optional<Retold> retell(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                             oracle::Prober &prober) {
  if (!subject.llvm) {
    return Retold{subject, disagreement};
  }
  Result<oracle::Case> imported = oracle::importCase(failingPart(subject, disagreement));
  if (!imported || isHang(disagreement.kind)) {
    return std::nullopt;
  }
  const Probe probe = prober.probe(*imported, disagreement.engine, {});
  if (!repeats(probe, disagreement) || (disagreement.kind == oracle::FindingKind::WrongCode &&
                                        probe.disagreement.got != disagreement.got)) {
    return std::nullopt;
  }
  return Retold{*std::move(imported), probe.disagreement};
}

bool holdsSuspects(const oracle::Case &subject, const BugSignature &bucket) {
  const std::optional<Module> imported = subject.llvm ? importedCode(subject) : std::nullopt;
  return (imported || !subject.llvm) &&
         !findSuspects(imported ? *imported : subject.module, bucket).empty() &&
         hasNeededLanes(subject, bucket);
}

} // namespace

oracle::Case failingPart(oracle::Case subject, const oracle::Disagreement &disagreement) {
  if (disagreement.call && subject.calls[*disagreement.call].race == 0) {
    subject.calls = {subject.calls[*disagreement.call]};
    if (subject.llvm) {
      return oracle::cutOut(subject, subject.calls.front().function).value_or(subject);
    }
    generators::compact(subject, generators::usedSymbols(subject));
  }
  return subject;
}

void measureConstant(BugSignature &bucket, const oracle::Case &subject,
                     const oracle::Disagreement &disagreement, oracle::Prober &prober) {
  if (bucket.shape.size() != 1 || bucket.shape.front().vector || !bucket.message.empty() ||
      !bucket.shape.front().hasConstant || isHang(disagreement.kind) ||
      prominenceOf(bucket.shape.front().op) != Prominence::Computation) {
    return;
  }
  const std::optional<Retold> retold = retell(subject, disagreement, prober);
  if (!retold) {
    return;
  }
  const oracle::Case &reduced = retold->subject;
  const std::set<Site> suspects = findSuspects(reduced.module, bucket);
  const auto answers = oracle::answer(reduced);
  if (suspects.size() != 1 || !answers) {
    return;
  }
  const auto [function, instruction] = *suspects.begin();
  const ir::Body &body = reduced.module.body(function);
  const std::optional<size_t> position = loneConstantOf(body, instruction);
  if (!position) {
    return;
  }
  const Value constant = body.operand(instruction, *position);
  const Type type = body.type(constant);
  const Bits bits = body.bits(constant);
  const auto failsWith = [&](Bits neighbour) {
    oracle::Case variation = reduced;
    ir::Body &edited = variation.module.body(function);
    const Value other = edited.constant(type, neighbour);
    if (edited.bits(other) == bits) {
      return false;
    }
    edited.setOperand(instruction, *position, other);
    generators::Random random(0);
    generators::addInputs(variation, random);
    return repeats(probeVariation(variation, disagreement, limitsAfter(answers->steps), prober),
                   disagreement);
  };
  // A rule for a family of constants takes in the next power of two, or of two and one, at least.
  const std::array neighbours{bits + 1, bits - 1, 2 * bits, bits / 2, 2 * bits + 1, 2 * bits - 1};
  if (std::ranges::none_of(neighbours, failsWith)) {
    bucket.constant = numberIn(body, constant);
  }
}

void measureReach(BugSignature &bucket, const oracle::Case &subject,
                  const oracle::Disagreement &disagreement, oracle::Prober &prober) {
  if (bucket.shape.empty() || bucket.shape.front().maxBits == 0) {
    return;
  }
  const std::optional<Retold> retold = retell(subject, disagreement, prober);
  if (!retold) {
    return;
  }
  const oracle::Case &reduced = retold->subject;
  const auto answers = oracle::answer(reduced);
  if (!answers) {
    return;
  }
  const auto failsAs = [&](const generators::Retyping &retyping) {
    const oracle::Case retyped = retypedCase(reduced, retyping, generators::Carry::Landmark);
    return repeats(probeVariation(retyped, disagreement, limitsAfter(answers->steps), prober),
                   disagreement);
  };
  const Trait &trait = std::ranges::max(bucket.shape, {}, &Trait::maxBits);
  constexpr unsigned kLanes = 4;
  bucket.reachesVectors = !trait.vector && failsAs({.fromLanes = 0, .toLanes = kLanes});
  if (trait.minBits != trait.maxBits) {
    return;
  }
  const auto typeOf = trait.floating ? Type::floating : Type::integer;
  for (unsigned bits = commonWidthFor(trait.maxBits + 1); typeOf(bits).isValid(); bits *= 2) {
    if (!failsAs({.fromElement = typeOf(trait.maxBits), .toElement = typeOf(bits)})) {
      break;
    }
    bucket.widestBits = static_cast<uint8_t>(bits);
  }
}

bool mayRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
               const BugSignature &bucket) {
  return disagreement.engine == bucket.engine && disagreement.kind == bucket.kind &&
         crashMessage(disagreement) == bucket.message && crashPlace(disagreement) == bucket.place &&
         (!bucket.place.empty() || holdsSuspects(subject, bucket));
}

bool confirmRepeat(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                   const BugSignature &bucket, oracle::Prober &prober) {
  if (!mayRepeat(subject, disagreement, bucket)) {
    return false;
  }
  if (!bucket.place.empty()) {
    return true;
  }
  const std::optional<Retold> retold = retell(subject, disagreement, prober);
  if (!retold) {
    return false;
  }
  const oracle::Case failing = failingPart(retold->subject, retold->disagreement);
  const Module &module = failing.module;
  const std::set<Site> suspects = findSuspects(module, bucket);
  const auto answers = oracle::answer(failing);
  if (suspects.empty() || !answers) {
    return false;
  }
  const oracle::ReferenceLimits limits = limitsAfter(answers->steps);

  // Without this, any wrong value that merely flowed through a suspect would pass for a repeat.
  const auto isRoot = [&](Site site) { return suspects.contains(site); };
  const auto isPart = [&](Site site) {
    const Op op = module.body(site.function).op(site.value);
    return isRoot(site) || prominenceOf(op) < Prominence::Computation;
  };
  oracle::Case alone = sliceOut(module, failing.calls, limits, {kSliceDepth, isRoot, isPart});
  alone.drawn = subject.drawn;
  if (!alone.calls.empty() &&
      !repeats(probeVariation(alone, disagreement, limits, prober), disagreement)) {
    return false;
  }

  const oracle::Case without = replaceSuspects(failing, suspects, limits);
  return probeVariation(without, disagreement, limits, prober).status == Probe::Status::Passed;
}

std::optional<oracle::Case> withoutSuspects(const oracle::Case &subject,
                                            const oracle::Disagreement &disagreement,
                                            const BugSignature &bucket, oracle::Prober &prober) {
  const std::optional<Retold> retold = retell(subject, disagreement, prober);
  if (!retold) {
    return std::nullopt;
  }
  // After a wrong value the other calls are still judged, and after a crash they are not.
  const bool othersRan = disagreement.kind == oracle::FindingKind::WrongCode;
  const oracle::Case part =
      othersRan ? failingPart(retold->subject, retold->disagreement) : retold->subject;
  const std::set<Site> suspects = findSuspects(part.module, bucket);
  const auto answers = oracle::answer(part);
  if (suspects.empty() || !answers || !answers->races.empty()) {
    return std::nullopt;
  }
  const oracle::ReferenceLimits limits = limitsAfter(answers->steps);
  oracle::Case rest = replaceSuspects(part, suspects, limits);
  generators::compact(rest, generators::allSymbols(rest.module));
  if (!verify(rest.module) || findSuspects(rest.module, bucket).size() == suspects.size()) {
    return std::nullopt;
  }
  oracle::answerDefinedCalls(rest, limits);
  return rest.calls.empty() ? std::nullopt : std::optional(std::move(rest));
}

} // namespace lockstep::fuzz
