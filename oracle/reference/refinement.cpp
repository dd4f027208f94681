#include "oracle/reference/refinement.h"

#include "oracle/case/field.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/reference/counterparts.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/program/lir_program.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

using RulingKind = Refinement::Ruling::Kind;

/// Open bits clear, set, and drawn twice.
constexpr uint32_t kRounds = 4;
/// A target may take this many instructions, or this many times those of the source.
constexpr uint64_t kLeastPatience = 1'000'000;
constexpr uint64_t kMostSlowdown = 100;

/// Calls `visit` on each pair of patterns that both outcomes have.
template <typename One, typename Other, typename Visit>
void forEachPair(One &one, Other &other, Visit visit) {
  if (one.results && other.results) {
    visit(*one.results, *other.results);
  }
  if (one.memory && other.memory) {
    visit(*one.memory, *other.memory);
  }
  for (size_t index = 0; one.exits && index < std::min(one.exits->size(), other.exits->size());
       ++index) {
    visit((*one.exits)[index].snapshot, (*other.exits)[index].snapshot);
  }
}

/// The target may hold an address as the number that it is, and need not have every symbol.
void recognisePointers(const Pattern &expected, Pattern &got, const Executor &target) {
  const Memory &memory = target.world().memory;
  const uint32_t size = kPtr.storeSize();
  for (const auto &[position, address] : expected.pointers) {
    if (position + size > got.bytes.size() ||
        std::ranges::count(got.pointers, position, &Relocation::position) != 0) {
      continue;
    }
    const uint32_t object = target.program().objectOf(address);
    const Bits number = placed(memory.pointerTo(object, address.offset), kPointerBits).bits;
    if (object == 0 || (readBits(got.compared, position, size) == UINT64_MAX &&
                        readBits(got.bytes, position, size) == number)) {
      putField(got, {.position = position, .type = kPtr, .pointer = address});
    }
  }
}

/// Where the source may give one of several pointers, it knows only the bits that they share.
void spellOutPointers(const Pattern &expected, Pattern &got, const Executor &target) {
  const uint32_t size = kPtr.storeSize();
  for (const auto &[position, address] : std::vector(got.pointers)) {
    const uint32_t object = target.program().objectOf(address);
    if (object != 0 && position + size <= expected.bytes.size() &&
        readBits(expected.compared, position, size) != 0 &&
        readBits(expected.compared, position, size) != UINT64_MAX) {
      const Lane pointer = target.world().memory.pointerTo(object, address.offset);
      putField(got, {.position = position,
                     .type = kI64,
                     .bits = placed(pointer, kPointerBits).bits,
                     .compared = UINT64_MAX});
    }
  }
}

/// Nothing is asked of a global that the optimiser was free to change or remove.
void fillLostGlobals(const Pattern &expected, Pattern &got, const Memory &memory) {
  uint32_t start = 0;
  for (const auto &[object, size] : memory.compared()) {
    if (object == 0 || memory.find(object)->unknown) {
      for (const Field &field : fieldsOf(expected, start, start + size, kI64)) {
        putField(got, field);
      }
    }
    start += size;
  }
}

bool hasPoison(const Expectation &outcome) {
  bool found = false;
  forEachPair(outcome, outcome,
              [&](const Pattern &pattern, const Pattern &) { found |= !pattern.poison.empty(); });
  return found;
}

bool addsPoison(const Pattern &allowed, const Pattern &got) {
  for (size_t place = 0; place < got.poison.size(); ++place) {
    if (got.poison[place] != 0 && (place >= allowed.poison.size() || allowed.poison[place] == 0)) {
      return true;
    }
  }
  return false;
}

} // namespace

Refinement::Refinement(const Case &source, const llvm::Module &target,
                       const ReferenceLimits &limits)
    : outline_(source.module), limits_(limits),
      source_(std::make_unique<Interpreter>(programOf(source), Decoding{}, limits)),
      target_(std::make_unique<Interpreter>(
          [&source, &target](const Decoding &decoding) {
            return std::make_unique<LlvmProgram>(target, source.llvm.get(), source.module,
                                                 findCounterparts(source, target), decoding);
          },
          Decoding{.choices = Choices::Made}, limits)) {}

Refinement::Refinement(const Case &source, const Module &target, const ReferenceLimits &limits)
    : outline_(source.module), limits_(limits),
      source_(std::make_unique<Interpreter>(programOf(source), Decoding{}, limits)),
      target_(std::make_unique<Interpreter>(
          [&source, &target](const Decoding &decoding) {
            return makeLirProgram(target, source.module, findCounterparts(source, target),
                                  decoding);
          },
          Decoding{.choices = Choices::Made}, limits)) {}

Refinement::~Refinement() = default;

std::string Refinement::describeResults(const Call &call, const Expectation &expected) const {
  const std::string results =
      formatResults(outline_, resultTypes(outline_, call.function), *expected.results);
  return results.empty() ? "a return" : results;
}

