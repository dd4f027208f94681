#include "oracle/machine/stepped/stepper.h"

#include "backend/ir/bits.h"

#include <cpuid.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

extern "C" {
/// Returns to the address at `stackPointer`, and comes back with the frame of the next trap.
uint8_t *lockstep_step_resume(uint8_t *stackPointer);
void lockstep_step_trap(int, siginfo_t *, void *);
void lockstep_step_start();
void lockstep_step_end();
}

asm(R"(
  .pushsection .text
  .intel_syntax noprefix
  .hidden lockstep_step_resume, lockstep_step_trap, lockstep_step_start, lockstep_step_end
  .globl lockstep_step_resume, lockstep_step_trap, lockstep_step_start, lockstep_step_end
  .lcomm lockstep_step_caller, 8

lockstep_step_resume:
  .irp saved, rbx, rbp, r12, r13, r14, r15
  push \saved
  .endr
  mov [rip + lockstep_step_caller], rsp
  mov rsp, rdi
  ret

lockstep_step_trap:
  mov rax, rsp
  mov rsp, [rip + lockstep_step_caller]
  .irp saved, r15, r14, r13, r12, rbp, rbx
  pop \saved
  .endr
  ret

lockstep_step_start:
  pop rax
  pop rdi
  pop rsi
  .irp cleared, ebx, ecx, edx, ebp, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d
  xor \cleared, \cleared
  .endr
  pushfq
  or qword ptr [rsp], 0x100
  popfq
  call rax
lockstep_step_end:
  ud2

  .att_syntax
  .popsection
)");

namespace lockstep::oracle {
namespace {

/// The reference allows a thread 32 frames and 4 KiB of objects.
constexpr size_t kStackSize = size_t{1} << 20U;
constexpr size_t kGuardSize = size_t{1} << 16U;
constexpr size_t kStackAlignment = 16;
constexpr size_t kRedZoneSize = 128;

std::mutex trapMutex;

/// A part of the XSAVE area that compiled code may use.
struct SavedComponent {
  unsigned number = 0;
  unsigned offset = 0;
  unsigned size = 0;
};

/// The upper halves of the ymm registers, and AVX-512's three parts.
const std::vector<SavedComponent> &vectorComponents() {
  static const std::vector<SavedComponent> components = [] {
    constexpr unsigned kXsaveLeaf = 0xd;
    std::vector<SavedComponent> found;
    for (const unsigned number : {2, 5, 6, 7}) { // NOLINT(*-magic-numbers)
      SavedComponent component{number};
      unsigned unused = 0;
      if (__get_cpuid_count(kXsaveLeaf, number, &component.size, &component.offset, &unused,
                            &unused) != 0 &&
          component.size != 0) {
        found.push_back(component);
      }
    }
    return found;
  }();
  return components;
}

void appendVectorRegisters(std::string &key, const _libc_fpstate &saved) {
  key.append(reinterpret_cast<const char *>(saved._xmm), sizeof saved._xmm);
  // The header that follows the legacy area says which components are not all zero.
  const auto *area = reinterpret_cast<const char *>(&saved);
  for (const SavedComponent &component : vectorComponents()) {
    if ((static_cast<uint8_t>(area[sizeof saved]) >> component.number & 1U) != 0) {
      key.append(area + component.offset, component.size);
    } else {
      key.append(component.size, '\0');
    }
  }
}

} // namespace

TrapHandler::TrapHandler() : lock_(trapMutex) {
  struct sigaction action{};
  action.sa_sigaction = lockstep_step_trap;
  // The handler is left without returning, so it must not block the signal.
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGTRAP, &action, &previous_);
}

TrapHandler::~TrapHandler() { sigaction(SIGTRAP, &previous_, nullptr); }

Stepper::Stepper(const TrapHandler & /*handler*/, const void *entry, const void *in, size_t outSize)
    : outSize_(outSize), outRoom_(ir::alignUp(outSize, kStackAlignment)) {
  using llvm::sys::Memory;
  std::error_code error;
  stack_ = llvm::sys::OwningMemoryBlock(
      Memory::allocateMappedMemory(kStackSize, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  if (error || mprotect(stack_.base(), kGuardSize, PROT_NONE) != 0) {
    llvm::report_bad_alloc_error("cannot map a stack for a stepped thread");
  }
  uint8_t *out = top() - outRoom_;
  const std::array<const void *, 4> start{reinterpret_cast<const void *>(lockstep_step_start),
                                          entry, in, out};
  frame_ = out - sizeof start;
  std::memcpy(frame_, static_cast<const void *>(start.data()), sizeof start);
  step();
}

void Stepper::step() { frame_ = lockstep_step_resume(frame_); }

bool Stepper::hasEnded() const {
  return registers().gregs[REG_RIP] == reinterpret_cast<greg_t>(lockstep_step_end);
}

const mcontext_t &Stepper::registers() const {
  // A frame starts with the handler's return address.
  return reinterpret_cast<const ucontext_t *>(frame_ + sizeof(void *))->uc_mcontext;
}

bool Stepper::isOnStack(uint64_t address) const {
  return address - reinterpret_cast<uint64_t>(stack_.base()) < kStackSize;
}

void Stepper::restore(const Bytes &saved) {
  frame_ = top() - saved.size();
  std::ranges::copy(saved, frame_);
}

std::string Stepper::key() const {
  const mcontext_t &saved = registers();
  std::string key(reinterpret_cast<const char *>(saved.gregs), (REG_EFL + 1) * sizeof(greg_t));
  appendVectorRegisters(key, *saved.fpregs);
  key.append(reinterpret_cast<const char *>(saved.gregs[REG_RSP]) - kRedZoneSize,
             reinterpret_cast<const char *>(top()));
  return key;
}

uint8_t *Stepper::top() const { return static_cast<uint8_t *>(stack_.base()) + kStackSize; }

} // namespace lockstep::oracle
