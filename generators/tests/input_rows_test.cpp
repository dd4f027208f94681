#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "generators/values/input_rows.h"
#include "generators/values/patterns.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string_view>
#include <vector>

namespace lockstep::generators {
namespace {

std::vector<oracle::Call> rowsFor(const Module &module, uint64_t seed,
                                  std::span<const Domain> domains = {}) {
  Random random(seed);
  oracle::Reference reference(module);
  return inputRows(random, module, reference, {.function = FunctionId{0}, .domains = domains});
}

/// For how many of 20 seeds some row makes the function return 1.
unsigned seedsThatReach(std::string_view text) {
  const Module module = parseModule(text).value();
  oracle::Reference reference(module);
  unsigned seeds = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    bool reached = false;
    for (const oracle::Call &row : rowsFor(module, seed)) {
      reached = reached || reference.run(row).value().results->bytes[0] == 1;
    }
    seeds += reached ? 1 : 0;
  }
  return seeds;
}

TEST(InputRows, AreEveryInputWhenThereAreFew) {
  const Module module = parseModule("define i2 @f(i2 %x, <3 x i1> %y) {\n ret i2 %x\n}").value();
  std::set<std::vector<Bits>> distinct;
  for (const oracle::Call &row : rowsFor(module, 1)) {
    std::vector<Bits> lanes = row.arguments[1].lanes;
    lanes.push_back(row.arguments[0].lanes[0]);
    EXPECT_TRUE(distinct.insert(lanes).second);
  }
  EXPECT_EQ(distinct.size(), 32);
}

TEST(InputRows, StayInTheirDomains) {
  const Module module = parseModule("@g = global [64 x i8] zeroinitializer\n"
                                    "define i1 @f(i64 %x, i64 %y, ptr %p, i32 %z) {\n"
                                    "  %c = icmp eq i64 %x, 1000\n  ret i1 %c\n}")
                            .value();
  Domain wrapped = Domain::below(4);
  wrapped.addend = 5;
  wrapped.lowBits = 8;
  const std::vector<Domain> domains = {Domain::below(7), Domain::nonZero(),
                                       Domain::pointerInto(GlobalId{0}, 16, 4), wrapped};
  const std::vector<oracle::Call> rows = rowsFor(module, 1, domains);
  EXPECT_EQ(rows.size(), RowRequest::kDefaultCount);
  bool dirty = false;
  for (const oracle::Call &row : rows) {
    const auto lane = [&](size_t index) {
      return static_cast<uint64_t>(row.arguments[index].lanes[0]);
    };
    EXPECT_LT(lane(0), 7);
    EXPECT_NE(lane(1), 0);
    EXPECT_THAT(lane(2), testing::AnyOf(0, 4, 8, 12));
    EXPECT_EQ(row.arguments[2].base, GlobalId{0});
    EXPECT_LT((lane(3) + 5) % 256, 4);
    dirty = dirty || lane(3) > 255;
  }
  EXPECT_TRUE(dirty);
}

TEST(InputRows, GiveEachArgumentEachChiefBoundary) {
  const Module module = parseModule("define i32 @f(i32 %x, f64 %y) {\n ret i32 %x\n}").value();
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::set<uint64_t> integers;
    std::set<uint64_t> floats;
    for (const oracle::Call &row : rowsFor(module, seed)) {
      integers.insert(static_cast<uint64_t>(row.arguments[0].lanes[0]));
      floats.insert(static_cast<uint64_t>(row.arguments[1].lanes[0]));
    }
    EXPECT_THAT(integers, testing::IsSupersetOf({0U, 1U, 0xffffffffU, 0x80000000U, 0x7fffffffU}));
    EXPECT_THAT(floats, testing::IsSupersetOf({0x0UL, 0x8000000000000000UL, 0xfff0000000000000UL,
                                               0x7ff8000000000000UL}));
  }
}

