#include "generators/generator.h"
#include "generators/prepare/prepare.h"
#include "generators/promise/promises.h"
#include "generators/values/input_rows.h"
#include "generators/widen/dress_loops.h"
#include "generators/widen/site.h"
#include "generators/widen/widen.h"
#include "oracle/case/case_file.h"
#include "oracle/case/llvm_source.h"
#include "oracle/tests/support/cases.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Module.h>

#include <string>

namespace lockstep::generators {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Promises, HoldOnSomeCallsAndLeaveNoneUndefined) {
  std::string texts;
  for (const char *name : {"idiom", "float", "loop", "lanes", "memory", "runtime"}) {
    for (uint64_t index = 0; index < 8; ++index) {
      SCOPED_TRACE(name + std::to_string(index));
      const Generated plain = generate(*findGenerator(name), 1, index);
      Generated promised = plain;
      Random random(index);
      ASSERT_TRUE(addPromises(promised.subject, promised.answers, kGeneratedLimits, random));
      EXPECT_EQ(promised.subject.origin, plain.subject.origin);
      oracle::Case without = *liftToLlvm(plain.subject);
      without.calls = promised.subject.calls;
      const oracle::Answers before = *oracle::answer(without);
      const auto isUnchanged = [](const auto &pair) {
        return std::get<0>(pair) == std::get<1>(pair);
      };
      EXPECT_GE(llvm::count_if(llvm::zip_equal(before.expectations, promised.answers.expectations),
                               isUnchanged),
                3);
      EXPECT_TRUE(oracle::answer(promised.subject)->expectations == promised.answers.expectations);
      texts += promised.subject.llvm->text();
    }
  }
  for (const char *promise :
       {"noundef", " range(", "!range", "nonnull", "dereferenceable(", " noalias", "readonly",
        "nofpclass", "llvm.assume", "nnan", "reassoc", "!tbaa", "!alias.scope", "mustprogress",
        "llvm.loop.vectorize.width", "branch_weights", "function_entry_count", "frame-pointer"}) {
    EXPECT_TRUE(texts.contains(promise)) << promise;
  }
}

TEST(Promises, AreTight) {
  const oracle::Case plain = oracle::caseOf(R"(; run: @f(3)
; run: @f(9)
; run: @f(5)
define i8 @f(i8 %x) {
entry:
  ret i8 %x
})");
  std::string texts;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    oracle::Case subject = plain;
    oracle::Answers answers;
    Random random(seed);
    ASSERT_TRUE(addPromises(subject, answers, kGeneratedLimits, random));
    EXPECT_EQ(subject.calls.size(), 3U);
    texts += subject.llvm->text();
  }
  EXPECT_THAT(texts, HasSubstr("range(i8 3, 10)"));
}

TEST(Promises, DoNotRestOnAStoredPointerBeingPoison) {
  const oracle::Case plain = oracle::caseOf(R"(; run: @f(@g, @g, -1)
@g = global [4 x i8] zeroinitializer
@out = global [8 x i8] zeroinitializer, align 8
define i8 @f(ptr %stored, ptr %read, i64 %by) {
entry:
  %moved = ptradd nuw ptr %stored, i64 %by
  store ptr %moved, ptr @out, align 8
  %r = load i8, ptr %read, align 1
  ret i8 %r
})");
  bool promisesOther = false;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    oracle::Case subject = plain;
    oracle::Answers answers;
    Random random(seed);
    ASSERT_TRUE(addPromises(subject, answers, kGeneratedLimits, random));
    const llvm::Function &function = *subject.llvm->module().getFunction("f");
    EXPECT_FALSE(function.getArg(0)->hasNoCaptureAttr());
    promisesOther |= function.getArg(1)->hasNoCaptureAttr();
  }
  EXPECT_TRUE(promisesOther);
}

TEST(Promises, AreNotMadeToRaces) {
  Generated generated = generate(*findGenerator("concurrent"), 1, 0);
  Random random(1);
  EXPECT_FALSE(addPromises(generated.subject, generated.answers, kGeneratedLimits, random));
  EXPECT_EQ(generated.subject.llvm, nullptr);
}

