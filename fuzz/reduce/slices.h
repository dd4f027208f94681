#pragma once

#include "fuzz/reduce/trace.h"
#include "oracle/case/case.h"

#include <functional>
#include <span>

namespace lockstep::fuzz {

/// Whether an instruction can stand in a function of its own: it computes, and without pointers.
bool isSliceable(const ir::Body &body, Value instruction);

struct SliceRules {
  /// How many instructions deep an expression goes.
  unsigned depth = 1;
  /// Which sliceable instructions end an expression, and which may be part of one. All by default.
  std::function<bool(Site)> isRoot;
  std::function<bool(Site)> isPart;
};

/// A case with one function for each distinct expression of `module`, which is called with the
/// values that the expression had during `calls`. Some of its calls may be undefined.
oracle::Case sliceOut(const Module &module, std::span<const oracle::Call> calls,
                      const oracle::ReferenceLimits &limits, const SliceRules &rules);

} // namespace lockstep::fuzz
