#pragma once

#include "oracle/case/case.h"

#include <lockstep/builder.h>

#include <string>
#include <string_view>
#include <vector>

// How every engine calls a case: through `void entry(ptr in, ptr out)` wrappers, written in IR.
// `in` holds the address of the function and then its arguments, so no compiler knows either.
// The results go to `out`, which must be zero before. Both are images as in outcome.h, aligned
// to 8. A program that runs elsewhere adds a `main` to this harness: see formats/harness.
namespace lockstep::oracle {

/// Starts the name of everything that is added to a case's module.
inline constexpr std::string_view kHarnessPrefix = "lockstep.";

struct Harness {
  /// The case's module, with the same ids, and then the additions.
  Module module;
  /// For each function of the case, the wrapper for its signature, or none if no call names it.
  std::vector<FunctionId> entries;
  /// An exported constant array of pointers: to each global of the case, then to each function. It
  /// keeps internal globals where they can be read and reset. A function that is only ever called
  /// directly has null, which leaves a compiler free to change its signature.
  GlobalId addressTable;
};

Harness addEntries(const Case &subject);

/// The harness's table alone.
Global addressTableFor(const Case &subject);

/// Ends a function that was added to a case. An invalid one is a bug here, and fatal.
void finishHarness(Builder &builder);

/// What `in` holds for one call.
struct Input {
  Bytes bytes;
  /// Addresses that belong in `bytes`, which is zero there.
  std::vector<Relocation> pointers;
};

/// Reuses the storage of `input`. The bits above a narrow argument are filled with junk, which the
/// wrapper's truncation may leave in the register.
void writeInput(const Call &call, Input &input);

/// `base`, with a number added if the module has that name already.
std::string freshName(const Module &module, std::string_view base);

} // namespace lockstep::oracle
