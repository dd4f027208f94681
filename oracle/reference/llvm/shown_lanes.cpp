#include "oracle/reference/llvm/shown_lanes.h"

#include "backend/ir/bits.h"
#include "oracle/case/outline.h"
#include "oracle/reference/values/ap_int.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

namespace lockstep::oracle {
namespace {

/// Nothing for a scalar.
std::optional<llvm::SmallVector<llvm::Type *>> membersOf(llvm::Type *type) {
  if (const auto *vector = llvm::dyn_cast<llvm::VectorType>(type)) {
    const llvm::ElementCount count = vector->getElementCount();
    return llvm::SmallVector<llvm::Type *>(
        count.getKnownMinValue() * (count.isScalable() ? kVscale : 1), vector->getElementType());
  }
  if (type->isArrayTy()) {
    return llvm::SmallVector<llvm::Type *>(type->getArrayNumElements(),
                                           type->getArrayElementType());
  }
  return type->isStructTy() ? std::optional(llvm::SmallVector<llvm::Type *>(type->subtypes()))
                            : std::nullopt;
}

unsigned widthOf(const llvm::Type *scalar) {
  return scalar->isPointerTy() ? kPointerBits : scalar->getScalarSizeInBits();
}

std::span<const Lane> takeLimbs(const llvm::Type *scalar, std::span<const Lane> &lanes) {
  const size_t count = ValueType::integer(widthOf(scalar)).limbs();
  return std::exchange(lanes, lanes.subspan(count)).first(count);
}

std::string describeAddress(const Lane &lane, const Memory &memory) {
  const Symbol *symbol = memory.symbolAt(lane.object);
  const std::string base = symbol != nullptr ? fmt::format("@{}", symbol->name)
                                             : fmt::format("({})", memory.describe(lane.object));
  const auto offset = static_cast<int64_t>(ir::asSigned(lane.bits, lane.addressBits));
  return offset == 0 ? base : fmt::format("{}{:+}", base, offset);
}

std::string describeScalar(llvm::Type *type, std::span<const Lane> limbs, const Memory &memory) {
  const Lane &lane = limbs.front();
  if (lane.poison) {
    return lane.doubt == Doubt::Rewritten ? "unspecified" : "poison";
  }
  if (lane.object != 0) {
    return describeAddress(lane, memory);
  }
  if (!std::ranges::all_of(limbs, &Lane::isExact)) {
    const std::string_view vague = lane.isUndefOrPoison() ? "undef" : "unspecified";
    return std::string(lane.anyNan ? "nan" : vague);
  }
  const llvm::APInt bits = joinLimbs(limbs.data(), widthOf(type));
  if (type->isPointerTy() && bits.isZero()) {
    return "null";
  }
  if (!type->isFloatingPointTy()) {
    return llvm::toString(bits, 10, /*Signed=*/bits.getBitWidth() > 1); // NOLINT(*-magic-numbers)
  }
  llvm::SmallString<32> text;
  llvm::APFloat(type->getFltSemantics(), bits).toString(text);
  return fmt::format("{} ({:#x})", text.str().str(), lane.bits);
}

std::string takeText(llvm::Type *type, std::span<const Lane> &lanes, const Memory &memory) {
  const auto members = membersOf(type);
  if (!members) {
    return describeScalar(type, takeLimbs(type, lanes), memory);
  }
  std::vector<std::string> parts;
  for (llvm::Type *member : *members) {
    parts.push_back(takeText(member, lanes, memory));
  }
  return type->isVectorTy() ? fmt::format("<{}>", fmt::join(parts, ", "))
                            : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

llvm::Constant *scalarConstant(llvm::Type *type, std::span<const Lane> limbs) {
  if (limbs.front().poison) {
    return llvm::PoisonValue::get(type);
  }
  if (!std::ranges::all_of(limbs, &Lane::isExact)) {
    return nullptr;
  }
  const llvm::APInt bits = joinLimbs(limbs.data(), widthOf(type));
  if (type->isPointerTy()) {
    return bits.isZero() ? llvm::Constant::getNullValue(type) : nullptr;
  }
  if (type->isFloatingPointTy()) {
    return llvm::ConstantFP::get(type, llvm::APFloat(type->getFltSemantics(), bits));
  }
  return llvm::ConstantInt::get(type, bits);
}

} // namespace

std::string describeLanes(llvm::Type *type, std::span<const Lane> lanes, const Memory &memory) {
  return lanes.empty() ? "" : takeText(type, lanes, memory);
}

llvm::Constant *takeConstant(llvm::Type *type, std::span<const Lane> &lanes) {
  if (lanes.empty() || llvm::isa<llvm::ScalableVectorType>(type)) {
    return nullptr;
  }
  const auto members = membersOf(type);
  if (!members) {
    return scalarConstant(type, takeLimbs(type, lanes));
  }
  llvm::SmallVector<llvm::Constant *> parts;
  for (llvm::Type *member : *members) {
    parts.push_back(takeConstant(member, lanes));
    if (parts.back() == nullptr) {
      return nullptr;
    }
  }
  if (auto *record = llvm::dyn_cast<llvm::StructType>(type)) {
    return llvm::ConstantStruct::get(record, parts);
  }
  auto *array = llvm::dyn_cast<llvm::ArrayType>(type);
  return array != nullptr ? llvm::ConstantArray::get(array, parts)
                          : llvm::ConstantVector::get(parts);
}

} // namespace lockstep::oracle
