#include "oracle/case/entries.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

TEST(Entries, AreSharedBySignatureAndHideOnlyWhatNobodyNames) {
  const Case subject = caseOf(R"(
; run: @a()
; run: @b()
define ptr @a() { entry: ret ptr @named }
define ptr @b() { entry: call void @hidden() ret ptr null }
define internal void @named() { entry: ret }
define internal void @hidden() { entry: ret }
define void @lockstep.entry.0() { entry: ret }
)");
  const Harness harness = addEntries(subject);
  EXPECT_TRUE(verify(harness.module));
  EXPECT_EQ(harness.module.functionCount(), 6U);
  EXPECT_EQ(harness.entries[0], harness.entries[1]);
  std::vector<std::string> listed;
  for (const Relocation &pointer : harness.module.global(harness.addressTable).relocations) {
    listed.push_back(harness.module.function(pointer.target.function).name);
  }
  EXPECT_THAT(listed, testing::ElementsAre("a", "b", "named"));
}

TEST(InProcess, PassesEveryKindOfValueInAndOut) {
  const std::vector<std::pair<std::string_view, std::string_view>> values{
      {"i1", "true"},
      {"i20", "-5"},
      {"i65", "0x1ffffffffffffff01"},
      {"i128", "-2"},
      {"f16", "1.5"},
      {"f32", "0x7f800001"},
      {"ptr", "@cell+3"},
      {"<3 x i1>", "<1, 0, 1>"},
      {"<5 x f64>", "splat(2.5)"},
      {"<40 x i9>", "splat(-3)"},
  };
  for (const auto &[type, value] : values) {
    const Case subject = caseOf(fmt::format(R"(
; run: @f(7, {1}) == {{{1}, 7}}
@cell = internal global i32 0
define internal {{{0}, i8}} @f(i8 signext %y, {0} %x) {{
entry:
  ret {0} %x, i8 %y
}})",
                                            type, value));
    EXPECT_EQ(complaintsOf(verdictOf(subject, {"native", "native:O0"})), "") << type;
  }
}

TEST(InProcess, ResetsAndObservesInternalGlobals) {
  const Case subject = caseOf(R"(
; run: @bump() == 7, @count = 8
; run: @bump() == 7, @count = 8
@count = internal global i32 7
@link = internal global ptr @count
define i32 @bump() {
entry:
  %p = load ptr, ptr @link
  %old = atomicrmw add ptr %p, i32 1 monotonic
  store ptr @bump, ptr @link
  ret i32 %old
})");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"native", "llvm:O2"})), "");
}

constexpr std::string_view kAcrossEngines = R"(
; callees: @callee
; run: @caller(3, 2.0) == 11
; run: @callee(3, 2.0, 0, 0, 0, 0, 0, 1) == 7
define i32 @caller(i32 %x, f64 %y) {
entry:
  %r = call i32 @callee(i32 %x, f64 %y, i64 1, i64 2, i64 3, i64 4, i64 5, i32 8)
  %d = sub i32 %r, %x
  ret i32 %d
}
define internal i32 @callee(i32 %x, f64 %y, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i32 %last) {
entry:
  %n = fptosi f64 %y to i32
  %p = mul i32 %x, %n
  %s = add i32 %p, %last
  ret i32 %s
})";

TEST(PairEngine, CallsAcrossEnginesInBothDirections) {
  EXPECT_EQ(complaintsOf(verdictOf(caseOf(kAcrossEngines), {"native+llvm:O2", "llvm:O0+native"})),
            "");
}

TEST(PairEngine, GivesEachEngineItsOwnFunctions) {
  const Case subject = caseOf(kAcrossEngines);
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"faulty:sub-swap+native"})),
            "wrong-code: expected 11, got -11\n");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"native+faulty:sub-swap", "faulty:clobber+native"})),
            "");
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"native+faulty:clobber"})),
              HasSubstr("r15 was not preserved in a call of @callee"));
}

TEST(PairEngine, DoesNotPassACaseWithNothingToShare) {
  Case subject = caseOf(kAcrossEngines);
  subject.callees = {subject.module.findFunction("caller")};
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"native+native"})), HasSubstr("is no callee"));
  subject.callees.clear();
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"native+native"})), HasSubstr("names no callees"));
}

} // namespace
} // namespace lockstep::oracle
