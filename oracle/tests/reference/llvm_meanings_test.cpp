// What the reference makes of LLVM IR, and of a module that stands for another.

#include "oracle/case/case_file.h"
#include "oracle/case/compare.h"
#include "oracle/case/layout.h"
#include "oracle/case/llvm_source.h"
#include "oracle/reference/refinement.h"
#include "oracle/system/files.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Value.h>

#include <filesystem>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;
using Ruled = Refinement::Ruling::Kind;

TEST(LlvmMeanings, EachRunLineHolds) {
  if (LLVM_VERSION_MAJOR < 22) {
    GTEST_SKIP() << "the files use intrinsics of LLVM 22";
  }
  size_t calls = 0;
  for (const auto &file : std::filesystem::directory_iterator("oracle/tests/reference/llvm")) {
    const Result<Case> subject = parseLlvmCase(readFile(file.path()).value());
    ASSERT_TRUE(subject) << file.path() << subject.error().line << subject.error().message;
    Reference reference(*subject);
    Refinement itself(*subject, subject->llvm->module());
    for (const Call &call : subject->calls) {
      SCOPED_TRACE(fmt::format("{}:{}", file.path().string(), call.line));
      const auto outcome = reference.run(call);
      ASSERT_TRUE(outcome) << outcome.error().message;
      EXPECT_TRUE(implies(*outcome, call.stated.value()))
          << describeDifference(subject->module, resultTypes(subject->module, call.function),
                                *call.stated, *outcome)
                 .got;
      EXPECT_EQ(itself.judge(call).kind, Ruled::Right);
      ++calls;
    }
  }
  EXPECT_GT(calls, 40U);
}

TEST(LlvmMeanings, AnyCoversPoisonInANarrowResult) {
  const Case subject = parseLlvmCase(R"(; run: @bit(127) == any
; run: @bits(<1, 127>) == <any, any>
define i1 @bit(i8 %x) {
  %sum = add nsw i8 %x, 1
  %low = trunc i8 %sum to i1
  ret i1 %low
}
define <2 x i1> @bits(<2 x i8> %x) {
  %sum = add nsw <2 x i8> %x, <i8 1, i8 1>
  %low = trunc <2 x i8> %sum to <2 x i1>
  ret <2 x i1> %low
})")
                           .value();
  Reference reference(subject);
  for (const Call &call : subject.calls) {
    const auto outcome = reference.run(call);
    ASSERT_TRUE(outcome) << outcome.error().message;
    EXPECT_TRUE(implies(*outcome, call.stated.value()));
  }
}

TEST(LlvmMeanings, PoisonPastTheFirstSetLaneLeavesItsIndexOpen) {
  const Case subject = parseLlvmCase(R"(; run: @f(<0, 1, 1, 0>) == any
; run: @f(<0, 1, poison, 0>) == any
define i32 @f(<4 x i1> %x) {
  %index = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %x, i1 false)
  ret i32 %index
})")
                           .value();
  Reference reference(subject);
  EXPECT_EQ(reference.run(subject.calls[0]).value().results->compared[0], UINT8_MAX);
  EXPECT_EQ(reference.run(subject.calls[1]).value().results->compared[0], 0);
}

TEST(LlvmMeanings, WhatStandsForAPinnedRegisterIsOpenUntilItIsWritten) {
  const Case subject = parseLlvmCase(R"(; run: @f(0) == any
; run: @f(1) == 7
@lockstep.pinned.1 = internal global i64 0
define i64 @f(i1 %writes) {
  br i1 %writes, label %write, label %read
write:
  store i64 7, ptr @lockstep.pinned.1
  br label %read
read:
  %held = load i64, ptr @lockstep.pinned.1
  ret i64 %held
})")
                           .value();
  Reference reference(subject);
  EXPECT_EQ(reference.run(subject.calls[0]).value().results->compared[0], 0);
  EXPECT_EQ(reference.run(subject.calls[1]).value().results->compared[0], UINT8_MAX);
}

std::string rejectionOf(std::string_view text, Rejection::Kind kind) {
  const Case subject = parseLlvmCase(text).value();
  const auto outcome = Reference(subject).run(subject.calls.back());
  return !outcome && outcome.error().kind == kind ? outcome.error().message : "another outcome";
}

TEST(LlvmMeanings, WhatHasNoMeaningIsRefusedByNameWhereItIsReached) {
  const auto refusal = [](std::string_view attribute, std::string_view instruction, int reaches) {
    return rejectionOf(fmt::format(R"(; run: @f({2})
      @g = global i32 0
      define i32 @f(i1 %c) {0} {{
        br i1 %c, label %odd, label %done
      odd:
        {1}
        br label %done
      done:
        ret i32 0
      }}
      !0 = !{{}})",
                                   attribute, instruction, reaches),
                       Rejection::Kind::Unsupported);
  };
  EXPECT_THAT(refusal("returns_twice", "", 0), HasSubstr("the attribute returns_twice"));
  EXPECT_THAT(refusal("", "load i32, ptr @g, !novel !0", 1), HasSubstr("the metadata !novel"));
  EXPECT_THAT(refusal("", "call i64 @llvm.readcyclecounter()", 1), HasSubstr("readcyclecounter"));
  EXPECT_THAT(refusal("", "load ppc_fp128, ptr @g", 1), HasSubstr("the type ppc_fp128"));
  EXPECT_EQ(refusal("", "call i64 @llvm.readcyclecounter()", 0), "another outcome");
}

