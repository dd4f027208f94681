#pragma once

#include "oracle/reference/memory/call_promise.h"

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace lockstep::oracle {

/// The accesses with `!alias.scope` or `!noalias` that one activation of a function has made.
class ScopeLog {
public:
  /// Earlier accesses say nothing of later ones under this scope.
  void declare(uint32_t scope) { declared_[scope] = ++now_; }

  /// False if the access conflicts with one that it is said not to alias.
  bool add(const CallPromise &site, const Lane &pointer, uint64_t size, Access access);

private:
  /// The last time that a site read a byte, or wrote it.
  struct Entry {
    const CallPromise *site = nullptr;
    Access access = Access::Read;
    uint32_t time = 0;
  };

  bool isApart(const CallPromise &scoped, const CallPromise &other, uint32_t since) const;

  uint32_t now_ = 0;
  llvm::DenseMap<uint32_t, uint32_t> declared_;
  /// By object and offset.
  llvm::DenseMap<uint64_t, llvm::SmallVector<Entry, 2>> bytes_;
};

} // namespace lockstep::oracle
