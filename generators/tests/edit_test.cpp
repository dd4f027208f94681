#include "generators/edit/compact.h"
#include "generators/edit/control_flow.h"
#include "generators/edit/parameters.h"
#include "generators/edit/retype.h"
#include "generators/generator.h"
#include "oracle/case/case_file.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <vector>

namespace lockstep::generators {
namespace {

/// Checks on a few cases of every generator that an edit changes no result.
void expectHarmless(const std::function<void(oracle::Case &)> &edit) {
  for (const Generator &generator : allGenerators()) {
    for (uint64_t index = 0; index < 3 && !generator.races; ++index) {
      const Generated original = generate(generator, 1, index);
      oracle::Case edited = original.subject;
      edit(edited);
      compact(edited, allSymbols(edited.module));
      const Result<void> valid = verify(edited.module);
      ASSERT_TRUE(valid) << generator.name << " " << index << ": " << valid.error().message;
      const auto answers = oracle::answer(edited);
      ASSERT_TRUE(answers) << generator.name << ": " << answers.error().rejection.message;
      EXPECT_EQ(answers->expectations, original.answers.expectations) << generator.name;
    }
  }
}

TEST(Edit, RemovingDeadCodeAndMergingBlocksIsHarmless) {
  expectHarmless([](oracle::Case &subject) {
    for (const FunctionId function : ir::functionsOf(subject.module)) {
      if (subject.module.isDefined(function)) {
        ir::Body &body = subject.module.body(function);
        removeDeadCode(body);
        mergeIntoPredecessors(body, std::vector(body.layout().begin(), body.layout().end()));
      }
    }
  });
}

constexpr std::string_view kCalls = R"(; run: @outer(5)
@unused = global i8 1, align 1
@table = global { ptr @kept }, align 8
@kept = global i8 2, align 1
define i32 @spare() {
entry:
  ret i32 0
}
define {i32, i1} @inner(i32 %x, i32 %y) {
entry:
  %home = slot 4, align 4
  %less = icmp ult i32 %x, %y
  br.if i1 %less, label %yes, label %no
yes:
  ret i32 %y, i1 %less
no:
  store i32 %x, ptr %home
  %back = load i32, ptr %home
  ret i32 %back, i1 %less
}
define i32 @outer(i32 %x) {
entry:
  %p = load ptr, ptr @table
  br label %next
next:
  %most, %flag = call {i32, i1} @inner(i32 %x, i32 3)
  %r = select i1 %flag, i32 0, i32 %most
  ret i32 %r
})";

uint8_t byteResultOf(oracle::Case subject) {
  compact(subject, allSymbols(subject.module));
  EXPECT_TRUE(verify(subject.module));
  return oracle::answer(subject).value().expectations.at(0).results->bytes.at(0);
}

TEST(Edit, CompactionKeepsWhatCallsLeadTo) {
  oracle::Case subject = oracle::parseCase(kCalls).value();
  compact(subject, usedSymbols(subject));
  EXPECT_FALSE(subject.module.findGlobal("unused"));
  EXPECT_FALSE(subject.module.findFunction("spare"));
  EXPECT_EQ(
      subject.module.global(subject.module.findGlobal("table")).relocations.at(0).target.global,
      subject.module.findGlobal("kept"));
  EXPECT_EQ(byteResultOf(subject), 5);
}

TEST(Edit, InlinesSlotsAndBothResults) {
  oracle::Case subject = oracle::parseCase(kCalls).value();
  const FunctionId inner = subject.module.findFunction("inner");
  inlineCall(subject.module, callSitesOf(subject.module, inner).at(0));
  EXPECT_FALSE(usedSymbols(subject).functions[inner.index]);
  EXPECT_EQ(byteResultOf(subject), 5);
}

TEST(Edit, CarriesSignatureChangesToCallers) {
  oracle::Case subject = oracle::parseCase(kCalls).value();
  const FunctionId inner = subject.module.findFunction("inner");
  addParameters(subject, inner, std::array{oracle::Datum{kI8, {9}}});
  EXPECT_EQ(byteResultOf(subject), 5);
  removeParameters(subject, inner, std::array{0U});
  EXPECT_EQ(byteResultOf(subject), 0);
  removeResult(subject, inner, 1);
  EXPECT_EQ(byteResultOf(subject), 3);
}

TEST(Edit, RetypingKeepsTheChosenPropertyOfANumber) {
  const auto narrowed = [](Bits bits, Carry carry) {
    return Retyping{kI32, kI8}.apply(oracle::Datum{kI32, {bits}}, carry).lanes.at(0);
  };
  EXPECT_EQ(narrowed(0x12345678, Carry::LowBits), 0x78);
  EXPECT_EQ(narrowed(0x12345678, Carry::HighBits), 0x12);
  EXPECT_EQ(narrowed(0x7fffffff, Carry::Landmark), 0x7f);
  EXPECT_EQ(narrowed(31, Carry::Landmark), 7);
}

} // namespace
} // namespace lockstep::generators