TEST(WiderIr, IsValidAndTheReferenceRunsIt) {
  std::string texts;
  size_t offered = 0;
  size_t defined = 0;
  for (const char *name : {"idiom", "float", "vector", "memory"}) {
    for (uint64_t index = 0; index < 16; ++index) {
      SCOPED_TRACE(name + std::to_string(index));
      Random random(std::string_view(name).front(), index);
      Result<oracle::Case> wide = liftToLlvm(generate(*findGenerator(name), 1, index).subject,
                                             [&](llvm::Module &module) { widen(module, random); });
      ASSERT_TRUE(wide) << wide.error().message;
      offered += wide->calls.size();
      oracle::answerDefinedCalls(*wide, kGeneratedLimits);
      defined += wide->calls.size();
      texts += wide->calls.empty() ? "" : wide->llvm->text();
    }
  }
  EXPECT_GT(defined, offered * 9 / 10);
  for (const char *form :
       {"i256", "bfloat", "x86_fp80", "fp128", "llvm.[su]cmp", "llvm.masked.(load|store)",
        "llvm.masked.(gather|scatter)", "compress", "insertvalue [[<]", "getelementptr[a-z ]* \\{",
        "alloca \\{", "define internal [a-z_0-9]+cc"}) {
    EXPECT_TRUE(testing::Value(texts, ContainsRegex(form))) << form;
  }
}

/// The text of some cases with one kind of addition at every number, if their calls stay defined.
std::string textsWith(bool (*addition)(widening::Site &)) {
  const oracle::Case plain = oracle::caseOf(R"(; run: @f(3, 2.5)
; run: @f(-98, -0.75)
@out = global [8 x i8] zeroinitializer, align 8
define f32 @f(i32 %x, f32 %y) {
entry:
  store i32 %x, ptr @out, align 4
  %a = add i32 %x, 1
  %b = fadd f32 %y, 1.0
  ret f32 %b
})");
  std::string texts;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    Result<oracle::Case> wide = liftToLlvm(plain, [&](llvm::Module &module) {
      llvm::Function &function = *module.getFunction("f");
      Draft draft(function, random, function);
      llvm::Instruction *integer = function.front().front().getNextNode();
      for (llvm::Instruction *value : {integer, integer->getNextNode()}) {
        widening::Site site(draft, *value);
        EXPECT_TRUE(addition(site));
      }
    });
    EXPECT_TRUE(wide) << wide.error().message;
    oracle::answerDefinedCalls(wide.value(), kGeneratedLimits);
    EXPECT_EQ(wide->calls.size(), plain.calls.size()) << wide->llvm->text();
    texts += wide->llvm->text();
  }
  return texts;
}

TEST(WiderIr, CallsTheLibraryWithinItsRules) {
  const std::string texts = textsWith(widening::callLibrary);
  for (const char *callee : {"@strlen(", "@memchr(", "@strncmp(", "@strcat(", "@ldexp"}) {
    EXPECT_TRUE(texts.contains(callee)) << callee;
  }
}

TEST(WiderIr, InvokesFunctionsThatAreOnlyDeclared) {
  const std::string texts = textsWith(widening::invokeUnknownFunction);
  for (const char *form : {" invoke ", "catch ptr null", "resume ", "memory(argmem: readwrite)"}) {
    EXPECT_TRUE(texts.contains(form)) << form;
  }
}

TEST(WiderIr, CallsIntrinsicsOfX86ThatTheReferenceKnows) {
  const std::string texts = textsWith(widening::callX86Intrinsics);
  for (const char *form : {"llvm.x86.sse2.", "llvm.x86.avx2.", R"("target-features"="+avx2")"}) {
    EXPECT_TRUE(texts.contains(form)) << form;
  }
}

TEST(WiderIr, HasDebugInformationThatIsValidAndSoIsKept) {
  unsigned described = 0;
  for (uint64_t index = 0; index < 32; ++index) {
    Random random(index);
    const oracle::Case wide = *liftToLlvm(generate(*findGenerator("flow"), 1, index).subject,
                                          [&](llvm::Module &module) { widen(module, random); });
    const bool isWritten = wide.llvm->text().contains("!DILocation");
    EXPECT_EQ(!wide.llvm->module().debug_compile_units().empty(), isWritten);
    described += isWritten ? 1 : 0;
  }
  EXPECT_GT(described, 0);
}

