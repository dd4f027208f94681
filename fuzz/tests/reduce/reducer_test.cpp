#include "fuzz/reduce/reducer.h"
#include "fuzz/reduce/trace.h"
#include "fuzz/tests/support/local_prober.h"
#include "generators/edit/walk.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {
namespace {

using oracle::Disagreement;
using oracle::FindingKind;
using oracle::Probe;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A fault in `ashr`, `smin`, `nand` or `overflow` lies deep in calls, loops and memory.
constexpr std::string_view kProgram = R"(
; run: @other(1)
; run: @main(3, 5)
; run: @main(-77777, 6)
@table = global [4 x i32] [11, -22, 33, -44], align 4
@cell = global i32 12345, align 4
@unused = global i64 9, align 8

define i32 @other(i32 %x) {
entry:
  ret i32 %x
}

define internal i32 @mix(i32 %x, i32 %y) noinline {
entry:
  %home = slot 4, align 4
  store i32 %x, ptr %home
  %low = and i32 %y, 7
  %back = load i32, ptr %home
  %shifted = ashr i32 %back, %low
  %odd = trunc i32 %y to i1
  br.if i1 %odd, label %yes, label %no
yes:
  %scaled = mul i32 %shifted, 1000003
  br label %join
no:
  %flipped = xor i32 %shifted, %y
  br label %join
join:
  %result = phi i32 [%scaled, %yes], [%flipped, %no]
  ret i32 %result
}

define i64 @main(i32 %seed, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum = phi i64 [1, %entry], [%total, %latch]
  %index = and i32 %i, 3
  %place = ptradd inbounds ptr @table, i32 %index, scale 4
  %item = load i32, ptr %place
  %mixed = call i32 @mix(i32 %seed, i32 %i)
  %least = smin i32 %mixed, %item
  switch i32 %index, label %latch [1, label %atomic], [2, label %plain]
atomic:
  %old = atomicrmw nand ptr @cell, i32 %item seq_cst
  br label %latch
plain:
  store i32 %least, ptr %place
  br label %latch
latch:
  %both, %over = sadd.overflow i32 %mixed, %least
  %wide = sext i32 %both to i64
  %flag = zext i1 %over to i64
  %spread = mul i64 %sum, 31
  %part = add i64 %spread, %wide
  %total = add i64 %part, %flag
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, %count
  br.if i1 %more, label %loop, label %done
done:
  ret i64 %total
}
)";

Reduced reduceOn(LocalProber &prober, const oracle::Case &subject, const std::string &engine,
                 const ReduceOptions &options = {}) {
  const Probe first = prober.probe(subject, engine, {});
  EXPECT_EQ(first.status, Probe::Status::Failed) << first.reason;
  Reduced reduced = reduce(subject, first.disagreement, prober, options);
  const Probe again = prober.probe(reduced.subject, engine, {});
  EXPECT_EQ(again.status, Probe::Status::Failed) << oracle::formatCase(reduced.subject);
  EXPECT_EQ(again.disagreement.kind, first.disagreement.kind);
  return reduced;
}

/// Each as "op type", with the type of its first result.
std::vector<std::string> opsOf(const Reduced &reduced) {
  std::vector<std::string> ops;
  for (const auto [function, instruction] : generators::instructionsOf(reduced.subject.module)) {
    const ir::Body &body = reduced.subject.module.body(function);
    const Type type = body.type(instruction);
    ops.push_back(std::string(ir::nameOf(body.op(instruction))) +
                  (type.isVoid() ? "" : " " + toString(type)));
  }
  return ops;
}

LocalProber::Fault failingAt(Op op, FindingKind kind, const std::string &message) {
  return [=](ir::Body &body, Value instruction, const oracle::ProbeOptions &) {
    return body.op(instruction) == op ? std::optional(Disagreement{.kind = kind, .got = message})
                                      : std::nullopt;
  };
}

TEST(Reducer, IsolatesOneWrongOpInFewProbes) {
  LocalProber prober;
  const Reduced reduced = reduceOn(prober, caseFrom(kProgram), "faulty:ashr");
  EXPECT_THAT(opsOf(reduced), ElementsAre("ashr i8", "ret"));
  EXPECT_EQ(reduced.subject.module.globalCount(), 0);
  ASSERT_EQ(reduced.subject.calls.size(), 1);
  EXPECT_TRUE(reduced.subject.calls.front().stated);
  EXPECT_TRUE(reduced.finished);
  EXPECT_LT(reduced.probes, 40);
}

TEST(Reducer, KeepsTheResultThatIsWrong) {
  LocalProber prober;
  EXPECT_THAT(opsOf(reduceOn(prober, caseFrom(kProgram), "faulty:overflow")),
              ElementsAre("sadd.overflow i8", "ret"));
}

