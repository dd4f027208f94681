#include "fuzz/guided/affinities.h"

#include "oracle/engine/engine_spec.h"
#include "oracle/engines/llvm/drawn_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

namespace lockstep::fuzz {
namespace {

/// Both are words, apart by spaces. A pass need only have one of its words in its name.
struct Affinity {
  std::string_view passes;
  std::string_view generators;
};

constexpr auto kAffinities = std::to_array<Affinity>({
    {"loop licm indvars irce lcssa", "loop"},
    {"indvars irce unroll unswitch loop-deletion loop-reduce loop-rotate loop-flatten loop-bound "
     "loop-predication loop-simplifycfg licm constraint correlated",
     "count"},
    {"slp load-store-vectorizer", "lanes"},
    {"vector-combine scalarizer", "vector shuffle lanes"},
    {"gvn dse memcpyopt sroa mem2reg early-cse mldst sink argpromotion globalopt licm",
     "alias memory"},
    {"gvn early-cse sink", "program address flow"},
    {"simplifycfg jump-threading correlated sccp adce constraint unswitch", "flow fold"},
    {"ipsccp inline attrs attributor deadargelim tailcallelim argpromotion",
     "calls program address"},
    {"instcombine instsimplify reassociate bdce", "idiom dense fold vector flow address"},
});

/// The others write for passes that such an engine does not run.
constexpr std::string_view kForCodeGenerators =
    "idiom single fold dense overflow float vector shuffle atomic runtime abi";

bool hasNoOptimizer(const std::string &engine) {
  const Result<oracle::EngineSpec> spec = oracle::parseEngineSpec(engine);
  return spec && std::ranges::count(spec->options, "noopt", &oracle::EngineSpec::Option::key) != 0;
}

} // namespace

std::vector<std::string_view> generatorsSuiting(std::span<const std::string> engines) {
  std::vector<std::string_view> names;
  if (!engines.empty() && llvm::all_of(engines, hasNoOptimizer)) {
    llvm::append_range(names, llvm::split(kForCodeGenerators, ' '));
    return names;
  }
  const std::string pipeline = oracle::passesNamedBy(engines).value_or("");
  for (const auto &[passes, generators] : kAffinities) {
    if (llvm::any_of(llvm::split(passes, ' '),
                     [&](std::string_view word) { return pipeline.contains(word); })) {
      llvm::append_range(names, llvm::split(generators, ' '));
    }
  }
  return names;
}

} // namespace lockstep::fuzz
