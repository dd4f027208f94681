#include "fuzz/triage/ledger.h"

#include "generators/generator.h"

#include <algorithm>
#include <tuple>

namespace lockstep::fuzz {
namespace {

bool isSimpler(const Finding &one, const Finding &other) {
  return std::tuple(one.signature.shape.size(), one.id) <
         std::tuple(other.signature.shape.size(), other.id);
}

bool isSmaller(const Finding &one, const Finding &other) {
  return std::tuple(one.instructions(), one.position) <
         std::tuple(other.instructions(), other.position);
}

} // namespace

void Ledger::considerAbsorbing(Bucket &bucket, const Bucket &other) {
  const Finding &best = (bucket.absorber != nullptr ? *bucket.absorber : bucket).smallest;
  if (isSimpler(other.smallest, best) && bucket.smallest.known == other.smallest.known &&
      isSameBug(bucket.smallest.signature, other.smallest.signature)) {
    bucket.absorber = &other;
  }
}

const std::string &Ledger::bugOf(const Bucket &bucket) {
  return bucket.absorber != nullptr ? bugOf(*bucket.absorber) : bucket.smallest.id;
}

Ledger::Entry Ledger::add(Finding finding, double seconds) {
  const std::scoped_lock lock(mutex_);
  const auto [place, isFirst] = buckets_.try_emplace(finding.id);
  Bucket &bucket = place->second;
  ++bucket.count;
  // A finding that is not known must never count towards one that is.
  const bool displacesKnown = !isFirst && bucket.smallest.known && !finding.known;
  bool isSmallest = isFirst || displacesKnown;
  if (isSmallest) {
    bucket.absorber = nullptr;
    for (auto &[id, other] : buckets_) {
      other.absorber = other.absorber == &bucket ? nullptr : other.absorber;
    }
    bucket.smallest = std::move(finding);
    bucket.firstSeconds = seconds;
    for (auto &[id, other] : buckets_) {
      considerAbsorbing(bucket, other);
      considerAbsorbing(other, bucket);
    }
  } else if (finding.known == bucket.smallest.known && isSmaller(finding, bucket.smallest)) {
    bucket.smallest = std::move(finding);
    isSmallest = true;
  }
  const bool standsAlone = bucket.absorber == nullptr;
  return {bugOf(bucket), standsAlone && (isFirst || displacesKnown), standsAlone && isSmallest};
}

void Ledger::countRepeat(const std::string &id) {
  const std::scoped_lock lock(mutex_);
  ++buckets_.at(id).count;
}

void Ledger::setFolder(const std::string &id, std::string dir) {
  const std::scoped_lock lock(mutex_);
  buckets_.at(id).dir = std::move(dir);
}

bool Ledger::has(const std::string &id) const {
  const std::scoped_lock lock(mutex_);
  return buckets_.contains(id);
}

bool Ledger::wouldKeep(const Finding &finding) const {
  const std::scoped_lock lock(mutex_);
  const auto bucket = buckets_.find(finding.id);
  return bucket == buckets_.end() || isSmaller(finding, bucket->second.smallest);
}

std::string Ledger::bugOf(const std::string &id) const {
  const std::scoped_lock lock(mutex_);
  return bugOf(buckets_.at(id));
}

bool Ledger::hasNewBugIn(const std::string &engine) const {
  return std::ranges::any_of(rows(), [&](const FindingRow &row) {
    return row.engine == engine && !row.known && !row.flaky;
  });
}

Finding Ledger::smallest(const std::string &id) const {
  const std::scoped_lock lock(mutex_);
  return buckets_.at(id).smallest;
}

std::vector<Ledger::Suspect> Ledger::suspects(const oracle::Case &subject,
                                              const oracle::Disagreement &disagreement) const {
  std::vector<Suspect> suspects;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto &[id, bucket] : buckets_) {
      if (bucket.smallest.remark.empty() && bucket.absorber == nullptr) {
        const Finding &finding = bucket.smallest;
        suspects.push_back({id, finding.signature, finding.known, finding.cost});
      }
    }
    std::ranges::sort(suspects, std::greater(), [&](const Suspect &each) {
      return std::tie(buckets_.at(each.id).count, each.id);
    });
  }
  std::erase_if(suspects, [&](const Suspect &each) {
    return !mayRepeat(subject, disagreement, each.signature);
  });
  return suspects;
}

std::string Ledger::steering(Berth berth) const {
  generators::Profile profile;
  for (const FindingRow &row : rows()) {
    if (row.count < 2 || row.flaky) {
      continue;
    }
    const std::scoped_lock lock(mutex_);
    profile.add(profileAvoiding(buckets_.at(row.id).smallest.signature, berth));
  }
  return generators::formatProfile(profile);
}

std::vector<FindingRow> Ledger::rows() const {
  const std::scoped_lock lock(mutex_);
  std::vector<FindingRow> rows;
  for (const auto &[id, bucket] : buckets_) {
    if (const Finding &finding = bucket.smallest; bucket.absorber == nullptr) {
      rows.push_back({.id = id,
                      .title = finding.title(),
                      .kind = finding.disagreement.kind,
                      .engine = finding.disagreement.engine,
                      .blame = finding.blame.culprit,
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
  }
  std::ranges::sort(rows, {}, [](const FindingRow &row) { return std::tie(row.known, row.id); });
  return rows;
}

} // namespace lockstep::fuzz
