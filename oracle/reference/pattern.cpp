#include "oracle/reference/pattern.h"

#include "backend/ir/body.h"

#include <cstdint>
#include <optional>

namespace lockstep::oracle {
namespace {

/// Notes the pointer or NaN that `cells` begins with, and gives its size, or 0 if there is none.
size_t noteWhole(Pattern &pattern, uint32_t position, std::span<const Cell> cells,
                 const Memory &memory) {
  if (cells[0].isAddress()) {
    const std::optional<Address> target = cells.size() >= kPtr.storeSize()
                                              ? memory.symbolOf(memory.loadLane(cells.data(), kPtr))
                                              : std::nullopt;
    if (!target) {
      return 1;
    }
    pattern.pointers.push_back({position, *target});
    return kPtr.storeSize();
  }
  const Cell::Mark mark = cells[0].mark();
  const unsigned size = mark.bits / kBitsPerByte;
  if (mark.kind != Cell::Mark::Kind::Nan || cells.size() < size ||
      !isMarkedRun(cells.data(), size, mark)) {
    return 0;
  }
  pattern.nans.push_back({position, Type::floating(mark.bits)});
  return size;
}

} // namespace

void appendCells(Pattern &pattern, std::span<const Cell> cells, const Memory &memory) {
  const size_t start = pattern.bytes.size();
  pattern.bytes.resize(start + cells.size());
  pattern.compared.resize(start + cells.size());
  uint8_t *const bytes = pattern.bytes.data() + start;
  uint8_t *const compared = pattern.compared.data() + start;
  for (size_t place = 0; place < cells.size();) {
    const Cell cell = cells[place];
    if (!cell.isPlain()) {
      const auto position = static_cast<uint32_t>(start + place);
      if (const size_t size = noteWhole(pattern, position, cells.subspan(place), memory)) {
        place += size;
        continue;
      }
    }
    compared[place] = static_cast<uint8_t>(~cell.unspecified());
    bytes[place] = cell.bits() & compared[place];
    ++place;
  }
}

Pattern patternOfGlobals(const Module &module, const Memory &memory) {
  size_t size = 0;
  for (const GlobalId id : ir::globalsOf(module)) {
    size += module.global(id).constant ? 0 : module.global(id).bytes.size();
  }
  Pattern pattern;
  pattern.bytes.reserve(size);
  pattern.compared.reserve(size);
  for (const GlobalId id : ir::globalsOf(module)) {
    if (!module.global(id).constant) {
      appendCells(pattern, memory.contents(id), memory);
    }
  }
  return pattern;
}

} // namespace lockstep::oracle
