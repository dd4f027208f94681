#include <lockstep/compile.h>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// What the sweep of computations against the reference does not reach: memory, atomics, control
// flow, calls to and from C++, and inputs too rare to be drawn.
namespace lockstep::codegen {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr Bits wide(uint64_t high, uint64_t low) { return Bits{high} << 64 | low; }

Code compiled(std::string_view text) {
  Result<Module> module = parseModule(text);
  EXPECT_TRUE(module) << module.error().message;
  Result<Code> code = compile(module.value(), {.optimize = false, .checkBackend = true});
  EXPECT_TRUE(code) << code.error().message;
  return std::move(code).value();
}

using Buffer = std::array<uint8_t, 96>;

Buffer countingBytes() {
  Buffer bytes;
  std::iota(bytes.begin(), bytes.end(), 1);
  return bytes;
}

TEST(LegalizedCode, StoresExactlyTheStoreSize) {
  const std::vector<std::pair<std::string, size_t>> sizes{
      {"i24", 3},        {"i40", 5},        {"i56", 7},       {"i72", 9},
      {"i120", 15},      {"f16", 2},        {"<3 x i8>", 3},  {"<24 x i1>", 3},
      {"<8 x i11>", 11}, {"<4 x i70>", 35}, {"<3 x i24>", 9}, {"<12 x f32>", 48}};
  for (const auto &[type, size] : sizes) {
    const Code code = compiled(fmt::format(R"(
      define void @f(ptr %to, ptr %from) {{
      entry:
        %x = load {0}, ptr %from, align 1
        store {0} %x, ptr %to, align 1
        ret
      }})",
                                           type));
    const Buffer from = countingBytes();
    Buffer to;
    to.fill(0xee);
    Buffer expected = to;
    std::memcpy(&expected[1], from.data(), size);
    code.function<void(void *, const void *)>("f")(&to[1], from.data());
    EXPECT_EQ(to, expected) << type;
  }
}

TEST(LegalizedCode, MovesAndSetsBytesOfEverySmallSize) {
  for (size_t size = 0; size <= 66; ++size) {
    const Code code = compiled(fmt::format(R"(
      define void @move(ptr %to, ptr %from) {{
      entry:
        memmove ptr %to, %from, i64 {0}, align 1
        ret
      }}
      define void @set(ptr %to, i8 %byte) {{
      entry:
        memset ptr %to, i8 %byte, i64 {0}, align 1
        ret
      }})",
                                           size));
    Buffer bytes = countingBytes();
    Buffer expected = bytes;
    code.function<void(void *, void *)>("move")(&bytes[5], &bytes[2]);
    std::memmove(&expected[5], &expected[2], size);
    EXPECT_EQ(bytes, expected) << size;
    code.function<void(void *, uint8_t)>("set")(&bytes[3], 0x9c);
    std::memset(&expected[3], 0x9c, size);
    EXPECT_EQ(bytes, expected) << size;
  }
}

TEST(LegalizedCode, SurvivesALaneIndexOutOfRange) {
  const Code code = compiled(R"(
    define i32 @f(i64 %index) {
    entry:
      %v = insertelement <8 x i32> splat(5), i32 5, i64 %index
      %x = extractelement <8 x i32> %v, i64 %index
      %fixed = freeze i32 %x
      %zero = sub i32 %fixed, %fixed
      ret i32 %zero
    })");
  for (const uint64_t index : {uint64_t{8}, uint64_t{1} << 40, ~uint64_t{0}}) {
    EXPECT_EQ(code.function<int(uint64_t)>("f")(index), 0);
  }
}

TEST(LegalizedCode, RoundsToHalfOnlyOnce) {
  const Code code = compiled(R"(
    define i16 @narrow(f64 %x) {
    entry:
      %half = fptrunc f64 %x to f16
      %bits = bitcast f16 %half to i16
      ret i16 %bits
    }
    define i16 @fused(i16 %bits) {
    entry:
      %addend = bitcast i16 %bits to f16
      %sum = fma f16 0x3e00, 0x3c01, %addend
      %result = bitcast f16 %sum to i16
      ret i16 %result
    })");
  // Both lie just off a tie, by less than an f32 can tell.
  EXPECT_EQ(code.function<uint16_t(double)>("narrow")(1 + 0x1p-11 + 0x1p-40), 0x3c01);
  EXPECT_EQ(code.function<uint16_t(uint16_t)>("fused")(0x8001), 0x3e01);
}

