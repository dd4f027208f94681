#pragma once

#include "fuzz/blame/evidence.h"
#include "fuzz/triage/finding.h"

#include <span>
#include <string>

// The steps that only a finding in LLVM itself goes through. For any other they do nothing.
namespace lockstep::fuzz {

/// Finds the witness of a finding that is reduced, blamed and signed, and adds its causes to the
/// signature: one for its own build, and one for each other build among `engines` that shows it.
void explain(Finding &finding, std::span<const oracle::EngineInfo> engines, EvidenceRoom &room,
             const Lab &lab);

/// Finds what only its folder shows: the guilty step, the exhibits and the other releases. A known
/// finding is spared the first and the last.
void prepareForReport(Finding &finding, const Lab &lab);

/// The files that show the finding with its compiler's own tools. For LLVM they are those of its
/// witness, where that has less to run. Otherwise they are `own`'s.
std::vector<oracle::ReproFile> reproFilesFor(const Finding &finding, const oracle::Engine *own,
                                             const Lab &lab);

} // namespace lockstep::fuzz
