#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// How compiled code is entered, so that its faults stay its own.
namespace lockstep::oracle {

/// In the order in which a module gives them up as pinned registers.
inline constexpr std::array<std::string_view, 6> kCalleeSavedNames{"r15", "r14", "r13",
                                                                   "r12", "rbx", "rbp"};

/// What callee-saved register number `index` is filled with. It is no valid address.
constexpr uint64_t calleeSavedMarker(size_t index) {
  constexpr uint64_t kFirst = 0x5afe'c0de'1234'9a80;
  constexpr uint64_t kStride = 0x0000'0101'0101'0101;
  return kFirst + index * kStride;
}

/// Runs `work` on this thread's stack for compiled code, which has guard pages at both ends and
/// room for whatever the reference accepts.
void runOnLargeStack(llvm::function_ref<void()> work);

/// Calls `entry(in, out)` in the default float environment, with markers in the callee-saved
/// registers and junk in the others. Returns how it broke the calling convention, or nothing.
std::string callEntry(const void *entry, const void *in, void *out, unsigned pinnedRegisters);

} // namespace lockstep::oracle
