#include "generators/inputs/row_drawer.h"

#include "generators/values/patterns.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::generators {
namespace {

using llvm::APInt;
using llvm::Attribute;

Scalar pointerTo(GlobalId base, uint64_t offset) { return {APInt(kPointerBits, offset), base}; }

bool isExclusive(const Slot &slot) {
  return slot.parameter->hasAttribute(Attribute::NoAlias) ||
         slot.parameter->hasPointeeInMemoryValueAttr();
}

bool mayBeNull(const Slot &slot) {
  return !slot.parameter->hasAttribute(Attribute::NonNull) &&
         !slot.parameter->hasAttribute(Attribute::Dereferenceable) &&
         !slot.parameter->hasPointeeInMemoryValueAttr();
}

bool isExcludedFloat(const Slot &slot, const APInt &bits) {
  const llvm::FPClassTest excluded = slot.parameter->getNoFPClass();
  return excluded != llvm::fcNone && slot.type->isFloatingPointTy() &&
         (llvm::APFloat(slot.type->getFltSemantics(), bits).classify() & excluded) != 0;
}

uint64_t valueCountOf(const Slot &slot) {
  return (uint64_t{1} << slot.type->getScalarSizeInBits()) + (slot.mayBePoison() ? 1 : 0);
}

} // namespace

RowDrawer::RowDrawer(const llvm::Function &function, const Module &outline,
                     std::span<const Buffer> buffers, const NumberPool &pool, Random &random)
    : slots_(slotsOf(function)), outline_(outline), buffers_(buffers), pool_(pool),
      random_(random) {
  for (const llvm::GlobalVariable &variable : function.getParent()->globals()) {
    const GlobalId id = outline.findGlobal(variable.getName());
    // The optimiser knows that nothing outside the module can point to a local one.
    if (id && !outline.global(id).constant && !variable.hasLocalLinkage() &&
        !variable.isThreadLocal() && variable.getAddressSpace() == 0 && !variable.use_empty() &&
        !llvm::is_contained(llvm::map_range(buffers, std::mem_fn(&Buffer::name)),
                            variable.getName())) {
      globals_.push_back(id);
    }
  }
}

std::optional<uint64_t> RowDrawer::countAll(uint64_t most) const {
  uint64_t count = 1;
  for (const Slot &slot : slots_) {
    if (slot.type->isPointerTy() ||
        std::cmp_greater_equal(slot.type->getScalarSizeInBits(), std::bit_width(most))) {
      return std::nullopt;
    }
    count *= valueCountOf(slot);
    if (count > most) {
      return std::nullopt;
    }
  }
  return count;
}

Row RowDrawer::numbered(uint64_t number) const {
  Row row;
  for (const Slot &slot : slots_) {
    const unsigned width = slot.type->getScalarSizeInBits();
    const uint64_t value = number % valueCountOf(slot);
    row.push_back({.bits = numberFrom(value, width), .poison = value >> width != 0});
    number /= valueCountOf(slot);
  }
  return row;
}

Row RowDrawer::atBoundary(size_t rank) {
  Row row = draw(Style::Counts);
  for (size_t index = 0; index < row.size(); ++index) {
    if (const llvm::Type *type = slots_[index].type; !type->isPointerTy()) {
      const std::vector<Bits> values = boundaryValues(patternTypeOf(type));
      row[index] = {widenPattern(random_, type, values[std::min(rank, values.size() - 1)])};
    }
  }
  return row;
}

Row RowDrawer::draw(Style style) {
  Row row(slots_.size());
  for (size_t index = 0; index < row.size(); ++index) {
    if (index == 0 || slots_[index].parameter != slots_[index - 1].parameter) {
      drawParameter(row, index, style);
    }
  }
  if (!row.empty() && style != Style::Counts) {
    if (random_.oneIn(4)) {
      relate(row);
    }
    if (random_.oneIn(4)) {
      poison(row);
    }
  }
  return row;
}

void RowDrawer::vary(Row &row) {
  if (random_.oneIn(4)) {
    poison(row);
    return;
  }
  const llvm::Argument *parameter = random_.pick(slots_).parameter;
  const auto first = std::ranges::find(slots_, parameter, &Slot::parameter);
  drawParameter(row, first - slots_.begin(), drawStyle(random_));
}

void RowDrawer::fit(Row &row) {
  constexpr unsigned kMostRedraws = 16;
  for (size_t index = 0; index < row.size(); ++index) {
    const Slot &slot = slots_[index];
    APInt &bits = row[index].bits;
    if (const std::optional<llvm::ConstantRange> range = slot.parameter->getRange()) {
      bits = fitRange(bits, *range);
    }
    for (unsigned left = kMostRedraws; left > 0 && isExcludedFloat(slot, bits); --left) {
      bits = drawNumber(random_, pool_, Style::Mixed, slot.type);
    }
  }
}

