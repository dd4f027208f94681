// A pass in a real pipeline gets what those before it have made: rotated loops, hoisted invariants,
// inferred flags and the forms that InstCombine prefers. Alone, it gives up on most else.
#include "generators/prepare/prepare.h"

#include "backend/ir/try.h"
#include "generators/llvm_mutate/loop_hints.h"
#include "generators/promise/promises.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/engines/llvm/optimizer.h"
#include "oracle/machine/coverage/breakpoints.h"
#include "oracle/system/in_child.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include <array>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kSecondsToPrepare = 2;

struct EarlyPass {
  std::string_view name;
  /// In percent.
  uint32_t chance;
  /// Where that is not its name.
  std::string_view spelling;
};

/// In the order of `-O2`. Without the likeliest, later passes find little to do.
constexpr auto kEarlyPasses = std::to_array<EarlyPass>({
    {"sroa", 100},
    {"early-cse", 50},
    {"simplifycfg", 75},
    {"instcombine", 60, "instcombine<no-verify-fixpoint>"},
    {"correlated-propagation", 25},
    {"reassociate", 25},
    {"loop-rotate", 90, "loop(loop-rotate)"},
    {"licm", 60, "loop-mssa(licm)"},
    {"indvars", 50, "loop(indvars)"},
    {"gvn", 25},
    {"simplifycfg", 50},
    {"instcombine", 40, "instcombine<no-verify-fixpoint>"},
});

std::string drawPipeline(std::string_view underTest, Random &random) {
  std::vector<std::string_view> passes = {"no-op-function"};
  for (const auto &[name, chance, spelling] : kEarlyPasses) {
    if (random.percent(chance) && !hasPass(underTest, name)) {
      passes.push_back(spelling.empty() ? name : spelling);
    }
  }
  return fmt::format("function({})", fmt::join(passes, ","));
}

} // namespace

bool hasPass(std::string_view pipeline, std::string_view pass) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(pipeline, words, "[](),<>");
  return llvm::is_contained(words, llvm::StringRef(pass));
}

Result<oracle::Case> prepare(const oracle::Case &subject, std::string_view underTest,
                             Random &random) {
  const oracle::Case lifted = subject.llvm ? subject : LOCKSTEP_TRY(liftToLlvm(subject));
  const std::string pipeline = drawPipeline(underTest, random);
  const auto work = [&] {
    // No case will claim the blocks of these passes, so each would trap on them again.
    lockstep_leave_breakpoints();
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module = lifted.llvm->copyInto(context);
    oracle::optimize(*module, pipeline, nullptr, nullptr);
    return oracle::spelled(*module);
  };
  const std::optional<std::string> text = oracle::runInChild(work, kSecondsToPrepare);
  if (!text) {
    return fail("LLVM's early passes did not end");
  }
  const oracle::ReadModule read = LOCKSTEP_TRY(oracle::readLlvm(*text, oracle::Lines::Unknown));
  for (llvm::Function &function : *read.module) {
    if (!function.isDeclaration() && random.oneIn(2)) {
      hintLoops(function, random);
    }
  }
  oracle::Case prepared = LOCKSTEP_TRY(oracle::withModule(lifted, *read.module));
  prepared.origin = subject.origin;
  return prepared;
}

} // namespace lockstep::generators
