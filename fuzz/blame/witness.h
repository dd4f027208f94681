#pragma once

#include "fuzz/blame/blame.h"
#include "fuzz/blame/stock_compilers.h"

#include <optional>
#include <string>

namespace lockstep::fuzz {

/// A failure of LLVM, cut down to the half of the compiler that is at fault. Sightings of one bug
/// at several levels have much the same witness.
struct Witness {
  /// The reduced case, or what earlier passes had made of it.
  oracle::Case subject;
  /// Its engine has only the guilty pass, or only the code generator, and no option to spare.
  oracle::Disagreement disagreement;
  oracle::CompilerHalf half = oracle::CompilerHalf::CodeGenerator;
  /// The optimiser's pass as `-passes=` has it, or the code generator's optional pass, or empty.
  std::string pass;
  /// As a finding names it.
  std::string culprit;

  const std::string &engine() const { return disagreement.engine; }
};

/// The engine is LLVM itself. Nothing if its tools are not at fault, as when IRBuilder is.
std::optional<Witness> findWitness(const oracle::Case &reduced,
                                   const oracle::Disagreement &disagreement, const Blame &blame,
                                   const Lab &lab);

/// Whether the probe shows a failure like this one. Wrong code may show as a wrong value, a crash
/// or a hang, by chance.
bool showsLike(const oracle::Probe &probe, const oracle::Disagreement &disagreement);

} // namespace lockstep::fuzz
