#pragma once

#include "oracle/reference/values/value_type.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace lockstep::oracle {

/// A scalar or a vector within a value, and where it lies in memory.
struct Leaf {
  ValueType type;
  uint64_t offset = 0;
};

/// LLVM's types as the reference's. The lanes of an aggregate are those of its leaves, in order.
class LlvmTypes {
public:
  LlvmTypes(const llvm::DataLayout &layout, uint32_t vscale) : layout_(layout), vscale_(vscale) {}

  const llvm::DataLayout &layout() const { return layout_; }
  ValueType pointer() const { return {Format::Pointer, layout_.getPointerSizeInBits()}; }
  ValueType index() const { return ValueType::integer(layout_.getPointerSizeInBits()); }

  /// Of a scalar or a vector that is supported.
  std::optional<ValueType> simple(llvm::Type *type) const;
  /// Null unless the type is supported.
  const std::vector<Leaf> *leavesOf(llvm::Type *type);
  /// Of a supported type.
  unsigned laneCount(llvm::Type *type);

  /// At the chosen `vscale`.
  uint64_t fixed(llvm::TypeSize size) const;
  uint32_t vscale() const { return vscale_; }
  uint64_t allocSize(llvm::Type *type) const { return fixed(layout_.getTypeAllocSize(type)); }
  uint64_t offsetOf(llvm::StructType *record, unsigned member) const {
    return fixed(layout_.getStructLayout(record)->getElementOffset(member));
  }

  /// The same in every context. Nothing unless all its types are supported.
  std::optional<uint64_t> signatureOf(llvm::FunctionType *type, unsigned convention);

private:
  bool addLeaves(llvm::Type *type, uint64_t offset, std::vector<Leaf> &leaves,
                 uint64_t &budget) const;

  const llvm::DataLayout &layout_;
  uint32_t vscale_;
  std::unordered_map<llvm::Type *, std::optional<std::vector<Leaf>>> leaves_;
};

} // namespace lockstep::oracle
