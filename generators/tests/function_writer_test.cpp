#include "generators/writer/function_writer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

namespace lockstep::generators {
namespace {

class FunctionWriterTest : public testing::Test {
protected:
  Value number(int64_t value) { return writer.builder().integer(kI32, value); }

  Candidate finish(Value result) {
    writer.declareResults({kI32});
    writer.builder().ret(result);
    writer.finish();
    return std::move(owner).finish();
  }

  Random random{1};
  Profile profile;
  CaseWriter owner{random, profile};
  FunctionWriter writer{owner};
};

TEST_F(FunctionWriterTest, WritesAShiftBareOnlyIfTheAnchorsAllowIt) {
  const Value x = writer.addArgument(kI32);
  const Value count = writer.addArgument(kI32, Domain::below(32));
  EXPECT_FALSE(writer.tryEmit({Op::Shl, {count, x}}, {.collapse = true}));
  EXPECT_EQ(writer.body().instructionCount(), 0);
  EXPECT_TRUE(writer.tryEmit({Op::Shl, {x, count}}));
}

TEST_F(FunctionWriterTest, RefusesAResultThatHidesItsOperands) {
  const Value x = writer.addArgument(kI32);
  EXPECT_FALSE(writer.tryEmit({Op::And, {x, number(0)}}));
  EXPECT_TRUE(writer.tryEmit({Op::And, {x, number(0)}}, {.collapse = true}));
  EXPECT_TRUE(writer.tryEmit({Op::And, {number(3), number(0)}}));
}

TEST_F(FunctionWriterTest, GivesUpTheAnchorsThatBreakAFlagOnlyWhenAllowedTo) {
  const Value x = writer.addArgument(kI32);
  const Instruction product{Op::Mul, {x, number(1 << 20)}, {.flags = kNsw}};
  EXPECT_FALSE(writer.tryEmit(product));
  const Candidate candidate = finish(writer.tryEmit(product, {.anchorsKept = 1}));
  EXPECT_THAT(candidate.anchors.size(), testing::AllOf(testing::Ge(1), testing::Lt(kAnchorCount)));
  oracle::Reference reference(candidate.subject.module);
  for (const uint32_t anchor : candidate.anchors) {
    EXPECT_TRUE(reference.run(candidate.subject.calls[anchor]));
  }
}

TEST_F(FunctionWriterTest, AFlagThatRestsOnAGuessStaysOnlyIfItHolds) {
  const Value slot = writer.builder().slot(kI32);
  writer.builder().store(number(0x7fffffff), slot);
  const Value loaded = writer.builder().load(kI32, slot);
  EXPECT_FALSE(writer.isCertain(loaded));
  const Value broken = writer.emit({Op::Add, {loaded, number(1)}, {.flags = kNsw}});
  const Value kept = writer.emit({Op::Sub, {broken, number(1)}, {.flags = kNuw}});
  const std::string text = toString(finish(kept).subject.module);
  EXPECT_THAT(text, testing::HasSubstr("= add i32"));
  EXPECT_THAT(text, testing::HasSubstr("= sub nuw i32"));
}

TEST_F(FunctionWriterTest, AMistakeOfTheGeneratorLeavesACaseWithoutCalls) {
  const Value x = writer.addArgument(kI32);
  const Candidate candidate = finish(writer.emit(Op::FAdd, x, x));
  EXPECT_THAT(candidate.fault, testing::HasSubstr("fadd"));
  EXPECT_TRUE(candidate.subject.calls.empty());
}

} // namespace
} // namespace lockstep::generators
