#include "oracle/case/case_file.h"
#include "oracle/case/field.h"
#include "oracle/case/layout.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <utility>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

constexpr std::string_view kPureModule = R"(
define i32 @f(i32 %x) {
entry:
  ret i32 %x
}
)";

constexpr std::string_view kModule = R"(
@count = global i32 7, align 4
@table = global [8 x i16] zeroinitializer, align 2
@fixed = constant i8 1, align 1
@link = global ptr @count, align 8
@odd = global i20 0, align 4
@floats = global <4 x f32> zeroinitializer, align 16
@"a b" = global [11 x i8] zeroinitializer, align 1

define i32 @f(i32 %x) {
entry:
  ret i32 %x
}
define {i1, f64} @two(f64 %x) {
entry:
  ret i1 true, f64 %x
}
define <3 x f32> @lanes(<3 x f32> %v, <2 x i5> %w) {
entry:
  ret <3 x f32> %v
}
define ptr @pointer(ptr %p) {
entry:
  ret ptr %p
}
define void @nothing() {
entry:
  ret
}
)";

Result<Case> withComments(std::string_view comments, std::string_view module = kModule) {
  return parseCase(fmt::format("{}\n{}", comments, module));
}

std::string errorOf(std::string_view comments) {
  const Result<Case> subject = withComments(comments);
  return subject ? "accepted"
                 : fmt::format("{}:{}: {}", subject.error().line, subject.error().column,
                               subject.error().message);
}

std::string restated(std::string_view comments, std::string_view module = kModule) {
  const Result<Case> subject = withComments(comments, module);
  return subject ? formatRunLines(*subject) : subject.error().message;
}

TEST(CaseFile, WritesBackWhatItReads) {
  for (const std::string_view lines : {
           "; run: @f(-18)",
           "; run: @f(1) == 6",
           "; run: @f(1) == 0x10 mask 0xf0",
           "; run: @two(1.5) == {1, nan}",
           "; run: @lanes(<1.0, -0.0, inf>, <1, -2>) == <any, nan, 2.5>",
           "; run: @pointer(@table+6) == @table+-2",
           "; run: @pointer(null) == @f",
           "; run: @f(1) == (f32 [nan, 0.0])",
           "; run: @f(1) == 1, @count = 7, @table+4 = [1, 4 x 2]",
           "; run: @f(1) == 1, @link = @table+2, @floats+4 = nan, nothing else",
           "; run: @nothing(), @link = any, @\"a b\"+1 = f64 nan, nothing else",
           "; run: @nothing(), output \"a;b\\0A\", exit 3 (5, f64 nan, @count), output \"c\"",
           "; run: @nothing(), output \"\", no exit",
           "; run: @nothing(), nothing else",
           "; run: @f(1) || @f(2) == {1, 2}\n; never: == {0, 0}\n; sometimes: @count = 1",
           "; origin: generator=fold version=2 seed=18446744073709551615 index=7\n; run: @f(1)",
           "; origin: generator=fold version=2 seed=1 index=7 profile=a=b,c\n; run: @f(1)",
           "; callees: @f, @two\n; run: @nothing()",
       }) {
    EXPECT_EQ(restated(lines), fmt::format("; lockstep 1\n{}\n", lines));
  }
}

TEST(CaseFile, StatesOnlyWhatIsWritten) {
  const Expectation stated = *withComments("; run: @f(1), @odd = 5")->calls[0].stated;
  EXPECT_FALSE(stated.results || stated.output || stated.exits);
  Bytes compared(stated.memory->compared.size());
  writeBits(compared, 28, 3, 0xfffff);
  EXPECT_EQ(stated.memory->compared, compared);
}

TEST(CaseFile, NothingElseLeavesMemoryAsItWas) {
  const Case subject = *withComments("; run: @nothing(), nothing else");
  const Expectation whole{Pattern{}, initialMemory(subject.module), "",
                          std::vector<Exit<Pattern>>{}};
  EXPECT_EQ(subject.calls[0].stated, whole);
}

TEST(CaseFile, ResultsAreTheWholeOutcomeOfAPureModule) {
  const Case subject = *withComments("; run: @f(1) == 1", kPureModule);
  EXPECT_TRUE(subject.calls[0].stated->memory && subject.calls[0].stated->exits);
  EXPECT_EQ(formatRunLines(subject), "; lockstep 1\n; run: @f(1) == 1\n");
}

Field randomField(std::mt19937_64 &random, Type type) {
  Field field{.type = type};
  const uint64_t all = UINT64_MAX >> (64 - type.bits());
  const uint64_t choice = random() % 6;
  if (choice == 0 && type.isFloat()) {
    field.anyNan = true;
  } else if (choice == 0 && type == kI64) {
    field.pointer = Address{.global = GlobalId{1}, .offset = static_cast<int8_t>(random())};
  } else if (choice != 1) {
    field.compared = choice == 2 ? random() & all : all;
    field.bits = (choice == 3 ? 0 : random()) & field.compared;
  }
  return field;
}

constexpr std::array kFieldTypes{kI8, kI16, kI32, kI64, kF16, kF32, kF64};

Pattern randomMemory(std::mt19937_64 &random, const Module &module) {
  Pattern memory = blankPattern(memorySize(module));
  const Pattern initial = initialMemory(module);
  for (const GlobalExtent &extent : memoryLayout(module)) {
    const uint32_t end = extent.position + extent.size;
    for (uint32_t position = extent.position; position < end;) {
      const Type type = kFieldTypes[random() % kFieldTypes.size()];
      const bool unchanged = random() % 2 == 0 || position + type.storeSize() > end;
      Field field = unchanged ? fieldAt(initial, position, kI8, end) : randomField(random, type);
      field.position = position;
      putField(memory, field);
      position = field.end();
    }
  }
  return memory;
}

