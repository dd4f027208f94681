#include "backend/ir/bits.h"
#include "backend/ir/typing.h"
#include "backend/x64/sysv/places.h"

#include <lockstep/abi.h>

#include <algorithm>
#include <array>
#include <bit>

// The layout of C types, and their classes as section 3.2.3 of the psABI finds them.
namespace lockstep {
namespace {

using x64::kQword;

/// Any larger object is passed in memory.
constexpr uint32_t kLargestInRegisters = 2 * kQword;

bool isCScalar(Type type) {
  const bool wholeBytes = type.bits() >= kBitsPerByte && std::has_single_bit(type.bits());
  if (type.isVector()) {
    return wholeBytes && type.bits() <= kPointerBits && type.storeSize() == x64::kVectorSize;
  }
  return type.isValue() && (wholeBytes || type == kI1);
}

/// Of eight bytes. Where fields meet, the later class wins.
enum class WordClass : uint8_t { Padding, UpperSse, Sse, Integer };

/// For as many bytes as the object has left. Only a float can have to be wider than that.
Type partFor(WordClass word, uint32_t size) {
  return word == WordClass::Integer
             ? Type::integer(size * kBitsPerByte)
             : Type::floating(std::bit_ceil(std::max(size, x64::kWord)) * kBitsPerByte);
}

} // namespace

CType::CType(Type scalar, Extension extension)
    : scalar_(scalar), valid_(isCScalar(scalar)), fields_{{scalar}} {
  if (!valid_) {
    return;
  }
  size_ = alignment_ = ir::naturalAlignment(scalar);
  if (scalar.isInteger() && size_ < x64::kDword) {
    scalar_.extension = extension == Extension::Sign ? extension : Extension::Zero;
  }
}

void CType::addFields(const CType &member, uint64_t offset) {
  valid_ = valid_ && member.valid_ && offset + member.size_ <= size_;
  for (const Field &field : member.fields_) {
    if (offset + field.offset < kLargestInRegisters) {
      fields_.push_back({field.type, static_cast<uint32_t>(offset + field.offset)});
    }
  }
}

CType CType::withLayout(uint32_t size, uint16_t alignment, const std::vector<Member> &members) {
  CType type;
  type.valid_ = size <= ir::kMaxSlotSize && std::has_single_bit(alignment) &&
                alignment <= ir::kMaxAlignment && size % alignment == 0;
  if (type.valid_) {
    type.size_ = size;
    type.alignment_ = alignment;
  }
  for (const auto &[member, offset] : members) {
    type.offsets_.push_back(offset);
    type.addFields(member, offset);
  }
  return type;
}

CType CType::structOf(const std::vector<CType> &members) {
  std::vector<Member> placed;
  uint32_t end = 0;
  uint16_t alignment = 1;
  for (const CType &member : members) {
    placed.push_back({member, static_cast<uint32_t>(ir::alignUp(end, member.alignment_))});
    end = std::min(placed.back().offset + member.size_, ir::kMaxSlotSize + 1);
    alignment = std::max(alignment, member.alignment_);
  }
  return withLayout(ir::alignUp(end, alignment), alignment, placed);
}

CType CType::unionOf(const std::vector<CType> &members) {
  std::vector<Member> placed;
  uint32_t size = 0;
  uint16_t alignment = 1;
  for (const CType &member : members) {
    placed.push_back({member});
    size = std::max(size, member.size_);
    alignment = std::max(alignment, member.alignment_);
  }
  return withLayout(ir::alignUp(size, alignment), alignment, placed);
}

CType CType::arrayOf(const CType &element, uint32_t count) {
  const uint64_t size = std::min<uint64_t>(uint64_t{element.size_} * count, ir::kMaxSlotSize + 1);
  CType type = withLayout(size, element.alignment_, {});
  type.valid_ = type.valid_ && element.valid_;
  for (uint32_t offset = 0; offset < std::min(type.size_, kLargestInRegisters);
       offset += element.size_) {
    type.addFields(element, offset);
  }
  return type;
}

CClass classify(const CType &type) {
  if (!type.isValid() || type.size() > kLargestInRegisters) {
    return {.inMemory = true};
  }
  std::array<WordClass, 2> words{};
  for (const auto &[scalar, offset] : type.fields()) {
    if (offset % scalar.storeSize() != 0) {
      return {.inMemory = true};
    }
    const WordClass own = x64::isInVectorRegister(scalar) ? WordClass::Sse : WordClass::Integer;
    words[offset / kQword] = std::max(words[offset / kQword], own);
    if (scalar.storeSize() > kQword) {
      words[1] = std::max(words[1], scalar.isVector() ? WordClass::UpperSse : own);
    }
  }
  if (words[0] == WordClass::Sse && words[1] == WordClass::UpperSse) {
    return {.parts = {{Type::vector(kI64, 2)}}};
  }
  CClass result;
  for (uint32_t offset = 0; offset < type.size(); offset += kQword) {
    if (const WordClass word = words[offset / kQword]; word != WordClass::Padding) {
      result.parts.push_back({partFor(word, std::min(type.size() - offset, kQword)), offset});
    }
  }
  return result;
}

} // namespace lockstep
