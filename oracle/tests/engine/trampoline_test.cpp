#include "oracle/machine/call_checker.h"
#include "oracle/machine/trampoline.h"

#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <array>
#include <cfenv>
#include <cstring>

namespace lockstep::oracle {
namespace {

[[gnu::naked]] void clobberRbx() { asm("xor %ebx, %ebx; ret"); }
[[gnu::naked]] void clobberR14() { asm("xor %r14d, %r14d; ret"); }
[[gnu::naked]] void setDirection() { asm("std; ret"); }
[[gnu::naked]] void popTooMuch() { asm("ret $16"); }
/// Calls its argument with the stack off by 8.
[[gnu::naked]] void callMisaligned(void * /*callee*/) { asm("call *%rdi; ret"); }

void roundUpwards() { _mm_setcsr(_mm_getcsr() | _MM_ROUND_UP); }
void readRounding(const void * /*in*/, unsigned *out) { *out = _mm_getcsr() & _MM_ROUND_MASK; }
void doNothing() {}

long sumOfNine(long a, long b, long c, long d, long e, long f, long g, long h, double i) {
  return a + b + c + d + e + f + g * 100 + h * 1000 + static_cast<long>(i);
}

template <typename Function> void *addressOf(Function *function) {
  return reinterpret_cast<void *>(function);
}

std::string faultOf(void (*entry)(), unsigned pinned = 0) {
  return callEntry(addressOf(entry), nullptr, nullptr, pinned);
}

TEST(Trampoline, NamesWhatWasNotPreserved) {
  EXPECT_EQ(faultOf(doNothing), "");
  EXPECT_EQ(faultOf(clobberRbx), "rbx was not preserved");
  EXPECT_EQ(faultOf(setDirection), "the direction flag was left set");
  EXPECT_EQ(faultOf(roundUpwards), "the control bits of mxcsr were not preserved");
  EXPECT_EQ(_mm_getcsr() & _MM_ROUND_MASK, 0U);
}

TEST(Trampoline, LeavesPinnedRegistersToTheModule) {
  EXPECT_EQ(faultOf(clobberR14, 1), "r14 was not preserved");
  EXPECT_EQ(faultOf(clobberR14, 2), "");
}

TEST(Trampoline, ResetsTheFloatEnvironment) {
  std::fesetround(FE_DOWNWARD);
  unsigned rounding = 1;
  callEntry(addressOf(readRounding), nullptr, &rounding, 0);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounding, 0U);
}

TEST(Trampoline, HasMoreStackThanAThread) {
  int sum = 0;
  runOnLargeStack([&] {
    std::array<volatile char, 32 << 20> bytes;
    bytes.front() = 1;
    bytes.back() = 2;
    sum = bytes.front() + bytes.back();
  });
  EXPECT_EQ(sum, 3);
}

// UBSan would look for a signature in the bytes before a thunk.
[[clang::no_sanitize("function")]] long callSum(void *thunk) {
  return reinterpret_cast<decltype(&sumOfNine)>(thunk)(1, 2, 3, 4, 5, 6, 7, 8, 30.0);
}

TEST(CallChecker, PassesArgumentsAndResultsThrough) {
  CallChecker checker(std::array{addressOf(sumOfNine)});
  EXPECT_EQ(callSum(checker.thunk(0)), 8751);
  EXPECT_FALSE(checker.takeFault());
}

TEST(CallChecker, NamesTheCalleeAndShieldsItsCaller) {
  CallChecker checker(
      std::array{addressOf(doNothing), addressOf(clobberRbx), addressOf(popTooMuch)});
  const auto faultAfter = [&](void *entry, void *argument = nullptr) {
    EXPECT_EQ(callEntry(entry, argument, nullptr, 0), "");
    const auto fault = checker.takeFault();
    return fault ? std::to_string(fault->callee) + ": " + fault->what : "";
  };
  EXPECT_EQ(faultAfter(checker.thunk(1)), "1: rbx was not preserved");
  EXPECT_EQ(faultAfter(checker.thunk(2)), "2: rsp was not preserved");
  EXPECT_EQ(faultAfter(checker.thunk(0)), "");
  EXPECT_EQ(faultAfter(addressOf(callMisaligned), checker.thunk(0)),
            "0: the stack was not aligned to 16");
}

} // namespace
} // namespace lockstep::oracle
