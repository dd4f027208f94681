#include "fuzz/blame/blame.h"
#include "fuzz/tests/support/local_prober.h"

#include <gtest/gtest.h>

#include <string>

namespace lockstep::fuzz {
namespace {

using Status = oracle::Probe::Status;

/// Of all faults, only that in `ashr` changes its result.
oracle::Case shiftCase() {
  return caseFrom(R"(; run: @f(-8, 1)
    define i32 @f(i32 %x, i32 %y) {
    entry:
      %least = smin i32 %y, 4
      %zero = sub i32 %y, %y
      %shifted = ashr i32 %x, %least
      %r = xor i32 %shifted, %zero
      ret i32 %r
    })");
}

Blame blameOn(LocalProber &prober, const std::string &engine) {
  return blame(shiftCase(), {.engine = engine}, prober.engine(engine)->info(), prober);
}

TEST(Blame, NamesTheFirstStepThatSpoilsTheCase) {
  LocalProber prober;
  const Blame result = blameOn(prober, "faulty:sub-swap,ashr,smin,base=[native:O2]");
  EXPECT_EQ(result.step, "ashr");
  EXPECT_EQ(result.culprit, "ashr");
}

TEST(Blame, FallsOnTheCodeGeneratorWhenNoStepIsNeeded) {
  LocalProber prober;
  const std::string engine = "faulty:ashr,codegen,base=[native:O2]";
  const Blame result = blameOn(prober, engine);
  EXPECT_EQ(result.step, "");
  EXPECT_EQ(result.culprit, prober.engine(engine)->info().codeGenerator);
}

TEST(Blame, NamesNoStepForACaseThatDoesNotFailAgain) {
  LocalProber prober;
  EXPECT_EQ(blameOn(prober, "faulty:smin,sub-swap").step, "");
}

TEST(Blame, IsNotMisledByAnotherCrashOnTheWay) {
  LocalProber prober([](ir::Body &, Value, const oracle::ProbeOptions &options) {
    const oracle::Disagreement crash{.kind = oracle::FindingKind::CompilerCrash, .got = "other"};
    return options.stepLimit == 0U ? std::optional(crash) : std::nullopt;
  });
  EXPECT_EQ(blameOn(prober, "faulty:sub-swap,ashr").step, "ashr");
}

TEST(Blame, SaysWhichVariantsGetItRight) {
  LocalProber prober;
  const oracle::EngineInfo info{.variants = {"native:O0", "faulty:ashr,codegen", "absent"}};
  const Blame result{.variants = tryVariants(shiftCase(), {.engine = "faulty:ashr"}, info, prober)};
  ASSERT_EQ(result.variants.size(), 3);
  EXPECT_EQ(result.variants[0].status, Status::Passed);
  EXPECT_EQ(result.variants[1].status, Status::Failed);
  EXPECT_EQ(result.variants[2].status, Status::Unsupported);
}

} // namespace
} // namespace lockstep::fuzz
