#include "backend/ir/body.h"
#include "fuzz/blame/blame.h"
#include "generators/edit/walk.h"
#include "generators/generator.h"
#include "oracle/engines/shared/interpreted_artifact.h"
#include "oracle/engines/shared/step_counter.h"
#include "oracle/tests/support/cases.h"

#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using oracle::Case;
using testing::HasSubstr;

/// An optimiser whose second pass marks every `add` as `nsw`.
class HopefulOptimizer final : public oracle::Engine, public oracle::Prober {
public:
  const oracle::EngineInfo &info() const override { return info_; }

  std::expected<std::unique_ptr<oracle::Artifact>, oracle::Failure>
  compile(const Case &subject, const oracle::CompileRequest &request) override {
    return oracle::InterpretedArtifact::create(subject, [&](Module module) {
      oracle::StepCounter steps(request);
      steps.take("harmless");
      if (steps.take("add-nsw")) {
        markAdds(module);
      }
      steps.take("also-harmless");
      return module;
    });
  }

  oracle::Probe probe(const Case &subject, const std::string & /*engine*/,
                      const oracle::ProbeOptions &options) override {
    oracle::Probe probe;
    const oracle::CompileRequest request{
        options.stepLimit, [&](std::string_view step) { probe.steps.emplace_back(step); }};
    const std::array<Engine *, 1> engines{this};
    const oracle::Verdict verdict =
        check(subject, oracle::answer(subject).value(), engines, request);
    if (!verdict.engines[0].disagreements.empty()) {
      probe.status = oracle::Probe::Status::Failed;
      probe.disagreement = verdict.engines[0].disagreements[0];
    } else if (verdict.engines[0].unsupported) {
      probe.status = oracle::Probe::Status::Unsupported;
    }
    return probe;
  }

private:
  static void markAdds(Module &module) {
    for (const auto [function, value] : generators::instructionsOf(module)) {
      if (ir::Body &body = module.body(function); body.op(value) == Op::Add) {
        body.setDetails(value, {.flags = kNsw});
      }
    }
  }

  oracle::EngineInfo info_{.spec = "hopeful", .codeGenerator = "none"};
};

/// `@f` adds 1 to its argument, and then does `rest`.
Case addingOne(const std::string &argument, const std::string &rest) {
  return oracle::caseOf("; run: @f(" + argument + ")\n@g = global i8 0\n" +
                        "define i8 @f(i8 %x) {\nentry:\n%sum = add i8 %x, 1\n" + rest + "\n}");
}

TEST(Interpret, AnAddedNswIsWrongCodeBlamedOnItsPass) {
  HopefulOptimizer optimizer;
  for (const std::string rest :
       {"ret i8 %sum", "store i8 %sum, ptr @g\nret i8 0", "%q = udiv i8 9, %sum\nret i8 0"}) {
    const Case subject = addingOne("127", rest);
    const oracle::Probe probe = optimizer.probe(subject, "", {});
    ASSERT_EQ(probe.status, oracle::Probe::Status::Failed) << rest;
    EXPECT_EQ(probe.disagreement.kind, oracle::FindingKind::WrongCode);
    EXPECT_THAT(probe.disagreement.detail, HasSubstr("add nsw"));
    EXPECT_EQ(blame(subject, probe.disagreement, optimizer.info(), optimizer).culprit, "add-nsw");
    EXPECT_EQ(optimizer.probe(addingOne("126", rest), "", {}).status,
              oracle::Probe::Status::Passed);
  }
}

TEST(Interpret, WhatAFrozenValueCannotChangeIsRight) {
  const Case subject = addingOne("127", "%a = freeze i8 %sum\n%zero = sub i8 %a, %a\nret i8 %zero");
  EXPECT_EQ(HopefulOptimizer().probe(subject, "", {}).status, oracle::Probe::Status::Passed);
}

TEST(Interpret, FollowsSymbolsThatTheOptimiserMovesOrDrops) {
  const Case subject = oracle::caseOf(R"(; run: @f(@second+4)
    @first = internal global ptr null, align 8
    @second = internal global [2 x i32] [1, 2], align 4
    define internal i32 @helper(ptr %p) {
    entry:
      %v = load i32, ptr %p
      ret i32 %v
    }
    define internal i32 @f(ptr %p) {
    entry:
      store ptr %p, ptr @first
      %v = call i32 @helper(ptr %p)
      store i32 7, ptr %p
      ret i32 %v
    })");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm:O2,interpret", "native:interpret"})), "");
}

TEST(Interpret, ShowsARealBugOfInstCombineWithoutMachineCode) {
  const Case subject = oracle::caseOf(R"(; run: @f(435, 0xc6c, 3, 5)
    define i1 @f(i12 %x, i12 %y, i12 %m, i12 %n) {
    entry:
      %p = fshl i12 %x, %x, %m
      %q = fshl i12 %y, %y, %n
      %e = icmp eq i12 %p, %q
      ret i1 %e
    })");
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"llvm:passes=instcombine,interpret"})),
              HasSubstr("wrong-code"));
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm:passes=dce,interpret"})), "");
}

TEST(Interpret, OurOwnOptimiserRefinesGeneratedCases) {
  for (const generators::Generator &generator : generators::allGenerators()) {
    for (uint64_t index = 0; index < 10; ++index) {
      const Case subject = generators::generate(generator, 1, index).subject;
      EXPECT_THAT(verdictOf(subject, {"native:interpret"}).engines[0].disagreements,
                  testing::IsEmpty())
          << generator.name << " " << index;
    }
  }
}

} // namespace
} // namespace lockstep::fuzz
