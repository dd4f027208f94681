#include "oracle/engine/code_loader.h"
#include "oracle/engines/registry.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <memory>
#include <string>
#include <vector>

namespace lockstep::oracle {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Llvm {
public:
  explicit Llvm(std::string_view spec) : engine_(EngineRegistry::builtIn().create(spec).value()) {}

  const EngineInfo &info() const { return engine_->info(); }

  auto load(const Module &module, const CompileRequest &request = {}) const {
    return engine_->codeLoader()->load(module, {}, request);
  }

  Bytes codeOf(const Module &module, const CompileRequest &request = {}) const {
    const auto code = load(module, request).value();
    const std::span<const uint8_t> bytes = code->instructions("f");
    return {bytes.begin(), bytes.end()};
  }

  std::vector<std::string> stepsOf(const Module &module, std::optional<uint32_t> limit = {}) const {
    std::vector<std::string> steps;
    codeOf(module, {limit, [&](std::string_view step) { steps.emplace_back(step); }});
    return steps;
  }

private:
  std::unique_ptr<Engine> engine_;
};

Module functionOf(std::string_view body) {
  return parseModule(fmt::format("define i32 @f(i32 %x, i32 %y) {{\nentry:\n{}\n}}", body)).value();
}

/// Only the optimiser removes the slot.
Module throughMemory() {
  return functionOf(R"(%slot = slot 4, align 4
  store i32 %y, ptr %slot
  br label %next
next:
  %sum = load i32, ptr %slot
  %third = udiv i32 %sum, 3
  ret i32 %third)");
}

std::string refusalOf(std::string_view spec) {
  const auto engine = EngineRegistry::builtIn().create(spec);
  return engine ? "accepted" : engine.error().message;
}

TEST(LlvmEngine, LevelsAndTheOptimiserChangeTheCode) {
  const Module module = throughMemory();
  const Bytes optimized = Llvm("llvm").codeOf(module);
  const Bytes unoptimized = Llvm("llvm:O2,noopt").codeOf(module);
  EXPECT_EQ(Llvm("llvm:O2").codeOf(module), optimized);
  EXPECT_LT(optimized.size(), unoptimized.size());
  EXPECT_NE(Llvm("llvm:O0").codeOf(module), unoptimized);
  EXPECT_LT(Llvm("llvm:O1").stepsOf(module).size(), Llvm("llvm:O2").stepsOf(module).size());
  EXPECT_THAT(Llvm("llvm:O3").stepsOf(module), Contains("argpromotion"));
  EXPECT_THAT(Llvm("llvm:O2").stepsOf(module), Not(Contains("argpromotion")));
}

TEST(LlvmEngine, RunsTheNamedPasses) {
  const Module module = throughMemory();
  EXPECT_THAT(Llvm("llvm:passes=sroa,folder=none").stepsOf(module), ElementsAre("sroa"));
  EXPECT_THAT(Llvm("llvm:O0,passes=[function(instcombine,gvn),globaldce]").stepsOf(module),
              ElementsAre("IRBuilder's ConstantFolder", "instcombine", "gvn", "globaldce"));
  EXPECT_EQ(Llvm("llvm:passes=sroa").codeOf(module), Llvm("llvm").codeOf(module));
}

TEST(LlvmEngine, StepLimitStopsTheOptimiserButNotTheCodeGenerator) {
  const Module module = throughMemory();
  const Llvm engine("llvm");
  const std::vector<std::string> all = engine.stepsOf(module);
  EXPECT_EQ(engine.stepsOf(module, 5), std::vector(all.begin(), all.begin() + 5));
  EXPECT_THAT(engine.stepsOf(module, 0), IsEmpty());
  EXPECT_EQ(engine.codeOf(module, {.stepLimit = 0}), Llvm("llvm:noopt").codeOf(module));
  EXPECT_EQ(engine.codeOf(module, {.stepLimit = all.size()}), engine.codeOf(module));
}

TEST(LlvmEngine, FoldersFoldMoreAndMore) {
  const Module module = functionOf(R"(%six = mul i32 2, 3
  %same = xor i32 %x, 0
  %sum = add i32 %same, %six
  ret i32 %sum)");
  const Bytes unfolded = Llvm("llvm:O0,folder=none").codeOf(module);
  const Llvm constant("llvm:O0");
  EXPECT_LT(constant.codeOf(module).size(), unfolded.size());
  EXPECT_LT(Llvm("llvm:O0,folder=simplify").codeOf(module).size(), constant.codeOf(module).size());
  EXPECT_EQ(constant.codeOf(module, {.stepLimit = 0}), unfolded);
}

TEST(LlvmEngine, SelectorsDifferAndDoNotDisturbEachOther) {
  const Module module = throughMemory();
  const Llvm fast("llvm:O0");
  const Llvm dag("llvm:O0,isel=dag");
  const Llvm global("llvm:O0,isel=global");
  const Bytes first = fast.codeOf(module);
  EXPECT_NE(dag.codeOf(module), first);
  EXPECT_NE(global.codeOf(module), first);
  EXPECT_NE(global.codeOf(module), dag.codeOf(module));
  EXPECT_EQ(fast.codeOf(module), first);
  EXPECT_NE(Llvm("llvm:noopt,isel=fast").codeOf(module), Llvm("llvm:noopt").codeOf(module));
  EXPECT_EQ(global.info().codeGenerator, "codegen (global)");
}

TEST(LlvmEngine, CountsFallBacksFromGlobalISel) {
  const Llvm global("llvm:noopt,isel=global");
  const Module beyondIt = functionOf(R"(%slot = slot 4, align 4
  store i32 %x, ptr %slot
  %old = atomicrmw nand ptr %slot, i32 %y seq_cst
  ret i32 %old)");
  EXPECT_TRUE(global.load(beyondIt).value()->fellBackOn("f"));
  EXPECT_FALSE(global.load(functionOf("ret i32 %x")).value()->fellBackOn("f"));
}

TEST(LlvmEngine, CpuAndFeaturesChooseInstructions) {
  const Module module = functionOf("%count = ctpop i32 %x\nret i32 %count");
  const Bytes popcnt = {0xf3, 0x0f, 0xb8, 0xc7, 0xc3};
  EXPECT_NE(Llvm("llvm").codeOf(module), popcnt);
  EXPECT_EQ(Llvm("llvm:cpu=x86-64-v2").codeOf(module), popcnt);
  EXPECT_EQ(Llvm("llvm:cpu=host").codeOf(module), popcnt);
  EXPECT_EQ(Llvm("llvm:attr=[+sse3,popcnt]").codeOf(module), popcnt);
  EXPECT_NE(Llvm("llvm:cpu=host,attr=-popcnt").codeOf(module), popcnt);
  EXPECT_THAT(Llvm("llvm:attr=+popcnt").info().machine, HasSubstr("cpu x86-64, features +popcnt"));
}

TEST(LlvmEngine, RefusesBadOptionsByName) {
  EXPECT_THAT(refusalOf("llvm:O4"), HasSubstr("unknown option 'O4'"));
  EXPECT_THAT(refusalOf("llvm:noopt=1"), HasSubstr("takes no value"));
  EXPECT_THAT(refusalOf("llvm:passes"), HasSubstr("needs a value"));
  EXPECT_THAT(refusalOf("llvm:isel=quick"), HasSubstr("dag, fast, global"));
  EXPECT_THAT(refusalOf("llvm:folder=all"), HasSubstr("none, constant, simplify"));
  EXPECT_THAT(refusalOf("llvm:noopt,passes=gvn"), HasSubstr("exclude each other"));
  EXPECT_THAT(refusalOf("llvm:passes=gnv"), HasSubstr("gnv"));
  EXPECT_THAT(refusalOf("llvm:cpu=z80"), HasSubstr("no x86 CPU 'z80'"));
  EXPECT_THAT(refusalOf("llvm:cpu=i386"), HasSubstr("64-bit"));
  EXPECT_THAT(refusalOf("llvm:attr=+wings"), HasSubstr("no x86 feature 'wings'"));
  // No CPU has both: one was AMD's alone, and was dropped before the other came.
  EXPECT_THAT(refusalOf("llvm:attr=[xop,avx512f]"), HasSubstr("this machine's CPU lacks"));
}

TEST(LlvmEngine, VariantsKeepTheOtherOptionsAndLeaveOutItself) {
  const Llvm engine("llvm:cpu=x86-64-v2,noopt");
  EXPECT_EQ(engine.info().variants.front(), "llvm:O0,cpu=x86-64-v2");
  EXPECT_THAT(engine.info().variants, Not(Contains("llvm:O2,noopt,cpu=x86-64-v2")));
  for (const std::string &variant : engine.info().variants) {
    EXPECT_EQ(refusalOf(variant), "accepted");
  }
}

TEST(LlvmEngine, ReachesNothingInTheProcess) {
  for (const std::string_view name : {"getpid", "strlen"}) {
    const Module module = parseModule(fmt::format(R"(declare i32 @{0}()
define i32 @f() {{
entry:
  %result = call i32 @{0}()
  ret i32 %result
}})",
                                                  name))
                              .value();
    const auto code = Llvm("llvm:O0").load(module);
    ASSERT_FALSE(code);
    EXPECT_EQ(code.error().kind, Failure::Kind::Unsupported);
    EXPECT_THAT(code.error().message, HasSubstr(std::string(name)));
  }
}

