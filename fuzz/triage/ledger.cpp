#include "fuzz/triage/ledger.h"

#include "generators/generator.h"
#include "oracle/formats/llvm_fit.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>

namespace lockstep::fuzz {
namespace {

/// Each is tried on every disagreement.
constexpr size_t kMostSignatures = 24;

bool isSmaller(const Finding &one, const Finding &other) {
  const auto sizeOf = [](const Finding &each) {
    return std::tuple(!each.unusualTypes.empty(), each.instructions(), each.position);
  };
  return sizeOf(one) < sizeOf(other);
}

std::vector<oracle::Ability> waysOfCallingIn(const oracle::Case &reduced) {
  using enum oracle::Ability;
  std::vector ways{MustTail, Variadic, ByValue};
  std::erase_if(ways, [&](oracle::Ability way) {
    return !oracle::firstAvoidedIn(reduced, {.lacking = {way}});
  });
  return ways;
}

} // namespace

bool Ledger::areOneBug(const Bucket &bucket, const Bucket &other) {
  const auto isOthers = [&](const BugSignature &own) {
    return llvm::any_of(other.signatures,
                        [&](const BugSignature &its) { return isSameBug(own, its); });
  };
  const std::string &entry = bucket.smallest.knownAs;
  return bucket.smallest.known == other.smallest.known &&
         ((!entry.empty() && entry == other.smallest.knownAs) ||
          llvm::any_of(bucket.signatures, isOthers));
}

void Ledger::considerAbsorbing(Bucket &bucket, const Bucket &other) {
  const Bucket &best = bucket.absorber != nullptr ? *bucket.absorber : bucket;
  if (other.rank < best.rank && areOneBug(bucket, other)) {
    bucket.absorber = &other;
  }
}

const std::string &Ledger::bugOf(const Bucket &bucket) {
  return bucket.absorber != nullptr ? bugOf(*bucket.absorber) : bucket.smallest.id;
}

void Ledger::note(Bucket &bucket, const Finding &finding) {
  const Rank rank{!finding.unusualTypes.empty(), finding.signature.shape.size(), finding.id};
  bucket.rank = bucket.signatures.empty() ? rank : std::min(bucket.rank, rank);
  llvm::for_each(finding.engines(),
                 [&](const std::string &engine) { bucket.engines.insert(engine); });
  const auto same = llvm::find_if(bucket.signatures, [&](const BugSignature &each) {
    return each.engine == finding.signature.engine &&
           each.shapeKey() == finding.signature.shapeKey();
  });
  if (same == bucket.signatures.end() && bucket.signatures.size() < kMostSignatures) {
    bucket.signatures.push_back(finding.signature);
  }
}

Ledger::Entry Ledger::add(Finding finding, double seconds) {
  const std::scoped_lock lock(mutex_);
  const auto [place, isFirst] = buckets_.try_emplace(finding.id);
  Bucket &bucket = place->second;
  ++bucket.count;
  // A finding that is not known must never count towards one that is.
  const bool displacesKnown = !isFirst && bucket.smallest.known && !finding.known;
  const bool startsAnew = isFirst || displacesKnown;
  if (startsAnew) {
    for (auto &[id, other] : buckets_) {
      other.absorber = other.absorber == &bucket ? nullptr : other.absorber;
    }
    bucket = {.count = bucket.count, .firstSeconds = seconds, .dir = bucket.dir};
  } else if (finding.known != bucket.smallest.known) {
    return {bugOf(bucket)};
  }
  note(bucket, finding);
  const bool isSmallest = startsAnew || isSmaller(finding, bucket.smallest);
  if (isSmallest) {
    bucket.waysOfCalling = waysOfCallingIn(finding.subject);
    bucket.smallest = std::move(finding);
  }
  const bool wasAbsorbed = std::exchange(bucket.absorber, nullptr) != nullptr;
  for (auto &[id, other] : buckets_) {
    considerAbsorbing(bucket, other);
    considerAbsorbing(other, bucket);
  }
  const bool standsAlone = bucket.absorber == nullptr;
  const bool absorbsAny =
      llvm::any_of(buckets_, [&](const auto &each) { return each.second.absorber == &bucket; });
  return {bugOf(bucket), standsAlone && startsAnew && !absorbsAny,
          standsAlone && (isSmallest || wasAbsorbed)};
}

void Ledger::countRepeat(const std::string &id, const std::string &engine) {
  const std::scoped_lock lock(mutex_);
  ++buckets_.at(id).count;
  buckets_.at(id).engines.insert(engine);
}

void Ledger::chargeRepeat(const std::string &id, double seconds) {
  const std::scoped_lock lock(mutex_);
  buckets_.at(id).secondsOfRepeats += seconds;
}

void Ledger::setFolder(const std::string &id, std::string dir) {
  const std::scoped_lock lock(mutex_);
  buckets_.at(id).dir = std::move(dir);
}

bool Ledger::has(const std::string &id) const {
  const std::scoped_lock lock(mutex_);
  return buckets_.contains(id);
}

bool Ledger::holdsAnotherCause(const Finding &finding) const {
  const std::scoped_lock lock(mutex_);
  const auto bucket = buckets_.find(finding.id);
  const auto isSame = [&](const BugSignature &each) { return isSameBug(finding.signature, each); };
  return !finding.signature.causes.empty() && bucket != buckets_.end() &&
         llvm::none_of(bucket->second.signatures, isSame);
}

bool Ledger::wouldKeep(const Finding &finding) const {
  const std::scoped_lock lock(mutex_);
  const auto bucket = buckets_.find(finding.id);
  const auto hasItsShape = [&](const BugSignature &each) {
    return each.engine == finding.signature.engine &&
           each.shapeKey() == finding.signature.shapeKey();
  };
  return bucket == buckets_.end() || isSmaller(finding, bucket->second.smallest) ||
         llvm::none_of(bucket->second.signatures, hasItsShape);
}

std::string Ledger::bugOf(const std::string &id) const {
  const std::scoped_lock lock(mutex_);
  return bugOf(buckets_.at(id));
}

bool Ledger::hasNewBugIn(const std::string &engine) const {
  const std::scoped_lock lock(mutex_);
  return llvm::any_of(llvm::make_second_range(buckets_), [&](const Bucket &bucket) {
    return bucket.engines.contains(engine) && !bucket.smallest.known && !bucket.smallest.flaky;
  });
}

Finding Ledger::smallest(const std::string &id) const {
  const std::scoped_lock lock(mutex_);
  return buckets_.at(id).smallest;
}

std::vector<const BugSignature *> Ledger::hintsIn(const Bucket &bucket) {
  std::vector<const BugSignature *> hints;
  for (const BugSignature &signature : bucket.signatures) {
    // A shape that was absorbed is only another with more around it.
    if (bucket.smallest.remark.empty() &&
        (bucket.absorber == nullptr || !signature.causes.empty())) {
      hints.push_back(&signature);
    }
  }
  return hints;
}

std::vector<Ledger::Suspect> Ledger::suspects(const oracle::Case &subject,
                                              const oracle::Disagreement &disagreement) const {
  std::vector<Suspect> suspects;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto &[id, bucket] : buckets_) {
      for (const BugSignature *hint : hintsIn(bucket)) {
        suspects.push_back({id, *hint, bucket.smallest.known, bucket.smallest.cost,
                            bucket.engines.contains(disagreement.engine)});
      }
    }
    std::ranges::sort(suspects, std::greater(), [&](const Suspect &each) {
      return std::tie(buckets_.at(each.id).count, each.id);
    });
  }
  std::set<std::string> tried;
  std::erase_if(suspects, [&](Suspect &each) {
    // Its cause will show whether another engine has the same bug.
    if (!each.signature.causes.empty()) {
      each.signature.engine = disagreement.engine;
    }
    return !mayRepeat(subject, disagreement, each.signature) ||
           !tried.insert(each.id + each.signature.summary()).second;
  });
  return suspects;
}

