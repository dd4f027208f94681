#include "backend/jit/module_memory.h"

#include "backend/ir/try.h"
#include "backend/ir/value_table.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace lockstep::jit {
namespace {

constexpr size_t kLargestKept = 32 * kPageSize;
constexpr size_t kShelves = 16;

/// Puts `memory`, which may be null, on the shelf for its sections, and takes what lay there.
std::unique_ptr<ModuleMemory> exchangeSpare(const ModuleMemory::Sections &sections,
                                            std::unique_ptr<ModuleMemory> memory) {
  static constinit std::array<std::atomic<ModuleMemory *>, kShelves> shelves{};
  uint64_t hash = 0;
  for (const Section &section : {sections.variables, sections.constants, sections.code}) {
    hash = ir::mixHash(hash, section.size);
  }
  return std::unique_ptr<ModuleMemory>(shelves[hash % kShelves].exchange(memory.release()));
}

} // namespace

Result<ModuleMemory::Pointer> ModuleMemory::create(const Sections &sections) {
  std::unique_ptr<ModuleMemory> memory = exchangeSpare(sections, nullptr);
  if (memory && memory->sections_ == sections) {
    return Pointer(memory.release());
  }
  const bool hasData = sections.code.offset != 0;
  memory = std::make_unique<ModuleMemory>(
      LOCKSTEP_TRY(Mapping::create(sections.size(), hasData ? Access::None : Access::ReadWrite)),
      sections);
  if (hasData) {
    for (const Section &section : {sections.variables, sections.constants, sections.code}) {
      LOCKSTEP_TRY(memory->protect(section, Access::ReadWrite));
    }
  }
  return Pointer(memory.release());
}

Result<void> ModuleMemory::seal() const {
  LOCKSTEP_TRY(protect(sections_.constants, Access::Read));
  return protect(sections_.code, Access::ReadExecute);
}

Result<void> ModuleMemory::wipe() const {
  LOCKSTEP_TRY(protect(sections_.constants, Access::ReadWrite));
  LOCKSTEP_TRY(protect(sections_.code, Access::ReadWrite));
  for (const Section &section : {sections_.variables, sections_.constants, sections_.code}) {
    std::fill_n(data() + section.offset, section.size, 0);
  }
  return {};
}

void ModuleMemory::Release::operator()(ModuleMemory *memory) const {
  std::unique_ptr<ModuleMemory> owned(memory);
  if (memory->sections_.size() <= kLargestKept && memory->wipe()) {
    exchangeSpare(memory->sections_, std::move(owned));
  }
}

} // namespace lockstep::jit
