#pragma once

#include "oracle/case/case.h"
#include "oracle/case/target.h"
#include "oracle/reference/reference.h"

#include <lockstep/result.h>

#include <string>

// A case for x86-64, or for no target, means on another target what its LLVM text means under that
// target's data layout.
namespace lockstep::oracle {

/// Whether a NaN that IEEE 754 calls quiet is signalling there, and the reverse.
bool swapsQuietNans(const Target &target);

/// Whether the case may have other outcomes there than the reference gives it as it stands.
bool needsMoving(const Case &subject, const Target &target);

/// An LLVM case for the target, with the same ids and the same calls, which state nothing. A module
/// for a third target is an error.
Result<Case> moveCase(const Case &subject, const Destination &destination);

/// LLVM text with the target's triple and data layout in place of its own.
std::string withTargetLines(std::string_view text, const Destination &destination);

/// What answers for the calls of `moved`, which was made of `original`. A `vscale` of 0 is the
/// usual one.
Reference referenceForMoved(const Case &original, const Case &moved, uint32_t vscale,
                            const ReferenceLimits &limits = {});

/// The moved case, with only the calls that are defined there, each stating its right outcome.
Result<Case> statedOnTarget(const Case &subject, const Destination &destination, uint32_t vscale);

} // namespace lockstep::oracle
