#include "backend/ir/op_table.h"
#include "oracle/tests/support/reference_runs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace lockstep::oracle {
namespace {

struct Example {
  std::string_view type;
  std::string_view instruction;
  std::string_view answer;
};

constexpr auto kExamples = std::to_array<Example>({
    {"i7", "add i7 63, 1", "-64"},
    {"i128", "add i128 0xffffffffffffffff, 1", "0x10000000000000000"},
    {"i8", "sub nsw i8 -127, 1", "-128"},
    {"i65", "mul i65 0x100000000, 0x180000000", "0x18000000000000000"},
    {"i8", "udiv i8 -1, 16", "15"},
    {"i8", "sdiv i8 -7, 2", "-3"},
    {"i8", "sdiv exact i8 -6, -1", "6"},
    {"i8", "urem i8 -128, -1", "-128"},
    {"i100", "srem i100 -7, 2", "-1"},
    {"i8", "and i8 12, 10", "8"},
    {"i8", "or i8 12, 10", "14"},
    {"i8", "xor i8 12, 10", "6"},
    {"i8", "shl nsw i8 -1, 7", "-128"},
    {"i128", "lshr i128 -1, 127", "1"},
    {"i3", "ashr i3 -4, 2", "-1"},
    {"i12", "fshl i12 0x001, 0x800, 13", "3"},
    {"i8", "fshl i8 1, 2, 8", "1"},
    {"i8", "fshr i8 1, 2, 8", "2"},
    {"i8", "fshr i8 1, 2, 2", "64"},
    {"i48", "bswap i48 0x010000000000", "1"},
    {"i5", "bitreverse i5 6", "12"},
    {"i128", "ctpop i128 -1", "128"},
    {"i7", "ctlz i7 0", "7"},
    {"i70", "cttz nonzero i70 0x20000000000000000", "65"},
    {"i8", "abs i8 -128", "-128"},
    {"i8", "smin i8 -1, 1", "-1"},
    {"i8", "smax i8 -1, 1", "1"},
    {"i8", "umin i8 -1, 1", "1"},
    {"i8", "umax i8 -1, 1", "-1"},
    {"i8", "sadd.sat i8 100, 100", "127"},
    {"i8", "uadd.sat i8 200, 100", "-1"},
    {"i8", "ssub.sat i8 -100, 100", "-128"},
    {"i8", "usub.sat i8 1, 2", "0"},
    {"i1", "icmp slt i1 true, false", "1"},
    {"<2 x i8>", "select <2 x i1> <1, 0>, <2 x i8> <1, 2>, <3, 4>", "<1, 4>"},
    {"<2 x i8>", "select i1 false, <2 x i8> poison, <3, 4>", "<3, 4>"},
    {"i8", "freeze i8 5", "5"},
    {"i8", "copy i8 5", "5"},
    {"i8", "pi i8 5", "5"},
    {"f16", "fadd f16 2048.0, 1.0", "2048.0"},
    {"f64", "fsub f64 -0.0, 0.0", "-0.0"},
    {"f32", "fmul f32 3e38, 2.0", "inf"},
    {"f32", "fdiv f32 0.0, 0.0", "nan"},
    {"f64", "frem f64 -5.5, 2.0", "-1.5"},
    {"f32", "fneg f32 0x7f800001", "0xff800001"},
    {"f16", "fabs f16 0xfc01", "0x7c01"},
    {"f64", "sqrt f64 -0.0", "-0.0"},
    {"f64", "fma f64 0x3ff0000000000001, 0x3fefffffffffffff, -1.0", "1.1102230246251563e-16"},
    {"f32", "floor f32 -0.5", "-1.0"},
    {"f32", "ceil f32 -0.5", "-0.0"},
    {"f32", "roundtozero f32 -1.9", "-1.0"},
    {"f32", "round f32 2.5", "3.0"},
    {"f32", "roundeven f32 2.5", "2.0"},
    {"f16", "rint f16 3.5", "4.0"},
    {"f64", "nearbyint f64 0.5", "0.0"},
    {"f32", "copysign f32 1.0, 0xffc00000", "-1.0"},
    {"f32", "minnum f32 nan, 1.0", "1.0"},
    {"f32", "maxnum f32 2.0, 1.0", "2.0"},
    {"f32", "minimum f32 0.0, -0.0", "-0.0"},
    {"f32", "maximum f32 -0.0, 0.0", "0.0"},
    {"f32", "maximum f32 nan, 1.0", "nan"},
    {"f16", "ldexp f16 1.0, i32 2147483647", "inf"},
    {"i1", "fcmp one f32 nan, 0.0", "0"},
    {"i1", "fcmp ult f64 nan, 0.0", "1"},
    {"i4", "trunc nsw i8 -8 to i4", "-8"},
    {"i128", "zext i1 true to i128", "1"},
    {"i128", "sext i1 true to i128", "-1"},
    {"f16", "fptrunc f64 2049.0000001 to f16", "2050.0"},
    {"f64", "fpext f16 0.5 to f64", "0.5"},
    {"i8", "fptosi f32 -128.9 to i8", "-128"},
    {"i8", "fptoui f32 -0.9 to i8", "0"},
    {"i1", "fptosi.sat f32 -5.0 to i1", "1"},
    {"i8", "fptosi.sat f32 nan to i8", "0"},
    {"i128", "fptoui.sat f64 inf to i128", "-1"},
    {"f32", "sitofp i1 true to f32", "-1.0"},
    {"f16", "uitofp i32 65520 to f16", "inf"},
    {"i4", "bitcast <4 x i1> <1, 0, 1, 0> to i4", "5"},
    {"<3 x i4>", "bitcast <2 x i6> <17, 12> to <3 x i4>", "<1, 1, 3>"},
    {"i8", "ptrtoint ptr null to i8", "0"},
    {"ptr", "inttoptr i8 0 to ptr", "null"},
    {"ptr", "ptradd inbounds ptr null, i32 0, scale 4", "null"},
    {"<3 x i8>", "splat i8 7 to <3 x i8>", "<7, 7, 7>"},
    {"i8", "extractelement <2 x i8> <5, 6>, i1 true", "6"},
    {"<2 x i8>", "insertelement <2 x i8> poison, i8 9, i32 1", "<any, 9>"},
    {"<3 x i8>", "shufflevector <2 x i8> <1, 2>, <3, 4>, <3 x i8> <3, -1, 0>", "<4, any, 1>"},
    {"i8", "reduce.add <3 x i8> <100, 100, 100>", "44"},
    {"i8", "reduce.mul <3 x i8> <2, 3, 4>", "24"},
    {"i8", "reduce.and <2 x i8> <12, 10>", "8"},
    {"i8", "reduce.or <2 x i8> <12, 10>", "14"},
    {"i8", "reduce.xor <1 x i8> <12>", "12"},
    {"i8", "reduce.smin <3 x i8> <1, -1, 2>", "-1"},
    {"i8", "reduce.smax <3 x i8> <1, -1, 2>", "2"},
    {"i8", "reduce.umin <3 x i8> <1, -1, 2>", "1"},
    {"i8", "reduce.umax <3 x i8> <1, -1, 2>", "-1"},
    {"f16", "reduce.fadd f16 2048.0, <2 x f16> <1.0, 1.0>", "2048.0"},
    {"f32", "reduce.fmul f32 2.0, <2 x f32> <3.0, 4.0>", "24.0"},
    {"f32", "reduce.minnum <3 x f32> <0.0, -0.0, -1.0>", "-1.0"},
    {"f32", "reduce.maxnum <3 x f32> <nan, 1.0, 2.0>", "2.0"},
    {"f32", "reduce.minimum <1 x f32> <0x7f800001>", "nan"},
    {"f32", "reduce.maximum <2 x f32> <-0.0, 0.0>", "0.0"},
});

constexpr auto kPairExamples = std::to_array<Example>({
    {"i8 i1", "sadd.overflow i8 127, 1", "{-128, 1}"},
    {"i8 i1", "uadd.overflow i8 127, 1", "{-128, 0}"},
    {"i1 i1", "ssub.overflow i1 false, true", "{1, 1}"},
    {"i128 i1", "usub.overflow i128 0, 1", "{-1, 1}"},
    {"i2 i1", "smul.overflow i2 -2, -1", "{-2, 1}"},
    {"i8 i1", "umul.overflow i8 15, 17", "{-1, 0}"},
    {"f32 i32", "frexp f32 0x00000001", "{0.5, -148}"},
    {"f64 i32", "frexp f64 -0.0", "{-0.0, 0}"},
});

TEST(ReferenceMeanings, GivesTheWorkedAnswers) {
  for (const Example &example : kExamples) {
    EXPECT_EQ(referenceValue(example.type, fmt::format("%r = {}", example.instruction)),
              example.answer)
        << example.instruction;
  }
}

TEST(ReferenceMeanings, GivesBothResults) {
  for (const Example &example : kPairExamples) {
    const size_t space = example.type.find(' ');
    const std::string text = fmt::format(
        "define {{{0}, {1}}} @main() {{\nentry:\n%a, %b = {2}\nret {0} %a, {1} %b\n}}",
        example.type.substr(0, space), example.type.substr(space + 1), example.instruction);
    EXPECT_EQ(referenceAnswer(text), example.answer) << example.instruction;
  }
}

TEST(ReferenceMeanings, EveryComputationHasAWorkedAnswer) {
  for (const ir::OpInfo &op : ir::kOpTable) {
    const auto uses = [&](const Example &example) {
      return example.instruction.starts_with(fmt::format("{} ", op.name));
    };
    if (op.isComputation() && op.isInstruction()) {
      EXPECT_TRUE(std::ranges::any_of(kExamples, uses) || std::ranges::any_of(kPairExamples, uses))
          << op.name;
    }
  }
}

TEST(ReferenceMeanings, AtomicsGiveTheOldValueAndLeaveTheNew) {
  const auto after = [](std::string_view rmw) {
    return referenceValue("i8", fmt::format("%r = atomicrmw {} ptr @g, i8 -3 seq_cst", rmw),
                          "@g = global i8 6");
  };
  EXPECT_EQ(after("xchg"), "6, @g = -3");
  EXPECT_EQ(after("add"), "6, @g = 3");
  EXPECT_EQ(after("sub"), "6, @g = 9");
  EXPECT_EQ(after("and"), "6, @g = 4");
  EXPECT_EQ(after("nand"), "6, @g = -5");
  EXPECT_EQ(after("or"), "6, @g = -1");
  EXPECT_EQ(after("xor"), "6, @g = -5");
  EXPECT_EQ(after("max"), "6");
  EXPECT_EQ(after("min"), "6, @g = -3");
  EXPECT_EQ(after("umax"), "6, @g = -3");
  EXPECT_EQ(after("umin"), "6");
  const auto afterFloat = [](std::string_view rmw) {
    return referenceValue("f32", fmt::format("%r = atomicrmw {} ptr @g, f32 2.0 seq_cst", rmw),
                          "@g = global f32 0.5");
  };
  EXPECT_EQ(afterFloat("fadd"), "0.5, @g = 2.5");
  EXPECT_EQ(afterFloat("fsub"), "0.5, @g = -1.5");
  EXPECT_EQ(afterFloat("fmax"), "0.5, @g = 2.0");
  EXPECT_EQ(afterFloat("fmin"), "0.5");
}

TEST(ReferenceMeanings, CompareExchangeStoresOnlyOnAMatch) {
  const auto expecting = [](int value) {
    return referenceValue(
        "i1", fmt::format("%old, %r = cmpxchg ptr @g, i128 {}, 9 seq_cst seq_cst", value),
        "@g = global i128 6");
  };
  EXPECT_EQ(expecting(6), "1, @g = 9");
  EXPECT_EQ(expecting(7), "0");
}

} // namespace
} // namespace lockstep::oracle
