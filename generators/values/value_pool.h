#pragma once

#include "generators/values/random.h"

#include <lockstep/type.h>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators {

/// The numbers that a program has used so far, and new ones that are related to them.
class ValuePool {
public:
  void remember(Type type, std::span<const Bits> lanes);

  /// One lane: a remembered number, a relative of one, or a new special one.
  Bits draw(Random &random, Type type) const;

private:
  struct Entry {
    Type type;
    Bits bits;
  };

  std::optional<Bits> recall(Random &random, Type type) const;

  std::vector<Entry> entries_;
};

/// The lanes of one value: all equal, equal but for one, a short cycle, or each its own.
std::vector<Bits> drawLanes(Random &random, Type type, llvm::function_ref<Bits()> drawLane);

} // namespace lockstep::generators
