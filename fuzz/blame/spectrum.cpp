#include "fuzz/blame/spectrum.h"

#include "fuzz/blame/plain_program.h"

#include <llvm/ADT/DenseSet.h>

namespace lockstep::fuzz {

std::optional<Spectrum> takeSpectrum(const Witness &witness, Workbench &bench,
                                     oracle::Prober &prober) {
  const auto didRun = [](const ToolTrace &trace) {
    return trace.run.ending.kind != oracle::Ending::Kind::NotStarted;
  };
  std::vector<Neighbour> neighbours = neighboursOf(witness, bench, prober);
  ToolTrace own = bench.traceAllBut({bench.text()}, blocksOfPlainProgram(bench));
  if (!didRun(own)) {
    return std::nullopt;
  }
  std::erase_if(own.blocks,
                [&](oracle::BlockNumber block) { return bench.map()->isInHelper(block); });
  Spectrum spectrum;
  for (const oracle::BlockNumber block : own.blocks) {
    spectrum.rows.push_back({block});
  }
  spectrum.cut = std::ranges::count(neighbours, Neighbour::Kind::Cut, &Neighbour::kind);
  spectrum.swapped = std::ranges::count(neighbours, Neighbour::Kind::Swapped, &Neighbour::kind);
  // What a pass does with the instructions that it has made is not what made them.
  if (witness.half == oracle::CompilerHalf::Optimizer && own.run.ending.succeeded()) {
    neighbours.push_back({{own.run.output}, Neighbour::Kind::Cut});
  }
  for (const auto &[input, kind] : neighbours) {
    const ToolTrace trace = bench.traceOnly(input, own.blocks);
    if (!didRun(trace)) {
      return std::nullopt;
    }
    const llvm::DenseSet<oracle::BlockNumber> reached(trace.blocks.begin(), trace.blocks.end());
    for (Spectrum::Row &row : spectrum.rows) {
      const bool reaches = reached.contains(row.block);
      row.cut += reaches && kind == Neighbour::Kind::Cut ? 1 : 0;
      row.swapped += reaches && kind == Neighbour::Kind::Swapped ? 1 : 0;
      row.retyped += reaches && kind == Neighbour::Kind::Retyped ? 1 : 0;
      row.missedByFailing += !reaches && kind == Neighbour::Kind::Failing ? 1 : 0;
    }
  }
  return spectrum;
}

} // namespace lockstep::fuzz