TEST(LlvmEngine, ACaseMayDefineWhatLibcDoes) {
  const Case subject = caseOf(R"(; run: @f(-2, 2.5) == {7, 2.0}
; run: @floor(2.5) == 9.0
define i32 @abs(i32 %x) noinline {
entry:
  ret i32 7
}
define f64 @floor(f64 %x) {
entry:
  ret f64 9.0
}
define {i32, f64} @f(i32 %x, f64 %y) {
entry:
  %own = call i32 @abs(i32 %x)
  %rounded = floor f64 %y
  ret i32 %own, f64 %rounded
})");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm:O0", "llvm:passes=instcombine"})), "");
}

TEST(LlvmEngine, SurvivesAFatalError) {
  // With no iteration allowed, any change that instcombine finds is fatal.
  const Llvm engine("llvm:passes=instcombine<max-iterations=0;verify-fixpoint>");
  const auto code = engine.load(functionOf("%same = add i32 %x, 0\nret i32 %same"));
  ASSERT_FALSE(code);
  EXPECT_EQ(code.error().kind, Failure::Kind::CompilerCrash);
  EXPECT_THAT(code.error().message, HasSubstr("did not reach a fixpoint"));
  EXPECT_THAT(engine.codeOf(functionOf("ret i32 %x")), Not(IsEmpty()));
}

