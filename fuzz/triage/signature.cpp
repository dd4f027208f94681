#include "fuzz/triage/signature.h"

#include "fuzz/reduce/crash_message.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace lockstep::fuzz {
namespace {

/// A case that needs more different ops than this needs pressure or distance, not those ops.
constexpr size_t kMostFeatures = 6;
constexpr size_t kMostSurroundingFeatures = 2;

bool overlap(const Feature &one, Feature other) {
  const bool shareWidth = one.minBits <= other.maxBits && other.minBits <= one.maxBits;
  other.minBits = one.minBits;
  other.maxBits = one.maxBits;
  return shareWidth && one == other;
}

/// Programs can hardly do without these, so they are the last to be avoided.
bool isEveryday(Op op) {
  constexpr std::array kEveryday = {Op::Add, Op::Sub,  Op::And,   Op::Or,
                                    Op::Xor, Op::ICmp, Op::Select};
  return std::ranges::count(kEveryday, op) != 0;
}

/// No program does without calls and branches, so a bug in one is avoided by its type, if at all.
std::vector<oracle::Ability> dispensableTypeOf(const Feature &feature) {
  if (feature.floating && feature.maxBits == kF16.bits()) {
    return {oracle::Ability::F16};
  }
  if (feature.maxBits > kI64.bits()) {
    return {oracle::Ability::WideIntegers};
  }
  if (feature.oddWidth) {
    return {oracle::Ability::OddWidths};
  }
  return feature.vector ? std::vector{oracle::Ability::Vectors} : std::vector<oracle::Ability>();
}

} // namespace

std::string BugSignature::summary() const {
  if (!message.empty()) {
    return message;
  }
  if (shape.empty()) {
    return "many ops";
  }
  std::vector<std::string> features;
  features.reserve(shape.size());
  for (const Feature &feature : shape) {
    features.push_back(toString(feature));
  }
  return fmt::format("{}", fmt::join(features, ", "));
}

std::string BugSignature::key() const {
  return fmt::format("{} | {} | {} | {}", engine, oracle::nameOf(kind), culprit, summary());
}

BugSignature signatureOf(const oracle::Case &reduced, const oracle::Disagreement &disagreement,
                         std::string_view culprit) {
  BugSignature signature{.engine = disagreement.engine,
                         .kind = disagreement.kind,
                         .culprit = std::string(culprit),
                         .message = crashMessage(disagreement),
                         .shape = featuresOf(reduced.module)};
  if (signature.shape.size() > kMostFeatures) {
    signature.shape.clear();
  }
  return signature;
}

bool belongsTo(const BugSignature &reduced, const BugSignature &bucket) {
  if (reduced.engine != bucket.engine || reduced.culprit != bucket.culprit) {
    return false;
  }
  const bool failsAlike = reduced.kind == bucket.kind && reduced.message == bucket.message;
  if (failsAlike && (!bucket.message.empty() || reduced.shape == bucket.shape)) {
    return true;
  }
  // An op that is lowered to nonsense trips each of its users in another way.
  const bool tripsUser = reduced.kind == oracle::FindingKind::CompilerCrash &&
                         reduced.shape.size() > bucket.shape.size();
  if (!failsAlike && !tripsUser) {
    return false;
  }
  const auto isPresent = [&](const Feature &wanted) {
    return std::ranges::any_of(reduced.shape,
                               [&](const Feature &feature) { return overlap(feature, wanted); });
  };
  return !bucket.shape.empty() &&
         reduced.shape.size() <= bucket.shape.size() + kMostSurroundingFeatures &&
         std::ranges::all_of(bucket.shape, isPresent);
}

generators::Profile profileAvoiding(const BugSignature &bucket) {
  if (bucket.shape.empty()) {
    return {};
  }
  // The bug needs all of its ops, so leaving out the one that is missed least is enough.
  const auto unusual =
      std::ranges::find_if(bucket.shape, [](const Feature &each) { return !isEveryday(each.op); });
  const Feature &feature = unusual == bucket.shape.end() ? bucket.shape.front() : *unusual;
  if (prominenceOf(feature.op) <= Prominence::Control) {
    return {.lacking = dispensableTypeOf(feature)};
  }
  // An odd width is compiled as the next common one, and so shares its bugs.
  const bool coversOdd = !feature.floating && feature.minBits == feature.maxBits;
  const unsigned lowest = feature.minBits <= kBitsPerByte ? std::min<unsigned>(feature.minBits, 2)
                                                          : feature.minBits / 2 + 1;
  generators::Avoidance avoidance{.minBits =
                                      coversOdd ? static_cast<uint8_t>(lowest) : feature.minBits,
                                  .maxBits = std::max(feature.maxBits, bucket.widestBits)};
  std::vector<generators::Avoidance> avoidances;
  for (const Op op : kinOf(feature)) {
    avoidance.op = op;
    avoidance.vector = feature.vector;
    avoidances.push_back(avoidance);
    if (bucket.reachesVectors && !feature.vector) {
      avoidance.vector = true;
      avoidances.push_back(avoidance);
    }
  }
  return {.avoided = std::move(avoidances)};
}

} // namespace lockstep::fuzz
