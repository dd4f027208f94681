#include "backend/tests/support/compile_text.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>

// The other side of each call is the compiler that builds the tests.
namespace lockstep::samples {
namespace {

template <typename Function> HostSymbols hostIs(Function *function) {
  return {{"host", reinterpret_cast<void *>(function)}};
}

std::string received;

void receiveMany(int64_t a, double b, int32_t c, int64_t d, float e, int64_t f, int64_t g,
                 int64_t h, int32_t i, int64_t j) {
  received = fmt::format("{} {} {} {} {} {} {} {} {} {}", a, b, c, d, e, f, g, h, i, j);
}

TEST(Calls, PermuteRegisterAndStackArguments) {
  const Code code = compileText(R"(
    declare void @host(i64, f64, i32, i64, f32, i64, i64, i64, i32, i64)
    define void @f(i32 %a, f32 %b, i64 %c, i64 %d, f64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i32 %j) {
    entry:
      call void @host(i64 %c, f64 %e, i32 %a, i64 %i, f32 %b, i64 %g, i64 %f, i64 %d, i32 %j, i64 %h)
      ret
    })",
                                Cpu::Baseline, hostIs(receiveMany));
  code.function<void(int32_t, float, int64_t, int64_t, double, int64_t, int64_t, int64_t, int64_t,
                     int32_t)>("f")(1, 2.5F, 5'000'000'000, 4, 5.5, 6, 7, 8, 9, 10);
  EXPECT_EQ(received, "5000000000 5.5 1 9 2.5 7 6 4 10 8");
}

void receiveWords(int32_t a, int32_t b, int32_t c) { received = fmt::format("{} {} {}", a, b, c); }

TEST(Calls, ExtendNarrowArgumentsAndResults) {
  const Code code = compileText(R"(
    declare void @host(i8 signext, i16 zeroext, i1 zeroext)
    define signext i8 @f(i64 %x) {
    entry:
      %byte = trunc i64 %x to i8
      %word = trunc i64 %x to i16
      %bit = trunc i64 %x to i1
      call void @host(i8 signext %byte, i16 zeroext %word, i1 zeroext %bit)
      ret i8 %byte
    })",
                                Cpu::Baseline, hostIs(receiveWords));
  EXPECT_EQ(code.function<int32_t(int64_t)>("f")(0x1234'80ff), -1);
  EXPECT_EQ(received, "-1 33023 1");
}

struct Mixed {
  int64_t whole;
  double fraction;
};

Mixed split(double value) { return {static_cast<int64_t>(value), value - static_cast<int>(value)}; }

TEST(Calls, PassTwoResults) {
  const Code code = compileText(R"(
    declare {i64, f64} @host(f64)
    define {i64, f64} @f(f64 %x) {
    entry:
      %whole, %fraction = call {i64, f64} @host(f64 %x)
      %next = add i64 %whole, 1
      %negated = fneg f64 %fraction
      ret i64 %next, f64 %negated
    })",
                                Cpu::Baseline, hostIs(split));
  const Mixed result = code.function<Mixed(double)>("f")(3.25);
  EXPECT_EQ(result.whole, 4);
  EXPECT_EQ(result.fraction, -0.25);
}

template <size_t Size, size_t Alignment> struct alignas(Alignment) Object {
  std::array<uint8_t, Size> bytes;
};

template <size_t Size, size_t Alignment> void expectPassedByValue() {
  using Passed = Object<Size, Alignment>;
  const auto host = +[](Passed object, int64_t last) {
    const volatile auto address = reinterpret_cast<uintptr_t>(&object);
    object.bytes.front() += address % Alignment;
    object.bytes.back() += last;
    return object;
  };
  const std::string text = fmt::format(R"(
    declare void @host(ptr sret({0}, {1}), ptr byval({0}, {1}), i64)
    define void @f(ptr sret({0}, {1}) %result, ptr byval({0}, {1}) %object) {{
    entry:
      call void @host(ptr sret({0}, {1}) %result, ptr byval({0}, {1}) %object, i64 7)
      ret
    }})",
                                       Size, Alignment);
  Passed object{};
  std::iota(object.bytes.begin(), object.bytes.end(), 1);
  const Code code = compileText(text, Cpu::Baseline, hostIs(host));
  const Passed result = code.function<Passed(Passed)>("f")(object);
  object.bytes.back() += 7;
  EXPECT_EQ(result.bytes, object.bytes);
}

TEST(Calls, PassObjectsByValue) {
  expectPassedByValue<31, 1>();
  expectPassedByValue<1000, 8>();
  expectPassedByValue<128, 128>();
}

TEST(Calls, ReturnThePlaceOfAStructResult) {
  const Code code = compileText("define void @f(ptr sret(24, 8) %p) {\nentry:\nret\n}");
  std::array<int64_t, 3> place{};
  EXPECT_EQ(code.function<void *(void *)>("f")(&place), &place);
}

TEST(Calls, AreVariadicInBothDirections) {
  const Code code = compileText(R"(
    declare i32 @snprintf(ptr, i64, ptr, ...)
    declare i32 @vsnprintf(ptr, i64, ptr, ptr)
    define void @caller(ptr %text, ptr %format) {
    entry:
      %n = call i32 @snprintf(ptr %text, i64 64, ptr %format, ... i32 1, f64 2.5, i32 3, i32 4, i32 5)
      ret
    }
    define void @callee(ptr %text, f64 %named, ptr %format, ...) {
    entry:
      %list = slot 24, align 8
      va.start ptr %list
      %n = call i32 @vsnprintf(ptr %text, i64 64, ptr %format, ptr %list)
      va.end ptr %list
      ret
    })",
                                Cpu::Baseline,
                                {{"snprintf", reinterpret_cast<void *>(&std::snprintf)},
                                 {"vsnprintf", reinterpret_cast<void *>(&std::vsnprintf)}});
  std::array<char, 64> text{};
  code.function<void(char *, const char *)>("caller")(text.data(), "%d %g %d %d %d");
  EXPECT_STREQ(text.data(), "1 2.5 3 4 5");
  code.function<void(char *, double, const char *, ...)>("callee")(
      text.data(), 0, "%d%d%d%d%d %g%g%g%g%g%g%g%g", 1, 2, 3, 4, 5, 1., 2., 3., 4., 5., 6., 7., 8.);
  EXPECT_STREQ(text.data(), "12345 12345678");
}