TEST(CaseFile, RandomOutcomesRoundTripExactly) {
  std::mt19937_64 random(1); // NOLINT(*-random-generator-seed): the test must repeat.
  Case subject = *withComments("; run: @lanes(splat(1.0), zeroinitializer)");
  for (int round = 0; round < 300; ++round) {
    Expectation outcome{Pattern{}, randomMemory(random, subject.module), "",
                        std::vector<Exit<Pattern>>{}};
    const std::array lanes{randomField(random, kF32), randomField(random, kF32),
                           randomField(random, kF32)};
    appendValue(*outcome.results, lanes);
    while (random() % 2 == 0) {
      outcome.output->append(random() % 3, static_cast<char>(random()));
      Exit<Pattern> exit{
          static_cast<uint32_t>(random()), {}, static_cast<uint32_t>(outcome.output->size())};
      const Type type = kFieldTypes[random() % kFieldTypes.size()];
      appendValue(exit.snapshot, std::array{randomField(random, type), randomField(random, type)});
      outcome.exits->push_back(exit);
    }
    subject.calls[0].stated = outcome;
    const std::string text = formatCase(subject);
    ASSERT_EQ(caseOf(text).calls[0].stated, outcome) << text;
  }
}

TEST(CaseFile, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = restated("; run: @f(1) == 2");
  for (const std::string_view line :
       {"\xEF\xBB\xBF; run: @f(1) == 2", "; run: @f(1) == 2\r", "\t;\trun:\t@f( 1 )\t==\t2 ",
        ";run:@f(1)==2", ";; run : @f(0x1) == 2 ; größer", ";\xC2\xA0run: @f(1) == 2"}) {
    EXPECT_EQ(restated(line), clean) << line;
  }
  EXPECT_EQ(formatRunLines(caseOf(std::string(kModule) + "; run: @f(1) == 2")), clean);
  EXPECT_THAT(parseCase("; run: @f()\rdefine\r").error().message, HasSubstr("carriage return"));
  EXPECT_THAT(parseCase("declare global @x").error().message, HasSubstr("@x is only declared"));
}

TEST(CaseFile, RefusesNearMisses) {
  for (const std::string_view line : {";run @f(1)", "; run f(1) == 1", "; Run: @f(1)",
                                      "; RUN: @f(1) == 2", "; runs: @f(1)", "; run = @f(1)"}) {
    EXPECT_THAT(errorOf(fmt::format("; run: @f(0)\n{}", line)),
                testing::ContainsRegex("^2:.*a run line is written"))
        << line;
  }
}

TEST(CaseFile, PassesOverOtherComments) {
  EXPECT_EQ(restated("; RUN: opt < %s | FileCheck %s\n; run this twice\n; runs @f twice\n"
                     "; origin: a bug report\n; never: mind\n; lockstep is a word\n"
                     "@text = constant [11 x i8] c\"; run: @g()\", align 1\n; run: @f(1)"),
            "; lockstep 1\n; run: @f(1)\n");
}

TEST(CaseFile, NamesThePlaceAndCauseOfAnError) {
  const std::vector<std::pair<std::string_view, std::string_view>> errors{
      {"; run:", "1:7: expected a function"},
      {"; run: @g()", "1:8: no function @g is defined"},
      {"; run: @f()", "1:11: @f takes 1 argument"},
      {"; run: @f(1, 2)", "1:12: @f takes 1 argument"},
      {"; run: @f(4294967296)", "1:11: "},
      {"; run: @f(1) = 1", "1:14: expected '== RESULT'"},
      {"; run: @f(1) == 1 2", "1:19: expected ',' or the end of the line"},
      {"; run: @f(1) == 1,", "1:19: expected"},
      {"; run: @f(any)", "1:11: "},
      {"; run: @nothing() == 1", "the call has no result"},
      {"; run: @pointer(@pointer+8)", "a pointer to a function has no offset"},
      {"; run: @lanes(<1.0>, <1, 2>)", "<3 x f32> has 3 lanes, not 1"},
      {"; run: @f(1), @fixed = 1", "not a global that a call can change"},
      {"; run: @f(1), @count+4 = 1", "outside the global's 4 bytes"},
      {"; run: @f(1), @table = [4000000000 x 1]", "there are only 16 bytes"},
      {"; run: @f(1), @count = 1, @count+3 = i8 0", "stated twice"},
      {"; run: @f(1), nothing else, no exit", "expected the end of the line"},
      {"; run: @f(1) || @f(1)\n; run: @f(1)\n; never: == 1", "3:10: this must follow"},
      {"; origin: generator=a seed=x", "'seed=x' is no part of an origin"},
      {"; lockstep 2\nnew syntax", "1:12: the file has format version 2"},
      {"", "nothing to run"},
  };
  for (const auto &[comments, message] : errors) {
    EXPECT_THAT(errorOf(comments), HasSubstr(message)) << comments;
  }
}

TEST(CaseFile, CallsMainWithoutARunLine) {
  EXPECT_EQ(restated("", "define void @main() {\nentry:\n  ret\n}"),
            "; lockstep 1\n; run: @main()\n");
}

TEST(CaseFile, TakesAnotherCommentMark) {
  const Result<Case> subject =
      attachRunLines(*parseModule(kPureModule), "def f(x) x; # run: @f(3) == 3", '#');
  EXPECT_EQ(formatRunLines(*subject), "; lockstep 1\n; run: @f(3) == 3\n");
}

} // namespace
} // namespace lockstep::oracle
