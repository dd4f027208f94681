#pragma once

#include "generators/inputs/shapes.h"
#include "generators/values/number_pool.h"

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace lockstep::generators {

/// A global that holds several records of one shape, each with other contents. Every call starts
/// from the same memory, so it is by pointing at another record that a call reads other values.
struct Buffer {
  std::string name;
  /// If the pointer is called: the declared function that it leads to instead.
  std::string callback;
  uint64_t size = 0;
  uint64_t records = 1;
  uint64_t recordSize = 0;
  /// How far into its record a pointer points.
  uint64_t origin = 0;
  /// From one element to the next, and the alignment that the code asks for.
  uint64_t step = 1;
  uint64_t alignment = 1;
  bool holdsPointers = false;
  size_t kin = 0;

  uint64_t drawRecord(Random &random) const { return random.below(records) * recordSize + origin; }
  /// From one end of a short range to the other.
  uint64_t drawLength(Random &random) const {
    return step * random.below(random.pick({2U, 4U, 16U}));
  }
};

/// Adds a global for each shape, and gives them in the same order. A shape that is indexed gets
/// `arrayBytes` for each record. The shapes' types must be of the module's context.
std::vector<Buffer> addBuffers(llvm::Module &module, std::span<const Shape> shapes,
                               uint64_t arrayBytes, const NumberPool &pool, Random &random);

} // namespace lockstep::generators
