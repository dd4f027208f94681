#pragma once

#include <llvm/ADT/UniqueVector.h>
#include <llvm/IR/Metadata.h>

#include <cstdint>
#include <optional>

namespace lockstep::oracle {

/// Numbers the `!tbaa` tags of a module from 1, and knows which are said not to alias.
class TypeTags {
public:
  /// Nothing for a tag in a form that is not supported.
  std::optional<uint16_t> numberOf(const llvm::MDNode &tag);
  static bool isImmutable(const llvm::MDNode &tag);
  bool areApart(uint16_t one, uint16_t other) const;

private:
  llvm::UniqueVector<const llvm::MDNode *> tags_;
};

} // namespace lockstep::oracle