TEST(LegalizedCode, BreaksATieByTheLowestBitOfAnUnsignedWord) {
  const Code code = compiled(R"(
    define f64 @f(i64 %x) {
    entry:
      %y = uitofp i64 %x to f64
      ret f64 %y
    })");
  auto *f = code.function<double(uint64_t)>("f");
  EXPECT_EQ(f(0x8000000000000400), 0x1p63);
  EXPECT_EQ(f(0x8000000000000401), 0x1p63 + 0x1p11);
}

TEST(LegalizedCode, SeesAWideProductOverflowByItsLastCarry) {
  const Code code = compiled(R"(
    define zeroext i1 @f(i128 %x, i128 %y) {
    entry:
      %product, %overflows = umul.overflow i128 %x, %y
      ret i1 %overflows
    })");
  auto *f = code.function<bool(Bits, Bits)>("f");
  constexpr Bits kThird = ~Bits{0} / 3;
  EXPECT_THAT((std::array{f(kThird, 3), f(3, kThird), f(kThird + 1, 3), f(3, kThird + 1)}),
              ElementsAre(false, false, true, true));
}

TEST(LegalizedCode, SwitchesOnAllOfAWideValue) {
  for (const Bits last : {Bits{7}, wide(1, 0)}) {
    const Code code = compiled(fmt::format(R"(
      define i32 @f(i128 %x) {{
      entry:
        switch i128 %x, label %other [0, label %zero], [-1, label %join], [{}, label %join]
      zero:
        ret i32 1
      other:
        br label %join
      join:
        %r = phi i32 [2, %entry], [3, %other]
        ret i32 %r
      }})",
                                           last));
    auto *f = code.function<int(Bits)>("f");
    EXPECT_THAT((std::array{f(0), f(~Bits{0}), f(last), f(1), f(wide(2, 0)), f(wide(0, ~0ULL))}),
                ElementsAre(1, 2, 2, 3, 3, 3));
  }
}