TEST(Reducer, ReachesAnEffectInsideALoop) {
  LocalProber prober;
  const Reduced reduced = reduceOn(prober, caseFrom(kProgram), "faulty:nand");
  EXPECT_THAT(opsOf(reduced), ElementsAre("atomicrmw i8", "ret"));
  EXPECT_LT(reduced.probes, 150);
}

TEST(Reducer, KeepsTheContextThatAFaultNeeds) {
  LocalProber prober(confusing(Op::AShr, Op::LShr, [](const ir::Body &body, Value shift) {
    return body.op(body.operand(shift, 0)) == Op::Load;
  }));
  const Reduced reduced = reduceOn(prober, caseFrom(kProgram), "native:O0");
  EXPECT_THAT(opsOf(reduced), ElementsAre("slot ptr", "store", "load i8", "ashr i8", "ret"));
  EXPECT_LT(reduced.probes, 200);
}

TEST(Reducer, IsDeterministic) {
  LocalProber prober;
  const Reduced one = reduceOn(prober, caseFrom(kProgram), "faulty:nand");
  const Reduced other = reduceOn(prober, caseFrom(kProgram), "faulty:nand");
  EXPECT_EQ(oracle::formatCase(one.subject), oracle::formatCase(other.subject));
  EXPECT_EQ(one.probes, other.probes);
}

TEST(Reducer, GivesOneShapeWhateverTheWidthAndLanes) {
  const std::vector<std::array<std::string, 3>> sightings = {
      {"i128", "-170141183460469231731687303715884105728", "5"},
      {"i37", "1000", "-123456789"},
      {"i3", "-1", "1"},
      {"i1", "1", "0"},
      {"<7 x i20>", "<1, 2, 3, 4, 5, -6, 7>", "splat(9)"},
      {"<16 x i16>", "splat(300)", "<0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -300, 0, 0>"}};
  LocalProber prober;
  for (const auto &[type, x, y] : sightings) {
    const oracle::Case subject = caseFrom(fmt::format(R"(; run: @f({1})
      define {0} @f({0} %x) {{
      entry:
        %r = smin {0} %x, {2}
        ret {0} %r
      }})",
                                                      type, x, y));
    const Reduced reduced = reduceOn(prober, subject, "faulty:smin");
    EXPECT_THAT(opsOf(reduced), ElementsAre("smin i8", "ret")) << type;
    EXPECT_EQ(reduced.subject.calls.front().arguments.size(), 2) << type;
  }
}

TEST(Reducer, ShrinksAConstantThatMustStay) {
  LocalProber prober;
  const Reduced reduced = reduceOn(prober, caseFrom(R"(; run: @f(0x12345677)
    define i32 @f(i32 %x) {
    entry:
      %r = xor i32 %x, 0x7654321
      ret i32 %r
    })"),
                                   "faulty:xor-const");
  EXPECT_THAT(oracle::formatCase(reduced.subject), HasSubstr("(1) == 0"));
  EXPECT_THAT(oracle::formatCase(reduced.subject), testing::ContainsRegex("xor i8 %.*, 1\n"));
}

TEST(Reducer, DoesNotSlipFromOneCrashToAnother) {
  const auto atSwitch = failingAt(Op::Switch, FindingKind::CompilerCrash, "SIGABRT: bad table 17");
  const auto atRet = failingAt(Op::Ret, FindingKind::CompilerCrash, "SIGABRT: bad frame");
  LocalProber prober([&](ir::Body &body, Value instruction, const oracle::ProbeOptions &options) {
    const bool isLarge = body.instructionCount() > 1 && body.layout().size() == 1;
    const auto failure = atSwitch(body, instruction, options);
    return failure || !isLarge ? failure : atRet(body, instruction, options);
  });
  const Reduced reduced = reduceOn(prober, caseFrom(kProgram), "native:O0");
  EXPECT_THAT(reduced.disagreement.got, HasSubstr("bad table"));
  EXPECT_THAT(opsOf(reduced), testing::UnorderedElementsAre("switch", "ret"));
}

TEST(Reducer, FollowsACrashIntoCodeThatNeverRuns) {
  LocalProber prober(failingAt(Op::Fence, FindingKind::CompilerCrash, "SIGSEGV"));
  const Reduced reduced = reduceOn(prober, caseFrom(std::string(kProgram) + R"(
    define i32 @uncalled(i32 %x) {
    entry:
      %y = mul i32 %x, %x
      %never = icmp eq i32 %y, 2
      br.if i1 %never, label %rare, label %out
    rare:
      fence seq_cst
      br label %out
    out:
      ret i32 %y
    })"),
                                   "native:O0");
  EXPECT_THAT(opsOf(reduced), ElementsAre("fence", "ret"));
}

