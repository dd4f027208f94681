#pragma once

#include "generators/inputs/buffers.h"
#include "generators/inputs/number_styles.h"
#include "generators/inputs/row.h"

#include <optional>

namespace lockstep::generators {

/// Draws the arguments of one function, within the attributes of its parameters.
class RowDrawer {
public:
  /// The buffers are those of the function's shapes, and `outline` is of its module.
  RowDrawer(const llvm::Function &function, const Module &outline, std::span<const Buffer> buffers,
            const NumberPool &pool, Random &random);

  std::span<const Slot> slots() const { return slots_; }

  /// How many rows there are, poison included, if that is at most `most`.
  std::optional<uint64_t> countAll(uint64_t most) const;
  /// Each number below that count gives another.
  Row numbered(uint64_t number) const;

  /// Every number is the boundary value of this rank, or the last one that its type has.
  Row atBoundary(size_t rank);
  Row draw(Style style);
  /// Draws one argument again.
  void vary(Row &row);
  /// Moves each number into its parameter's `range`, and out of its `nofpclass`.
  void fit(Row &row);

private:
  void drawParameter(Row &row, size_t first, Style style);
  Scalar drawPointer(const Row &row, size_t index, Style style);
  std::optional<Scalar> drawSharedPointer(const Row &row, size_t index, Style style);
  void relate(Row &row);
  void poison(Row &row);
  const Buffer &bufferOf(size_t index) const;

  std::vector<Slot> slots_;
  const Module &outline_;
  std::span<const Buffer> buffers_;
  /// The module's own globals that can be written, at which an argument may point too.
  std::vector<GlobalId> globals_;
  const NumberPool &pool_;
  Random &random_;
};

} // namespace lockstep::generators
