#pragma once

#include "oracle/case/case.h"

#include <lockstep/builder.h>

#include <cstdint>
#include <string_view>
#include <vector>

// Threads that get in the way of an atomic operation.
namespace lockstep::generators {

/// An atomic within a global, with at least one byte of it on either side.
struct SharedCell {
  static constexpr uint32_t kGlobalSize = 48;
  static constexpr uint16_t kGlobalAlignment = 16;

  GlobalId global;
  Type type;

  /// A narrow cell lies inside a word, as a machine may update the whole word.
  uint32_t offset() const { return kGlobalAlignment + type.storeSize() % kGlobalAlignment; }
  Value address(Builder &builder) const;
};

/// Starts a function that is built verbatim, under a name that is not yet taken.
Builder startThread(Module &module, std::string_view name, const Signature &signature);
/// The builder has been given nothing that it can refuse.
FunctionId finishThread(Builder &builder);

/// `T exchange(T value)`: swaps its argument with the cell.
FunctionId addExchanger(Module &module, const SharedCell &cell);

/// `void neighbours()`: inverts the bytes on both sides of the cell with plain accesses.
FunctionId addNeighbourWriter(Module &module, const SharedCell &cell);

void addRace(oracle::Case &subject, std::vector<oracle::Call> threads);

} // namespace lockstep::generators
