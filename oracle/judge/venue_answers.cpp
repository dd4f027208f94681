#include "oracle/judge/venue_answers.h"

#include "oracle/case/llvm_source.h"
#include "oracle/case/race.h"
#include "oracle/formats/moved_case.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Type.h>
#include <llvm/IR/Value.h>

namespace lockstep::oracle {
namespace {

void addRace(const Case &moved, uint32_t first, VenueAnswers &own) {
  auto race = answerRace(moved, first, {}, own.answers.steps);
  if (!race) {
    own.rejection = std::move(race.error().message);
    return;
  }
  race->firstCall = static_cast<uint32_t>(own.subject.calls.size());
  for (uint32_t index = first; index < first + race->threads; ++index) {
    own.subject.calls.push_back(moved.calls[index]);
    own.answers.expectations.emplace_back();
    own.origins.push_back(index);
  }
  own.answers.races.push_back(*std::move(race));
}

bool showsNan(const Observed &seen) {
  const llvm::Type *type = seen.value.getType()->getScalarType();
  // An update shows only the old value. The new one is a NaN if that or a constant is not finite.
  const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&seen.value);
  const bool computes = update != nullptr && update->isFloatingPointOperation();
  const auto *constant =
      computes ? llvm::dyn_cast<llvm::ConstantFP>(update->getValOperand()) : nullptr;
  if (constant != nullptr && constant->isNaN()) {
    return true;
  }
  return type->isFloatingPointTy() && std::ranges::any_of(seen.lanes, [&](const Lane &lane) {
           const std::array words = {static_cast<uint64_t>(lane.bits),
                                     static_cast<uint64_t>(lane.bits >> 64U)};
           const llvm::APInt bits(type->getScalarSizeInBits(), words);
           const llvm::APFloat number(type->getFltSemantics(), bits);
           return lane.anyNan || number.isNaN() || (computes && number.isInfinity());
         });
}

bool hasFloats(const Case &moved) {
  return std::ranges::any_of(std::array{"half", "float", "double", "fp128"},
                             [&](const char *name) { return moved.llvm->text().contains(name); });
}

/// The LangRef promises nothing of a NaN on a target that reads its quiet bit the other way.
std::expected<Expectation, Rejection> runWithoutNans(Reference &reference, const Call &call) {
  bool meetsNan = false;
  auto expected =
      reference.run(call, LlvmObserver([&](const Observed &seen) { meetsNan |= showsNan(seen); }));
  if (meetsNan) {
    return std::unexpected(
        Rejection{Rejection::Kind::Unsupported, "it meets a NaN, which is not IEEE 754's there"});
  }
  return expected;
}

} // namespace

VenueAnswers answerAt(const Venue &venue, const Case &original, const Answers &answers) {
  // A call may take another path there, and must not take for ever on it.
  constexpr uint64_t kSpareSteps = 100'000;
  const uint64_t steps = 4 * answers.steps + kSpareSteps;
  const Case &moved = *venue.moved;
  VenueAnswers own{.subject = {.module = moved.module, .llvm = moved.llvm}};
  Reference reference = referenceForMoved(original, moved, venue.vscale, {.steps = steps});
  const bool avoidsNans = swapsQuietNans(*venue.target) && hasFloats(moved);
  for (uint32_t index = 0; index < moved.calls.size(); ++index) {
    if (own.answers.steps > steps) {
      own.rejection = "the calls take far longer there";
      break;
    }
    if (original.calls[index].race != 0) {
      addRace(moved, index, own);
      index += groupAt(moved.calls, index).size() - 1;
      continue;
    }
    auto expected = avoidsNans ? runWithoutNans(reference, moved.calls[index])
                               : reference.run(moved.calls[index]);
    own.answers.steps += reference.steps();
    if (expected) {
      own.subject.calls.push_back(moved.calls[index]);
      own.answers.expectations.push_back(*std::move(expected));
      own.origins.push_back(index);
    } else if (own.rejection.empty()) {
      own.rejection = std::move(expected.error().message);
    }
  }
  return own;
}

} // namespace lockstep::oracle
