#include "backend/ir/body.h"
#include "backend/ir/float_bits.h"
#include "backend/ir/text/literal.h"

#include <lockstep/module.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

namespace lockstep {
namespace {

using testing::HasSubstr;

// Every form of the syntax, as the printer writes it.
constexpr std::string_view kEveryForm = R"(pinned 2
@one = global i32 7, align 4
@many = internal constant [3 x i16] [1, 2, -3], align 2
@text = private constant [4 x i8] c"hi\0A\00", align 1
@zero = dso_preemptable global [64 x i8] zeroinitializer, align 16
@mask = global <4 x i1> <1, 0, 1, 0>, align 1
@pointer = global ptr @many-2, align 8
@"with space" = global { ptr @many+2, [2 x i8] [5, 6], ptr @later }, align 8

declare i32 @printf(ptr, ...)

define internal signext i8 @scalars(i16 zeroext %a, ptr byval(24, 8) %p, f64 %0) noinline {
  %1 = add nuw nsw i16 %a, -1
  %sum, %carry = uadd.overflow i16 %1, %1
  %2 = ctlz nonzero i128 0x10000000000000000
  %3 = icmp samesign ult i16 %sum, 3
  %4 = fcmp ult f64 %0, 1e-07
  %5 = select i1 %3, f32 -0.0, 0x7fc00001
  %6, %7 = frexp f16 -inf
  %8 = ldexp f64 %0, i32 %7
  %9 = trunc nuw i16 %sum to i8
  %10 = fshl i8 %9, poison, undef
  ret i8 %10
}

define <3 x i32> @vectors(<2 x i32> %v, i32 %x) {
  %0 = splat i32 %x to <2 x i32>
  %1 = insertelement <2 x i32> %v, i32 %x, 1
  %2 = add <2 x i32> %1, <1, 2>
  %3 = shufflevector <2 x i32> %0, %2, <3 x i8> <0, 3, -1>
  %4 = reduce.fadd f32 1.5, <2 x f32> <1.0, 2.0>
  ret <3 x i32> %3
}

define {i64, f64} @memory(ptr %p, ...) {
  %0 = slot 24, align 8
  lifetime.start ptr %0
  %1 = ptradd inbounds ptr %p, i32 -1, scale 4
  %2 = ptradd ptr @one, i64 1
  %3 = load volatile i24, ptr %1, align 1
  store ptr null, %0, align 8
  store.trunc i24 %3, ptr %2 to i8, align 1
  memcpy ptr %0, %p, i64 16, align 1
  %4 = load.atomic i32, ptr @one acquire, align 4
  store.atomic i32 %4, ptr @one release, align 4
  %5 = atomicrmw nand ptr @one, i32 1 seq_cst, align 4
  %6, %7 = cmpxchg ptr @one, i32 %4, %5 acq_rel monotonic, align 4
  fence seq_cst
  %8 = stacksave
  %9 = alloca i64 32
  alloca.free ptr %9
  va.start ptr %0
  %10 = va.arg f64, ptr %0
  %11 = call i32 @printf(ptr @text, ... i32 %4, %5, f64 %10)
  %12, %13 = call notail {i64, f64} @memory(ptr %p, ...)
  guard i1 %7, ptr %p, i32 %4, exit 3
  %14 = exitcall ptr %p, exit 0
  %15 = pinned.load ptr, register 0
  pinned.store i64 %14, register 1
  %16 = bind i32 %4, ptr %15
  ret i64 %12, f64 %13
}

define void @later(i8 %x) {
entry:
  switch i8 %x, label %b0 [1, label %loop], [-7, label %b0]
b0:
  indirectbr ptr blockaddress(%b1), label %b1, label %loop
loop:
  %i = phi i8 [0, %entry], [1, %b0], [%next, %loop]
  %next = add i8 %i, 1
  br.if i1 1, label %loop, label %b1
b1:
  call musttail void @later(i8 %x)
  ret
b2:
  unreachable
}
)";

std::string reprinted(std::string_view text) {
  const Result<Module> module = parseModule(text);
  return module ? toString(*module)
                : testing::PrintToString(module.error().line) + ": " + module.error().message;
}

TEST(Text, RoundTripsEveryForm) { EXPECT_EQ(reprinted(kEveryForm), kEveryForm); }

TEST(Text, ReadsFilesAsEditorsSaveThem) {
  std::string saved = "\xEF\xBB\xBF; Größe\r\n";
  for (const char character : kEveryForm.substr(0, kEveryForm.size() - 1)) {
    saved += character == '\n' ? "\t\r\n" : std::string(1, character);
  }
  EXPECT_EQ(reprinted(saved), kEveryForm);
}

TEST(Text, FillsInWhatMayBeLeftOut) {
  EXPECT_EQ(reprinted("@g = dso_local global double 1\n"
                      "define void @f() { %x = load <2 x float>, ptr @g\n"
                      "fadd <2 x f32> %x, <2 x f32> splat(2) ret void }"),
            "@g = global f64 1.0, align 8\n\n"
            "define void @f() {\n"
            "  %x = load <2 x f32>, ptr @g, align 8\n"
            "  %0 = fadd <2 x f32> %x, <2.0, 2.0>\n"
            "  ret\n}\n");
}

TEST(Text, KeepsNumbersAsTheyWereWritten) {
  const std::string text =
      "define i8 @f(i8 %5) {\n  %0 = abs i8 %5\n  %2 = abs i8 %0\n  ret i8 %2\n}\n";
  EXPECT_EQ(reprinted(text), text);
}

TEST(Text, NamesThePlaceAndCauseOfAnError) {
  struct Row {
    std::string instruction;
    uint32_t column;
    std::string cause;
  };
  const std::vector<Row> rows = {
      {"%y = frob i8 %x", 6, "there is no op 'frob'"},
      {"%y = add i8 %x, 256", 17, "256 does not fit in i8"},
      {"%y = add i8 %x, -129", 17, "-129 does not fit in i8"},
      {"%y = add i8 %x, 1.5", 17, "'1.5' is not a constant of type i8"},
      {"%y = add i16 %x, 1", 14, "%x is i8, but is used as i16"},
      {"%y = add i8 %z, 1", 13, "%z is not defined"},
      {"%x = add i8 1, 1", 1, "%x is defined twice"},
      {"%y = add i129 1, 1", 10, "integers have 1 to 128 bits"},
      {"%y = add f64 1.0, 2.0", 6, "add takes integers of one type, but got (f64, f64)"},
      {"%y = add exact i8 %x, 1", 6, "add cannot be exact"},
      {"%y = add i8 %x", 6, "add takes 2 operands, but got 1"},
      {"%y = uadd.overflow i8 %x, 1", 6, "has 2 results, not 1"},
      {"%y = zext i8 %x to i8", 6, "zext cannot turn i8 into i8"},
      {"%y = icmp oeq i8 %x, 1", 11, "expected a type, found 'oeq'"},
      {"%y = abs <65 x i1> undef", 10, "1 to 64 lanes"},
      {"%y = abs <2 x i8> <1>", 19, "has 2 lanes, but got 1"},
      {"%y = load i8, ptr @nowhere", 19, "@nowhere is neither defined nor declared"},
      {"%y = load i8, ptr null, align 3", 31, "power of two"},
      {"%y = load.atomic i8, ptr null release", 6, "cannot be release"},
      {"%y = fabs f16 1e9", 15, "does not fit in f16"},
      {"%y = add i8 %x, \xE2\x88\x92"
       "1",
       17, "no printable ASCII"},
  };
  for (const Row &row : rows) {
    const Result<Module> module =
        parseModule("define void @f(i8 %x) {\n" + row.instruction + "\nret\n}");
    ASSERT_FALSE(module) << row.instruction;
    EXPECT_THAT(module.error().message, HasSubstr(row.cause));
    EXPECT_EQ(module.error().line, 2U) << row.instruction;
    EXPECT_EQ(module.error().column, row.column) << row.instruction;
  }
}

TEST(Text, RefusesEveryTruncatedFunction) {
  const size_t start = kEveryForm.find("define void @later");
  const std::string_view function = kEveryForm.substr(start);
  ASSERT_TRUE(parseModule(function));
  for (size_t length = 1; length < function.size() - 1; ++length) {
    EXPECT_FALSE(parseModule(function.substr(0, length))) << length;
  }
}

TEST(Text, RefusesGlobalsBeyondTheLimitAtOnce) {
  EXPECT_THAT(reprinted("@g = global [4000000000 x i128] zeroinitializer"),
              HasSubstr("globals hold at most"));
}

TEST(Literal, RoundTripsSeededPatterns) {
  std::mt19937_64 random(1);
  for (const Type type :
       {kI1, Type::integer(7), kI32, kI64, Type::integer(65), kI128, kF32, kF64}) {
    for (int round = 0; round < 2000; ++round) {
      const Bits high = random();
      const Bits bits = (high << 64U | random()) >> (128 - type.bits());
      EXPECT_EQ(ir::parseScalar(type, ir::formatScalar(type, bits)).value(), bits);
    }
  }
}

TEST(Literal, RoundTripsEveryHalf) {
  for (Bits bits = 0; bits <= 0xffff; ++bits) {
    ASSERT_EQ(ir::parseScalar(kF16, ir::formatScalar(kF16, bits)).value(), bits);
  }
}

TEST(FloatBits, RoundsHalvesOnceToNearestEven) {
  EXPECT_EQ(ir::fromDouble(kF16, 2049), 0x6800);
  EXPECT_EQ(ir::fromDouble(kF16, 2049.0000001), 0x6801);
  EXPECT_EQ(ir::fromDouble(kF16, 2051), 0x6802);
  EXPECT_EQ(ir::fromDouble(kF16, 65519.9), 0x7bff);
  EXPECT_EQ(ir::fromDouble(kF16, -65520), 0xfc00);
  EXPECT_EQ(ir::fromDouble(kF16, 0x1p-25), 0);
  EXPECT_EQ(ir::fromDouble(kF16, 0x1.8p-24), 2);
}

} // namespace
} // namespace lockstep