TEST(Reducer, ReducesAHangWithAShortLimitAndConfirmsItWithout) {
  std::vector<std::optional<double>> limits;
  LocalProber prober([&](ir::Body &body, Value instruction, const oracle::ProbeOptions &options) {
    if (body.op(instruction) != Op::SMin) {
      return std::optional<Disagreement>();
    }
    limits.push_back(options.hangSeconds);
    return std::optional(Disagreement{.kind = FindingKind::CompilerHang});
  });
  const Reduced reduced = reduce(
      caseFrom(kProgram), {.kind = FindingKind::CompilerHang, .engine = "native:O0"}, prober);
  EXPECT_THAT(opsOf(reduced), ElementsAre("smin i8", "ret"));
  EXPECT_EQ(limits.back(), std::nullopt);
  limits.pop_back();
  EXPECT_THAT(limits, testing::Each(testing::Optional(testing::Lt(0.5))));
}

TEST(Reducer, DoesNotTakeSlownessForAHang) {
  LocalProber prober([](ir::Body &body, Value instruction, const oracle::ProbeOptions &options) {
    const bool isSlow = body.op(instruction) == Op::Mul && options.hangSeconds.value_or(10) < 0.5;
    return isSlow || body.op(instruction) == Op::AtomicRmw
               ? std::optional(Disagreement{.kind = FindingKind::CompilerHang})
               : std::nullopt;
  });
  EXPECT_THAT(opsOf(reduceOn(prober, caseFrom(kProgram), "native:O0")),
              ElementsAre("atomicrmw i8", "ret"));
}

TEST(Reducer, KeepsACallAcrossEngines) {
  oracle::Case subject = caseFrom(R"(; run: @caller(-9, 2)
    define i32 @spare(i32 %x) {
    entry:
      ret i32 %x
    }
    define i32 @callee(i32 %unused, i32 %x, i32 %y) noinline {
    entry:
      %r = ashr i32 %x, %y
      ret i32 %r
    }
    define i32 @caller(i32 %x, i32 %y) {
    entry:
      %a = call i32 @spare(i32 %y)
      %b = call i32 @callee(i32 7, i32 %x, i32 %a)
      %c = add i32 %b, %a
      ret i32 %c
    })");
  subject.callees = {subject.module.findFunction("spare"), subject.module.findFunction("callee")};
  LocalProber prober;
  const Reduced reduced = reduceOn(prober, subject, "native:O0+faulty:ashr");
  EXPECT_THAT(reduced.subject.callees, ElementsAre(reduced.subject.module.findFunction("callee")));
  EXPECT_THAT(oracle::formatCase(reduced.subject), Not(HasSubstr("spare")));
  EXPECT_LE(opsOf(reduced).size(), 4);
}

TEST(Reducer, PrefersAnArgumentToPoison) {
  LocalProber prober(failingAt(Op::Store, FindingKind::CompilerCrash, "SIGSEGV"));
  const Reduced reduced = reduceOn(prober, caseFrom(R"(@g = global i8 0, align 1
    define void @main() {
    entry:
      store i8 poison, ptr @g
      ret
    })"),
                                   "native:O0");
  EXPECT_THAT(toString(reduced.subject.module), Not(HasSubstr("poison")));
}

TEST(Reducer, CopesWithATailCall) {
  LocalProber prober;
  const oracle::Case subject = caseFrom(R"(; run: @outer(6)
    @cell = global i8 3, align 1
    define i8 @inner(i8 %x) {
    entry:
      %old = atomicrmw nand ptr @cell, i8 %x seq_cst
      ret i8 %old
    }
    define i8 @outer(i8 %x) {
    entry:
      %y = add i8 %x, 1
      %r = call musttail i8 @inner(i8 %y)
      ret i8 %r
    })");
  const Trace trace(subject.module, subject.calls, {});
  for (const Site site : generators::instructionsOf(subject.module)) {
    if (!subject.module.body(site.function).type(site.value).isVoid()) {
      EXPECT_TRUE(trace.datum(site));
    }
  }
  EXPECT_THAT(opsOf(reduceOn(prober, subject, "faulty:nand")), ElementsAre("atomicrmw i8", "ret"));
}

TEST(Reducer, StopsWithinItsBudget) {
  LocalProber prober;
  const Reduced reduced = reduceOn(prober, caseFrom(kProgram), "faulty:nand", {.maxProbes = 6});
  EXPECT_EQ(reduced.probes, 6);
  EXPECT_FALSE(reduced.finished);
}

TEST(Reducer, StopsWhenAsked) {
  LocalProber prober;
  const Reduced reduced = reduceOn(prober, caseFrom(kProgram), "faulty:nand",
                                   {.shouldStop = [&] { return prober.probes() > 3; }});
  EXPECT_EQ(reduced.probes, 3);
  EXPECT_FALSE(reduced.finished);
}

} // namespace
} // namespace lockstep::fuzz
