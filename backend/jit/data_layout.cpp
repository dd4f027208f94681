#include "backend/jit/data_layout.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/jit/mapping.h"
#include "backend/x64/encode/code_buffer.h"

#include <algorithm>

namespace lockstep::jit {

Result<DataLayout> layOutData(const Module &module) {
  DataLayout layout{.globalOffsets = std::vector<int32_t>(module.globalCount())};
  if (module.globalCount() == 0) {
    return layout;
  }
  size_t end = kPageSize;
  for (const bool constant : {false, true}) {
    Section &section = constant ? layout.constants : layout.variables;
    section.offset = end;
    for (const GlobalId id : ir::globalsOf(module)) {
      const Global &global = module.global(id);
      if (global.constant == constant) {
        end = ir::alignUp(end, global.alignment);
        layout.globalOffsets[id.index] = static_cast<int32_t>(end);
        end += std::max<size_t>(global.bytes.size(), 1);
      }
    }
    section.size = ir::alignUp(end, kPageSize) - section.offset;
    end = section.offset + section.size + (section.size != 0 ? kPageSize : 0);
  }
  if (end > x64::kMaxReach) {
    return fail("the module's globals are too large");
  }
  layout.codeOffset = end;
  for (int32_t &offset : layout.globalOffsets) {
    offset -= static_cast<int32_t>(end);
  }
  return layout;
}

} // namespace lockstep::jit
