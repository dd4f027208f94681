#include "generators/idiom/instance.h"
#include "generators/idiom/library.h"
#include "generators/idiom/pattern.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep::generators::idiom {
namespace {

using testing::HasSubstr;

/// The function that an unmutated pattern becomes, or nothing if it cannot be written.
std::string written(const Pattern &pattern, Type shape, uint64_t seed) {
  Random random(seed);
  const Profile profile;
  CaseWriter owner(random, profile);
  Scribe scribe(owner, {.ops = {Op::Add}, .types = {kI32}, .maxArguments = 8, .anchorsKept = 1});
  const Setting setting{
      {{kI8, kI16, kI32, kI64}, 2}, {{kF16, kF32, kF64}, static_cast<int>(seed % 3)}, shape};
  const Value root = writeInstance(scribe, pattern, setting);
  if (!root) {
    return {};
  }
  scribe.operands.addAlone(root);
  scribe.finish();
  EXPECT_TRUE(verify(owner.module())) << pattern.text;
  return toString(owner.module());
}

void expectAllWritable(std::string_view text, Type shape) {
  const auto patterns = parsePatterns(text);
  ASSERT_TRUE(patterns) << patterns.error().message;
  EXPECT_GT(patterns->size(), 50);
  for (const Pattern &pattern : *patterns) {
    uint64_t seed = 0;
    while (seed < 32 && written(pattern, shape, seed).empty()) {
      ++seed;
    }
    EXPECT_LT(seed, 32) << pattern.text << " for " << toString(shape);
  }
}

TEST(Idioms, EveryPatternCanBeWrittenAtEachShapeThatItIsFor) {
  const Type lanes = Type::vector(kI1, 4);
  for (const std::string_view text :
       {kGeneralShapes, kBitIdioms, kArithmeticIdioms, kFloatIdioms}) {
    expectAllWritable(text, kI1);
    expectAllWritable(text, lanes);
  }
  expectAllWritable(kVectorIdioms, lanes);
}

TEST(Idioms, CastsMoveAlongTheLadderAndConstantsAreComputed) {
  const auto patterns = parsePatterns("(trunc (lshr (sub (zext x) (zext y)) (zext W)))");
  const std::string text = written(patterns->front(), kI1, 1);
  EXPECT_THAT(text, HasSubstr("%2 = zext i32 %0 to i64"));
  EXPECT_THAT(text, HasSubstr("%5 = lshr i64 %4, 32"));
  EXPECT_THAT(text, HasSubstr("trunc i64 %5 to i32"));
}

TEST(Idioms, EqualPartsAreOneValue) {
  const auto patterns = parsePatterns("# a comment\n(sub (ctpop x)\n  (ctpop x))");
  EXPECT_THAT(written(patterns->front(), kI1, 1), HasSubstr("sub i32 %1, %1"));
}

TEST(Idioms, APatternThatIsAlwaysUndefinedIsNotWritten) {
  const auto patterns = parsePatterns("(udiv x (sub y y))");
  EXPECT_EQ(written(patterns->front(), kI1, 1), "");
}

TEST(Idioms, MistakesInTheNotationAreNamed) {
  EXPECT_THAT(parsePatterns("(addd x y)").error().message, HasSubstr("'addd'"));
  EXPECT_THAT(parsePatterns("(add x sub)").error().message, HasSubstr("'sub'"));
  EXPECT_FALSE(parsePatterns("(add x y"));
}

} // namespace
} // namespace lockstep::generators::idiom
