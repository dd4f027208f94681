#include "oracle/case/drawn.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

namespace lockstep::oracle {
namespace {

using PassUnit = DrawablePass::Unit;
using PassNeed = DrawablePass::Need;

// The weights follow where miscompilations have been fixed.
constexpr auto kDrawablePasses = std::to_array<DrawablePass>({
    {"instcombine", PassUnit::Function, PassNeed::Nothing, 16},
    {"slp-vectorizer", PassUnit::Function, PassNeed::Nothing, 8},
    {"vector-combine", PassUnit::Function, PassNeed::Nothing, 4},
    {"instsimplify", PassUnit::Function, PassNeed::Nothing, 2},
    {"aggressive-instcombine", PassUnit::Function, PassNeed::Nothing, 2},
    {"reassociate", PassUnit::Function, PassNeed::Nothing, 2},
    {"correlated-propagation", PassUnit::Function, PassNeed::Nothing, 2},
    {"constraint-elimination", PassUnit::Function, PassNeed::Nothing, 2},
    {"gvn", PassUnit::Function, PassNeed::Nothing, 4},
    {"sroa", PassUnit::Function, PassNeed::Nothing, 2},
    {"dse", PassUnit::Function, PassNeed::Nothing, 2},
    {"memcpyopt", PassUnit::Function, PassNeed::Nothing, 2},
    {"early-cse"},
    {"sccp"},
    {"bdce"},
    {"div-rem-pairs"},
    {"float2int"},
    {"nary-reassociate"},
    {"slsr"},
    {"scalarizer"},
    {"load-store-vectorizer"},
    {"ipsccp", PassUnit::Module},
    {"globalopt", PassUnit::Module},
    {"deadargelim", PassUnit::Module},
    {"inline", PassUnit::CallGraph},
    {"function-attrs", PassUnit::CallGraph},
    {"argpromotion", PassUnit::CallGraph},
    {"simplifycfg", PassUnit::Function, PassNeed::Branches, 8},
    {"jump-threading", PassUnit::Function, PassNeed::Branches, 4},
    {"mldst-motion", PassUnit::Function, PassNeed::Branches},
    {"tailcallelim", PassUnit::Function, PassNeed::Branches},
    {"adce", PassUnit::Function, PassNeed::Branches},
    {"sink", PassUnit::Function, PassNeed::Branches},
    {"loop-vectorize", PassUnit::Function, PassNeed::Loops, 32},
    {"loop-unroll", PassUnit::Function, PassNeed::Loops, 8},
    {"loop-load-elim", PassUnit::Function, PassNeed::Loops, 2},
    {"irce", PassUnit::Function, PassNeed::Loops, 2},
    {"indvars", PassUnit::Loop, PassNeed::Loops, 16},
    {"loop-idiom", PassUnit::Loop, PassNeed::Loops, 4},
    {"loop-reduce", PassUnit::Loop, PassNeed::Loops, 4},
    {"loop-rotate", PassUnit::Loop, PassNeed::Loops, 2},
    {"loop-deletion", PassUnit::Loop, PassNeed::Loops, 2},
    {"loop-unroll-full", PassUnit::Loop, PassNeed::Loops, 2},
    {"loop-simplifycfg", PassUnit::Loop, PassNeed::Loops},
    {"licm", PassUnit::LoopWithMemory, PassNeed::Loops, 8},
    {"simple-loop-unswitch<nontrivial>", PassUnit::LoopWithMemory, PassNeed::Loops, 4},
});

constexpr auto kDrawableOptions = std::to_array<DrawableOption>({
    {"force-vector-width", "2 4 8 16"},
    {"force-vector-interleave", "1 2 3 4"},
    {"vectorizer-min-trip-count", "1 4"},
    {"vectorizer-maximize-bandwidth", "true"},
    {"epilogue-vectorization-minimum-VF", "2 4"},
    {"prefer-predicate-over-epilogue", "predicate-else-scalar-epilogue"},
    {"slp-threshold", "-2 -10 -100"},
    {"slp-min-reg-size", "16 32 64"},
    {"slp-min-tree-size", "1 2"},
    {"unroll-count", "2 3 4 8"},
    {"unroll-threshold", "0 50 600"},
    {"unroll-runtime", "true"},
    {"unroll-force-peel-count", "1 2 3"},
    {"unswitch-threshold", "0 200"},
    {"rotation-max-header-size", "2 64"},
    {"scev-cheap-expansion-budget", "0 32"},
    {"inline-threshold", "0 1000"},
    {"phi-node-folding-threshold", "0 16"},
    {"two-entry-phi-node-folding-threshold", "0 32"},
    {"bonus-inst-threshold", "0 8"},
    {"jump-threading-threshold", "0 32"},
    {"min-jump-table-entries", "2 64", true},
    {"jump-is-expensive", "true", true},
    {"tail-dup-size", "0 8", true},
    {"tail-merge-size", "1 16", true},
    {"x86-cmov-converter-threshold", "0 64", true},
});

constexpr auto kDrawableExtensions = std::to_array<std::string_view>(
    {"ssse3", "sse4.2 popcnt", "avx", "avx2", "avx2 fma f16c", "bmi bmi2 lzcnt movbe", "avx512f",
     "avx512vl avx512bw avx512dq", "avx512vl avx512vbmi2 avx512vpopcntdq avx512cd", "gfni"});

constexpr auto kDrawableTunings = std::to_array<std::string_view>(
    {"slow-incdec", "slow-3ops-lea", "slow-shld", "slow-unaligned-mem-16", "idivq-to-divl",
     "fast-hops", "prefer-256-bit"});

bool isAmong(llvm::StringRef word, llvm::StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

} // namespace

std::span<const DrawablePass> drawablePasses() { return kDrawablePasses; }
std::span<const DrawableOption> drawableOptions() { return kDrawableOptions; }
std::span<const std::string_view> drawableExtensions() { return kDrawableExtensions; }
std::span<const std::string_view> drawableTunings() { return kDrawableTunings; }

const DrawablePass *passOfWord(std::string_view word) {
  if (!word.starts_with(kDrawnPass)) {
    return nullptr;
  }
  const auto *found =
      std::ranges::find(kDrawablePasses, word.substr(kDrawnPass.size()), &DrawablePass::name);
  return found != kDrawablePasses.end() ? found : nullptr;
}

const DrawableOption *optionOfWord(std::string_view word) {
  auto [name, value] = llvm::StringRef(word).split('=');
  if (!name.consume_front("-")) {
    return nullptr;
  }
  const auto *found =
      std::ranges::find(kDrawableOptions, std::string_view(name), &DrawableOption::name);
  return found != kDrawableOptions.end() && isAmong(value, found->values) ? found : nullptr;
}

std::optional<std::string_view> featureOfWord(std::string_view word) {
  llvm::StringRef name = word;
  const auto lists = [&](std::string_view features) { return isAmong(name, features); };
  const bool isKnown =
      name.consume_front(kDrawnFeature) && (std::ranges::any_of(kDrawableExtensions, lists) ||
                                            std::ranges::any_of(kDrawableTunings, lists));
  return isKnown ? std::optional<std::string_view>(name) : std::nullopt;
}

bool isDrawable(std::string_view word) {
  return passOfWord(word) != nullptr || optionOfWord(word) != nullptr || featureOfWord(word);
}

} // namespace lockstep::oracle
