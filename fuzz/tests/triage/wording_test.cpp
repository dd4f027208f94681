#include "fuzz/blame/evidence.h"
#include "fuzz/blame/pass_names.h"
#include "fuzz/text/listings.h"
#include "fuzz/text/quoting.h"
#include "fuzz/triage/code_phrase.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/system/clipped.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/IR/Module.h>

namespace lockstep::fuzz {
namespace {

std::string phraseOfBody(std::string_view body) {
  const std::string text = fmt::format("@g = global i32 0\ndefine i32 @f(i32 %x, i32 %y) {{\n"
                                       "entry:\n{}\nret i32 %r\n}}",
                                       body);
  return phraseFor(*oracle::readLlvm(text).value().module);
}

TEST(Wording, SaysWhatACaseComputes) {
  EXPECT_EQ(phraseOfBody("%s = shl i32 %x, 3\n%m = mul i32 %x, %y\n%r = srem i32 %s, %m"),
            "srem of shl and mul of i32");
  EXPECT_EQ(phraseOfBody("%r = load i32, ptr @g"), "load of a global that is not dso_local");
  EXPECT_EQ(phraseOfBody("br label %loop\nloop:\n%i = phi i32 [ %x, %entry ], [ %r, %loop ]\n"
                         "%r = add i32 %i, 1\n%c = icmp ult i32 %r, %y\n"
                         "br i1 %c, label %loop, label %end\nend:"),
            "a loop with add and icmp on i32");
}

TEST(Wording, CallsAPassTheSameInEveryRelease) {
  EXPECT_EQ(pipelineNameOf("InstCombinePass"), "instcombine");
  EXPECT_EQ(pipelineNameOf("GVN"), "gvn");
  EXPECT_EQ(titleNameOf("LoopUnrollPass"), "LoopUnroll");
}

TEST(Wording, CutsNoWordAndStartsNoMarkup) {
  EXPECT_EQ(oracle::clipped("cannot select this", 16), "cannot select ...");
  EXPECT_EQ(markdownText("[X86] <4 x i8> <b>[a](b)"), "[X86] <4 x i8> \\<b>[a\\](b)");
  EXPECT_EQ(differenceBetween("a\nb\nc\n", "a\nx\nc\n"), " a\n-b\n+x\n c\n");
  EXPECT_EQ(differenceBetween("a\nb\n}\nc\n", "x\nb\n}\n"), "-a\n+x\n b\n }\n-c\n");
}

TEST(SameCause, NeedsEachToReachWhatIsPeculiarToTheOther) {
  const Cause one{"build", "gvn: wrong", "here", true, {1, 2}, {1, 2, 3, 4}};
  EXPECT_TRUE(isSameCause(one, {"build", "gvn: wrong", "there", true, {3, 4}, {1, 2, 3, 4}}));
  EXPECT_FALSE(isSameCause(one, {"build", "gvn: wrong", "here", true, {7, 8}, {1, 2, 7, 8}}));
  EXPECT_FALSE(isSameCause(one, {"build", "gvn: poison", "here", true, {1, 2}, {1, 2, 3, 4}}));
  EXPECT_FALSE(isSameCause(one, {"build", "gvn: wrong", "there", false, {3, 4}, {1, 2, 3, 4}}));
  EXPECT_FALSE(isSameCause(one, {"other", "gvn: wrong", "there", true, {1, 2}, {1, 2, 3, 4}}));
}

TEST(Evidence, WithoutASureRewriteTheWholeCourseDecides) {
  const auto cause = [](const char *site, uint32_t core, std::vector<uint32_t> reached) {
    return Cause{"build", "gvn: wrong", site, false, {core}, std::move(reached)};
  };
  const Cause one = cause("here, for load", 1, {1, 3, 4, 5, 6, 7, 8});
  EXPECT_TRUE(isSameCause(one, cause("there, for load", 2, {2, 3, 4, 5, 6, 7, 8})));
  EXPECT_TRUE(isSameCause(one, cause("there, for load", 2, {2, 3, 4, 5, 6, 7, 9, 10})));
  EXPECT_FALSE(isSameCause(one, cause("there, for load", 2, {2, 3, 4, 5, 9, 10, 11})));
  EXPECT_FALSE(isSameCause(one, cause("there, for store", 2, {2, 3, 4, 5, 6, 7, 8})));
}

} // namespace
} // namespace lockstep::fuzz
