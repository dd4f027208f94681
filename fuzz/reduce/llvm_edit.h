#pragma once

#include "fuzz/reduce/cost.h"
#include "oracle/case/case.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <vector>

namespace lockstep::fuzz {

struct Sweep;

/// An instruction's place among all those of its module. It is the same in a copy.
using Position = uint32_t;

/// A copy of an LLVM case, to be changed. Calls keep the ids that they had before, and find their
/// functions and globals by name afterwards.
struct LlvmEdit {
  llvm::Module &module;
  std::vector<oracle::Call> &calls;
  /// The outline of the case as it was.
  const Module &outline;
  /// By position, as they were.
  std::vector<llvm::Instruction *> instructions;
};

/// Leaves the case as it is if `change` makes the module invalid.
void editLlvm(oracle::Case &candidate, llvm::function_ref<void(LlvmEdit &)> change);

/// The positions of the instructions for which `wanted` holds.
std::vector<Position> positionsWhere(const oracle::Case &subject,
                                     llvm::function_ref<bool(const llvm::Instruction &)> wanted);

void sweepLlvm(oracle::Case &candidate, const Sweep &sweep);

/// All but what the calls cost.
Cost costOf(const llvm::Module &module);

} // namespace lockstep::fuzz
