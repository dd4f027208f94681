#pragma once

#include "oracle/reference/program/routine.h"

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace lockstep::oracle {

/// What both decoders write a routine with.
class RoutineBuilder {
public:
  RoutineBuilder(Routine &routine, uint32_t blockCount) : routine_(routine), starts_(blockCount) {}

  Routine &routine() { return routine_; }

  /// Parameters must come before any other register.
  Operand addParameter(const Parameter &parameter);
  Place reserve(unsigned lanes) {
    return std::exchange(routine_.registerCount, routine_.registerCount + lanes);
  }
  Place addConstant(llvm::ArrayRef<Lane> lanes);

  void startBlock(uint32_t block) { starts_[block] = position(); }
  uint32_t position() const { return static_cast<uint32_t>(routine_.instructions.size()); }
  void setSite(uint32_t site) { site_ = site; }

  /// Fills in the operands' places and types. The reference is good until the next is added.
  Instruction &add(Computation computation, llvm::ArrayRef<Operand> operands, Place result = 0);
  void setList(Instruction &instruction, llvm::ArrayRef<Operand> operands);
  /// For `Fail`, `Refuse` and `Assume`.
  void addWithText(Operation operation, std::string text, llvm::ArrayRef<Operand> operands = {});

  /// An edge of the newest instruction. Gives its number.
  uint32_t addEdge(uint32_t block, Bits value = 0);
  /// The moves of one edge must be added together.
  void addMoves(uint32_t edge, Place from, Place to, unsigned lanes);

  void finish();

private:
  Routine &routine_;
  std::vector<uint32_t> starts_;
  uint32_t site_ = 0;
};

} // namespace lockstep::oracle