TEST(DressedLoops, KeepTheirCallsDefinedAndGetHintsAndVariants) {
  std::string texts;
  for (uint64_t index = 0; index < 24; ++index) {
    SCOPED_TRACE(index);
    Random random(index);
    oracle::Case dressed =
        liftToLlvm(generate(*findGenerator("loop"), 1, index).subject, [&](llvm::Module &module) {
          dressLoops(module, random);
        }).value();
    oracle::answerDefinedCalls(dressed, kGeneratedLimits);
    EXPECT_FALSE(dressed.calls.empty());
    texts += dressed.llvm->text();
  }
  for (const char *form : {"llvm.loop.vectorize.width", "llvm.loop.vectorize.predicate.enable",
                           "_ZGV_LLVM_M", "_ZGV_LLVM_N", "@llvm.compiler.used"}) {
    EXPECT_TRUE(texts.contains(form)) << form;
  }
}

TEST(DressedLoops, AreOnlyForEnginesThatMayVectorise) {
  const auto countHinted = [](const LlvmAudience &audience) {
    unsigned count = 0;
    for (uint64_t index = 0; index < 12; ++index) {
      const oracle::Case made =
          generateForLlvm(*findGenerator("loop"), 1, index, *parseProfile("wider-ir"), audience)
              .subject;
      count += made.llvm && made.llvm->text().contains("llvm.loop.vectorize") ? 1 : 0;
    }
    return count;
  };
  EXPECT_GE(countHinted({}), 7);
  EXPECT_LE(countHinted({.onlyGeneratesCode = true}), 3);
}

TEST(Preparation, RunsEarlyPassesButNoneThatIsUnderTest) {
  const oracle::Case raw = *oracle::parseCase(R"(; run: @f(3)
define i32 @f(i32 %x) {
  %p = slot 4, align 4
  store i32 %x, ptr %p, align 4
  %v = load i32, ptr %p, align 4
  %r = mul i32 %v, 8
  ret i32 %r
})");
  const auto textsFor = [&](std::string_view underTest) {
    std::string texts;
    for (uint64_t seed = 0; seed < 8; ++seed) {
      Random random(seed);
      const oracle::Case prepared = *prepare(raw, underTest, random);
      EXPECT_TRUE(oracle::answer(prepared)->expectations == oracle::answer(raw)->expectations);
      texts += prepared.llvm->text();
    }
    return texts;
  };
  using testing::Not;
  EXPECT_THAT(textsFor("aggressive-instcombine"),
              testing::AllOf(HasSubstr(" = shl i32"), Not(HasSubstr("alloca"))));
  EXPECT_THAT(textsFor("[gvn,instcombine<max-iterations=2>]"), Not(HasSubstr(" = shl i32")));
  EXPECT_THAT(textsFor("[sroa,early-cse,instcombine,gvn]"), HasSubstr("alloca"));
}

TEST(CasesForLlvm, AreNotWidenedIfTheProfileAvoidsThat) {
  const auto countWidened = [](const Profile &profile) {
    unsigned count = 0;
    for (uint64_t index = 0; index < 8; ++index) {
      const oracle::Case made =
          generateForLlvm(*findGenerator("single"), 1, index, profile, {.onlyGeneratesCode = true})
              .subject;
      count += made.llvm && made.llvm->text().contains("@wide") ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(countWidened({}), 0);
  EXPECT_EQ(countWidened(*parseProfile("wider-ir")), 0);
}

TEST(CasesForLlvm, AreTheSameEachTimeAndSurviveTheirText) {
  unsigned lifted = 0;
  for (uint64_t index = 0; index < 30; ++index) {
    const Generated generated = generateForLlvm(*findGenerator("fold"), 1, index);
    const std::string text = oracle::formatCase(generated.subject);
    EXPECT_EQ(oracle::formatCase(generateForLlvm(*findGenerator("fold"), 1, index).subject), text);
    const Result<oracle::Case> parsed = oracle::parseCase(text);
    ASSERT_TRUE(parsed) << parsed.error().message;
    EXPECT_TRUE(oracle::answer(*parsed)->expectations == generated.answers.expectations);
    lifted += generated.subject.llvm ? 1 : 0;
  }
  EXPECT_THAT(lifted, testing::AllOf(testing::Gt(2), testing::Lt(15)));
}

} // namespace
} // namespace lockstep::generators
