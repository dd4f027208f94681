// Exceptions, backtraces, debuggers and profilers.

#include "backend/tests/support/compile_text.h"
#include "backend/tests/support/unwinding.h"
#include "backend/tests/support/workshop.h"

#include <execinfo.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>

namespace lockstep::samples {
namespace {

/// Each kind of frame: none, postponed, probed, moving, and left by a tail call.
constexpr const char *kFrames = R"(
  declare i64 @host(i64)
  define i64 @leaf(i64 %x) noinline {
    %y = add i64 %x, 1
    ret i64 %y
  }
  define i64 @large(i64 %x) noinline {
    %room = slot 10000, align 8
    store volatile i64 %x, ptr %room
    %y = call i64 @host(i64 %x)
    %z = call i64 @leaf(i64 %y)
    %sum = add i64 %x, %z
    ret i64 %sum
  }
  define i64 @moving(i64 %x) noinline {
    %room = alloca i64 9000
    store volatile i64 %x, ptr %room
    %y = call i64 @large(i64 %x)
    %z = mul i64 %x, %y
    ret i64 %z
  }
  define i64 @leaving(i64 %x) noinline {
    %y = call i64 @leaf(i64 %x)
    %z = sub i64 %y, %x
    %result = call musttail i64 @moving(i64 %z)
    ret i64 %result
  }
  define i64 @outer(i64 %x) {
  entry:
    %small = icmp slt i64 %x, 2
    br.if i1 %small, label %base, label %deeper
  deeper:
    %less = sub i64 %x, 1
    %a = call i64 @outer(i64 %less)
    %odd = trunc i64 %x to i1
    br.if i1 %odd, label %early, label %late
  early:
    ret i64 %a
  late:
    %b = call i64 @leaving(i64 %a)
    %c = add i64 %a, %b
    %d = add i64 %c, %x
    ret i64 %d
  base:
    ret i64 %x
  })";

Code framesCalling(int64_t (*host)(int64_t), CompileOptions options = {}) {
  options.resolve = [host](std::string_view) { return reinterpret_cast<void *>(host); };
  return compileText(kFrames, options);
}

int64_t callOuter(const Code &code) { return code.function<int64_t(int64_t)>("outer")(4); }

int64_t throwing(int64_t /*x*/) { throw std::range_error("from the host"); }
int64_t passing(int64_t x) { return x; }

TEST(Unwinding, WorksFromEveryInstructionOfEachKindOfFrame) {
  for (const bool ownPages : {false, true}) {
    const Code code = framesCalling(passing, {.ownPages = ownPages});
    const auto outer = code.function<int64_t(int64_t)>("outer");
    const Unwinding unwinding = unwindEverywhere([&] { outer(4); });
    EXPECT_EQ(unwinding.fault, "");
    EXPECT_GT(unwinding.instructions, 150U);
  }
}

TEST(Unwinding, LetsAnExceptionThrough) {
  for (const bool ownPages : {false, true}) {
    EXPECT_THROW(callOuter(framesCalling(throwing, {.ownPages = ownPages})), std::range_error);
  }
}

TEST(Unwinding, LetsExceptionsThroughWhileOtherThreadsCompile) {
  std::atomic<int> caught = 0;
  {
    std::array<std::jthread, 4> threads;
    for (size_t index = 0; index < threads.size(); ++index) {
      threads[index] = std::jthread([&, index] {
        for (int round = 0; round < 50; ++round) {
          try {
            callOuter(
                framesCalling(throwing, {.optimize = round % 2 == 0, .ownPages = index == 0}));
          } catch (const std::range_error &) {
            ++caught;
          }
        }
      });
    }
  }
  EXPECT_EQ(caught, 200);
}

TEST(Unwinding, GivesABacktraceAllTheFrames) {
  static std::vector<void *> trace;
  const Code code = framesCalling([](int64_t x) {
    trace.resize(100);
    trace.resize(backtrace(trace.data(), 100));
    return x;
  });
  callOuter(code);
  for (const char *name : {"large", "moving", "outer"}) {
    const std::span<const uint8_t> bytes = code.instructions(name);
    const auto isWithin = [&](void *pc) { return pc > bytes.data() && pc <= &bytes.back(); };
    EXPECT_TRUE(std::ranges::any_of(trace, isWithin)) << name;
  }
  EXPECT_THAT(trace, testing::Contains(__builtin_return_address(0)));
}

/// The next test runs this one under gdb.
TEST(Debugger, DoesNotChangeTheResults) {
  std::optional<Code> earlier = compileText("@gone = global i8 1", {.tellDebugger = true});
  const Code code = framesCalling(passing, {.tellDebugger = true});
  earlier.reset();
  EXPECT_EQ(callOuter(code), callOuter(framesCalling(passing)));
}

TEST(Debugger, StopsInAFunctionAndNamesItsCallers) {
  const std::string output = Workshop().run(
      fmt::format("gdb -batch -nx -ex 'set breakpoint pending on' -ex 'break large' -ex run -ex bt "
                  "--args /proc/{}/exe --gtest_filter=Debugger.DoesNotChangeTheResults",
                  getpid()));
  EXPECT_THAT(output, testing::ContainsRegex("#0 .* in large .*#1 .* in moving .*#2 .* in outer .*"
                                             "TestBody"));
  EXPECT_THAT(output, testing::Not(testing::HasSubstr("?? ()")));
}

TEST(Profiler, IsToldTheFunctionsOnlyWhenAsked) {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  std::filesystem::remove(path);
  framesCalling(passing);
  EXPECT_FALSE(std::filesystem::exists(path));

  const Code first = framesCalling(passing, {.tellProfiler = true});
  const Code second =
      compileText(R"(define void @"two\0Alines"() { ret })", {.tellProfiler = true});
  const std::string map = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  std::filesystem::remove(path);
  EXPECT_THAT(map, testing::HasSubstr(fmt::format(
                       "\n{:x} {:x} moving\n", reinterpret_cast<uintptr_t>(first.address("moving")),
                       first.instructions("moving").size())));
  EXPECT_THAT(map, testing::EndsWith(" 1 two lines\n"));
}

} // namespace
} // namespace lockstep::samples
