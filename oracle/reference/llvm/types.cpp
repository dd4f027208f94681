#include "oracle/reference/llvm/types.h"

#include <llvm/ADT/Hashing.h>

namespace lockstep::oracle {
namespace {

/// The most lanes of one value. Each takes a register.
constexpr uint64_t kMostLanes = 4096;

/// With fewer, there is no room to give each object an address of its own.
constexpr unsigned kLeastPointerBits = 16;

Format floatFormatOf(const llvm::Type *type) {
  switch (type->getTypeID()) {
  case llvm::Type::HalfTyID:
    return Format::Half;
  case llvm::Type::BFloatTyID:
    return Format::BFloat;
  case llvm::Type::FloatTyID:
    return Format::Single;
  case llvm::Type::DoubleTyID:
    return Format::Double;
  case llvm::Type::X86_FP80TyID:
    return Format::Extended;
  case llvm::Type::FP128TyID:
    return Format::Quad;
  default:
    return Format::Void;
  }
}

} // namespace

uint64_t LlvmTypes::fixed(llvm::TypeSize size) const {
  return size.getKnownMinValue() * (size.isScalable() ? vscale_ : 1);
}

std::optional<ValueType> LlvmTypes::simple(llvm::Type *type) const {
  ValueType element;
  llvm::Type *scalar = type->getScalarType();
  if (scalar->isIntegerTy()) {
    element = ValueType::integer(scalar->getIntegerBitWidth());
  } else if (scalar->isPointerTy()) {
    // All address spaces are taken for one, so their pointers must be alike.
    const unsigned space = scalar->getPointerAddressSpace();
    const unsigned bits = pointer().bits();
    if (layout_.getPointerSizeInBits(space) != bits || layout_.getIndexSizeInBits(space) != bits ||
        bits < kLeastPointerBits || bits > kPointerBits || bits % kBitsPerByte != 0) {
      return std::nullopt;
    }
    element = pointer();
  } else if (const Format format = floatFormatOf(scalar); format != Format::Void) {
    element = {format, scalar->getScalarSizeInBits()};
  } else {
    return std::nullopt;
  }
  const auto *vector = llvm::dyn_cast<llvm::VectorType>(type);
  const llvm::ElementCount count =
      vector != nullptr ? vector->getElementCount() : llvm::ElementCount::getFixed(1);
  const uint64_t lanes = fixed({count.getKnownMinValue(), count.isScalable()});
  if (lanes * element.limbs() > kMostLanes) {
    return std::nullopt;
  }
  return vector != nullptr ? element.withLanes(lanes) : element;
}

bool LlvmTypes::addLeaves(llvm::Type *type, uint64_t offset, std::vector<Leaf> &leaves,
                          uint64_t &budget) const {
  if (const std::optional<ValueType> own = simple(type)) {
    leaves.push_back({*own, offset});
    return !__builtin_sub_overflow(budget, own->size(), &budget);
  }
  if (!type->isAggregateType() || !type->isSized()) {
    return type->isVoidTy();
  }
  auto *record = llvm::dyn_cast<llvm::StructType>(type);
  const uint64_t count = record != nullptr ? record->getNumElements() : type->getArrayNumElements();
  for (uint64_t index = 0; index < count; ++index) {
    llvm::Type *member = type->getContainedType(record != nullptr ? index : 0);
    const uint64_t at = record != nullptr ? offsetOf(record, index) : index * allocSize(member);
    if (count > kMostLanes || !addLeaves(member, offset + at, leaves, budget)) {
      return false;
    }
  }
  return true;
}

const std::vector<Leaf> *LlvmTypes::leavesOf(llvm::Type *type) {
  const auto [entry, isNew] = leaves_.try_emplace(type);
  uint64_t budget = kMostLanes;
  if (isNew && !addLeaves(type, 0, entry->second.emplace(), budget)) {
    entry->second.reset();
  }
  return entry->second ? &*entry->second : nullptr;
}

unsigned LlvmTypes::laneCount(llvm::Type *type) {
  unsigned count = 0;
  for (const Leaf &leaf : *leavesOf(type)) {
    count += leaf.type.size();
  }
  return count;
}

std::optional<uint64_t> LlvmTypes::signatureOf(llvm::FunctionType *type, unsigned convention) {
  llvm::hash_code hash = llvm::hash_combine(type->isVarArg(), convention);
  for (llvm::Type *part : type->subtypes()) {
    const std::vector<Leaf> *leaves = leavesOf(part);
    if (leaves == nullptr) {
      return std::nullopt;
    }
    hash = llvm::hash_combine(hash, leaves->size());
    for (const Leaf &leaf : *leaves) {
      hash = llvm::hash_combine(hash, std::bit_cast<uint64_t>(leaf.type));
    }
  }
  return hash;
}

} // namespace lockstep::oracle
