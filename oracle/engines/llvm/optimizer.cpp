#include "oracle/engines/llvm/optimizer.h"

#include "oracle/engines/llvm/change_watch.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

#include <optional>
#include <vector>

namespace lockstep::oracle {
namespace {

void askGate(llvm::PassInstrumentationCallbacks &callbacks, const StepGate &gate) {
  callbacks.registerShouldRunOptionalPassCallback([&](llvm::StringRef pass, const llvm::Any &) {
    // These only run other passes, which are asked about in turn.
    static const std::vector<llvm::StringRef> containers = {
        "PassManager", "PassAdaptor", "DevirtSCCRepeatedPass", "ModuleInlinerWrapperPass"};
    if (llvm::isSpecialPass(pass, containers)) {
      return true;
    }
    const llvm::StringRef name = callbacks.getPassNameForClassName(pass);
    return gate(name.empty() ? pass : name);
  });
}

} // namespace

Result<void> checkPipeline(std::string_view pipeline, llvm::TargetMachine &machine) {
  llvm::ModulePassManager passes;
  if (llvm::Error error = llvm::PassBuilder(&machine).parsePassPipeline(passes, pipeline)) {
    return fail("bad 'passes=': " + llvm::toString(std::move(error)));
  }
  return {};
}

void optimize(llvm::Module &module, std::string_view pipeline, llvm::TargetMachine *machine,
              const StepGate &gate, ChangeWatch *changes) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine, {}, std::nullopt,
                            gate || changes != nullptr ? &callbacks : nullptr);
  if (changes != nullptr) {
    changes->begin(module, callbacks);
  }
  if (gate) {
    askGate(callbacks, gate);
  }
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  // A pipeline cannot be run twice: the inliner's wrapper consumes its passes.
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

} // namespace lockstep::oracle