/// The lanes of a vector are often all alike.
void RowDrawer::drawParameter(Row &row, size_t first, Style style) {
  const bool isSplat = slots_[first].parameter->getType()->isVectorTy() && random_.oneIn(4);
  for (size_t index = first;
       index < row.size() && slots_[index].parameter == slots_[first].parameter; ++index) {
    if (isSplat && index > first) {
      row[index] = row[first];
    } else if (slots_[index].type->isPointerTy()) {
      row[index] = drawPointer(row, index, style);
    } else {
      row[index] = {drawNumber(random_, pool_, style, slots_[index].type)};
    }
  }
}

const Buffer &RowDrawer::bufferOf(size_t index) const {
  return buffers_[shapeIndexOf(*slots_[index].parameter)];
}

/// At or near an earlier argument, so that the two overlap or are the ends of a range.
std::optional<Scalar> RowDrawer::drawSharedPointer(const Row &row, size_t index, Style style) {
  std::vector<size_t> others;
  std::vector<size_t> kin;
  for (size_t other = 0; other < index; ++other) {
    if (row[other].base && !isExclusive(slots_[other])) {
      (bufferOf(other).kin == bufferOf(index).kin ? kin : others).push_back(other);
    }
  }
  const bool joinsKin = !kin.empty() && !random_.oneIn(4);
  if (!joinsKin && (others.empty() || style == Style::Counts || !random_.oneIn(3))) {
    return std::nullopt;
  }
  const size_t other = random_.pick(joinsKin ? kin : others);
  const uint64_t start = row[other].bits.getZExtValue();
  const uint64_t length = random_.oneIn(4) ? bufferOf(index).alignment * random_.below(4)
                                           : bufferOf(other).drawLength(random_);
  const bool goesBack = length <= start && random_.oneIn(joinsKin ? 8 : 2);
  const uint64_t size = outline_.global(row[other].base).bytes.size();
  return pointerTo(row[other].base, goesBack ? start - length : std::min(start + length, size));
}

Scalar RowDrawer::drawPointer(const Row &row, size_t index, Style style) {
  const Slot &slot = slots_[index];
  const bool isTame = style == Style::Counts;
  if (!isTame && mayBeNull(slot) && random_.oneIn(8)) {
    return pointerTo({}, 0);
  }
  if (const std::string &callback = bufferOf(index).callback; !callback.empty()) {
    return {.bits = APInt(kPointerBits, 0), .function = outline_.findFunction(callback)};
  }
  if (!isExclusive(slot)) {
    if (std::optional<Scalar> shared = drawSharedPointer(row, index, style)) {
      return *std::move(shared);
    }
    if (!isTame && !globals_.empty() && random_.oneIn(8)) {
      return pointerTo(random_.pick(globals_), 0);
    }
  }
  const Buffer &buffer = bufferOf(index);
  uint64_t offset = buffer.drawRecord(random_);
  if (!isTame && random_.oneIn(4)) {
    // Just what the parameter promises, and not what the code asks for on some of its paths: near
    // the end, where nothing may be read ahead of time, or out of line.
    const uint64_t slip =
        std::min<uint64_t>(random_.below(random_.pick({2U, 4U, 16U})), buffer.size);
    const uint64_t stray =
        random_.oneIn(2) ? buffer.size - slip : std::min(offset + slip, buffer.size);
    const llvm::AttributeList promises = slot.parameter->getParent()->getAttributes();
    offset = llvm::alignDown(
        stray, promises.getParamAlignment(slot.parameter->getArgNo()).valueOrOne().value());
  } else if (!isTame && !buffer.holdsPointers && random_.oneIn(4)) {
    offset = std::min(offset + buffer.alignment * random_.below(8), buffer.size);
  }
  return pointerTo(outline_.findGlobal(buffer.name), offset);
}

/// Makes one number equal to another, or nearly so.
void RowDrawer::relate(Row &row) {
  const size_t to = random_.below(row.size());
  const size_t from = random_.below(row.size());
  const llvm::Type *type = slots_[to].type;
  if (type != slots_[from].type || type->isPointerTy()) {
    return;
  }
  const Type pattern = patternTypeOf(type);
  const bool isEqual = pattern.bits() != type->getScalarSizeInBits() || random_.oneIn(2);
  row[to].bits = isEqual ? row[from].bits
                         : numberFrom(relatedPattern(random_, pattern, lowBitsOf(row[from].bits)),
                                      pattern.bits());
}

/// One lane, or a whole argument.
void RowDrawer::poison(Row &row) {
  const size_t chosen = random_.below(row.size());
  const bool isWhole = random_.oneIn(2);
  for (size_t index = 0; index < row.size() && slots_[chosen].mayBePoison(); ++index) {
    row[index].poison |=
        index == chosen || (isWhole && slots_[index].parameter == slots_[chosen].parameter);
  }
}

} // namespace lockstep::generators
