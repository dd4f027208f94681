#pragma once

#include "oracle/reference/memory/object.h"
#include "oracle/reference/values/choices.h"

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <optional>
#include <vector>

namespace lockstep::oracle {

/// Checks `!tbaa`. A byte's claim stands for the tags of the last write to it and of the reads
/// since, and few such sets arise, so the steps between them are remembered.
class TypeClaims {
public:
  /// Set in the claim of a byte that must not change.
  static constexpr uint16_t kInvariant = 1U << 15U;

  /// Whether accesses with these two tags are said not to alias.
  using Apart = std::function<bool(uint16_t, uint16_t)>;

  TypeClaims(Apart apart, Choices choices) : apart_(std::move(apart)), choices_(choices) {}

  /// Nothing if the access aliases one that it is said not to.
  std::optional<uint16_t> after(uint16_t claim, uint16_t tag, Access access);

private:
  struct Claim {
    uint16_t writer = 0;
    std::vector<uint16_t> readers;
    bool operator==(const Claim &) const = default;
  };

  std::optional<uint16_t> step(Claim claim, uint16_t tag, Access access);

  Apart apart_;
  Choices choices_;
  std::vector<Claim> claims_{1};
  llvm::DenseMap<uint64_t, std::optional<uint16_t>> steps_;
};

} // namespace lockstep::oracle
