#include "fuzz/reduce/ordinary.h"

#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/retyped_case.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/traits.h"
#include "oracle/judge/state_answers.h"
#include "oracle/system/spelled.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <bit>

namespace lockstep::fuzz {
namespace {

using generators::Carry;

/// More lanes of `i32` than this fill no common register.
constexpr unsigned kMostOrdinaryLanes = 8;

/// With casts among its ops, a case's widths are what it is about.
std::optional<Type> onlyNarrowInteger(const oracle::Case &subject) {
  std::optional<Type> narrow;
  for (const Type type : typesOf(subject)) {
    if (!type.isInteger() || type.bits() == 1) {
      continue;
    }
    const bool isNarrow = type.element() == kI8 || type.element() == kI16;
    if (!isNarrow || type.lanes() > kMostOrdinaryLanes ||
        narrow.value_or(type.element()) != type.element()) {
      return std::nullopt;
    }
    narrow = type.element();
  }
  return narrow;
}

bool widenTo(Search &search, Type from, Type to) {
  for (const Carry constants : {Carry::Landmark, Carry::LowBits, Carry::HighBits}) {
    if (search.adopt(retypedCase(search.best(), {from, to}, constants))) {
      removeCalls(search);
      return true;
    }
  }
  return false;
}

bool isUnusual(const llvm::Type *type) {
  const llvm::Type *lane = type->getScalarType();
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const unsigned lanes = vector != nullptr ? vector->getNumElements() : 2;
  return (lane->isIntegerTy() && (lane->getIntegerBitWidth() > kMaxIntegerBits ||
                                  !isCommonWidth(lane->getIntegerBitWidth()))) ||
         lanes == 1 || !std::has_single_bit(lanes) ||
         (vector != nullptr && lane->isIntegerTy(kMaxIntegerBits));
}

} // namespace

std::optional<Reduced> makeOrdinary(const oracle::Case &reduced,
                                    const oracle::Disagreement &disagreement,
                                    oracle::Prober &prober) {
  const std::optional<Type> narrow = onlyNarrowInteger(reduced);
  const auto answers = oracle::answer(reduced);
  if (!narrow || !answers || !answers->races.empty() || isHang(disagreement.kind)) {
    return std::nullopt;
  }
  const ReduceOptions options;
  Search search({reduced, disagreement}, answers->steps, prober, options, 1);
  if ((*narrow == kI8 && !widenTo(search, kI8, kI16)) || !widenTo(search, kI16, kI32)) {
    return std::nullopt;
  }
  shrinkInputs(search);
  Reduced ordinary = std::move(search).finish();
  oracle::stateAnswers(ordinary.subject, oracle::answerDefinedCalls(ordinary.subject));
  return ordinary;
}

std::vector<std::string> unusualTypesOf(const llvm::Module &module) {
  std::vector<std::string> names;
  const auto note = [&](const llvm::Value *value) {
    if (const std::string name = oracle::spelled(*value->getType());
        isUnusual(value->getType()) && !llvm::is_contained(names, name)) {
      names.push_back(name);
    }
  };
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      llvm::for_each(instruction.operand_values(), note);
      note(&instruction);
    }
  }
  return names;
}

} // namespace lockstep::fuzz
