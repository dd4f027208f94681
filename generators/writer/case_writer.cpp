#include "generators/writer/case_writer.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "generators/edit/compact.h"
#include "generators/values/patterns.h"
#include "oracle/reference/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr uint8_t kUnwrittenByte = 0xa5;
constexpr unsigned kMaxRepairRounds = 8;
/// For a function that may not end, of which many calls have to be tried.
constexpr oracle::ReferenceLimits kShortRun{.steps = 600};

Dialect drawDialect(Random &random) {
  // Bugs in the types that front ends emit are the ones that users meet.
  if (random.oneIn(2)) {
    return {.oddLaneCounts = random.oneIn(4)};
  }
  return {.oddWidths = !random.oneIn(3),
          .wideIntegers = random.oneIn(2),
          .halves = random.oneIn(2),
          .preemptableSymbols = random.oneIn(4),
          .oddLaneCounts = !random.oneIn(3),
          .oddLaneTypes = random.oneIn(3)};
}

Dialect keepInside(Dialect dialect, const Profile &profile) {
  using enum oracle::Ability;
  dialect.oddWidths &= !profile.lacks(OddWidths);
  // A mask may be cast to an integer with a bit for each lane.
  dialect.oddLaneCounts &= !profile.lacks(OddWidths);
  dialect.wideIntegers &= !profile.lacks(WideIntegers);
  dialect.halves &= !profile.lacks(F16);
  dialect.vectors = !profile.lacks(Vectors);
  return dialect;
}

/// Takes the poison flags off each instruction that is poison in some anchor, with no poison among
/// its operands. Returns whether there was any.
bool dropBrokenFlags(Module &module, std::span<const Subject> subjects) {
  using Site = std::pair<FunctionId, Value>;
  std::vector<Site> broken;
  std::vector<Site> poisoned;
  const oracle::Observer observer = [&](FunctionId id, Value value, const oracle::Known &result) {
    if (!result.hasPoison()) {
      return;
    }
    const ir::Body &body = std::as_const(module).body(id);
    const bool inherited = std::ranges::any_of(body.operands(value), [&](Value operand) {
      return std::ranges::find(poisoned, Site{id, operand}) != poisoned.end();
    });
    if (std::ranges::find(poisoned, Site{id, value}) == poisoned.end()) {
      poisoned.emplace_back(id, value);
    }
    if (!inherited && (body.details(value).flags & ~kVolatile) != 0) {
      broken.emplace_back(id, value);
    }
  };
  oracle::Reference reference(module, kGeneratedLimits);
  for (const Subject &subject : subjects) {
    for (const oracle::Call &anchor : subject.anchors) {
      poisoned.clear();
      std::ignore = reference.run(anchor, observer);
    }
  }
  for (const auto &[function, value] : broken) {
    Details details = module.body(function).details(value);
    details.flags &= kVolatile;
    module.body(function).setDetails(value, details);
  }
  return !broken.empty();
}

/// Those that end, or none if these all come to the same: then what ends is an early way out, and
/// the rest of the function would be compiled for nothing.
void keepTellingCalls(std::vector<oracle::Call> &calls, oracle::Reference &reference) {
  std::optional<oracle::Expectation> first;
  bool differ = false;
  std::erase_if(calls, [&](const oracle::Call &call) {
    const auto outcome = reference.run(call);
    if (outcome && !first) {
      first = *outcome;
    }
    differ = differ || (outcome && *outcome != *first);
    return !outcome;
  });
  if (!differ) {
    calls.clear();
  }
}

} // namespace

Dialect Dialect::withUsualWidths() const {
  Dialect usual = *this;
  usual.oddWidths = usual.wideIntegers = false;
  return usual;
}

CaseWriter::CaseWriter(Random &random, const Profile &profile)
    : random_(random), profile_(profile), dialect_(keepInside(drawDialect(random), profile)) {}

GlobalId CaseWriter::addGlobal(Type element, uint32_t count, uint16_t alignment) {
  return addGlobal(element, count, alignment, [&] {
    return random_.oneIn(2) ? uniformPattern(random_, element) : specialPattern(random_, element);
  });
}

GlobalId CaseWriter::addGlobal(Type element, uint32_t count, uint16_t alignment,
                               llvm::function_ref<Bits()> drawElement) {
  Global global{.name = fmt::format("g{}", module().globalCount()),
                .alignment = alignment,
                .element = element};
  for (uint32_t index = 0; index < count; ++index) {
    const Bits bits = drawElement();
    for (unsigned byte = 0; byte < ir::naturalAlignment(element); ++byte) {
      global.bytes.push_back(static_cast<uint8_t>(bits >> (byte * kBitsPerByte)));
    }
  }
  global.dsoLocal = !dialect_.preemptableSymbols || random_.oneIn(2);
  return module().addGlobal(std::move(global));
}

GlobalId CaseWriter::outputs(uint32_t size) {
  if (!outputs_) {
    outputs_ = module().addGlobal({.name = "out", .alignment = kOutputAlignment, .element = kI64});
  }
  std::vector<uint8_t> &bytes = module().global(outputs_).bytes;
  bytes.resize(std::max(bytes.size(), ir::alignUp(size, sizeof(uint64_t))), kUnwrittenByte);
  return outputs_;
}

Candidate CaseWriter::finish() && {
  if (!candidate_.fault.empty()) {
    return std::move(candidate_);
  }
  for (unsigned round = 0; guessedFlags_ && round < kMaxRepairRounds; ++round) {
    guessedFlags_ = dropBrokenFlags(module(), subjects_);
  }
  std::vector<oracle::Call> &calls = candidate_.subject.calls;
  oracle::Reference reference(module(), kGeneratedLimits);
  oracle::Reference impatient(module(), kShortRun);
  bool isAnyUncalled = false;
  for (Subject &subject : subjects_) {
    const auto isEndless = [&](const oracle::Call &call) {
      return subject.mayNotEnd && !impatient.run(call);
    };
    std::erase_if(subject.anchors, isEndless);
    const RowRequest request{subject.function, subject.domains, subject.anchors, subject.rows};
    std::vector<oracle::Call> rows =
        inputRows(random_, module(), subject.mayNotEnd ? impatient : reference, request);
    if (subject.mayNotEnd) {
      keepTellingCalls(rows, impatient);
    }
    for (size_t index = 0; index < subject.anchors.size() && !rows.empty(); ++index) {
      candidate_.anchors.push_back(static_cast<uint32_t>(calls.size() + index));
    }
    isAnyUncalled |= rows.empty();
    std::ranges::move(rows, std::back_inserter(calls));
  }
  if (isAnyUncalled) {
    compact(candidate_.subject, usedSymbols(candidate_.subject));
  }
  return std::move(candidate_);
}

} // namespace lockstep::generators
