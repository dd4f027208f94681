#include "generators/front_ends.h"
#include "generators/generator.h"
#include "generators/kaleidoscope/lowering.h"
#include "generators/kaleidoscope/parser.h"
#include "oracle/case/layout.h"
#include "oracle/judge/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <string>

namespace lockstep::generators::kaleidoscope {
namespace {

using testing::HasSubstr;

/// What the reference makes of the last call, once the evaluator is seen to agree on all of them.
oracle::Expectation outcomeOf(const oracle::Case &subject) {
  const oracle::Answers answers = oracle::answer(subject).value();
  EXPECT_TRUE(subject.calls.back().stated);
  EXPECT_TRUE(oracle::check(subject, answers, {}).reference.empty());
  return answers.expectations.back();
}

double resultOf(const std::string &source) {
  const Result<oracle::Case> subject = parseCase("def binary: 1 (x y) y; " + source);
  EXPECT_TRUE(subject) << subject.error().message;
  const oracle::Pattern results = *outcomeOf(subject.value()).results;
  const auto bits = static_cast<uint64_t>(oracle::readBits(results.bytes, 0, 8));
  return results.nans.empty() ? std::bit_cast<double>(bits) : NAN;
}

TEST(Kaleidoscope, HasTheTutorialsMeanings) {
  const std::string nan = "extern sqrt(x); def nan() sqrt(0 - 1); ";
  EXPECT_EQ(resultOf("1 + 2 * 3 - 4 - 1"), 2);
  EXPECT_EQ(resultOf(nan + "nan() < 0"), 1);
  EXPECT_EQ(resultOf(nan + "if nan() then 1 else 2"), 2);
  EXPECT_EQ(resultOf("if (0 - 1) * 0 then 1 else 2"), 2);
  EXPECT_EQ(resultOf("var n in (for i = 0, i < 3 in n = n + 1) : n"), 4);
  EXPECT_EQ(resultOf("var last in (for i = 1, i < 2, 2 in last = i) : last"), 3);
  EXPECT_EQ(resultOf("for i = 0, 0 in 5"), 0);
  EXPECT_EQ(resultOf("var a = 2 in (var a = a + 1, b = a * 10 in b) + a"), 32);
  EXPECT_EQ(resultOf("def binary^ 50 (x y) x * x + y; def unary!(x) x + 100; 2 * !3 ^ 1"), 21220);
  EXPECT_EQ(resultOf("extern odd(n); def even(n) if n then odd(n - 1) else 1;"
                     "def odd(n) if n then even(n - 1) else 0; odd(7)"),
            1);
  EXPECT_EQ(resultOf("extern pow(x y); extern cos(x); pow(2, 10) + cos(0)"), 1025);
  EXPECT_TRUE(std::isnan(resultOf(nan + "extern sin(x); sin(nan())")));
}

TEST(Kaleidoscope, PrintsThroughTheLibrary) {
  const oracle::Case subject = parseCase("extern putchard(c); extern printd(x); extern sqrt(x)\r\n"
                                         "putchard(65.9) + printd(1.5) + printd(sqrt(0 - 1))")
                                   .value();
  EXPECT_EQ(outcomeOf(subject).output, "A1.500000\nnan\n");
}

TEST(Kaleidoscope, NamesThePlaceAndCauseOfAnError) {
  struct Row {
    std::string source;
    uint32_t column;
    std::string cause;
  };
  const std::vector<Row> rows = {
      {"(var a = 5 in a) + a", 20, "no variable 'a'"},
      {"def f(x) x; f(1, 2)", 13, "takes 1 arguments, but got 2"},
      {"f(1); def f(x) x", 1, "needs a def or an extern"},
      {"def f(x, y) x", 8, "separated by spaces"},
      {"def f(x x) x", 9, "named twice"},
      {"def f() 1; def f() 2", 16, "defined twice"},
      {"extern system(x)", 8, "neither defined here nor one of putchard"},
      {"extern sin(x y)", 8, "has 1 parameters, not 2"},
      {"4 / 2", 3, "no operator '/'"},
      {"-1", 1, "no unary operator '-'"},
      {"def binary+ (x y) x", 11, "built in"},
      {"def binary| 101 (x y) x", 13, "from 1 to 100"},
      {"def unary! (x y) x", 5, "needs 1 parameters"},
      {"1 = 2", 3, "only a variable"},
      {"1.2.3", 1, "not a number"},
      {"1e5", 1, "not a number"},
      {"if 1 then 2", 12, "expected 'else', found the end"},
      {std::string(kMaxNesting + 1, '(') + "1", kMaxNesting + 1, "nest more than 1000 deep"},
  };
  for (const Row &row : rows) {
    const Result<oracle::Case> subject = parseCase("# Größe\n" + row.source);
    ASSERT_FALSE(subject) << row.source;
    EXPECT_THAT(subject.error().message, HasSubstr(row.cause));
    EXPECT_EQ(subject.error().line, 2U) << row.source;
    EXPECT_EQ(subject.error().column, row.column) << row.source;
  }
}

TEST(Kaleidoscope, TakesAChainUpToTheLimitOfNesting) {
  std::string chain = "1";
  for (uint32_t length = 1; length < kMaxNesting; ++length) {
    chain += "+1";
  }
  EXPECT_EQ(resultOf(chain), kMaxNesting);
  EXPECT_THAT(parseCase(chain + "+1").error().message, HasSubstr("nest more than"));
}

TEST(Kaleidoscope, RunsTheExamples) {
  const oracle::Case fib = oracle::loadCase("corpus/examples/fib.ks", kFrontEnds).value();
  EXPECT_EQ(fib.calls.size(), 3U);
  outcomeOf(fib);
  const oracle::Case picture =
      oracle::loadCase("corpus/examples/mandelbrot.ks", kFrontEnds).value();
  const std::string output = *outcomeOf(picture).output;
  EXPECT_EQ(output.size(), 23U * 65);
  EXPECT_THAT(output, HasSubstr(std::string(40, '#')));
}

class IntegerIncrement : public Lowering {
  using Lowering::Lowering;
  Value advance(Builder &builder, Value current, Value step) override {
    return builder.add(current, step);
  }
};

class StepIgnored : public Lowering {
  using Lowering::Lowering;
  Value advance(Builder &builder, Value current, Value /*step*/) override {
    return builder.fadd(current, builder.floating(kF64, 1));
  }
};

constexpr std::string_view kStepByTwo = "var last in (for i = 1, i < 2, 2 in last = i) + last";

TEST(Kaleidoscope, TheBuilderRefusesAnIntegerIncrement) {
  const Result<Module> module = IntegerIncrement(Storage::Slots).lower(parse(kStepByTwo).value());
  ASSERT_FALSE(module);
  EXPECT_THAT(module.error().message,
              HasSubstr("add takes integers of one type, but got (f64, f64)"));
}

TEST(Kaleidoscope, TheEvaluatorCatchesAWrongLoweringWithNoEngine) {
  oracle::Case subject = parseCase(kStepByTwo).value();
  subject.module = StepIgnored(Storage::Variables).lower(parse(kStepByTwo).value()).value();
  const oracle::Verdict verdict = oracle::check(subject, oracle::answer(subject).value(), {});
  ASSERT_EQ(verdict.reference.size(), 1U);
  EXPECT_EQ(verdict.reference[0].kind, oracle::FindingKind::WrongExpectation);
}

TEST(Kaleidoscope, GeneratedProgramsAgreeWithTheirSource) {
  for (uint64_t index = 0; index < 100; ++index) {
    const Generated generated = generate(*findGenerator("kaleidoscope"), 1, index);
    ASSERT_TRUE(generated.anchorsHeld) << index;
    ASSERT_FALSE(generated.subject.calls.empty()) << index;
    EXPECT_TRUE(generated.subject.calls.front().stated);
    EXPECT_TRUE(oracle::check(generated.subject, generated.answers, {}).reference.empty()) << index;
  }
}

} // namespace
} // namespace lockstep::generators::kaleidoscope
