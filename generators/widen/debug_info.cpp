#include "generators/widen/site.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Debugify.h>

namespace lockstep::generators::widening {

void perhapsAddDebugInfo(llvm::Module &module, Random &random) {
  constexpr unsigned kOdds = 8;
  if (!random.oneIn(kOdds)) {
    return;
  }
  // It becomes the name of the source file, which must not be empty.
  module.setModuleIdentifier("generated.c");
  llvm::applyDebugifyMetadata(module, module.functions(), "", nullptr);
  module.eraseNamedMetadata(module.getNamedMetadata("llvm.debugify"));
  module.setModuleIdentifier("");
}

} // namespace lockstep::generators::widening