Refinement::Ruling Refinement::judge(const Call &call, const Expectation &expected) {
  for (uint32_t round = 0;; ++round) {
    target_->setRound(round);
    target_->setStepLimit(std::min(kLeastPatience, limits_.steps));
    Ruling ruling = judgeRound(call, expected);
    if (ruling.kind != RulingKind::Right || round + 1 == kRounds ||
        !target_->executor()->chooser().hasChosen()) {
      return ruling;
    }
  }
}

Refinement::Ruling Refinement::judge(const Call &call, const LlvmObserver &ofSource,
                                     const LlvmObserver &ofTarget) {
  Interpreter::Outcome expected = source_->run(call, ofSource);
  if (!expected && !expected.error().endless) {
    return {.kind = RulingKind::Rejected, .rejection = std::move(expected).error()};
  }
  Ruling ruling = expected ? judge(call, *expected) : judgeEndless(call);
  if (ofTarget) {
    std::ignore = target_->run(call, ofTarget);
  }
  return ruling;
}

Refinement::Ruling Refinement::judgeEndless(const Call &call) {
  target_->setRound(0);
  target_->setStepLimit(std::min(kLeastPatience, limits_.steps));
  Interpreter::Outcome got = target_->run(call);
  const std::string expected = "a call that never ends";
  if (got) {
    return {RulingKind::Wrong, {expected, describeResults(call, *got)}};
  }
  if (got.error().kind == Rejection::Kind::Undefined) {
    return {RulingKind::Wrong, {expected, "undefined: " + got.error().message}};
  }
  return {.kind = got.error().endless ? RulingKind::Right : RulingKind::Unsupported,
          .rejection = std::move(got).error()};
}

Refinement::Ruling Refinement::judgeRound(const Call &call, const Expectation &expected) {
  Interpreter::Outcome got = target_->run(call);
  if (!got) {
    return judgeRejection(call, expected, std::move(got).error());
  }
  const Executor &target = *target_->executor();
  if (!implies(*got, expected)) {
    fillLostGlobals(*expected.memory, *got->memory, target.world().memory);
    forEachPair(expected, *got, [&](const Pattern &wanted, Pattern &pattern) {
      recognisePointers(wanted, pattern, target);
      spellOutPointers(wanted, pattern, target);
    });
  }
  if (implies(*got, expected)) {
    return judgeOpenParts(call, *got);
  }
  Difference difference =
      describeDifference(outline_, resultTypes(outline_, call.function), expected, *got);
  // An outcome's text cannot tell poison from any other value that is not known.
  if (addsPoison(*expected.results, *got->results)) {
    difference.got = target.results().size() == 1 ? "poison" : difference.got + ", in part poison";
  } else if (hasPoison(*got) && got->results == expected.results) {
    difference.got += ", in part poison";
  }
  return {RulingKind::Wrong, std::move(difference)};
}

Refinement::Ruling Refinement::judgeRejection(const Call &call, const Expectation &expected,
                                              Rejection rejection) {
  const auto wrong = [&](std::string_view how) {
    return Ruling{RulingKind::Wrong,
                  {describeResults(call, expected), std::string(how) + rejection.message}};
  };
  if (rejection.kind == Rejection::Kind::Undefined || rejection.endless) {
    return wrong(rejection.endless ? "" : "undefined: ");
  }
  const Executor *target = target_->executor();
  if (target != nullptr && target->isOutOfSteps() && source_->run(call)) {
    const uint64_t patience = kLeastPatience + kMostSlowdown * source_->executor()->cost();
    if (target->stepLimit() < std::min(patience, limits_.steps)) {
      target_->setStepLimit(std::min(patience, limits_.steps));
      return judgeRound(call, expected);
    }
    // Following promises costs steps too, and those must not be what ran out.
    if (target->world().steps > patience / 2) {
      return wrong("far more work than the source does: ");
    }
  }
  return {.kind = RulingKind::Unsupported, .rejection = std::move(rejection)};
}

/// Where the source leaves a value open, the target must still give one: only poison may become
/// poison, and only those two undef.
Refinement::Ruling Refinement::judgeOpenParts(const Call &call, const Expectation &got) {
  const std::span results = target_->executor()->results();
  if (!hasPoison(got) && std::ranges::none_of(results, &Lane::isUndefOrPoison)) {
    return {};
  }
  const Interpreter::Outcome allowed = source_->run(call);
  if (!allowed) {
    return {};
  }
  bool isWorse = false;
  forEachPair(*allowed, got, [&](const Pattern &source, const Pattern &target) {
    isWorse |= addsPoison(source, target);
  });
  if (isWorse) {
    return {RulingKind::Wrong, {"some value, whichever it is", "poison"}};
  }
  for (const auto &[source, target] : llvm::zip(source_->executor()->results(), results)) {
    if (target.isUndefOrPoison() && !source.isUndefOrPoison()) {
      return {RulingKind::Wrong, {"one value, whichever it is", "undef"}};
    }
  }
  return {};
}

} // namespace lockstep::oracle
