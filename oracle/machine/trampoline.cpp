#include "oracle/machine/trampoline.h"

#include <fmt/format.h>
#include <llvm/Support/Compiler.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>
#include <xmmintrin.h>

#include <array>
#include <cstddef>

#if LLVM_ADDRESS_SANITIZER_BUILD
#include <sanitizer/common_interface_defs.h>
#endif

extern "C" {
void lockstep_switch_stack(void *argument, void (*function)(void *), void *stackTop);
/// `registers` holds the callee-saved registers before the call and after it, and then the flags.
void lockstep_call_entry(const void *in, void *out, const void *entry, uint64_t *registers);
}

asm(R"(
  .pushsection .text
  .intel_syntax noprefix
  .hidden lockstep_switch_stack, lockstep_call_entry
  .globl lockstep_switch_stack, lockstep_call_entry

  .type lockstep_switch_stack, @function
lockstep_switch_stack:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  mov rsp, rdx
  call rsi
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size lockstep_switch_stack, . - lockstep_switch_stack

  .type lockstep_call_entry, @function
lockstep_call_entry:
  .irp saved, r15, r14, r13, r12, rbx, rbp, rcx
  push \saved
  .endr
  .irp marked, r15, r14, r13, r12, rbx, rbp
  mov \marked, [rcx]
  add rcx, 8
  .endr
  movabs rax, 0xbaadf00ddeadbeef
  .irp scratch, rcx, r8, r9, r10, r11
  mov \scratch, rax
  .endr
  movq xmm0, rax
  punpcklqdq xmm0, xmm0
  .irp number, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps xmm\number, xmm0
  .endr
  call rdx
  pop rcx
  .irp marked, r15, r14, r13, r12, rbx, rbp
  mov [rcx], \marked
  add rcx, 8
  .endr
  pushfq
  pop qword ptr [rcx]
  cld
  .irp saved, rbp, rbx, r12, r13, r14, r15
  pop \saved
  .endr
  ret
  .size lockstep_call_entry, . - lockstep_call_entry

  .att_syntax
  .popsection
)");

namespace lockstep::oracle {
namespace {

constexpr size_t kGuardSize = size_t{1} << 20U;
/// The reference allows 16 MiB of objects and 20,000 frames; this leaves each frame 12 KiB of
/// spills. Pages that are never touched cost nothing.
constexpr size_t kStackSize = size_t{256} << 20U;
constexpr size_t kMappingSize = kStackSize + 2 * kGuardSize;

/// Round to nearest, subnormals kept, every exception masked.
constexpr unsigned kDefaultFloatControl = 0x1f80;
constexpr unsigned kFloatStatusBits = 0x3f;
constexpr uint64_t kDirectionFlag = 1U << 10U;

class LargeStack {
public:
  LargeStack()
      : mapping_(mmap(nullptr, kMappingSize, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
    if (mapping_ == MAP_FAILED || mprotect(bottom(), kStackSize, PROT_READ | PROT_WRITE) != 0) {
      llvm::report_bad_alloc_error("cannot map a stack for compiled code");
    }
  }
  LargeStack(const LargeStack &) = delete;
  LargeStack(LargeStack &&) = delete;
  LargeStack &operator=(const LargeStack &) = delete;
  LargeStack &operator=(LargeStack &&) = delete;
  ~LargeStack() {
    // A thread that exits from within compiled code is still standing on it.
    if (!inUse_) {
      munmap(mapping_, kMappingSize);
    }
  }

  void run(llvm::function_ref<void()> work) {
    if (inUse_) {
      work();
      return;
    }
    inUse_ = true;
#if LLVM_ADDRESS_SANITIZER_BUILD
    void *fakeStack = nullptr;
    __sanitizer_start_switch_fiber(&fakeStack, bottom(), kStackSize);
#endif
    lockstep_switch_stack(&work, arrive, bottom() + kStackSize);
#if LLVM_ADDRESS_SANITIZER_BUILD
    __sanitizer_finish_switch_fiber(fakeStack, nullptr, nullptr);
#endif
    inUse_ = false;
  }

private:
  std::byte *bottom() const { return static_cast<std::byte *>(mapping_) + kGuardSize; }

  /// Its own frame must not lie on ASan's fake stack, which is gone before it returns.
  [[clang::no_sanitize("address")]] static void arrive(void *work) {
#if LLVM_ADDRESS_SANITIZER_BUILD
    const void *oldBottom = nullptr;
    size_t oldSize = 0;
    __sanitizer_finish_switch_fiber(nullptr, &oldBottom, &oldSize);
#endif
    (*static_cast<llvm::function_ref<void()> *>(work))();
#if LLVM_ADDRESS_SANITIZER_BUILD
    __sanitizer_start_switch_fiber(nullptr, oldBottom, oldSize);
#endif
  }

  void *mapping_;
  bool inUse_ = false;
};

} // namespace

void runOnLargeStack(llvm::function_ref<void()> work) {
  thread_local LargeStack stack;
  stack.run(work);
}

std::string callEntry(const void *entry, const void *in, void *out, unsigned pinnedRegisters) {
  std::array<uint64_t, kCalleeSavedNames.size() + 1> registers{};
  for (size_t index = 0; index < kCalleeSavedNames.size(); ++index) {
    registers[index] = calleeSavedMarker(index);
  }
  const unsigned ownFloatControl = _mm_getcsr();
  _mm_setcsr(kDefaultFloatControl);
  lockstep_call_entry(in, out, entry, registers.data());
  const unsigned floatControl = _mm_getcsr() & ~kFloatStatusBits;
  _mm_setcsr(ownFloatControl);

  for (size_t index = pinnedRegisters; index < kCalleeSavedNames.size(); ++index) {
    if (registers[index] != calleeSavedMarker(index)) {
      return fmt::format("{} was not preserved", kCalleeSavedNames[index]);
    }
  }
  if (floatControl != kDefaultFloatControl) {
    return "the control bits of mxcsr were not preserved";
  }
  return (registers.back() & kDirectionFlag) != 0 ? "the direction flag was left set" : "";
}

} // namespace lockstep::oracle
