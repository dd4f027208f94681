#include "oracle/case/case_file.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/program/lir_program.h"
#include "oracle/tests/support/reference_runs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kReader = R"(
  define i32 @read(ptr %p) {
  entry:
    %x = load i32, ptr %p
    ret i32 %x
  })";

std::string countdown(std::string_view marker, int count) {
  return fmt::format(R"(; run: @down({1}, 0)
    define i32 @down(i32 %n, i32 %sum) {{
    entry:
      %s = slot 8, align 8
      %zero = icmp eq i32 %n, 0
      br.if i1 %zero, label %done, label %more
    more:
      %less = sub i32 %n, 1
      %raised = add i32 %sum, 2
      %r = call {0} i32 @down(i32 %less, i32 %raised)
      ret i32 %r
    done:
      ret i32 %sum
    }})",
                     marker, count);
}

TEST(ReferenceCalls, MusttailRunsInConstantSpace) {
  EXPECT_EQ(referenceAnswer(countdown("musttail", 100'000), {.callDepth = 1, .stackBytes = 256}),
            "200000");
}

TEST(ReferenceCalls, OtherRecursionIsBoundedByTheLimitsAlone) {
  EXPECT_EQ(referenceAnswer(countdown("", 19'000)), "38000");
  EXPECT_THAT(referenceAnswer(countdown("tail", 30'000)), exceedsLimit("nested deeper"));
  EXPECT_THAT(referenceAnswer(countdown("", 100), {.stackBytes = 1000}), exceedsLimit("stack"));
  EXPECT_THAT(referenceAnswer(countdown("", 100), {.steps = 50}), exceedsLimit("has not ended"));
}

TEST(ReferenceCalls, BulkWorkCountsTowardsTheLimit) {
  const std::string_view text = R"(
    @g = global [4096 x i8] zeroinitializer
    define void @main() {
    entry:
      memset ptr @g, i8 0, i64 4096, align 1
      ret
    })";
  EXPECT_THAT(referenceAnswer(text, {.steps = 50}), exceedsLimit("has not ended"));
  EXPECT_THAT(referenceAnswer(text, {.heapBytes = 100}), exceedsLimit("globals"));
}

TEST(ReferenceCalls, TheCalleeMustBeAFunctionOfThatSignature) {
  const auto calling = [](std::string_view callee, std::string_view argument) {
    return referenceValue("i32",
                          fmt::format("%f = copy ptr {}\n%r = call i32 %f({})", callee, argument),
                          "@g = global i8 0\ndefine i32 @f(i8 signext %x) {\nentry:\nret i32 1\n}");
  };
  EXPECT_EQ(calling("@f", "i8 signext 1"), "1");
  EXPECT_THAT(calling("@f", "i8 1"), isUndefined("another signature"));
  EXPECT_THAT(calling("@g", ""), isUndefined("not a function"));
  EXPECT_THAT(calling("undef", ""), isUndefined("the callee is unspecified"));
}

TEST(ReferenceCalls, ATailCallMayNotTouchItsCallersStack) {
  const auto calling = [](std::string_view marker) {
    return referenceValue(
        "i32",
        fmt::format("%s = slot 4, align 4\nstore i32 3, ptr %s\n%r = call {} i32 @read(ptr %s)",
                    marker),
        kReader);
  };
  EXPECT_EQ(calling("notail"), "3");
  EXPECT_THAT(calling("tail"), isUndefined("in @read: a tail call accesses its caller's stack"));
  EXPECT_EQ(referenceValue("i32", R"(
    %s = slot 4, align 4
    store i32 3, ptr %s
    %x = call tail i32 @read(ptr @g)
    %r = load i32, ptr %s)",
                           fmt::format("@g = constant i32 1\n{}", kReader)),
            "3");
}

TEST(ReferenceCalls, ByvalIsACopyAndSretMustBeWritable) {
  const std::string_view rest = R"(
    @g = global i64 5, align 8
    define i64 @change(ptr byval(8, 8) %p) {
    entry:
      %x = load i64, ptr %p
      store i64 0, ptr %p
      ret i64 %x
    }
    define void @make(ptr sret(16, 8) %p) {
    entry:
      ret
    })";
  EXPECT_EQ(referenceValue("i64", "%r = call tail i64 @change(ptr byval(8, 8) @g)", rest), "5");
  EXPECT_THAT(referenceValue("i8", "call void @make(ptr sret(16, 8) @g)\n%r = copy i8 0", rest),
              isUndefined("out of bounds"));
}

TEST(ReferenceCalls, PhisTakeTheirValuesAtOnce) {
  EXPECT_EQ(referenceValue("i8", R"(
      br label %loop
    loop:
      %a = phi i8 [1, %entry], [%b, %loop]
      %b = phi i8 [2, %entry], [%a, %loop]
      switch i8 %a, label %done [9, label %done], [1, label %loop], [-1, label %done]
    done:
      %r = sub i8 %a, %b)"),
            "1");
}

TEST(ReferenceCalls, AnIndirectBranchGoesOnlyWhereItLists) {
  const auto jumping = [](std::string_view address, std::string_view targets) {
    return referenceValue("i8", fmt::format("indirectbr ptr {}, {}\na:\nunreachable\nb:\n"
                                            "%r = copy i8 2",
                                            address, targets));
  };
  EXPECT_EQ(jumping("blockaddress(%b)", "label %a, label %b"), "2");
  EXPECT_THAT(jumping("blockaddress(%a)", "label %a, label %b"), isUndefined("`unreachable`"));
  EXPECT_THAT(jumping("blockaddress(%a)", "label %b"), isUndefined("not among"));
  EXPECT_THAT(jumping("@main", "label %b"), isUndefined("not that of a block"));
}

std::string readingVariadics(std::string_view instructions, std::string_view arguments) {
  return referenceValue("i64", fmt::format("%r = call i64 @f(i32 0, ... {})", arguments),
                        fmt::format("define i64 @f(i32 %n, ...) {{\nentry:\n"
                                    "%list = slot 24, align 8\nva.start ptr %list\n{}\n"
                                    "ret i64 %x\n}}",
                                    instructions));
}

TEST(ReferenceCalls, VariadicArgumentsComeInOrderAndWithTheirTypes) {
  EXPECT_EQ(readingVariadics(R"(
    %other = slot 24, align 8
    %d = va.arg f64, ptr %list
    va.copy ptr %other, %list
    %y = va.arg i64, ptr %list
    va.end ptr %list
    %x = va.arg i64, ptr %other)",
                             "f64 1.0, i64 7"),
            "7");
  const std::string read = "%x = va.arg i64, ptr %list";
  EXPECT_THAT(readingVariadics(read, "f64 1.0, i64 7"), isUndefined("another type"));
  EXPECT_THAT(readingVariadics("%y = va.arg i64, ptr %list\n" + read, "i64 7"),
              isUndefined("no argument is left"));
  EXPECT_THAT(readingVariadics("va.end ptr %list\n" + read, "i64 7"), isUndefined("after va.end"));
}

TEST(ReferenceCalls, AVaListHasTheSystemVLayout) {
  const std::string_view arguments = "i64 1, f64 0x9, i64 2, i64 3, i64 4, i64 5, i64 6";
  const auto inSaveArea = [&](int field) {
    return readingVariadics(fmt::format(R"(
      %f = ptradd ptr %list, i8 {}, scale 1
      %offset = load i32, ptr %f
      %g = ptradd ptr %list, i8 16, scale 1
      %area = load ptr, ptr %g
      %p = ptradd ptr %area, i32 %offset, scale 1
      %x = load i64, ptr %p)",
                                        field),
                            arguments);
  };
  EXPECT_EQ(inSaveArea(0), "1");
  EXPECT_EQ(inSaveArea(4), "9");
  EXPECT_EQ(readingVariadics("%f = ptradd ptr %list, i8 8, scale 1\n%p = load ptr, ptr %f\n"
                             "%x = load i64, ptr %p",
                             arguments),
            "6");
}

TEST(ReferenceCalls, AFailedGuardRecordsItsSnapshotAndReturns) {
  EXPECT_EQ(referenceValue("i8", R"(
    guard i1 true, ptr @lockstep.exit, exit 1
    %n = fdiv f64 0.0, 0.0
    guard.not i1 true, ptr @lockstep.exit, i7 -1, f64 %n, i8 poison, exit 258
    %r = udiv i8 1, 0)"),
            "2, exit 258 (127, f64 nan, 0x0 mask 0xffffffffffffff00)");
  EXPECT_EQ(referenceValue("f32", "guard i1 false, ptr @lockstep.exit, exit 3\n%r = copy f32 1.0"),
            "0.0, exit 3 ()");
}

TEST(ReferenceCalls, AHandlerOfTheModuleReadsTheSnapshot) {
  const std::string_view handler = R"(
    define i64 @handle(i32 %exit, ptr %snapshot, i64 %size) {
    entry:
      %x = load i64, ptr %snapshot
      %sum = add i64 %x, %size
      guard i1 false, ptr @lockstep.exit, i64 %sum, exit 4
      ret i64 0
    })";
  EXPECT_EQ(
      referenceValue("i64", "%e = exitcall ptr @handle, i8 5, exit 1\n%r = add i64 %e, 1", handler),
      "5, exit 4 (13)");
  EXPECT_EQ(referenceValue("i128", "guard i1 false, ptr @handle, i8 5, exit 1\n%r = copy i128 0",
                           handler),
            "4, exit 4 (13)");
  EXPECT_THAT(referenceValue("i64", "%r = exitcall ptr @main, exit 1"), isUndefined("signature"));
}

TEST(ReferenceCalls, PinnedRegistersOutliveCallsButStartUnspecified) {
  const std::string_view rest =
      "pinned 2\ndefine void @set() {\nentry:\npinned.store i64 9, register 1\nret\n}";
  EXPECT_EQ(referenceValue("i64", "call void @set()\n%r = pinned.load i64, register 1", rest), "9");
  EXPECT_THAT(referenceValue("i64", "call void @set()\n%r = pinned.load i64, register 0", rest),
              isUndefined("never written"));
}

constexpr std::string_view kCounter = R"(; run: @bump(1)
  ; run: @bump(0)
  @count = global i8 5
  define i8 @bump(i8 %by) {
  entry:
    %s = slot 1, align 1
    %old = load i8, ptr @count
    %new, %carry = uadd.overflow i8 %old, %by
    store i8 %new, ptr @count
    %q = udiv i8 %new, %by
    ret i8 %q
  })";

TEST(ReferenceRuns, EachCallStartsAfreshEvenAfterARejection) {
  const Case subject = *parseCase(kCounter);
  Reference reference(subject.module);
  const auto first = reference.run(subject.calls[0]);
  ASSERT_TRUE(first);
  EXPECT_EQ(first->memory->bytes, Bytes{6});
  EXPECT_EQ(reference.steps(), 6U);
  EXPECT_EQ(reference.run(subject.calls[1]).error().line, 10U);
  EXPECT_EQ(*reference.run(subject.calls[0]), *first);
}

TEST(ReferenceRuns, AnObserverSeesEveryResult) {
  const Case subject = *parseCase(kCounter);
  std::vector<std::string> seen;
  const auto note = [&](FunctionId /*function*/, Value /*value*/, const Known &result) {
    seen.push_back(result.lanes.empty() ? "void" : fmt::to_string(result.lanes[0].bits));
  };
  ASSERT_TRUE(Reference(subject.module).run(subject.calls[0], note));
  EXPECT_THAT(seen, testing::ElementsAre("0", "5", "6", "0", "void", "6", "void"));
}

TEST(ReferenceRuns, ThreadsCanBeInterleavedStepByStep) {
  const Case subject = *parseCase(kCounter);
  for (const auto &[stride, count] : {std::pair{1, 6}, std::pair{100, 7}}) {
    Executor executor(makeLirProgram(subject.module), {});
    std::array<Thread, 2> threads;
    for (Thread &thread : threads) {
      ASSERT_TRUE(executor.start(thread, subject.calls[0]));
    }
    while (!threads[1].hasEnded()) {
      ASSERT_TRUE(executor.run(threads[0], stride) && executor.run(threads[1], stride));
    }
    Pattern globals;
    executor.world().memory.writePatternOfGlobals(globals);
    EXPECT_EQ(globals.bytes[0], count);
  }
}

} // namespace
} // namespace lockstep::oracle