TEST(LlvmMeanings, ValuesAreShownAsTheyRun) {
  const Case subject = parseLlvmCase(R"(; run: @f(@g+1, <1, poison>)
    @g = global i32 0
    define <2 x i8> @f(ptr %p, <2 x i8> %x) {
      %r = sub <2 x i8> zeroinitializer, %x
      ret <2 x i8> %r
    })")
                           .value();
  std::vector<std::string> seen;
  ASSERT_TRUE(Reference(subject).run(subject.calls.front(), [&](const Observed &observed) {
    seen.push_back(observed.value.getName().str() + "=" + observed.text());
  }));
  EXPECT_THAT(seen, testing::ElementsAre("p=@g+1", "x=<1, poison>", "r=<-1, poison>", "="));
}

/// Both bodies are those of `i8 @f(i8 %x)`, and end in `%r`.
Ruled ruleOn(std::string_view argument, std::string_view source, std::string_view target) {
  const auto caseWith = [&](std::string_view body) {
    return parseLlvmCase(fmt::format("; run: @f({})\n@a = global i64 0\n@b = global i64 0\n"
                                     "define i8 @f(i8 %x) {{\n{}\nret i8 %r\n}}",
                                     argument, body))
        .value();
  };
  const Case before = caseWith(source);
  const Case after = caseWith(target);
  return Refinement(before, after.llvm->module()).judge(before.calls.front()).kind;
}

TEST(Refinement, AValueMayBecomeMoreDefinedAndNeverLess) {
  const std::array<std::string_view, 4> fromLeastDefined{
      "%r = add i8 %x, poison", "%r = select i1 true, i8 undef, i8 0", "%r = freeze i8 poison",
      "%r = add i8 %x, 0"};
  for (size_t source = 0; source < fromLeastDefined.size(); ++source) {
    for (size_t target = 0; target < fromLeastDefined.size(); ++target) {
      EXPECT_EQ(ruleOn("0", fromLeastDefined[source], fromLeastDefined[target]),
                target >= source ? Ruled::Right : Ruled::Wrong)
          << source << " to " << target;
    }
  }
}

TEST(Refinement, PoisonDoesNotExcuseUndefinedBehaviour) {
  EXPECT_EQ(ruleOn("0", "%r = add i8 %x, poison", "%r = udiv i8 1, %x"), Ruled::Wrong);
  EXPECT_EQ(ruleOn("0", "%r = udiv i8 1, %x", "%r = add i8 %x, poison"), Ruled::Rejected);
}

TEST(Refinement, TheTargetMayRestOnChoicesThatCannotMatter) {
  const std::string_view same = "%r = add i8 %x, 0";
  EXPECT_EQ(ruleOn("3", same, R"(
    %z = freeze i8 poison
    %times = mul i8 %z, 3
    %twice = shl i8 %z, 1
    %once = sub i8 %times, %twice
    %sum = add i8 %once, %x
    %r = sub i8 %sum, %z)"),
            Ruled::Right);
  EXPECT_EQ(ruleOn("3", "store i8 %x, ptr @b\n%r = add i8 %x, 0", R"(
    %a = ptrtoint ptr @a to i64
    %b = ptrtoint ptr @b to i64
    %both = xor i64 %a, %b
    %back = xor i64 %both, %a
    %p = inttoptr i64 %back to ptr
    store i8 %x, ptr %p
    %r = load i8, ptr @b)"),
            Ruled::Right);
}

TEST(Refinement, AMultiplyAndAddMayBeFusedOrNotWhereOnlyOneGivesANan) {
  const auto highByteOf = [](std::string_view sum) {
    return fmt::format("{}\n%bits = bitcast half %sum to i16\n%high = lshr i16 %bits, 8\n"
                       "%r = trunc i16 %high to i8",
                       sum);
  };
  // The product overflows unless it is fused, and then meets the other infinity.
  EXPECT_EQ(
      ruleOn(
          "0",
          highByteOf("%sum = call half @llvm.fmuladd.f16(half 0xH7BFF, half -2.0, half 0xH7C00)"),
          highByteOf("%product = fmul half 0xH7BFF, -2.0\n%sum = fadd half %product, 0xH7C00")),
      Ruled::Right);
}

TEST(Refinement, AMaskedPointerIsAsAlignedAsItsMaskAndIsNotNew) {
  const auto masking = [](std::string_view promise) {
    return fmt::format("%p = call {} ptr @llvm.ptrmask.p0.i64(ptr @a, i64 0)\n"
                       "%r = ptrtoint ptr %p to i8",
                       promise);
  };
  EXPECT_EQ(ruleOn("0", masking(""), masking("align 4294967296")), Ruled::Right);
  const std::string_view isNew = "%p = call noalias ptr @llvm.ptrmask.p0.i64(ptr @a, i64 224)\n"
                                 "%r = add i8 %x, 0";
  EXPECT_EQ(ruleOn("0", isNew, isNew), Ruled::Rejected);
}

TEST(Refinement, APointerThatAddressesChooseMayBeEitherButMustKeepItsAlignment) {
  const auto storing = [](std::string_view pointer) {
    return fmt::format("%low = icmp ult ptr @a, @b\n%p = select i1 %low, ptr @a, ptr @b\n"
                       "%odd = getelementptr i8, ptr %p, i64 1\n"
                       "store ptr {}, ptr @a\n%r = add i8 %x, 0",
                       pointer);
  };
  EXPECT_EQ(ruleOn("0", storing("%p"), storing("%p")), Ruled::Right);
  EXPECT_EQ(ruleOn("0", storing("%p"), storing("%odd")), Ruled::Wrong);
}

TEST(Refinement, ATargetThatNeverEndsIsWrong) {
  EXPECT_EQ(ruleOn("3", "%r = add i8 %x, 0",
                   "br label %spin\nspin:\nbr label %spin\nend:\n%r = add i8 0, 0"),
            Ruled::Wrong);
}

} // namespace
} // namespace lockstep::oracle
