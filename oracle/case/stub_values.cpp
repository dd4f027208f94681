#include "oracle/case/stub_values.h"

#include "oracle/case/llvm_parts.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kHashMultiplier = 0x9e37'79b9'7f4a'7c15;
constexpr unsigned kHashBits = 64;
constexpr uint64_t kUsualAreaSize = 1024;
constexpr uint64_t kLargestAreaSize = 1U << 20U;
constexpr uint64_t kUsualAreaAlignment = 64;

/// The largest run of a power of two of numbers that starts at a multiple of it.
llvm::ConstantRange alignedBlockIn(const llvm::ConstantRange &range) {
  const llvm::APInt &lower = range.getLower();
  for (unsigned bits = lower.getBitWidth() - 1;; --bits) {
    const llvm::APInt mask = llvm::APInt::getLowBitsSet(lower.getBitWidth(), bits);
    const llvm::APInt start = (lower + mask) & ~mask;
    if (llvm::ConstantRange block(start, start + mask + 1); range.contains(block)) {
      return block;
    }
  }
}

} // namespace

llvm::GlobalVariable *stubArea(llvm::Module &stubs, unsigned addressSpace, uint64_t leastSize,
                               llvm::Align leastAlignment) {
  const uint64_t size = std::clamp(leastSize, kUsualAreaSize, kLargestAreaSize);
  const llvm::Align alignment = std::max(leastAlignment, llvm::Align(kUsualAreaAlignment));
  const std::string name =
      fmt::format("lockstep.area.{}.{}.{}", addressSpace, size, alignment.value());
  if (llvm::GlobalVariable *area = stubs.getNamedGlobal(name)) {
    return area;
  }
  llvm::Type *type = llvm::ArrayType::get(llvm::Type::getInt8Ty(stubs.getContext()), size);
  auto *area = new llvm::GlobalVariable(stubs, type, false, llvm::GlobalValue::InternalLinkage,
                                        llvm::Constant::getNullValue(type), name, nullptr,
                                        llvm::GlobalValue::NotThreadLocal, addressSpace);
  area->setAlignment(alignment);
  return area;
}

bool StubValues::absorb(llvm::Value *value) {
  llvm::Type *type = value->getType();
  if (type->isPtrOrPtrVectorTy()) {
    return false;
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    bool counted = false;
    for (const unsigned index : llvm::seq(memberCount(type))) {
      counted |= absorb(memberOf(builder_, value, index));
    }
    return counted;
  }
  absorbLane(builder_.CreateFreeze(value));
  return true;
}

void StubValues::absorbLane(llvm::Value *lane) {
  const unsigned width = lane->getType()->getScalarSizeInBits();
  llvm::Value *bits = builder_.CreateBitCast(lane, builder_.getIntNTy(width));
  if (lane->getType()->isFloatingPointTy()) {
    bits = builder_.CreateSelect(builder_.CreateFCmpUNO(lane, lane),
                                 llvm::Constant::getAllOnesValue(bits->getType()), bits);
  }
  for (unsigned low = 0; low < width; low += kHashBits) {
    llvm::Value *word = low == 0 ? bits : builder_.CreateLShr(bits, low);
    hash_ = builder_.CreateXor(drawBits(), builder_.CreateZExtOrTrunc(word, hash_->getType()));
  }
}

llvm::Value *StubValues::drawBits() {
  llvm::Value *spread = builder_.CreateMul(hash_, builder_.getInt64(kHashMultiplier));
  hash_ = builder_.CreateXor(spread, builder_.CreateLShr(spread, kHashBits / 2));
  return hash_;
}

llvm::Value *StubValues::pick(llvm::ArrayRef<llvm::Value *> choices) {
  llvm::Value *which = builder_.CreateURem(drawBits(), builder_.getInt64(choices.size()));
  llvm::Value *picked = choices.front();
  for (size_t index = 1; index < choices.size(); ++index) {
    picked = builder_.CreateSelect(builder_.CreateICmpEQ(which, builder_.getInt64(index)),
                                   choices[index], picked);
  }
  return picked;
}

/// Mostly small, as a result may be a count, an index or a tag.
llvm::Value *StubValues::drawInteger(llvm::Type *type, const StubResult &promises) {
  constexpr uint64_t kSmallMask = 15;
  llvm::Value *bits = drawBits();
  if (promises.range && !promises.range->isFullSet() && !promises.range->isEmptySet()) {
    // The low bits of an aligned block, so that the range is seen to hold whatever they are.
    const llvm::ConstantRange block = alignedBlockIn(*promises.range);
    const llvm::APInt mask = block.getUpper() - block.getLower() - 1;
    return builder_.CreateOr(builder_.CreateAnd(builder_.CreateZExtOrTrunc(bits, type), mask),
                             block.getLower());
  }
  llvm::Value *small = builder_.CreateAnd(bits, kSmallMask);
  llvm::Value *picked =
      pick({builder_.CreateAnd(bits, 1), small, small, builder_.CreateNot(small), bits});
  return builder_.CreateSExtOrTrunc(picked, type);
}

llvm::Value *StubValues::drawFloat(llvm::Type *type, const StubResult &promises) {
  constexpr size_t kMostChoices = 6;
  const llvm::fltSemantics &format = type->getFltSemantics();
  std::vector<llvm::APFloat> candidates;
  for (const char *number : {"1", "2.5", "0", "100"}) {
    candidates.emplace_back(format, number);
  }
  // These are reached only where `nofpclass` rules the others out.
  candidates.insert(candidates.end(),
                    {llvm::APFloat::getSmallest(format), llvm::APFloat::getInf(format),
                     llvm::APFloat::getQNaN(format)});
  llvm::SmallVector<llvm::Value *> choices;
  for (const llvm::APFloat &candidate : candidates) {
    for (const llvm::APFloat &number : {candidate, -candidate}) {
      if ((number.classify() & promises.excluded) == 0 && choices.size() < kMostChoices) {
        choices.push_back(llvm::ConstantFP::get(type, number));
      }
    }
  }
  return choices.empty() ? llvm::ConstantFP::getZero(type) : pick(choices);
}

llvm::Value *StubValues::draw(llvm::Type *type, const StubResult &promises) {
  if (type->isIntegerTy()) {
    return drawInteger(type, promises);
  }
  if (type->isFloatingPointTy()) {
    return drawFloat(type, promises);
  }
  if (type->isPointerTy()) {
    return stubArea(*builder_.GetInsertBlock()->getModule(), type->getPointerAddressSpace(),
                    promises.dereferenceable, promises.alignment);
  }
  return joinMembers(builder_, type, [&](llvm::Type *member) { return draw(member, promises); });
}

} // namespace lockstep::oracle
