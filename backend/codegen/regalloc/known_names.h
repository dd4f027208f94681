#pragma once

#include "backend/codegen/machine_ir.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace lockstep::codegen {

/// For the allocation checker: which values each register and each word of spill memory is known to
/// equal, at the start of each block and at the place in hand.
///
/// A large function has many blocks and many words, and each block touches few. So the cells come
/// in pages, and blocks share the pages in which they do not differ.
class KnownNames {
public:
  using Cell = uint32_t;
  using Names = std::vector<VReg>;
  /// Given a cell with its names at the end of a block, and changes them for an edge.
  using Crossing = std::function<void(Cell cell, Names &names)>;

  /// Nothing is known at the start of the first block.
  KnownNames(uint32_t blocks, Cell cells);

  /// Makes the start of a block that has been reached the place in hand.
  void enter(uint32_t block);
  Names &operator[](Cell cell) {
    touch(cell);
    return cells_[cell];
  }
  void touch(Cell cell);

  /// Keeps at the start of `block` only what also holds on this edge, and returns whether that
  /// changed anything. `cross` is given at least the cells that were touched since `enter`.
  bool flowInto(uint32_t block, const Crossing &cross);

private:
  static constexpr Cell kPageSize = 64;

  /// Sorted. A page in which nothing is known is null.
  using Facts = std::vector<std::pair<Cell, VReg>>;
  using Page = std::shared_ptr<const Facts>;
  using Pages = std::vector<Page>;

  /// The last intersection for a page, as neighbouring blocks tend to need the same.
  struct Meeting {
    Page known;
    Page arriving;
    Page common;
  };

  Page pack(uint32_t page, const Crossing &cross);
  /// Neither is null.
  const Page &meet(uint32_t page, const Page &known, const Page &arriving);

  std::vector<std::optional<Pages>> entries_;
  std::vector<Meeting> meetings_;
  /// At the start of the block in hand.
  Pages pages_;
  /// Valid only in the pages that are open.
  std::vector<Names> cells_;
  std::vector<bool> isOpen_;
  Names crossing_;
};

} // namespace lockstep::codegen
