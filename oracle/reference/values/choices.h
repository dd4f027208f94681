#pragma once

#include "oracle/reference/values/computation.h"

#include <llvm/ADT/SmallVector.h>

#include <cstdint>

// A program leaves its compiler choices: what `undef` and `freeze` give, the sign of a NaN, where
// objects lie. Of a source program, the reference finds what holds under all of them. An
// optimiser's output is wrong if any one of its own executions is, so there it makes the choices.
namespace lockstep::oracle {

enum class Choices : bool { LeftOpen, Made };

/// Where choices are made, an object lies at its index times two to this power.
constexpr unsigned objectSpacingBits(unsigned addressBits) {
  constexpr unsigned kEighths = 5;
  return addressBits * kEighths / kBitsPerByte;
}

/// The number that an address is, once its object has been given a place. That place is no more
/// aligned than it must be. Any other lane stays as it is.
Lane placed(const Lane &lane, unsigned width);

class Chooser {
public:
  /// Round 0 leaves open bits clear, round 1 sets them, and later ones draw them.
  void startRound(uint32_t round);
  /// Whether another round could go otherwise.
  bool hasChosen() const { return hasChosen_; }

  /// Gives unspecified bits a value. Poison and addresses stay.
  void settle(Lane &lane, ValueType type);

  /// As `compute`, but the only unspecified bits that it gives are those of an undef that it moves.
  std::expected<void, std::string_view>
  compute(const Computation &computation, const OperandLanes &operands, Lane *first, Lane *second);

private:
  Bits draw();
  void settleAll(Lane *lanes, ValueType type);

  uint32_t round_ = 0;
  uint64_t state_ = 0;
  bool hasChosen_ = false;
  std::array<llvm::SmallVector<Lane, 1>, kMaxComputationOperands> operands_;
  llvm::SmallVector<Lane, 1> numbers_;
};

} // namespace lockstep::oracle
