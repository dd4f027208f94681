#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/reference/reference.h"

#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/KnownBits.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::generators {

/// What all lanes of one value had in common, each time that it was computed.
class Sighting {
public:
  void add(const llvm::Type &type, std::span<const oracle::Lane> lanes);

  /// Whether it was seen at all, and never was poison or `undef`.
  bool isDefined() const { return seen_ && !undefined_; }
  /// Whether the questions below have answers. Poison does not count against that.
  bool isKnown() const { return seen_ && !unknown_; }

  // Of an integer.
  llvm::ConstantRange range(unsigned width, bool isSigned) const;
  llvm::KnownBits bits(unsigned width) const;
  // Of a float.
  llvm::FPClassTest classes() const { return classes_; }
  // Of a pointer.
  bool isInObject() const { return isKnown() && !plainAddress_; }
  uint64_t alignment() const;
  /// Of an argument that only run lines give: the bytes from there to the end of its global.
  uint64_t room = 0;

private:
  void addInteger(unsigned width, Bits number);

  bool seen_ = false;
  bool undefined_ = false;
  bool unknown_ = false;
  bool plainAddress_ = false;
  /// Unsigned, and then with the sign bit inverted, which orders numbers as signed.
  std::array<Bits, 2> least_ = {~Bits{0}, ~Bits{0}};
  std::array<Bits, 2> greatest_ = {0, 0};
  Bits everOne_ = 0;
  Bits everZero_ = 0;
  llvm::FPClassTest classes_ = llvm::fcNone;
};

/// The arguments of a function and then its instructions, in the same order in each copy.
template <typename Function> auto valuesOf(Function &function) {
  std::vector<std::conditional_t<std::is_const_v<Function>, const llvm::Value *, llvm::Value *>>
      values;
  for (auto &argument : function.args()) {
    values.push_back(&argument);
  }
  for (auto &block : function) {
    for (auto &instruction : block) {
      values.push_back(&instruction);
    }
  }
  return values;
}

/// Runs a few of the calls of each function of an LLVM case. For each function of the module, it
/// gives a sighting for each of `valuesOf`.
std::vector<std::vector<Sighting>>
watchSomeCalls(const oracle::Case &subject, const oracle::ReferenceLimits &limits, Random &random);

} // namespace lockstep::generators
