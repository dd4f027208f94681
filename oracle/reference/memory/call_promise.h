#pragma once

#include "oracle/reference/memory/object.h"

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <utility>
#include <vector>

// What a function or a call site says that it does with memory.
namespace lockstep::oracle {

struct Effects {
  bool reads = true;
  bool writes = true;
  bool operator==(const Effects &) const = default;
};

/// The attributes of one pointer argument.
struct PointerPromise {
  Effects effects;
  bool noAlias = false;
  bool noFree = false;
  bool deadOnReturn = false;
  /// `byval`: no caller sees what happens to it.
  bool isCopy = false;
  Capture kept = Capture::Everything;
  Capture returned = Capture::Everything;
  /// Ranges of offsets from the argument.
  std::vector<std::pair<int64_t, int64_t>> initialises;
  bool operator==(const PointerPromise &) const = default;
};

struct AliasScope {
  uint32_t domain = 0;
  uint32_t scope = 0;
  bool operator==(const AliasScope &) const = default;
};

struct CallPromise {
  /// The three locations of `memory(...)`.
  Effects arguments;
  Effects inaccessible;
  Effects other;
  bool noFree = false;
  bool noSync = false;
  bool speculatable = false;
  /// `noalias` on the result.
  bool freshResult = false;
  /// Made by a function, and not by a call site.
  bool ofBody = false;
  /// Made by the declaration of a stub, whose recording of the call is no effect of the program's.
  bool ofDeclaration = false;
  /// Made by a function that has alias scopes, which hold within each of its activations.
  bool holdsScopes = false;
  /// `!alias.scope` and `!noalias` of a call, or of a single access.
  llvm::SmallVector<AliasScope, 2> scopes;
  llvm::SmallVector<AliasScope, 2> apart;
  /// One for each lane of each pointer argument, or none if they need not be told apart.
  std::vector<PointerPromise> pointers;
  bool operator==(const CallPromise &) const = default;
};

} // namespace lockstep::oracle
