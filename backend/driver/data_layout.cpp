#include "backend/driver/data_layout.h"

#include "backend/codegen/module_code.h"
#include "backend/ir/bits.h"
#include "backend/ir/body.h"

#include <algorithm>
#include <cstring>

namespace lockstep::driver {

Result<Layout> layOutData(const Module &module) {
  Layout layout{.globals = ScratchVector<codegen::Memory>(module.globalCount())};
  for (const GlobalId id : ir::globalsOf(module)) {
    const Global &global = module.global(id);
    if (global.declared) {
      continue;
    }
    const Section section = sectionOf(global);
    const uint64_t offset = ir::alignUp(layout.sizes[section], global.alignment);
    const uint64_t end = offset + std::max<size_t>(global.bytes.size(), 1);
    const Section other = global.constant ? Section::Variables : Section::Constants;
    if (end + layout.sizes[other] > codegen::kMaxSectionSize) {
      return fail("the module's globals are too large");
    }
    layout.globals[id.index] = {.base = global.constant ? codegen::Base::Constants
                                                        : codegen::Base::Variables,
                                .displacement = static_cast<int32_t>(offset)};
    layout.sizes[section] = static_cast<uint32_t>(end);
    layout.alignments[section] = std::max<uint32_t>(layout.alignments[section], global.alignment);
  }
  for (const Section section : kSections) {
    layout.sizes[section] = ir::alignUp(layout.sizes[section], layout.alignments[section]);
  }
  return layout;
}

/// Leaves alone each page of zeros, which the system then need not provide until it is used.
void copyInitialBytes(const Global &global, uint8_t *to) {
  static constexpr std::array<uint8_t, 4096> kZeros{};
  for (size_t offset = 0; offset < global.bytes.size(); offset += kZeros.size()) {
    const size_t size = std::min(kZeros.size(), global.bytes.size() - offset);
    if (std::memcmp(&global.bytes[offset], kZeros.data(), size) != 0) {
      std::memcpy(to + offset, &global.bytes[offset], size);
    }
  }
}

} // namespace lockstep::driver