TEST(InputRows, OfAFunctionThatWantsMoreHoldEveryPairOfBoundariesAndRoundingTies) {
  const Module module =
      parseModule("define f16 @f(i32 %x, i64 %y, f16 %a, f16 %b, f16 %c) {\n ret f16 %a\n}")
          .value();
  oracle::Reference reference(module);
  unsigned seedsWithTie = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::set<std::pair<int32_t, int64_t>> pairs;
    bool roundsTwiceWrongly = false;
    for (const oracle::Call &row :
         inputRows(random, module, reference, {FunctionId{0}, {}, {}, 45})) {
      pairs.emplace(row.arguments[0].lanes[0], row.arguments[1].lanes[0]);
      const auto at = [&](size_t index) {
        return ir::toDouble(kF16, row.arguments[index].lanes[0]);
      };
      const double exact = at(2) * at(3) + at(4);
      roundsTwiceWrongly |=
          ir::fromDouble(kF16, exact) != ir::fromDouble(kF16, static_cast<float>(exact));
    }
    for (const int32_t x : {0, 1, -1, INT32_MIN, INT32_MAX}) {
      for (const int64_t y : {int64_t{0}, int64_t{-1}, INT64_MIN, INT64_MAX}) {
        EXPECT_TRUE(pairs.contains({x, y})) << x << " " << y;
      }
    }
    seedsWithTie += roundsTwiceWrongly;
  }
  EXPECT_GE(seedsWithTie, 4);
}

TEST(InputRows, FlipAComparisonThatChanceNeverWould) {
  EXPECT_GE(seedsThatReach(R"(define i1 @f(i64 %x, i64 %y) {
  %a = mul i64 %x, 0x1234567
  %b = xor i64 %a, %y
  %c = fshl i64 %b, %b, 13
  %d = bswap i64 %c
  %e = trunc i64 %d to i48
  %f = sub i48 0x123456789a, %e
  %g = icmp eq i48 %f, 0x777712345678
  ret i1 %g
})"),
            18);
}

TEST(InputRows, AreSolvedThroughMemoryAndLanes) {
  EXPECT_GE(seedsThatReach(R"(define i1 @f(<4 x i32> %x) {
  %p = slot 16, align 16
  store <4 x i32> %x, ptr %p
  %a = load <4 x i32>, ptr %p
  %b = add <4 x i32> %a, <1234567, 2345678, 3456789, 4567890>
  %c = shufflevector <4 x i32> %b, %b, <2 x i8> <3, 6>
  %d = extractelement <2 x i32> %c, i32 1
  %e = icmp eq i32 %d, 987654321
  ret i1 %e
})"),
            18);
}

TEST(InputRows, AreSolvedThroughAddresses) {
  EXPECT_GE(seedsThatReach(R"(define i1 @f(i64 %x, i64 %by) {
  %odd = or i64 %x, 1234567
  %p = inttoptr i64 %odd to ptr
  %q = ptradd ptr %p, i64 %by
  %e = icmp eq ptr %q, null
  ret i1 %e
})"),
            15);
}

TEST(InputRows, ReachTheLastProductThatDoesNotOverflow) {
  EXPECT_GE(seedsThatReach(R"(define i1 @f(i64 %x) {
  %a, %over = smul.overflow i64 %x, 1000003
  %b = lshr i64 %a, 20
  %c = ctpop i64 %b
  %d = udiv i64 %c, 43
  %e = trunc i64 %d to i1
  %f = select i1 %over, i1 false, %e
  ret i1 %f
})"),
            15);
}

TEST(Patterns, FitTheirTypeAndAreNeverSignalling) {
  Random random(1);
  std::vector<Type> types = {kF16, kF32, kF64};
  for (unsigned width = 1; width <= kMaxIntegerBits; ++width) {
    types.push_back(Type::integer(width));
  }
  for (const Type type : types) {
    std::vector<Bits> values = boundaryValues(type);
    EXPECT_EQ(std::set(values.begin(), values.end()).size(), values.size());
    EXPECT_THAT(values, testing::Contains(ir::signBit(type.bits())));
    for (unsigned count = 0; count < (type.isFloat() ? 5000 : 200); ++count) {
      const Bits special = specialPattern(random, type);
      values.insert(values.end(), {special, relatedPattern(random, type, special),
                                   uniformPattern(random, type), smallPattern(random, type)});
    }
    for (const Bits bits : values) {
      ASSERT_TRUE(bits <= ir::lowMask(type.bits())) << toString(type);
      const bool signals = type.isFloat() && ir::isNanBits(type, bits) &&
                           (bits & ir::quietNanBits(type)) != ir::quietNanBits(type);
      ASSERT_FALSE(signals) << fmt::format("{} {:#x}", toString(type), bits);
    }
  }
}

} // namespace
} // namespace lockstep::generators
