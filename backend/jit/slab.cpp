#include "backend/jit/slab.h"

#include "backend/ir/bits.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace lockstep::jit {
namespace {

constexpr uint32_t kKiB = 1024;
/// Variables may take more, since pages of them that are not used cost nothing.
constexpr BySection<uint32_t> kLargestShared{{4096 * kKiB, 64 * kKiB, 64 * kKiB}};
/// The unwinder reads a slot's program from its start, for each frame.
constexpr size_t kLongestProgram = 4 * kKiB;

constexpr uint32_t kSmallestSection = 16;
constexpr uint32_t kClassesForEachDoubling = 4;
constexpr uint32_t kCodeForEachProgramByte = 4;
constexpr uint32_t kShortestProgram = 7;
constexpr uint32_t kLongestUsualProgram = 256;

constexpr uint32_t kUsualSlabSize = 128 * kKiB;
constexpr uint32_t kFewestSlots = 2;
constexpr uint32_t kMostSlots = 1024;

} // namespace

/// A size is a multiple of its section's alignment, and so is the class that it is rounded up to.
std::optional<Shape> Shape::fitting(const BySection<uint32_t> &sizes, size_t program) {
  Shape shape;
  for (const Section section : driver::kSections) {
    const uint32_t size = std::max(sizes[section], kSmallestSection);
    if (size > kLargestShared[section] || program > kLongestProgram) {
      return std::nullopt;
    }
    if (section == Section::Code) {
      shape.sections[section] = ir::alignUp(size, std::bit_floor(size) / kClassesForEachDoubling);
    } else if (sizes[section] != 0) {
      shape.sections[section] = std::bit_ceil(size);
    }
  }
  shape.program = std::clamp(shape.sections[Section::Code] / kCodeForEachProgramByte,
                             kShortestProgram, kLongestUsualProgram);
  if (program > shape.program) {
    shape.program = std::bit_ceil(program);
  }
  return shape;
}

uint32_t Shape::slotsInSlab() const {
  const uint32_t size = std::reduce(sections.items.begin(), sections.items.end(), program);
  return std::clamp(kUsualSlabSize / size, kFewestSlots, kMostSlots);
}

Slab::Slab(const Shape &shape, Pages pages, const codegen::Platform &platform)
    : shape_(shape), pages_(std::move(pages)), trapByte_(platform.trapByte),
      free_(shape.slotsInSlab()), table_(makeTable(platform.entryFrame)) {
  std::iota(free_.rbegin(), free_.rend(), 0);
}

codegen::UnwindTable Slab::makeTable(const codegen::EntryFrame &entryFrame) {
  codegen::UnwindTable table(entryFrame, codegen::UnwindTable::Addresses::Absolute);
  const std::vector<uint8_t> room(shape_.program);
  for (size_t slot = 0; slot < free_.size(); ++slot) {
    const size_t before = table.bytes.size();
    const auto start = reinterpret_cast<uintptr_t>(placesOf(slot).addresses[Section::Code]);
    const size_t program = table.add(start, shape_.sections[Section::Code], room).program;
    if (slot == 0) {
      firstProgram_ = program;
      entrySize_ = table.bytes.size() - before;
      table.bytes.reserve(table.bytes.size() + entrySize_ * free_.size());
    }
  }
  return table;
}

uint16_t Slab::take(std::span<const uint8_t> program) {
  const uint16_t slot = free_.back();
  free_.pop_back();
  const auto room = table_.bytes().subspan(firstProgram_ + slot * entrySize_, shape_.program);
  std::fill(std::ranges::copy(program, room.begin()).out, room.end(), 0);
  return slot;
}

void Slab::giveBack(uint16_t slot) {
  const BySection<uint8_t *> writable = placesOf(slot).writable;
  fillWithZeros({writable[Section::Variables], shape_.sections[Section::Variables]});
  std::fill_n(writable[Section::Constants], shape_.sections[Section::Constants], 0);
  std::fill_n(writable[Section::Code], shape_.sections[Section::Code], trapByte_);
  free_.push_back(slot);
}

Places Slab::placesOf(uint16_t slot) const {
  Places places = pages_.places();
  for (const Section section : driver::kSections) {
    places.addresses[section] += size_t{slot} * shape_.sections[section];
    places.writable[section] += size_t{slot} * shape_.sections[section];
  }
  return places;
}

} // namespace lockstep::jit
