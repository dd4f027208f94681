#pragma once

#include "oracle/case/case.h"
#include "oracle/reference/reference.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <span>
#include <vector>

namespace lockstep::fuzz {

/// A value of any LLVM type, as the arguments that stand for it.
using Parts = std::vector<oracle::Datum>;

/// What the arguments and instructions of an LLVM case did in some of its calls.
class LlvmTrace {
public:
  LlvmTrace(const oracle::Case &subject, std::span<const oracle::Call> calls,
            const oracle::ReferenceLimits &limits);

  bool ran(const llvm::Value &value) const { return seen_.contains(&value); }
  /// Whether it had more than one value.
  bool varies(const llvm::Value &value) const { return seen_.lookup(&value).varies; }
  /// Its first value, or zero if it never ran. Nothing for what a run line cannot state, such as a
  /// pointer to the stack.
  std::optional<Parts> first(const llvm::Value &value) const;

private:
  struct Seen {
    std::vector<oracle::Lane> lanes;
    /// Of a pointer.
    std::string text;
    bool varies = false;
  };

  const Module &outline_;
  llvm::DenseMap<const llvm::Value *, Seen> seen_;
};

/// In `module`, which has the globals of `outline`.
llvm::Constant *constantFrom(const Parts &parts, llvm::Type *type, const Module &outline,
                             llvm::Module &module);

} // namespace lockstep::fuzz