TEST(Calls, MustTailRunsInConstantStackWithStackArguments) {
  const Code code = compileText(R"(
    @self = constant ptr @f, align 8
    define i64 @f(i64 %n, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) {
    entry:
      %done = icmp eq i64 %n, 0
      br.if i1 %done, label %finish, label %again
    again:
      %less = sub i64 %n, 1
      %more = add i64 %h, 1
      %callee = load ptr, ptr @self
      %r = call musttail i64 %callee(i64 %less, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %more, i64 %g)
      ret i64 %r
    finish:
      %difference = sub i64 %g, %h
      ret i64 %difference
    })");
  using Function = int64_t(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);
  EXPECT_EQ(code.function<Function>("f")(10'000'001, 0, 0, 0, 0, 0, 10, 500), 491);
}

TEST(Calls, MustTailExchangesItsOwnObjects) {
  const Code code = compileText(R"(
    define i64 @f(ptr byval(24, 8) %a, ptr byval(24, 8) %b) {
    entry:
      %r = call musttail i64 @g(ptr byval(24, 8) %b, ptr byval(24, 8) %a)
      ret i64 %r
    }
    define i64 @g(ptr byval(24, 8) %a, ptr byval(24, 8) %b) {
    entry:
      %x = load i64, ptr %a
      %y = load i64, ptr %b
      %r = sub i64 %x, %y
      ret i64 %r
    })");
  using Words = std::array<int64_t, 3>;
  EXPECT_EQ(code.function<int64_t(Words, Words)>("f")({3}, {10}), 7);
}

TEST(Calls, MustTailReadsAnObjectBeforeItIsReplaced) {
  const Code code = compileText(R"(
    @other = global [3 x i64] [1, 2, 3], align 8
    define i8 @f(ptr byval(24, 8) %a, i8 signext %unused) {
    entry:
      %first = load i8, ptr %a
      %r = call musttail i8 @g(ptr byval(24, 8) @other, i8 signext %first)
      ret i8 %r
    }
    define i8 @g(ptr byval(24, 8) %a, i8 signext %x) {
    entry:
      ret i8 %x
    })");
  using Words = std::array<int64_t, 3>;
  EXPECT_EQ(code.function<int8_t(Words, int8_t)>("f")({42}, 0), 42);
}

} // namespace
} // namespace lockstep::samples
