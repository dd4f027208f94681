#include "generators/affine/affine.h"
#include "generators/affine/evaluator.h"
#include "generators/affine/lowering.h"
#include "generators/generator.h"
#include "generators/values/random.h"
#include "oracle/case/layout.h"
#include "oracle/judge/check.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>

namespace lockstep::generators::affine {
namespace {

using Kind = Expression::Kind;

constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
const Expression kX{.kind = Kind::Identifier, .index = 0};
const Expression kY{.kind = Kind::Identifier, .index = 1};

Kernel kernelOf(Expression result, Tracking tracking = Tracking::OnRequest) {
  return {.parameters = {kI64, kI64},
          .arrays = {{"A", kI8, {2, 2}, {1, 2, 3, 0xfc}}},
          .result = std::move(result),
          .tracking = tracking};
}

oracle::Call callOf(const Kernel &kernel, int64_t x, int64_t y) {
  oracle::Call call{
      .function = FunctionId{0},
      .arguments = {{kI64, {static_cast<uint64_t>(x)}}, {kI64, {static_cast<uint64_t>(y)}}}};
  call.stated = evaluate(kernel, call.arguments);
  return call;
}

/// Whether the reference, on the lowered kernel, bears out what the source says.
bool agrees(Lowering &&lowering, const oracle::Call &call) {
  const oracle::Case subject{.module = lowering.lower().value(), .calls = {call}};
  const auto answers = oracle::answer(subject);
  return answers && oracle::check(subject, *answers, {}).reference.empty();
}

/// The value and the flag.
std::pair<int64_t, bool> valueAndOverflowOf(const Kernel &kernel, int64_t x, int64_t y) {
  const oracle::Call call = callOf(kernel, x, y);
  EXPECT_TRUE(agrees(Lowering(kernel), call));
  const oracle::Bytes &bytes = call.stated.value().results->bytes;
  return {static_cast<int64_t>(oracle::readBits(bytes, 0, 8)), bytes[16] != 0};
}

TEST(Affine, HasPollysMeanings) {
  using Outcome = std::pair<int64_t, bool>;
  const Expression three{.literal = 3};
  EXPECT_EQ(valueAndOverflowOf(kernelOf({Kind::FloorQuotient, {kX, three}}), kMin, 0),
            Outcome(-3074457345618258603, false));
  EXPECT_EQ(valueAndOverflowOf(kernelOf({Kind::FloorQuotient, {kX, {.literal = 4}}}), -5, 0),
            Outcome(-2, false));
  EXPECT_EQ(valueAndOverflowOf(kernelOf({Kind::Add, {three, {Kind::Less, {kX, kY}}}}), 1, 2),
            Outcome(2, false));
  EXPECT_EQ(valueAndOverflowOf(kernelOf({Kind::Min, {kX, three, kY}}), 7, -1), Outcome(-1, false));
  EXPECT_EQ(valueAndOverflowOf(kernelOf({Kind::Access, {kX, kY}}), 1, 1), Outcome(-4, false));
  EXPECT_EQ(valueAndOverflowOf(kernelOf({Kind::Add, {{Kind::Negate, {kX}}, kY}}), kMin, 1),
            Outcome(0, true));
}

TEST(Affine, StatesNothingWhereTheSourcePromisesNothing) {
  EXPECT_FALSE(callOf(kernelOf({Kind::Negate, {kX}}, Tracking::Never), kMin, 0).stated);
  EXPECT_FALSE(callOf(kernelOf({Kind::ExactQuotient, {kX, kY}}), 7, 3).stated);
  EXPECT_FALSE(callOf(kernelOf({Kind::PositiveQuotient, {kX, kY}}), -6, 3).stated);
  EXPECT_FALSE(callOf(kernelOf({Kind::Access, {kX, kY}}), 0, 2).stated);
}

TEST(Affine, KeepsOnlyTheLatestFlagWhenAlwaysTracking) {
  const Kernel kernel = kernelOf({Kind::Add, {{Kind::Negate, {kX}}, kY}}, Tracking::Always);
  const oracle::Case subject{.module = Lowering(kernel).lower().value(),
                             .calls = {callOf(kernel, kMin, 1), callOf(kernel, -1, INT64_MAX)}};
  const oracle::Answers answers = oracle::answer(subject).value();
  EXPECT_EQ(answers.expectations[0].results->bytes[16], 0);
  EXPECT_EQ(answers.expectations[1].results->bytes[16], 1);
}

/// Negating an i1 leaves it unchanged.
class NegatedAndThen : public Lowering {
  using Lowering::Lowering;
  Value settlesAndThen(Value left) override { return builder().neg(left); }
};

class OverflowingFloor : public Lowering {
  using Lowering::Lowering;
  Value floorQuotient(Value dividend, Value divisor) override {
    Builder &b = builder();
    const Type type = b.typeOf(dividend);
    const Value lowered = arithmetic(Op::Sub, dividend, divisor);
    const Value biased = arithmetic(Op::Add, lowered, b.integer(type, 1));
    const Value negative = b.icmp(Predicate::Slt, dividend, b.integer(type, 0));
    return b.sdiv(b.select(negative, biased, dividend), divisor);
  }
};

TEST(Affine, CatchesTheNegationInAndThen) {
  const Kernel kernel = kernelOf({Kind::AndThen, {kX, kY}});
  EXPECT_TRUE(agrees(Lowering(kernel), callOf(kernel, 1, 1)));
  EXPECT_FALSE(agrees(NegatedAndThen(kernel), callOf(kernel, 1, 1)));
  EXPECT_FALSE(agrees(NegatedAndThen(kernel), callOf(kernel, 0, 1)));
}

TEST(Affine, CatchesTheFloorDivisionThatOverflows) {
  for (const Tracking tracking : {Tracking::Never, Tracking::OnRequest, Tracking::Always}) {
    const Kernel kernel = kernelOf({Kind::FloorQuotient, {kX, {.literal = 3}}}, tracking);
    EXPECT_TRUE(agrees(OverflowingFloor(kernel), callOf(kernel, -7, 0)));
    EXPECT_FALSE(agrees(OverflowingFloor(kernel), callOf(kernel, kMin, 0)));
  }
}

/// Of the first 100 generated kernels, how many are `wrong-expectation` findings.
template <typename Lowerer> unsigned findingsAmongGenerated() {
  unsigned findings = 0;
  for (uint64_t index = 0; index < 100; ++index) {
    Random random(1, index);
    const Kernel kernel = drawKernel(random);
    oracle::Case subject = callKernel(random, kernel, Lowerer(kernel).lower().value()).subject;
    const oracle::Answers answers = oracle::answerDefinedCalls(subject);
    findings += oracle::check(subject, answers, {}).reference.empty() ? 0 : 1;
  }
  return findings;
}

TEST(Affine, GeneratedKernelsExposeBothMistakesWithNoHint) {
  EXPECT_EQ(findingsAmongGenerated<Lowering>(), 0U);
  EXPECT_GT(findingsAmongGenerated<NegatedAndThen>(), 0U);
  EXPECT_GT(findingsAmongGenerated<OverflowingFloor>(), 0U);
}

TEST(Affine, WhatTheSourceDefinesIsDefinedWhenLowered) {
  for (uint64_t index = 0; index < 100; ++index) {
    EXPECT_TRUE(generate(*findGenerator("affine"), 2, index).anchorsHeld) << index;
  }
}

} // namespace
} // namespace lockstep::generators::affine
