#include "fuzz/sources/drawing_source.h"

#include "backend/ir/body.h"
#include "oracle/case/case_file.h"
#include "oracle/case/drawn.h"
#include "oracle/case/llvm_source.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using generators::Random;
using oracle::DrawablePass;
using Need = DrawablePass::Need;

constexpr uint32_t kMostPasses = 4;
constexpr uint32_t kOptionOdds = 5;
constexpr uint32_t kExtensionOdds = 4;
constexpr uint32_t kTuningOdds = 8;

/// A branch to an earlier block is taken for a loop.
Need mostMetBy(const ir::Body &body) {
  std::vector<bool> isEarlier(body.blockCount());
  for (const Block block : body.layout()) {
    isEarlier[block.index] = true;
    if (std::ranges::any_of(body.successors(block),
                            [&](Block to) { return isEarlier[to.index]; })) {
      return Need::Loops;
    }
  }
  return body.layout().size() > 1 ? Need::Branches : Need::Nothing;
}

Need mostMetBy(const llvm::Function &function) {
  if (function.size() <= 1) {
    return Need::Nothing;
  }
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return backEdges.empty() ? Need::Branches : Need::Loops;
}

Need mostMetBy(const oracle::Case &subject) {
  Need most = Need::Nothing;
  if (subject.llvm) {
    for (const llvm::Function &function : subject.llvm->module()) {
      most = std::max(most, mostMetBy(function));
    }
    return most;
  }
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    most = std::max(most, mostMetBy(subject.module.body(function)));
  }
  return most;
}

void drawPasses(Need met, Random &random, std::vector<std::string> &words) {
  const auto add = [&](std::string_view name) {
    words.push_back(fmt::format("{}{}", oracle::kDrawnPass, name));
  };
  // Loop passes expect counters in registers, and the test at the bottom.
  for (const std::string_view name : {"sroa", "loop-rotate"}) {
    if (met == Need::Loops && !random.oneIn(3)) {
      add(name);
    }
  }
  std::vector<std::string_view> urn;
  for (const DrawablePass &pass : oracle::drawablePasses()) {
    urn.insert(urn.end(), pass.need <= met ? pass.weight : 0, pass.name);
  }
  for (uint32_t left = random.between(1, kMostPasses); left > 0; --left) {
    add(random.pick(urn));
  }
}

void drawFeatures(Random &random, std::vector<std::string> &words) {
  static const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  const auto add = [&](std::string_view name) {
    if (std::string word = fmt::format("{}{}", oracle::kDrawnFeature, name);
        !llvm::is_contained(words, word)) {
      words.push_back(std::move(word));
    }
  };
  for (const std::string_view extension : oracle::drawableExtensions()) {
    const auto names = llvm::split(extension, " ");
    // The newer ones imply the older, which would otherwise seldom be met alone.
    if (random.oneIn(extension.starts_with("avx512") ? 4 * kExtensionOdds : kExtensionOdds) &&
        llvm::all_of(names, [](llvm::StringRef name) { return host.lookup(name); })) {
      llvm::for_each(names, add);
    }
  }
  for (const std::string_view tuning : oracle::drawableTunings()) {
    if (random.oneIn(kTuningOdds)) {
      add(tuning);
    }
  }
}

} // namespace

std::vector<std::string> drawFlags(const oracle::Case &subject, Random &random) {
  std::vector<std::string> words;
  drawPasses(mostMetBy(subject), random, words);
  drawFeatures(random, words);
  for (const oracle::DrawableOption &option : oracle::drawableOptions()) {
    if (random.oneIn(kOptionOdds)) {
      const llvm::StringRef value = random.pick(llvm::to_vector(llvm::split(option.values, " ")));
      words.push_back(fmt::format("-{}={}", option.name, std::string_view(value)));
    }
  }
  return words;
}

Result<oracle::SourcedCase> DrawingSource::make(uint64_t position,
                                                std::string_view steering) const {
  Result<oracle::SourcedCase> made = source_->make(position, steering);
  if (made && !made->subject.drawn) {
    oracle::Case &subject = made->subject;
    // The offset keeps this stream apart from those of the generators and the mutators.
    Random random = subject.origin
                        ? Random(subject.origin->seed + 2, subject.origin->index / casesAlike_)
                        : Random(llvm::xxh3_64bits(oracle::formatCase(subject)));
    subject.drawn = drawFlags(subject, random);
  }
  return made;
}

} // namespace lockstep::fuzz
