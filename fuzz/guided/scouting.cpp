#include "fuzz/guided/scouting.h"

#include "fuzz/blame/spec_edit.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/engines/llvm_release/llvm_release.h"

#include <llvm/ADT/STLExtras.h>

namespace lockstep::fuzz {
namespace {

/// A run that names its passes is about those, and its code generators get only a sample.
constexpr uint32_t kCasesForEachIfNamed = 48;

/// Peephole passes have thousands of rewrites, most of which few expressions meet. Alone they take
/// a small part of the time of a whole compiler, so they get several times as many.
constexpr std::string_view kPeepholePasses = "[instcombine,aggressive-instcombine,vector-combine]";
constexpr uint32_t kCasesForEachOfPeepholes = 8;

bool runsUsualPipeline(const SpecEdit &spec) {
  const bool isLlvm = spec.name() == "llvm" || oracle::llvmReleaseNamed(spec.name()) != 0;
  return isLlvm && llvm::none_of(SpecEdit::Keys{"O0", "noopt", "passes", "vary"},
                                 [&](std::string_view key) { return spec.has(key); });
}

} // namespace

oracle::Scouting scoutingFor(const oracle::EngineRegistry &registry,
                             std::span<const std::string> engines) {
  const bool areAllNamed = llvm::all_of(engines, oracle::namesItsPasses);
  oracle::Scouting scouting{.casesForEachCompiled = kCasesForEachIfNamed};
  if (!areAllNamed) {
    scouting = {.makers = {"idiom", "dense", "fold", "vector", "shuffle", "address"},
                .casesForEachCompiled = kCasesForEachOfPeepholes};
  }
  for (const std::string &engine : engines) {
    const SpecEdit spec(engine);
    if (areAllNamed ? spec.has("interpret") : !runsUsualPipeline(spec)) {
      return {};
    }
    const SpecEdit scout = areAllNamed ? spec : spec.with("passes", kPeepholePasses);
    scouting.scouts.push_back(scout.with("interpret").text());
    if (!registry.create(scouting.scouts.back())) {
      return {};
    }
  }
  return scouting;
}

} // namespace lockstep::fuzz
