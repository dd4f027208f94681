#include "backend/builder/replay.h"

#include <lockstep/builder.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace lockstep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The body of `i32 @f(i32 %0, i1 %1)` as text, or else the error.
std::string built(const std::function<void(Builder &)> &build, BuilderOptions options = {}) {
  Module module;
  Builder builder(module, module.addFunction("f", {.results = {kI32}, .params = {kI32, kI1}}),
                  std::move(options));
  build(builder);
  Result<void> result = builder.finish();
  if (result) {
    result = verify(module);
  }
  if (!result) {
    return result.error().message;
  }
  const std::string text = toString(module);
  const size_t start = text.find('\n') + 1;
  return text.substr(start, text.rfind('}') - start);
}

void buildFoldable(Builder &b) {
  const Value six = b.mul(b.integer(kI32, 2), b.integer(kI32, 3));
  const Value same = b.bitOr(b.argument(0), b.integer(kI32, 0));
  const Value first = b.udiv(same, six);
  b.ret(b.mul(first, b.udiv(same, six)));
}

TEST(Builder, FoldsSimplifiesAndReuses) {
  EXPECT_EQ(built(buildFoldable), "  %2 = udiv i32 %0, 6\n  %3 = mul i32 %2, %2\n  ret i32 %3\n");
}

TEST(Builder, SwitchesEachOffAlone) {
  EXPECT_THAT(built(buildFoldable, {.foldConstants = false}), HasSubstr("mul i32 2, 3"));
  EXPECT_THAT(built(buildFoldable, {.applyRules = false}), HasSubstr("or i32 %0, 0"));
  EXPECT_THAT(built(buildFoldable, {.reuseValues = false}), HasSubstr("mul i32 %2, %3"));
  EXPECT_EQ(built(buildFoldable, BuilderOptions::verbatim()),
            "  %2 = mul i32 2, 3\n  %3 = or i32 %0, 0\n  %4 = udiv i32 %3, %2\n"
            "  %5 = udiv i32 %3, %2\n  %6 = mul i32 %4, %5\n  ret i32 %6\n");
}

TEST(Builder, AsksTheGateForEachStepByName) {
  std::vector<std::string> steps;
  const auto gate = [&](std::string_view step) {
    steps.emplace_back(step);
    return step != "zero-changes-nothing";
  };
  EXPECT_THAT(built(buildFoldable, {.gate = gate}), HasSubstr("or i32 %0, 0"));
  EXPECT_THAT(steps, ElementsAre("fold-mul", "zero-changes-nothing", "cse"));
}

TEST(Builder, GivesBothResultsOfAFoldedOp) {
  const std::string text = built([](Builder &b) {
    const auto [sum, overflow] = b.saddOverflow(b.integer(kI8, 127), b.integer(kI8, 1));
    b.ret(b.add(b.sext(sum, kI32), b.zext(overflow, kI32)));
  });
  EXPECT_EQ(text, "  ret i32 -127\n");
}

TEST(Builder, ReusesOnlyWhatDominatesAndHasTheSameFlags) {
  const std::string text = built([](Builder &b) {
    const Value x = b.argument(0);
    const Block left = b.createBlock("left");
    const Block right = b.createBlock("right");
    b.ctpop(x);
    b.condBr(b.argument(1), left, right);
    b.setBlock(left);
    b.mul(x, x, kNsw);
    b.ret(b.mul(x, x));
    b.setBlock(right);
    const Value square = b.mul(x, x);
    b.ret(b.sub(square, b.ctpop(x)));
  });
  EXPECT_THAT(text, HasSubstr("%3 = mul nsw i32 %0, %0\n  %4 = mul i32 %0, %0\n"));
  EXPECT_THAT(text, HasSubstr("right:\n  %5 = mul i32 %0, %0\n  %6 = sub i32 %5, %2\n"));
}

TEST(Builder, TurnsVariablesIntoOnlyThePhisThatAreNeeded) {
  const std::string text = built([](Builder &b) {
    const Variable total = b.createVariable(kI32);
    const Variable step = b.createVariable(kI32);
    const Block loop = b.createBlock("loop");
    const Block again = b.createBlock("again");
    const Block done = b.createBlock("done");
    b.set(step, b.argument(0));
    b.br(loop);
    b.setBlock(loop);
    b.condBr(b.argument(1), again, done);
    b.setBlock(done);
    b.ret(b.get(total));
    b.setBlock(again);
    const Value before = b.get(total);
    b.set(total, b.add(before, b.get(step)));
    b.br(loop);
  });
  EXPECT_EQ(text, "b0:\n  br label %loop\n"
                  "loop:\n  %2 = phi i32 [0, %b0], [%3, %again]\n"
                  "  br.if i1 %1, label %again, label %done\n"
                  "again:\n  %3 = add i32 %2, %0\n  br label %loop\n"
                  "done:\n  ret i32 %2\n");
}

