#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/reducer.h"
#include "fuzz/tests/support/local_prober.h"
#include "fuzz/triage/signature.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace lockstep::fuzz {
namespace {

using generators::Avoidance;
using oracle::Disagreement;
using oracle::FindingKind;
using testing::ElementsAre;

/// A function of `%x` and `%y` that returns `%r`.
oracle::Case caseWith(std::string_view type, std::string_view body,
                      std::string_view arguments = "-5, 2") {
  return caseFrom(fmt::format("; run: @f({2})\ndefine {0} @f({0} %x, {0} %y) {{\nentry:\n{1}\n"
                              "ret {0} %r\n}}\n",
                              type, body, arguments));
}

BugSignature signatureWith(std::string_view type, std::string_view body,
                           std::string_view culprit = "codegen") {
  return signatureOf(caseWith(type, body), {.engine = "native"}, culprit);
}

std::string normalised(std::string message) {
  return crashMessage({.kind = FindingKind::CompilerCrash, .got = std::move(message)});
}

struct Sighting {
  oracle::Case subject;
  Disagreement disagreement;
};

Sighting sight(LocalProber &prober, oracle::Case subject, const std::string &engine) {
  const oracle::Probe probe = prober.probe(subject, engine, {});
  EXPECT_EQ(probe.status, oracle::Probe::Status::Failed) << probe.reason;
  return {std::move(subject), probe.disagreement};
}

BugSignature bucketOf(LocalProber &prober, const Sighting &sighting) {
  const Reduced reduced = reduce(sighting.subject, sighting.disagreement, prober);
  BugSignature bucket = signatureOf(reduced.subject, reduced.disagreement, "codegen");
  measureReach(bucket, reduced.subject, reduced.disagreement, prober);
  return bucket;
}

TEST(BugSignature, IgnoresConstantsAndWhatCarriesValues) {
  const BugSignature plain = signatureWith("i8", "%r = udiv i8 %x, 3");
  EXPECT_EQ(plain.key(), "native | wrong-code | codegen | udiv i8 const");
  EXPECT_EQ(plain.key(), signatureWith("i32", "%n = trunc i32 %x to i8\n"
                                              "%q = udiv i8 %n, 7\n"
                                              "%r = zext i8 %q to i32")
                             .key());
}

TEST(BugSignature, TellsFaultsInOneOpApart) {
  const BugSignature bucket = signatureWith("i8", "%r = sdiv i8 %x, %y");
  EXPECT_TRUE(isSameBug(bucket, bucket));
  EXPECT_FALSE(isSameBug(signatureWith("i8", "%r = sdiv i8 %x, %y", "a-fold"), bucket));
  EXPECT_FALSE(isSameBug(signatureWith("i8", "%r = sdiv i8 %x, 4"), bucket));
  EXPECT_FALSE(isSameBug(signatureWith("i8", "%r = sdiv exact i8 %x, %y"), bucket));
  EXPECT_FALSE(isSameBug(signatureWith("i64", "%r = sdiv i64 %x, %y"), bucket));
}

TEST(BugSignature, AllowsForWidthsThatCouldNotBeNarrowed) {
  EXPECT_TRUE(isSameBug(signatureWith("i64", "%r = urem i64 %x, 1000003"),
                        signatureWith("i8", "%r = urem i8 %x, 7")));
  EXPECT_EQ(signatureWith("i5", "%r = ctpop i5 %x").key(),
            signatureWith("i47", "%r = ctpop i47 %x").key());
}

TEST(BugSignature, CountsSurroundingOpsTowardsTheSmallerShape) {
  const BugSignature alone = signatureWith("i8", "%r = shl i8 %x, %y");
  const BugSignature surrounded = signatureWith("i8", "%s = shl i8 %x, %y\n%r = or i8 %s, %x");
  EXPECT_TRUE(isSameBug(surrounded, alone));
  EXPECT_FALSE(isSameBug(alone, surrounded));
}

TEST(BugSignature, TakesACrashForAnotherOnlyAtItsPlaceOrWithItsOps) {
  const auto crash = [](std::string_view op, std::string message) {
    return signatureOf(caseWith("i8", fmt::format("%r = {} i8 %x, %y", op)),
                       {.kind = FindingKind::CompilerCrash, .got = std::move(message)}, "codegen");
  };
  EXPECT_TRUE(isSameBug(crash("shl", "a.rs:12: no rule"), crash("mul", "a.rs:12: no rule")));
  EXPECT_FALSE(isSameBug(crash("shl", "a.rs:12: no rule"), crash("shl", "a.rs:90: no rule")));
  EXPECT_TRUE(isSameBug(crash("shl", "internal error"), crash("shl", "internal error")));
  EXPECT_FALSE(isSameBug(crash("shl", "internal error"), crash("mul", "internal error")));
  EXPECT_NE(crash("shl", "internal error").key(), crash("mul", "internal error").key());
  EXPECT_FALSE(isSameBug(crash("shl", "SIGSEGV"), signatureWith("i8", "%r = shl i8 %x, %y")));
}

TEST(BugSignature, JoinsOpsThatShareACarryChain) {
  EXPECT_EQ(signatureWith("i128", "%r = add i128 %x, %y").key(),
            signatureWith("i128", "%r = usub.sat i128 %x, %y").key());
  EXPECT_NE(signatureWith("i64", "%r = add i64 %x, %y").key(),
            signatureWith("i64", "%r = sub i64 %x, %y").key());
}

TEST(BugSignature, IsTheLinkageWhereThatIsNeeded) {
  const auto keyWith = [](std::string_view access) {
    const oracle::Case subject = caseFrom(fmt::format(
        "@g = dso_preemptable global i8 0, align 1\ndefine void @main() {{\nentry:\n{}\nret\n}}",
        access));
    return signatureOf(subject, {}, "codegen").summary();
  };
  EXPECT_EQ(keyWith("%x = load i8, ptr @g"), "globaladdress dso_preemptable");
  EXPECT_EQ(keyWith("store i8 1, ptr @g"), "globaladdress dso_preemptable");
}

TEST(BugSignature, IsThePassedTypeWhereParametersOnlyTakeUpRegisters) {
  const oracle::Case subject = caseFrom(R"(; run: @f(<0, 0>, 0, <1, 1>)
    define i128 @f(<2 x i128> %filler, i64 %more, <2 x i128> %x) {
    entry:
      %r = reduce.mul <2 x i128> %x
      ret i128 %r
    })");
  EXPECT_EQ(signatureOf(subject, {}, "codegen").summary(), "ret i65..i128");
}

TEST(CrashMessage, LosesWhatDiffersBetweenSightings) {
  EXPECT_EQ(normalised("SIGABRT: LLVM ERROR: Cannot select: t12: v4i32 = fshl t3, t9\nmore"),
            normalised("SIGABRT: LLVM ERROR: Cannot select: t7: i128 = fshl t2, Constant:i8<3>"));
  EXPECT_NE(normalised("SIGABRT: LLVM ERROR: Cannot select: t12: i32 = fshl t3"),
            normalised("SIGABRT: LLVM ERROR: Cannot select: t12: i32 = ctpop t3"));
  EXPECT_EQ(normalised("/a/b/isel.cpp:120: no register for %17 in function @f3"),
            normalised("/c/isel.cpp:125: no register for %x.i in function @main"));
}

TEST(CrashMessage, IsEmptyForABareSignal) {
  EXPECT_EQ(normalised("SIGSEGV"), "");
  EXPECT_EQ(normalised("SIGSEGV: \n"), "");
  EXPECT_NE(normalised("SIGABRT: out of registers"), "");
}

TEST(CrashMessage, HoldsAPanicsWordsAndPlaceButNoPlaceInTheCase) {
  const Disagreement panic{.kind = FindingKind::CompilerCrash,
                           .got = "cc: exit status 101: panicked at a/b.rs:12:9:\nhello\n"
                                  "panicked at a/b.rs:12:9:\nno rule"};
  EXPECT_EQ(crashMessage(panic), "panicked at b.rs:N:N: no rule");
  EXPECT_EQ(crashPlace(panic), "b.rs:12");
  EXPECT_EQ(crashPlace({.kind = FindingKind::CompilerCrash,
                        .got = "case.c:3:1: internal compiler error: in f, at expr.cc:77"}),
            "expr.cc:77");
}

TEST(Repeats, GetAWideBerthAtEveryWidth) {
  EXPECT_THAT(profileAvoiding(signatureWith("i32", "%r = ashr i32 %x, %y"), Berth::Wide).avoided,
              ElementsAre(Avoidance{Op::AShr, 1, 128, false}, Avoidance{Op::AShr, 1, 128, true}));
}

TEST(Repeats, AreConfirmedAcrossWidthsInTwoProbes) {
  LocalProber prober;
  const std::string engine = "faulty:ashr,smin";
  const BugSignature bucket =
      bucketOf(prober, sight(prober, caseWith("i32", "%r = ashr i32 %x, %y"), engine));
  EXPECT_THAT(profileAvoiding(bucket).avoided,
              ElementsAre(Avoidance{Op::AShr, 2, 128, false}, Avoidance{Op::AShr, 2, 128, true}));

  const Sighting repeat =
      sight(prober, caseWith("i50", "%s = ashr i50 %x, 1\n%r = mul i50 %s, 3"), engine);
  const unsigned before = prober.probes();
  EXPECT_TRUE(confirmRepeat(repeat.subject, repeat.disagreement, bucket, prober));
  EXPECT_EQ(prober.probes() - before, 2);
}

TEST(Repeats, DoNotHideAnotherBug) {
  LocalProber prober;
  const std::string engine = "faulty:ashr,smin";
  const BugSignature bucket =
      bucketOf(prober, sight(prober, caseWith("i32", "%r = ashr i32 %x, %y"), engine));
  const Sighting unrelated = sight(prober, caseWith("i32", "%r = smin i32 %x, %y"), engine);
  EXPECT_FALSE(mayRepeat(unrelated.subject, unrelated.disagreement, bucket));

  for (const char *body : {// The wrong value only flows through the suspect.
                           "%m = smin i32 %x, %y\n%a = and i32 %m, 255\n%r = ashr i32 %a, 1",
                           // Both go wrong.
                           "%m = smin i32 %x, %y\n%s = ashr i32 %x, 1\n%r = add i32 %m, %s"}) {
    const Sighting other = sight(prober, caseWith("i32", body), engine);
    EXPECT_TRUE(mayRepeat(other.subject, other.disagreement, bucket));
    EXPECT_FALSE(confirmRepeat(other.subject, other.disagreement, bucket, prober)) << body;
  }
}

TEST(Repeats, InPassingAValueAreAvoidedByItsType) {
  const auto profileFor = [](std::string_view type, std::string_view argument) {
    const oracle::Case subject = caseFrom(fmt::format(
        "; run: @f({1})\ndefine {0} @f({0} %x) {{\nentry:\nret {0} %x\n}}", type, argument));
    return formatProfile(profileAvoiding(signatureOf(subject, {}, "codegen")));
  };
  EXPECT_EQ(profileFor("f16", "0.0"), "f16");
  EXPECT_EQ(profileFor("i128", "0"), "i128");
  EXPECT_EQ(profileFor("<2 x i5>", "<0, 0>"), "odd-widths");
  EXPECT_EQ(profileFor("<3 x i1>", "<0, 0, 0>"), "odd-widths");
  EXPECT_EQ(profileFor("<2 x i1>", "<0, 0>"), "vector");
  EXPECT_EQ(profileFor("i32", "0"), "");
}

TEST(Repeats, StayWithinTheWidthsThatFail) {
  LocalProber prober(confusing(Op::AShr, Op::LShr, [](const ir::Body &body, Value shift) {
    return body.type(shift) == kI8 || body.type(shift) == kI64;
  }));
  const Sighting wide = sight(prober, caseWith("i64", "%r = ashr i64 %x, %y"), "native:O0");
  const BugSignature narrow =
      bucketOf(prober, sight(prober, caseWith("i8", "%r = ashr i8 %x, %y"), "native:O0"));
  EXPECT_THAT(profileAvoiding(narrow).avoided, ElementsAre(Avoidance{Op::AShr, 2, 8, false}));
  EXPECT_FALSE(mayRepeat(wide.subject, wide.disagreement, narrow));
  EXPECT_FALSE(isSameBug(bucketOf(prober, wide), narrow));
}

} // namespace
} // namespace lockstep::fuzz
