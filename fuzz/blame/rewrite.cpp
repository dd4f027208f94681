#include "fuzz/blame/rewrite.h"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <limits>

namespace lockstep::fuzz {
namespace {

/// By pass. Selection has no name here, and is counted by the combines of its DAG.
constexpr auto kCounters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"", "dagcombine"},
    {"aarch64-ldst-opt", "aarch64-ldst-opt-reg-renaming"},
    {"attributor", "attributor-manifest"},
    {"constraint-elimination", "conds-eliminated"},
    {"dce", "dce-transform"},
    {"div-rem-pairs", "div-rem-pairs-transform"},
    {"dse", "dse-memoryssa"},
    {"early-cse", "early-cse"},
    {"instcombine", "instcombine-visit"},
    {"machine-cp", "machine-cp-fwd"},
    {"newgvn", "newgvn-vn"},
    {"partially-inline-libcalls", "partially-inline-libcalls-transform"},
    {"ppc-mi-peepholes", "ppc-per-op-peephole"},
    {"slp-vectorizer", "slp-vectorized"},
    {"slsr", "slsr-counter"},
});

std::string flagAllowing(std::string_view counter, uint32_t steps) {
  // A range cannot be empty, nor of one number.
  std::string range = steps == 1 ? "0" : fmt::format("0-{}", steps - 1);
  range = steps == 0 ? std::to_string(std::numeric_limits<int>::max()) : range;
  return fmt::format("-debug-counter={}={}", counter, range);
}

/// Before LLVM 22, only a build with assertions counts.
uint32_t countSteps(std::string_view counter, const Workbench &bench) {
  constexpr unsigned kDecimal = 10;
  const Flags flags{flagAllowing(counter, std::numeric_limits<int>::max()), "-print-debug-counter"};
  const std::string log = bench.run({bench.text(), flags}).log;
  llvm::SmallVector<llvm::StringRef> found;
  uint32_t count = 0;
  const bool isCounted =
      llvm::Regex(fmt::format("\n{} *: \\{{([0-9]+),", counter)).match(log, &found);
  return isCounted && !found.back().getAsInteger(kDecimal, count) ? count : 0;
}

} // namespace

std::string GuiltyRewrite::flagWithout() const { return flagAllowing(counter, before); }

std::string GuiltyRewrite::flagWith() const { return flagAllowing(counter, before + 1); }

std::optional<GuiltyRewrite> findRewrite(const Witness &witness, const Workbench &bench,
                                         oracle::Prober &prober) {
  const auto *entry =
      llvm::find_if(kCounters, [&](auto each) { return each.first == witness.pass; });
  if (entry == kCounters.end()) {
    return std::nullopt;
  }
  const std::string_view counter = entry->second;
  oracle::ProbeOptions options = optionsToBisect(witness.subject, witness.disagreement);
  options.half = witness.half;
  const auto probeWith = [&](uint32_t steps) {
    options.flag = flagAllowing(counter, steps);
    return prober.probe(witness.subject, StockCompilers::stockSpecOf(witness.engine()), options);
  };
  uint32_t good = 0;
  uint32_t bad = countSteps(counter, bench);
  if (bad == 0 || probeWith(good).status != oracle::Probe::Status::Passed ||
      !showsLike(probeWith(bad), witness.disagreement)) {
    return std::nullopt;
  }
  while (bad - good > 1) {
    const uint32_t middle = good + (bad - good) / 2;
    (showsLike(probeWith(middle), witness.disagreement) ? bad : good) = middle;
  }
  return GuiltyRewrite{std::string(counter), good};
}

} // namespace lockstep::fuzz
