#include "backend/jit/mapping.h"
#include "backend/tests/support/compile_text.h"
#include "backend/tests/support/disassembly.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ucontext.h>

#include <cstdint>
#include <string>

namespace lockstep::samples {
namespace {

TEST(Frame, AlignsSlotsAndAllocationsAroundCalls) {
  const Code code = compileText(R"(
    define i64 @last(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) {
    entry:
      ret i64 %g
    }
    define i64 @f(i64 %size) {
    entry:
      %slot = slot 8, align 256
      store i64 100, ptr %slot
      %saved = stacksave
      %block = alloca i64 %size
      store i64 20, ptr %block
      %three = call i64 @last(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 3)
      %twenty = load i64, ptr %block
      stackrestore ptr %saved
      %hundred = load i64, ptr %slot
      %slotAddress = ptrtoint ptr %slot to i64
      %blockAddress = ptrtoint ptr %block to i64
      %slotRest = and i64 %slotAddress, 255
      %blockRest = and i64 %blockAddress, 15
      %rest = or i64 %slotRest, %blockRest
      %s1 = add i64 %hundred, %twenty
      %s2 = add i64 %s1, %three
      %s3 = add i64 %s2, %rest
      ret i64 %s3
    })");
  for (const int64_t size : {8, 17, 4096, 100'000}) {
    EXPECT_EQ(code.function<int64_t(int64_t)>("f")(size), 123);
  }
}

TEST(Frame, IsNotSetUpOnTheWayToAnEarlyReturn) {
  const Code code = compileText(R"(
    define i64 @f(i64 %n) {
    entry:
      %small = icmp slt i64 %n, 2
      br.if i1 %small, label %done, label %recurse
    recurse:
      %less = sub i64 %n, 1
      %rest = call i64 @f(i64 %less)
      %product = mul i64 %n, %rest
      br label %done
    done:
      %result = phi i64 [1, %entry], [%product, %recurse]
      ret i64 %result
    })");
  EXPECT_THAT(mnemonics(code.instructions("f")),
              testing::MatchesRegex("cmp j[a-z]+ (mov )+ret push .* pop ret"));
  EXPECT_EQ(code.function<int64_t(int64_t)>("f")(10), 3'628'800);
}

/// On a stack of 64 KiB with a guard page, below which writable memory follows.
void runAboveGuardPage(const Code &code) {
  constexpr size_t kStack = 64 << 10;
  constexpr size_t kBelow = 1 << 20;
  const auto memory = jit::Mapping::createShared(kBelow + kStack).value();
  jit::protect({memory.data() + kBelow - jit::kPageSize, jit::kPageSize}, jit::Access::None)
      .value();
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = memory.data() + kBelow, .ss_size = kStack};
  callee.uc_link = &caller;
  makecontext(&callee, code.function<void()>("f"), 0);
  swapcontext(&caller, &callee);
}

TEST(FrameDeathTest, NeverSkipsAGuardPage) {
  for (const char *allocation : {"slot", "alloca i64"}) {
    const auto taking = [&](int bytes) {
      return compileText(fmt::format(
          "define void @f() {{\nentry:\n%p = {} {}{}\nstore volatile i8 1, ptr %p\nret\n}}",
          allocation, bytes, allocation[0] == 's' ? ", align 8" : ""));
    };
    runAboveGuardPage(taking(40'000));
    EXPECT_DEATH(runAboveGuardPage(taking(200'000)), "");
  }
}

/// Defines many values, and then adds them all to %sum0.
std::string pressure() {
  std::string text;
  for (int index = 0; index < 20; ++index) {
    text += fmt::format("%v{0} = xor i64 %x, {0}\n", index);
  }
  text += "%sum0 = copy i64 %x\n";
  for (int index = 0; index < 20; ++index) {
    text += fmt::format("%sum{1} = add i64 %sum{0}, %v{0}\n", index, index + 1);
  }
  return text;
}

TEST(Frame, SpillsABoundValueToItsHome) {
  const Code code = compileText(fmt::format(R"(
    @homes = global [3 x i64] zeroinitializer, align 8
    define i64 @f(i64 %x, i64 %y) {{
    entry:
      %home = ptradd ptr @homes, i64 8, scale 1
      %bound = bind i64 %y, ptr %home
      {}
      %result = add i64 %sum20, %bound
      ret i64 %result
    }})",
                                            pressure()));
  EXPECT_EQ(code.function<int64_t(int64_t, int64_t)>("f")(0, 1000), 1190);
  const auto *homes = static_cast<const int64_t *>(code.address("homes"));
  EXPECT_EQ(fmt::format("{} {} {}", homes[0], homes[1], homes[2]), "0 1000 0");
}

TEST(Frame, LeavesPinnedRegistersAloneUnderPressure) {
  const Code code = compileText(fmt::format(R"(
    pinned 4
    define i64 @busy(i64 %x) {{
    entry:
      {}
      %seen = pinned.load i64, register 3
      %changed = add i64 %seen, %sum20
      pinned.store i64 %changed, register 3
      ret i64 0
    }}
    define i64 @f() {{
    entry:
      %callers = pinned.load i64, register 3
      pinned.store i64 5, register 3
      %ignored = call i64 @busy(i64 0)
      %result = pinned.load i64, register 3
      pinned.store i64 %callers, register 3
      ret i64 %result
    }})",
                                            pressure()));
  EXPECT_EQ(code.function<int64_t()>("f")(), 195);
}

} // namespace
} // namespace lockstep::samples
