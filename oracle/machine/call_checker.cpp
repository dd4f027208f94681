#include "oracle/machine/call_checker.h"

#include "oracle/machine/trampoline.h"

#include <fmt/format.h>
#include <xbyak/xbyak.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace lockstep::oracle {
namespace {

constexpr size_t kSavedCount = kCalleeSavedNames.size();
/// Faults below this number are those of the callee-saved registers.
constexpr size_t kMisalignedStack = kSavedCount;
constexpr size_t kMovedStack = kSavedCount + 1;
constexpr uint64_t kNoFault = UINT64_MAX;

constexpr size_t kSharedCodeSize = 1024;
constexpr size_t kThunkSize = 32;
constexpr uint32_t kStackAlignment = 16;
/// LLVM returns a wide vector in up to four registers.
constexpr int kResultVectorRegisters = 4;
constexpr int kVectorRegisters = 16;
constexpr uint64_t kJunk = 0xbaad'f00d'dead'beef;

/// Kept off the stack, as arguments there must stay in place.
struct State {
  /// Zero unless a checked call is under way.
  uint64_t returnAddress = 0;
  uint64_t stackPointer = 0;
  uint64_t target = 0;
  uint64_t faultyTarget = 0;
  uint64_t fault = kNoFault;
  std::array<uint64_t, kSavedCount> saved{};
};

std::string describe(uint64_t fault) {
  if (fault == kMisalignedStack) {
    return "the stack was not aligned to 16";
  }
  return fmt::format("{} was not preserved",
                     fault == kMovedStack ? "rsp" : kCalleeSavedNames.at(fault));
}

} // namespace

/// Only r10 and r11 are free on the way in. They hold the state's address and the target.
class CallChecker::Thunks : private Xbyak::CodeGenerator {
public:
  explicit Thunks(std::span<void *const> callees)
      : CodeGenerator(kSharedCodeSize + callees.size() * kThunkSize, Xbyak::DontSetProtectRWE),
        callees_(callees.begin(), callees.end()) {
    const uint8_t *checkedCall = getCurr();
    emitCheckedCall();
    for (void *callee : callees) {
      thunks_.push_back(getCurr<void *>());
      mov(r11, reinterpret_cast<uint64_t>(callee));
      jmp(checkedCall, T_NEAR);
    }
    setProtectModeRE();
  }
  Thunks(const Thunks &) = delete;
  Thunks(Thunks &&) = delete;
  Thunks &operator=(const Thunks &) = delete;
  Thunks &operator=(Thunks &&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): it is told not to throw.
  ~Thunks() override { setProtectModeRW(/*throwException=*/false); }

  void *thunk(size_t callee) const { return thunks_[callee]; }

  std::optional<Fault> takeFault() {
    const uint64_t fault = std::exchange(state_.fault, kNoFault);
    if (fault == kNoFault) {
      return std::nullopt;
    }
    const auto callee = std::ranges::find(callees_, reinterpret_cast<void *>(state_.faultyTarget));
    return Fault{static_cast<size_t>(callee - callees_.begin()), describe(fault)};
  }

private:
  Xbyak::Address field(size_t offset) const { return qword[r10 + offset]; }
  Xbyak::Address savedField(size_t index) const {
    return field(offsetof(State, saved) + index * sizeof(uint64_t));
  }
  std::array<Xbyak::Reg64, kSavedCount> calleeSaved() const {
    return {r15, r14, r13, r12, rbx, rbp};
  }

  void emitCheckedCall() {
    // A callee that was handed a thunk as a pointer is not checked a second time.
    Xbyak::Label outermost;
    mov(r10, reinterpret_cast<uint64_t>(&state_));
    cmp(field(offsetof(State, returnAddress)), 0);
    je(outermost);
    jmp(r11);
    L(outermost);
    emitWayIn();
    call(field(offsetof(State, target)));
    mov(r10, reinterpret_cast<uint64_t>(&state_));
    emitWayOut();
    ret();
  }

  void emitWayIn() {
    pop(field(offsetof(State, returnAddress)));
    mov(field(offsetof(State, stackPointer)), rsp);
    mov(field(offsetof(State, target)), r11);
    test(esp, kStackAlignment - 1);
    recordUnlessEqual(kMisalignedStack);
    for (size_t index = 0; index < kSavedCount; ++index) {
      mov(savedField(index), calleeSaved()[index]);
      mov(calleeSaved()[index], calleeSavedMarker(index));
    }
  }

  void emitWayOut() {
    for (size_t index = 0; index < kSavedCount; ++index) {
      mov(r11, calleeSavedMarker(index));
      cmp(calleeSaved()[index], r11);
      recordUnlessEqual(index);
      mov(calleeSaved()[index], savedField(index));
    }
    cmp(rsp, field(offsetof(State, stackPointer)));
    recordUnlessEqual(kMovedStack);
    mov(rsp, field(offsetof(State, stackPointer)));
    push(field(offsetof(State, returnAddress)));
    mov(field(offsetof(State, returnAddress)), 0);
    for (const Xbyak::Reg64 &scratch : {rsi, rdi, r8, r9, r10, r11}) {
      mov(scratch, kJunk);
    }
    for (int number = kResultVectorRegisters; number < kVectorRegisters; ++number) {
      movq(Xbyak::Xmm(number), r11);
    }
  }

  void recordUnlessEqual(size_t fault) {
    Xbyak::Label done;
    je(done);
    cmp(field(offsetof(State, fault)), static_cast<uint32_t>(kNoFault));
    jne(done);
    mov(field(offsetof(State, fault)), fault);
    mov(r11, field(offsetof(State, target)));
    mov(field(offsetof(State, faultyTarget)), r11);
    L(done);
  }

  State state_;
  std::vector<void *> callees_;
  std::vector<void *> thunks_;
};

CallChecker::CallChecker(std::span<void *const> callees)
    : thunks_(std::make_unique<Thunks>(callees)) {}

CallChecker::~CallChecker() = default;

void *CallChecker::thunk(size_t callee) const { return thunks_->thunk(callee); }

std::optional<CallChecker::Fault> CallChecker::takeFault() { return thunks_->takeFault(); }

} // namespace lockstep::oracle
