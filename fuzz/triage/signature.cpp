#include "fuzz/triage/signature.h"

#include "backend/ir/op_table.h"
#include "fuzz/blame/evidence.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/triage/llvm_shape.h"
#include "generators/edit/walk.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

namespace lockstep::fuzz {
namespace {

/// A case that needs more different ops than this needs pressure or distance, not those ops.
constexpr size_t kMostTraits = 6;
constexpr size_t kMostSurroundingTraits = 2;

std::string atAnyLevel(const std::string &engine) { return SpecEdit(engine).withoutLevel().text(); }

bool overlap(const Trait &one, Trait other) {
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
std::vector<oracle::Ability> dispensableTypeOf(const Trait &trait) {
  if (trait.floating && trait.maxBits == kF16.bits()) {
    return {oracle::Ability::F16};
  }
  if (trait.maxBits > kI64.bits()) {
    return {oracle::Ability::WideIntegers};
  }
  if (trait.oddWidth) {
    return {oracle::Ability::OddWidths};
  }
  return trait.vector ? std::vector{oracle::Ability::Vectors} : std::vector<oracle::Ability>();
}

void noteLanes(const Module &module, BugSignature &signature) {
  for (const auto [function, instruction] : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(function);
    std::vector<Value> values = generators::resultsOf(body, instruction);
    values.insert(values.end(), body.operands(instruction).begin(),
                  body.operands(instruction).end());
    for (const Value value : values) {
      if (const Type type = body.type(value); type.isVector()) {
        signature.needsOneLane |= type.lanes() == 1;
        signature.needsOddLanes |= !std::has_single_bit<unsigned>(type.lanes());
      }
    }
  }
}

std::set<std::string_view> opsOf(const BugSignature &signature) {
  std::set<std::string_view> ops;
  for (const Trait &trait : signature.shape) {
    ops.insert(ir::nameOf(trait.op));
  }
  return ops;
}

generators::Profile avoiding(const Trait &trait, const BugSignature &bucket) {
  if (prominenceOf(trait.op) <= Prominence::Control) {
    return {.lacking = dispensableTypeOf(trait)};
  }
  // An odd width is compiled as the next common one, and so shares its bugs.
  const bool coversOdd = !trait.floating && trait.minBits == trait.maxBits;
  const unsigned lowest =
      trait.minBits <= kBitsPerByte ? std::min<unsigned>(trait.minBits, 2) : trait.minBits / 2 + 1;
  generators::Avoidance avoidance{.minBits =
                                      coversOdd ? static_cast<uint8_t>(lowest) : trait.minBits,
                                  .maxBits = std::max(trait.maxBits, bucket.widestBits)};
  std::vector<generators::Avoidance> avoidances;
  for (const Op op : kinOf(trait)) {
    avoidance.op = op;
    avoidance.vector = trait.vector;
    avoidances.push_back(avoidance);
    if (bucket.reachesVectors && !trait.vector) {
      avoidance.vector = true;
      avoidances.push_back(avoidance);
    }
  }
  return {.avoided = std::move(avoidances)};
}

} // namespace

std::string BugSignature::summary() const {
  if (!message.empty()) {
    return place.empty() ? message : fmt::format("{} ({})", message, place);
  }
  if (shape.empty()) {
    return llvmOps.empty() ? "many ops" : llvmOps;
  }
  std::vector<std::string> traits;
  traits.reserve(shape.size());
  for (const Trait &trait : shape) {
    traits.push_back(toString(trait));
  }
  return fmt::format("{}{}{}", fmt::join(traits, ", "), constant.empty() ? "" : " ", constant);
}

std::string BugSignature::key() const {
  if (!causes.empty()) {
    return fmt::format("{} | {}", causes.front().stage, causes.front().site);
  }
  return ordinaryKey.empty() ? shapeKey() : ordinaryKey;
}

std::string BugSignature::shapeKey() const {
  const std::string key = fmt::format("{} | {} | {} | {}", atAnyLevel(engine), oracle::nameOf(kind),
                                      culprit, summary());
  if (!message.empty() && place.empty() && !llvmOps.empty()) {
    return fmt::format("{} | {}", key, llvmOps);
  }
  const bool needsOps = !message.empty() && place.empty() && !shape.empty();
  return needsOps ? fmt::format("{} | {}", key, fmt::join(opsOf(*this), " ")) : key;
}

BugSignature BugSignature::atAnyWidth() const {
  BugSignature wide = *this;
  wide.widestBits = kMaxIntegerBits;
  wide.reachesVectors = true;
  return wide;
}

BugSignature signatureOf(const oracle::Case &reduced, const oracle::Disagreement &disagreement,
                         std::string_view culprit) {
  BugSignature signature{.engine = disagreement.engine,
                         .kind = disagreement.kind,
                         .culprit = std::string(culprit),
                         .message = crashMessage(disagreement),
                         .place = crashPlace(disagreement)};
  const std::optional<Module> imported = reduced.llvm ? importedCode(reduced) : std::nullopt;
  if (reduced.llvm && !imported) {
    signature.llvmOps = listLlvmOps(reduced);
    return signature;
  }
  const Module &module = imported ? *imported : reduced.module;
  signature.shape = traitsOf(module);
  if (signature.shape.size() > kMostTraits) {
    signature.shape.clear();
  }
  noteLanes(module, signature);
  return signature;
}

bool isSameBug(const BugSignature &reduced, const BugSignature &bucket) {
  if (!reduced.causes.empty() && !bucket.causes.empty()) {
    return std::ranges::any_of(reduced.causes, [&](const Cause &own) {
      return std::ranges::any_of(bucket.causes,
                                 [&](const Cause &its) { return isSameCause(own, its); });
    });
  }
  const auto symptoms = [](const BugSignature &each) {
    return std::tie(each.kind, each.culprit, each.message, each.place, each.constant);
  };
  if (symptoms(reduced) != symptoms(bucket) ||
      atAnyLevel(reduced.engine) != atAnyLevel(bucket.engine)) {
    return false;
  }
  if (!bucket.place.empty() || bucket.shape.empty()) {
    return !bucket.place.empty() || (reduced.shape.empty() && reduced.llvmOps == bucket.llvmOps);
  }
  // Words such as "Segmentation fault" come of any cause, so they count only with the same ops.
  if (!bucket.message.empty()) {
    return std::ranges::includes(opsOf(reduced), opsOf(bucket));
  }
  const auto isPresent = [&](const Trait &wanted) {
    return std::ranges::any_of(reduced.shape,
                               [&](const Trait &trait) { return overlap(trait, wanted); });
  };
  return (reduced.needsOneLane || !bucket.needsOneLane) &&
         (reduced.needsOddLanes || !bucket.needsOddLanes) &&
         reduced.shape.size() <= bucket.shape.size() + kMostSurroundingTraits &&
         std::ranges::all_of(bucket.shape, isPresent);
}

generators::Profile profileAvoiding(const BugSignature &bucket, Berth berth) {
  if (bucket.shape.empty()) {
    return {};
  }
  generators::Profile profile;
  if (berth == Berth::Wide) {
    for (Trait trait : bucket.shape) {
      profile.add({.lacking = dispensableTypeOf(trait)});
      trait.minBits = 1;
      trait.vector = false;
      profile.add(avoiding(trait, bucket.atAnyWidth()));
    }
    return profile;
  }
  // Without odd widths there are no odd lane counts either, and all else can stay.
  if (bucket.needsOddLanes || bucket.needsOneLane) {
    return {.lacking = {oracle::Ability::OddWidths}};
  }
  // The bug needs all of its ops, so leaving out the one that is missed least is enough.
  const auto unusual =
      std::ranges::find_if(bucket.shape, [](const Trait &each) { return !isEveryday(each.op); });
  return avoiding(unusual == bucket.shape.end() ? bucket.shape.front() : *unusual, bucket);
}

} // namespace lockstep::fuzz
