#include "fuzz/blame/exhibits.h"

#include "fuzz/blame/rewrite.h"
#include "oracle/engines/llvm_release/bisect_lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace lockstep::fuzz {
namespace {

using oracle::CompilerHalf;

/// What it made, less what only repeats its flags, or else how it failed.
std::string gistOf(const oracle::ToolRun &run) {
  static const llvm::Regex echo("^(target triple|attributes |; Function Attrs|$)");
  static const llvm::Regex group(" #[0-9]+");
  if (!run.ending.succeeded()) {
    return run.ending.describe() + run.log.substr(0, run.log.find('\n'));
  }
  std::string gist;
  for (const llvm::StringRef line : llvm::split(run.output, '\n')) {
    gist += echo.match(line) ? "" : group.sub("", line) + "\n";
  }
  return gist;
}

/// Without these, the same output would come only of this machine's defaults.
bool isAlwaysStated(llvm::StringRef flag, CompilerHalf half) {
  return flag == "-S" || flag.starts_with("-passes=") ||
         (half == CompilerHalf::CodeGenerator && flag.starts_with("-mtriple"));
}

Flags neededFlags(const Workbench &bench, const oracle::ToolRun &whole) {
  Flags flags = bench.command().flags;
  const std::string gist = gistOf(whole);
  Flags least = flags;
  std::erase_if(least,
                [&](const std::string &flag) { return !isAlwaysStated(flag, bench.half()); });
  if (gistOf(bench.runWith(least)) == gist) {
    return least;
  }
  for (size_t position = flags.size(); position-- > 0;) {
    Flags fewer = flags;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(position));
    if (!isAlwaysStated(flags[position], bench.half()) && gistOf(bench.runWith(fewer)) == gist) {
      flags = std::move(fewer);
    }
  }
  return flags;
}

/// The option is there only for inputs that need a second round.
void dropFixpointOption(Flags &flags, const Workbench &bench) {
  Flags plain = flags;
  std::ranges::replace(plain, "-passes=instcombine<no-verify-fixpoint>", "-passes=instcombine");
  if (plain != flags && gistOf(bench.runWith(plain)) == gistOf(bench.runWith(flags))) {
    flags = std::move(plain);
  }
}

std::string outputWith(const Workbench &bench, Flags flags, std::string_view more) {
  if (!more.empty()) {
    flags.emplace_back(more);
  }
  const oracle::ToolRun run = bench.runWith(flags);
  return run.ending.succeeded() ? run.output : "";
}

std::optional<Exhibits::Step> guiltyStepOf(const Witness &witness, const Workbench &bench,
                                           const Flags &flags, oracle::Prober &prober) {
  const auto between = [&](const std::string &without,
                           const std::string &with) -> std::optional<Exhibits::Step> {
    Exhibits::Step step{without, with, outputWith(bench, flags, without),
                        outputWith(bench, flags, with)};
    return step.without.empty() || step.without == step.with ? std::nullopt : std::optional(step);
  };
  if (const std::optional<GuiltyRewrite> rewrite = findRewrite(witness, bench, prober)) {
    return between(rewrite->flagWithout(), rewrite->flagWith());
  }
  if (witness.half == CompilerHalf::Optimizer || witness.pass.empty()) {
    return std::nullopt;
  }
  for (const auto &[before, pass] : llvm::enumerate(bench.steps())) {
    if (auto step = pass == witness.pass
                        ? between(oracle::bisectFlag(before), oracle::bisectFlag(before + 1))
                        : std::nullopt) {
      return step;
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<Exhibits> gatherExhibits(const Witness &witness, bool findsStep, const Lab &lab) {
  const auto bench = Workbench::open(lab, witness.subject, witness.engine(), witness.half);
  if (!bench) {
    return std::nullopt;
  }
  Exhibits exhibits{bench->command().program, bench->command().flags, bench->text()};
  if (witness.disagreement.kind == oracle::FindingKind::CompilerHang) {
    return exhibits;
  }
  exhibits.flags = neededFlags(*bench, bench->run({bench->text()}));
  dropFixpointOption(exhibits.flags, *bench);
  exhibits.output = outputWith(*bench, exhibits.flags, "");
  exhibits.plainOutput = witness.half == CompilerHalf::Optimizer
                             ? exhibits.output
                             : outputWith(*bench, exhibits.flags, kPlainAssemblyFlag);
  exhibits.step =
      findsStep ? guiltyStepOf(witness, *bench, exhibits.flags, lab.prober) : std::nullopt;
  return exhibits;
}

} // namespace lockstep::fuzz
