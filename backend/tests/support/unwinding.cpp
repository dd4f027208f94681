#include "backend/tests/support/unwinding.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <ucontext.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <span>

namespace lockstep::samples {
namespace {

constexpr greg_t kTrapFlag = 0x100;

struct Preserved {
  int inContext;
  int inDwarf;
};
/// The pinned ones come first.
constexpr auto kPreserved = std::to_array<Preserved>(
    {{REG_R15, 15}, {REG_R14, 14}, {REG_R13, 13}, {REG_R12, 12}, {REG_RBX, 3}, {REG_RBP, 6}});

struct Watch {
  unsigned pinnedRegisters = 0;
  volatile uint64_t stepsLeft = 0;
  /// As they were at the first instruction of the host's call.
  mcontext_t atEntry{};
  uintptr_t returnAddress = 0;
  uint64_t instructions = 0;
  const char *fault = nullptr;
  greg_t faultOffset = 0;
};

Watch watch;

_Unwind_Reason_Code lookAtFrame(_Unwind_Context *frame, void *verdict) {
  if (_Unwind_GetIP(frame) != watch.returnAddress) {
    return _URC_NO_REASON;
  }
  const char *&fault = *static_cast<const char **>(verdict);
  const bool isSameStack = _Unwind_GetCFA(frame) == watch.atEntry.gregs[REG_RSP] + sizeof(void *);
  fault = isSameStack ? nullptr : "the stack pointer is wrong";
  for (const Preserved &reg : std::span(kPreserved).subspan(watch.pinnedRegisters)) {
    if (static_cast<greg_t>(_Unwind_GetGR(frame, reg.inDwarf)) !=
        watch.atEntry.gregs[reg.inContext]) {
      fault = "a preserved register is wrong";
    }
  }
  return _URC_END_OF_STACK;
}

void onStep(int /*signal*/, siginfo_t * /*info*/, void *context) {
  mcontext_t &now = static_cast<ucontext_t *>(context)->uc_mcontext;
  if (watch.stepsLeft == 0 || watch.fault != nullptr) {
    now.gregs[REG_EFL] &= ~kTrapFlag;
    return;
  }
  now.gregs[REG_EFL] |= kTrapFlag;
  watch.stepsLeft = watch.stepsLeft - 1;
  const auto position = static_cast<uintptr_t>(now.gregs[REG_RIP]);
  if (dl_find_object object; _dl_find_object(reinterpret_cast<void *>(position), &object) == 0) {
    watch.returnAddress = position == watch.returnAddress ? 0 : watch.returnAddress;
    return;
  }
  if (watch.returnAddress == 0) {
    watch.atEntry = now;
    watch.returnAddress = *reinterpret_cast<const uintptr_t *>(now.gregs[REG_RSP]);
  }
  ++watch.instructions;
  watch.fault = "the host's frame is not found";
  watch.faultOffset = now.gregs[REG_RIP] - watch.atEntry.gregs[REG_RIP];
  _Unwind_Backtrace(lookAtFrame, static_cast<void *>(&watch.fault));
}

} // namespace

Unwinding unwindEverywhere(const std::function<void()> &work, unsigned pinnedRegisters,
                           uint64_t steps) {
  watch = {.pinnedRegisters = pinnedRegisters, .stepsLeft = steps};
  struct sigaction stepping{};
  struct sigaction before{};
  stepping.sa_sigaction = onStep;
  stepping.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &stepping, &before);
  asm volatile("int3" ::: "memory");
  work();
  watch.stepsLeft = 0;
  sigaction(SIGTRAP, &before, nullptr);
  return {watch.instructions, watch.fault != nullptr ? fmt::format("{}, {} bytes from the entry",
                                                                   watch.fault, watch.faultOffset)
                                                     : ""};
}

} // namespace lockstep::samples
