#include "oracle/reference/memory/type_claims.h"

#include <algorithm>

namespace lockstep::oracle {

std::optional<uint16_t> TypeClaims::after(uint16_t claim, uint16_t tag, Access access) {
  const uint64_t key = uint64_t{claim} << 32U | uint64_t{tag} << 1U | std::to_underlying(access);
  const auto [entry, isNew] = steps_.try_emplace(key);
  if (isNew) {
    entry->second = step(claims_[claim], tag, access);
  }
  return entry->second;
}

std::optional<uint16_t> TypeClaims::step(Claim claim, uint16_t tag, Access access) {
  const auto isApart = [&](uint16_t other) { return tag != 0 && other != 0 && apart_(tag, other); };
  if (access == Access::Read) {
    if (isApart(claim.writer)) {
      return std::nullopt;
    }
    if (tag != 0 && !llvm::is_contained(claim.readers, tag)) {
      claim.readers.insert(std::ranges::lower_bound(claim.readers, tag), tag);
    }
  } else {
    // An optimiser may delete the write that gave the bytes a new type in between.
    const bool isStrict = choices_ == Choices::LeftOpen;
    if (isStrict && (isApart(claim.writer) || std::ranges::any_of(claim.readers, isApart))) {
      return std::nullopt;
    }
    // And it may delete a write with no tag, as one that copies bytes onto themselves.
    claim = isStrict && tag == 0 ? claim : Claim{.writer = tag};
  }
  const auto number = static_cast<size_t>(std::ranges::find(claims_, claim) - claims_.begin());
  if (number == kInvariant) {
    return 0;
  }
  if (number == claims_.size()) {
    claims_.push_back(std::move(claim));
  }
  return number;
}

} // namespace lockstep::oracle
