#include "oracle/formats/harness/private_globals.h"

#include "oracle/case/layout.h"
#include "oracle/case/llvm_source.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include <algorithm>

namespace lockstep::oracle {

std::vector<GlobalId> privateGlobalsOf(const Case &subject) {
  if (!subject.llvm || subject.calls.size() != 1 || !subject.calls.front().arguments.empty() ||
      subject.module.function(subject.calls.front().function).name != "main") {
    return {};
  }
  std::vector<GlobalId> globals;
  for (const auto &[index, variable] : llvm::enumerate(subject.llvm->module().globals())) {
    llvm::GlobalStatus status;
    if (variable.hasLocalLinkage() && !variable.isConstant() &&
        !llvm::GlobalStatus::analyzeGlobal(&variable, status) && status.IsLoaded) {
      globals.push_back(GlobalId{static_cast<uint32_t>(index)});
    }
  }
  return globals;
}

void forgetGlobals(const Module &module, std::span<const GlobalId> globals, Expectation &expected) {
  if (!expected.memory) {
    return;
  }
  Pattern &memory = *expected.memory;
  for (const GlobalExtent &extent : memoryLayout(module)) {
    if (!std::ranges::binary_search(globals, extent.global)) {
      continue;
    }
    std::fill_n(memory.bytes.begin() + extent.position, extent.size, 0);
    std::fill_n(memory.compared.begin() + extent.position, extent.size, 0);
    const auto isWithin = [&](const auto &mark) {
      return mark.position - extent.position < extent.size;
    };
    std::erase_if(memory.nans, isWithin);
    std::erase_if(memory.pointers, isWithin);
    std::erase_if(memory.narrowPointers, isWithin);
  }
}

} // namespace lockstep::oracle
