// The intrinsics that tell the compiler something, or ask it.

#include "oracle/reference/llvm/intrinsics.h"

#include <llvm/ADT/STLExtras.h>

namespace lockstep::oracle {
namespace {

constexpr auto kWithoutEffect = std::to_array<llvm::StringRef>(
    {"donothing", "dbg.declare", "dbg.value", "dbg.assign", "dbg.label", "prefetch", "pseudoprobe",
     "var.annotation", "codeview.annotation", "fake.use"});

/// `!invariant.group`, which is what two of these are for, is refused where it stands.
constexpr auto kIdentities =
    std::to_array<llvm::StringRef>({"expect", "expect.with.probability", "ssa.copy", "annotation",
                                    "ptr.annotation", "arithmetic.fence", "threadlocal.address",
                                    "launder.invariant.group", "strip.invariant.group"});

/// The compiler answers these as it likes.
constexpr auto kQuestions =
    std::to_array<llvm::StringRef>({"is.constant", "allow.runtime.check", "allow.ubsan.check",
                                    "experimental.widenable.condition"});

constexpr auto kTraps = std::to_array<llvm::StringRef>({"trap", "debugtrap", "ubsantrap"});

} // namespace

Lowered lowerHint(Emitter &out, const IntrinsicCall &call) {
  if (llvm::is_contained(kWithoutEffect, call.name)) {
    return Operand{};
  }
  if (llvm::is_contained(kIdentities, call.name) && !call.call.getType()->isAggregateType()) {
    return call.arguments.front();
  }
  if (llvm::is_contained(kQuestions, call.name)) {
    return out.anyValue(out.number(call.type, 0));
  }
  if (call.name == "objectsize") {
    return out.anyValue(out.number(call.type, call.immediate(1) != 0 ? 0 : UINT64_MAX));
  }
  if (call.name == "sideeffect") {
    out.add({.op = Operation::Progress}, {});
    return Operand{};
  }
  if (llvm::is_contained(kTraps, call.name)) {
    out.addWithText(Operation::Fail, "it traps");
    return Operand{};
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