TEST(LlvmEngine, ATailCallThatLlvmRefusesIsUnsupported) {
  const Case subject = caseOf(R"(; run: @f(<1, 2>)
define <2 x i128> @g(<2 x i128> %x) {
entry:
  ret <2 x i128> %x
}
define <2 x i128> @f(<2 x i128> %x) {
entry:
  %same = call musttail <2 x i128> @g(<2 x i128> %x)
  ret <2 x i128> %same
})");
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"llvm:O0"})),
              HasSubstr("unsupported: LLVM ERROR: failed to perform tail call"));
}

TEST(LlvmEngine, VerifiesWhatTheOptimiserMakesUnlessToldNotTo) {
  const auto stagesOf = [](std::string_view spec) {
    std::vector<std::string_view> stages;
    for (const StageTime &time : Llvm(spec).load(throughMemory()).value()->stageTimes()) {
      stages.push_back(time.stage);
    }
    return stages;
  };
  EXPECT_THAT(stagesOf("llvm"), ElementsAre("build", "optimize", "verify", "codegen", "link"));
  EXPECT_THAT(stagesOf("llvm:nocheck"), ElementsAre("build", "optimize", "codegen", "link"));
  EXPECT_THAT(stagesOf("llvm:O0"), ElementsAre("build", "codegen", "link"));
}

TEST(LlvmEngine, EarlierModulesLeaveNoTrace) {
  const Module large = caseOf(contentsOf("oracle/tests/llvm/data/effects.lir")).module;
  const Module small = throughMemory();
  for (const std::string_view spec : {"llvm:O0", "llvm:noopt", "llvm:noopt,isel=global"}) {
    const Llvm engine(spec);
    const Bytes fresh = engine.codeOf(small);
    EXPECT_FALSE(engine.load(large)) << "nothing resolves its declarations";
    EXPECT_EQ(engine.codeOf(small), fresh) << spec;
  }
}

TEST(LlvmEngine, MemoryStaysFlat) {
  const Llvm engine("llvm:O0");
  Module module = throughMemory();
  auto heapAfter = [&, count = 0](int rounds) mutable {
    for (int round = 0; round < rounds; ++round) {
      module.function(FunctionId{0}).name = fmt::format("{:0500}", ++count);
      EXPECT_TRUE(engine.load(module));
    }
    return static_cast<int64_t>(mallinfo2().uordblks);
  };
  const int64_t warm = heapAfter(100);
  EXPECT_LT(heapAfter(400) - warm, 100'000);
}

} // namespace
} // namespace lockstep::oracle
