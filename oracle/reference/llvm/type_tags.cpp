// A tag is a base type, an access type and an offset. Two tags may alias if one is reached from the
// other by going from a struct to the member at the offset, or from a scalar to its parent.

#include "oracle/reference/llvm/type_tags.h"

#include <llvm/IR/Constants.h>

namespace lockstep::oracle {
namespace {

constexpr unsigned kBaseOperand = 0;
constexpr unsigned kAccessOperand = 1;
constexpr unsigned kOffsetOperand = 2;
constexpr unsigned kImmutableOperand = 3;

const llvm::MDNode *nodeAt(const llvm::MDNode &node, unsigned index) {
  return index < node.getNumOperands()
             ? llvm::dyn_cast_or_null<llvm::MDNode>(node.getOperand(index))
             : nullptr;
}

uint64_t numberAt(const llvm::MDNode &node, unsigned index) {
  const auto *number =
      index < node.getNumOperands()
          ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node.getOperand(index))
          : nullptr;
  return number != nullptr ? number->getLimitedValue() : 0;
}

/// After its name, a type lists members and their offsets. A scalar's one member is its parent.
const llvm::MDNode *stepUp(const llvm::MDNode &type, uint64_t &offset) {
  unsigned member = 1;
  while (member + 2 < type.getNumOperands() && numberAt(type, member + 3) <= offset) {
    member += 2;
  }
  offset -= numberAt(type, member + 1);
  return nodeAt(type, member);
}

const llvm::MDNode *rootOf(const llvm::MDNode &tag) {
  const llvm::MDNode *type = nodeAt(tag, kAccessOperand);
  while (nodeAt(*type, 1) != nullptr) {
    type = nodeAt(*type, 1);
  }
  return type;
}

bool reaches(const llvm::MDNode &from, const llvm::MDNode &to) {
  const llvm::MDNode *wanted = nodeAt(to, kBaseOperand);
  uint64_t offset = numberAt(from, kOffsetOperand);
  for (const auto *type = nodeAt(from, kBaseOperand); type != nullptr;
       type = stepUp(*type, offset)) {
    if (type == wanted) {
      return offset == numberAt(to, kOffsetOperand) || type == nodeAt(from, kAccessOperand) ||
             type == nodeAt(to, kAccessOperand);
    }
  }
  return false;
}

} // namespace

std::optional<uint16_t> TypeTags::numberOf(const llvm::MDNode &tag) {
  const llvm::MDNode *access = nodeAt(tag, kAccessOperand);
  // In the newer form, a type begins with its parent and not with its name.
  if (nodeAt(tag, kBaseOperand) == nullptr || access == nullptr || nodeAt(*access, 0) != nullptr ||
      tags_.size() == UINT16_MAX) {
    return std::nullopt;
  }
  return tags_.insert(&tag);
}

bool TypeTags::isImmutable(const llvm::MDNode &tag) {
  return numberAt(tag, kImmutableOperand) != 0;
}

bool TypeTags::areApart(uint16_t one, uint16_t other) const {
  const llvm::MDNode &first = *tags_[one];
  const llvm::MDNode &second = *tags_[other];
  return rootOf(first) == rootOf(second) && !reaches(first, second) && !reaches(second, first);
}

} // namespace lockstep::oracle