TEST(LegalizedCode, LosesNoUpdateBetweenThreads) {
  const Code code = compiled(R"(
    define void @f(ptr %wide, ptr %real) {
    entry:
      %a = atomicrmw add ptr %wide, i128 0x1ffffffffffffffff monotonic
      %b = atomicrmw fadd ptr %real, f64 1.0 monotonic
      ret
    })");
  constexpr unsigned kRounds = 100'000;
  Bits total = 0;
  double real = 0;
  const auto work = [&, f = code.function<void(Bits *, double *)>("f")] {
    for (unsigned round = 0; round < kRounds; ++round) {
      f(&total, &real);
    }
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_TRUE(total == wide(1, ~0ULL) * 2 * kRounds);
  EXPECT_EQ(real, 2 * kRounds);
}

TEST(LegalizedCode, ExchangesWideValuesOnlyWhenBothWordsMatch) {
  const Code code = compiled(R"(
    define zeroext i1 @f(ptr %p, i128 %expected) {
    entry:
      %old, %ok = cmpxchg ptr %p, i128 %expected, -2 seq_cst seq_cst
      ret i1 %ok
    }
    define i128 @copy(ptr %p, i128 %x) {
    entry:
      store.atomic i128 %x, ptr %p release
      %y = load.atomic i128, ptr %p acquire
      ret i128 %y
    })");
  Bits cell = 0;
  EXPECT_TRUE(code.function<Bits(Bits *, Bits)>("copy")(&cell, wide(1, 2)) == wide(1, 2));
  auto *f = code.function<bool(Bits *, Bits)>("f");
  EXPECT_FALSE(f(&cell, wide(0, 2)));
  EXPECT_FALSE(f(&cell, wide(1, 0)));
  EXPECT_TRUE(f(&cell, wide(1, 2)));
  EXPECT_TRUE(cell == ~Bits{1});
}

TEST(LegalizedCode, ReadsVariadicArgumentsAfterAWideOneOnTheStack) {
#if defined(__clang__) && __clang_major__ <= 19
  GTEST_SKIP() << "this clang splits a wide argument between the last register and the stack";
#endif
  const Code code = compiled(R"(
    define i64 @f(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i128 %w, ...) {
    entry:
      %list = slot 24, align 8
      %copy = slot 24, align 8
      va.start ptr %list
      %hundreds = va.arg i64, ptr %list
      va.copy ptr %copy, %list
      %real = va.arg f64, ptr %copy
      %units = va.arg i64, ptr %copy
      va.end ptr %copy
      %tens = fptosi f64 %real to i64
      %thousands = trunc i128 %w to i64
      %x = add i64 %hundreds, %tens
      %y = add i64 %thousands, %units
      %sum = add i64 %x, %y
      ret i64 %sum
    }
    define i64 @g() {
    entry:
      %r = call i64 @f(i64 0, i64 0, i64 0, i64 0, i64 0, i128 5000, ... i64 600, f64 70.0, i64 8)
      ret i64 %r
    })");
  using Variadic = int64_t(int64_t, int64_t, int64_t, int64_t, int64_t, Bits, ...);
  EXPECT_EQ(code.function<Variadic>("f")(0, 0, 0, 0, 0, 1000, int64_t{200}, 30.0, int64_t{4}),
            1234);
  EXPECT_EQ(code.function<int64_t()>("g")(), 5678);
}

TEST(LegalizedCode, MakesTrueTailCallsWhenResultsGoToMemory) {
  const Code code = compiled(R"(
    define {i128, i128} @count(i128 %left, i128 %done) {
    entry:
      %over = icmp eq i128 %left, 0
      br.if i1 %over, label %stop, label %again
    stop:
      ret i128 %left, i128 %done
    again:
      %less = sub i128 %left, 1
      %more = add i128 %done, 2
      %x, %y = call musttail {i128, i128} @count(i128 %less, i128 %more)
      ret i128 %x, i128 %y
    }
    define i128 @f(i128 %depth) {
    entry:
      %x, %y = call {i128, i128} @count(i128 %depth, i128 0)
      ret i128 %y
    })");
  EXPECT_TRUE(code.function<Bits(Bits)>("f")(10'000'000) == 20'000'000);
}

TEST(LegalizedCode, FreesAnAllocationAndAllLaterOnes) {
  const Code code = compiled(R"(
    define zeroext i1 @f(i64 %size) {
    entry:
      %first = alloca i64 %size
      %later = alloca i64 100
      alloca.free ptr %first
      %again = alloca i64 %size
      %same = icmp eq ptr %first, %again
      ret i1 %same
    })");
  EXPECT_THAT(
      (std::array{code.function<bool(int64_t)>("f")(1), code.function<bool(int64_t)>("f")(48)}),
      Each(true));
}

thread_local std::vector<uint64_t> lastSnapshot;

int64_t recordExit(int32_t exit, const uint64_t *snapshot, int64_t size) {
  lastSnapshot.assign(snapshot, snapshot + size / 8);
  return 0x100 + exit;
}

TEST(LegalizedCode, LeavesThroughAGuardWithZeroExtendedLanes) {
  const Code code = compiled(R"(
    define i8 @f(i32 %x, ptr %handler) {
    entry:
      %ok = icmp sge i32 %x, 0
      %narrow = trunc i32 %x to i5
      %wide = sext i32 %x to i70
      %lanes = splat i5 %narrow to <3 x i5>
      guard i1 %ok, ptr %handler, i5 %narrow, i70 %wide, <3 x i5> %lanes, i1 true, f16 1.0, exit 7
      ret i8 1
    })");
  auto *f = code.function<uint8_t(int32_t, decltype(&recordExit))>("f");
  EXPECT_EQ(f(0, recordExit), 1);
  EXPECT_EQ(f(-1, recordExit), 7);
  EXPECT_THAT(lastSnapshot, ElementsAre(0x1f, ~0ULL, 0x3f, 0x1f1f1f, 1, 0x3c00));
}

} // namespace
} // namespace lockstep::codegen