oracle::Profile Ledger::steering(llvm::function_ref<std::optional<Berth>(double)> berthFor) const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, double> seconds;
  for (const auto &[id, bucket] : buckets_) {
    seconds[bugOf(bucket)] += bucket.secondsOfRepeats;
  }
  generators::Profile profile;
  for (const auto &[id, bucket] : buckets_) {
    if (const std::optional<Berth> berth = berthFor(seconds.at(bugOf(bucket)))) {
      for (const BugSignature *hint : hintsIn(bucket)) {
        profile.add(profileAvoiding(*hint, *berth));
      }
      profile.add({.lacking = bucket.waysOfCalling});
    }
  }
  return profile;
}

std::vector<FindingRow> Ledger::rows() const {
  const std::scoped_lock lock(mutex_);
  std::vector<FindingRow> rows;
  for (const auto &[id, bucket] : buckets_) {
    if (const Finding &finding = bucket.smallest; bucket.absorber == nullptr) {
      rows.push_back({.id = id,
                      .title = finding.title,
                      .kind = finding.disagreement.kind,
                      .engine = finding.disagreement.engine,
                      .blame = finding.blame.culprit,
                      .unusualTypes = finding.unusualTypes,
                      .known = finding.known,
                      .flaky = finding.flaky,
                      .link = finding.link,
                      .instructions = finding.instructions(),
                      .dir = bucket.dir,
                      .firstSeconds = bucket.firstSeconds});
    }
  }
  for (const auto &[id, bucket] : buckets_) {
    FindingRow &row = *std::ranges::lower_bound(rows, bugOf(bucket), {}, &FindingRow::id);
    row.count += bucket.count;
    row.firstSeconds = std::min(row.firstSeconds, bucket.firstSeconds);
    row.otherEngines.insert(bucket.engines.begin(), bucket.engines.end());
    row.otherEngines.erase(row.engine);
  }
  std::ranges::sort(rows, {}, [](const FindingRow &row) {
    return std::tuple(row.known, row.flaky, !row.unusualTypes.empty(), std::string_view(row.id));
  });
  return rows;
}

} // namespace lockstep::fuzz