TEST(Builder, LetsAFrontEndGoBack) {
  const std::string text = built([](Builder &b) {
    const Block wrong = b.createBlock("wrong");
    const Block join = b.createBlock("join");
    b.br(wrong);
    b.setBlock(wrong);
    b.unreachable();
    b.setBlock(join);
    const Value loaded = b.load(kI32, b.slot(kI32));
    const Value phi = b.phi(kI32);
    b.ret(b.add(phi, loaded));
    b.setBlock(b.entryBlock());
    b.addIncoming(phi, b.abs(b.argument(0)), b.entryBlock());
    b.retarget(b.entryBlock(), wrong, join);
  });
  EXPECT_EQ(text, "b0:\n  %2 = slot 4, align 4\n  %3 = abs i32 %0\n  br label %join\n"
                  "wrong:\n  unreachable\n"
                  "join:\n  %4 = phi i32 [%3, %b0]\n  %5 = load i32, ptr %2, align 4\n"
                  "  %6 = add i32 %4, %5\n  ret i32 %6\n");
}

TEST(Builder, MakesConstantsFromHostNumbers) {
  const std::string text = built(
      [](Builder &b) {
        b.copy(b.integer(kI128, -2));
        b.copy(b.integer(Type::vector(kI8, 2), 257));
        b.copy(b.floating(Type::vector(kF16, 2), 2049));
        b.unreachable();
      },
      BuilderOptions::verbatim());
  EXPECT_THAT(text, HasSubstr("i128 -2\n"));
  EXPECT_THAT(text, HasSubstr("<2 x i8> <1, 1>\n"));
  EXPECT_THAT(text, HasSubstr("<2 x f16> <2048.0, 2048.0>\n"));
}

TEST(Builder, RefusesMisuseWithTheFirstCause) {
  const std::vector<std::pair<std::function<void(Builder &)>, std::string>> rows = {
      {[](Builder &b) { b.ret(b.add(b.floating(kF64, 1), b.floating(kF64, 2))); },
       "in @f: add takes integers of one type, but got (f64, f64)"},
      {[](Builder &b) { b.ret(b.argument(2)); }, "there is no argument 2"},
      {[](Builder &b) { b.ret(b.abs(Value{})); }, "has no value of this function as operand 1"},
      {[](Builder &b) { b.integer(Type::integer(0), 1); }, "needs an integer type"},
      {[](Builder &b) { b.call(b.function(), {b.argument(0)}); }, "needs 2 arguments, but got 1"},
      {[](Builder &b) { b.call(FunctionId{7}, {}); }, "not one of this module"},
      {[](Builder &b) { b.set(b.createVariable(kI8), b.argument(0)); }, "cannot hold i32"},
      {[](Builder &b) { b.br(Block{9}); }, "names no block"},
      {[](Builder &b) { b.load(kI32, b.null(), {.alignment = 3}); }, "the alignment 3"},
      {[](Builder &b) { b.emit(Op::UMulHigh, {b.argument(0), b.argument(0)}); },
       "inside the backend"},
      {[](Builder &b) { b.abs(b.argument(0)); }, "does not end in a branch or a return"},
      {[](Builder &b) {
         b.unreachable();
         b.abs(b.argument(0));
       },
       "abs comes after the end of its block"},
  };
  for (const auto &[build, cause] : rows) {
    EXPECT_THAT(built(build), HasSubstr(cause));
  }
}

TEST(Builder, LeavesAFunctionThatHasABodyAlone) {
  const std::string text = "define void @f() {\n  ret\n}\n";
  Module module = parseModule(text).value();
  Builder builder(module, FunctionId{0});
  builder.unreachable();
  EXPECT_THAT(builder.finish().error().message, HasSubstr("already has a body"));
  EXPECT_EQ(toString(module), text);
}

constexpr std::string_view kLoop = R"(define i8 @f(i8 %0, ptr %1) {
b0:
  br label %b2
b1:
  ret i8 %5
b2:
  %2 = phi i8 [0, %b0], [%3, %b2]
  %3 = add i8 %2, 0
  %4 = load volatile i8, ptr %1, align 1
  %5, %6 = uadd.overflow i8 %0, 1
  br.if i1 %6, label %b2, label %b1
}
)";

TEST(Replay, ChangesNothingWhenVerbatim) {
  const Module module = parseModule(kLoop).value();
  EXPECT_EQ(toString(builder::replay(module, BuilderOptions::verbatim()).value()), kLoop);
}

} // namespace
} // namespace lockstep
