#include "fuzz/refine/search.h"

#include "backend/ir/try.h"
#include "fuzz/refine/counterexample.h"
#include "generators/inputs/chosen_inputs.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_cut.h"
#include "oracle/reference/refinement.h"

#include <llvm/Linker/Linker.h>

namespace lockstep::fuzz {
namespace {

using oracle::Case;

/// After a first round that is quick. The limit admits two bytes, each also as poison.
constexpr generators::Effort kLaterEffort{.calls = 1024, .exhaustiveUpTo = 70'000, .rounds = 4};
/// Several times what a chosen call may take.
constexpr oracle::ReferenceLimits kRefinementLimits{.steps = 16'000'000};
constexpr uint32_t kFruitlessRounds = 4;

/// `other` with the buffers and the calls that were chosen for `own`, which has become `chosen`.
Result<Case> shareInputs(const Case &own, const Case &chosen, const Case &other) {
  std::vector<oracle::NamedSymbol> buffers;
  for (const llvm::GlobalObject &symbol : chosen.llvm->module().global_objects()) {
    if (symbol.hasName() && own.llvm->module().getNamedValue(symbol.getName()) == nullptr) {
      buffers.push_back({&symbol, symbol.getName().str()});
    }
  }
  const auto module = other.llvm->copyInto(chosen.llvm->module().getContext());
  if (!buffers.empty()) {
    std::unique_ptr<llvm::Module> added = oracle::copyReachable(buffers);
    // The two files may differ in these, of which the linker would complain.
    added->setTargetTriple(module->getTargetTriple());
    added->setDataLayout(module->getDataLayout());
    if (llvm::NamedMDNode *flags = added->getModuleFlagsMetadata()) {
      flags->eraseFromParent();
    }
    for (const oracle::NamedSymbol &buffer : buffers) {
      if (module->getNamedValue(buffer.name) != nullptr) {
        return fail("only one side has @" + buffer.name + ", a name that refine needs: rename it");
      }
    }
    // The linker leaves out a declaration that nothing uses, as a callback may be.
    for (const llvm::Function &callback : *added) {
      module->getOrInsertFunction(callback.getName(), callback.getFunctionType());
    }
    llvm::Linker::linkModules(*module, std::move(added));
  }
  return oracle::withModule(chosen, *module);
}

/// False if it stops early.
bool judgeCalls(const RewritePair &pair, const Case &source, const Case &target, PairState &state,
                const std::function<bool()> &isTimeUp) {
  using enum oracle::Refinement::Ruling::Kind;
  oracle::Refinement refinement(source, target.llvm->module(), kRefinementLimits);
  for (const oracle::Call &call : source.calls) {
    if (isTimeUp()) {
      return false;
    }
    const oracle::Refinement::Ruling ruling = refinement.judge(call);
    state.compared += ruling.kind == Right || ruling.kind == Wrong ? 1 : 0;
    if (ruling.kind == Wrong) {
      state.counterexample = showCounterexample(pair, source.module, refinement, call);
      return false;
    }
    if (ruling.kind == Unsupported) {
      ++state.open;
      state.reason = "the reference cannot run the target: " + ruling.rejection.message;
    }
  }
  return true;
}

} // namespace

bool PairState::isSettled() const {
  return counterexample || hasTriedAll || (compared == 0 && rounds >= kFruitlessRounds);
}

Result<void> searchFurther(const RewritePair &pair, PairState &state,
                           const std::function<bool()> &isTimeUp) {
  // The target's own comparisons and constants are worth aiming at too.
  const bool aimsAtTarget = state.rounds % 3 == 2;
  const Case &own = aimsAtTarget ? pair.target : pair.source;
  generators::Random random(state.rounds);
  const generators::Effort &effort =
      state.rounds++ == 0 ? generators::kThoroughEffort : kLaterEffort;
  const generators::ChosenInputs chosen =
      LOCKSTEP_TRY(generators::chooseInputs(own, {&pair.name, 1}, effort, random));
  const Case other =
      LOCKSTEP_TRY(shareInputs(own, chosen.subject, aimsAtTarget ? pair.source : pair.target));
  const Case &source = aimsAtTarget ? other : chosen.subject;
  const Case &target = aimsAtTarget ? chosen.subject : other;
  if (!aimsAtTarget && !chosen.skipped.empty()) {
    state.reason = chosen.skipped.front().reason;
  }
  const bool hasJudgedAll = judgeCalls(pair, source, target, state, isTimeUp);
  state.hasTriedAll = hasJudgedAll && chosen.isExhaustive && !aimsAtTarget;
  return {};
}

bool dependsOnArgumentsAlone(const RewritePair &pair) {
  const auto isClosed = [](const Case &side) {
    const llvm::Module &module = side.llvm->module();
    const auto isKnown = [](const llvm::Function &function) {
      return function.isIntrinsic() || !function.isDeclaration();
    };
    const auto isFixed = [](const llvm::GlobalVariable &variable) {
      return variable.isConstant() && variable.hasDefinitiveInitializer();
    };
    return llvm::all_of(module, isKnown) && llvm::all_of(module.globals(), isFixed) &&
           !side.llvm->text().contains("vscale");
  };
  return isClosed(pair.source) && isClosed(pair.target);
}

} // namespace lockstep::fuzz
