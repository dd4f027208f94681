#include "backend/tests/support/compile_text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::samples {
namespace {

using testing::HasSubstr;

int64_t triple(int64_t value) { return 3 * value; }

constexpr const char *kModule = R"(
  @counts = global [2 x i64] [5, 6], align 64
  @table = constant { ptr @counts+8, ptr @host, ptr @bump }, align 8
  declare i64 @host(i64)
  define i64 @bump() {
  entry:
    %cell = load ptr, ptr @table
    %old = load i64, ptr %cell
    %new = call i64 @host(i64 %old)
    store i64 %new, ptr %cell
    ret i64 %new
  })";

Code compileModule() {
  return compileText(kModule, Cpu::Host, {{"host", reinterpret_cast<void *>(triple)}});
}

TEST(Compile, LoadsGlobalsWithTheirRelocations) {
  const Code code = compileModule();
  auto *counts = static_cast<int64_t *>(code.address("counts"));
  const auto *table = static_cast<void *const *>(code.address("table"));
  EXPECT_EQ(table[0], counts + 1);
  EXPECT_EQ(table[1], reinterpret_cast<void *>(triple));
  EXPECT_EQ(table[2], code.address("bump"));
  EXPECT_EQ(code.function<int64_t()>("bump")(), 18);
  EXPECT_EQ(counts[1], 18);
}

TEST(Compile, GivesEachSectionOnlyTheAccessThatItNeeds) {
  for (const bool ownPages : {false, true}) {
    const auto resolve = [](std::string_view) { return reinterpret_cast<void *>(triple); };
    const Code code = compileText(kModule, {.resolve = resolve, .ownPages = ownPages});
    EXPECT_EQ(permissionsAt(code.address("bump")), "r-x");
    EXPECT_EQ(permissionsAt(code.address("counts")), "rw-");
    EXPECT_EQ(permissionsAt(code.address("table")), "r--");
    EXPECT_EQ(code.function<int64_t()>("bump")(), 18);
  }
}

TEST(Compile, PutsOwnPagesBetweenGuardsAndGivesThemBack) {
  const void *function = nullptr;
  {
    const Code code = compileText(
        "@v = global i8 1\n@c = constant i8 2\ndefine void @f() {\nret\n}", {.ownPages = true});
    function = code.address("f");
    for (const char *name : {"v", "c", "f"}) {
      EXPECT_EQ(permissionsAt(code.address(name), -1), "---");
      EXPECT_EQ(permissionsAt(code.address(name), 4096), "---");
    }
  }
  EXPECT_NE(permissionsAt(function), "r-x");
}

TEST(Compile, KnowsOnlyTheNamesThatTheModuleDefines) {
  const Code code = compileModule();
  EXPECT_EQ(code.address("host"), nullptr);
  EXPECT_EQ(code.address("missing"), nullptr);
  EXPECT_TRUE(code.instructions("counts").empty());
  EXPECT_EQ(code.instructions("bump").back(), 0xc3);
  EXPECT_EQ(compileText("").address(""), nullptr);
}

TEST(Compile, BindsHostSymbolsAtAnyAddress) {
  const char *text = "declare void @host()\ndefine ptr @f() {\nentry:\nret ptr @host\n}";
  for (const uintptr_t address : {0x1000ULL, 0x8000'0000ULL, 0x7fff'ffff'f000ULL}) {
    const Code code =
        compileText(text, Cpu::Baseline, {{"host", reinterpret_cast<void *>(address)}});
    EXPECT_EQ(code.function<uintptr_t()>("f")(), address);
  }
}

TEST(Compile, NamesADeclarationThatIsUsedAndUnbound) {
  EXPECT_TRUE(tryCompileText("declare void @unused()"));
  const auto called = tryCompileText(
      "declare void @abort()\ndefine void @f() {\nentry:\ncall void @abort()\nret\n}");
  ASSERT_FALSE(called);
  EXPECT_THAT(called.error().message, HasSubstr("in @f: @abort is declared"));
  EXPECT_EQ(called.error().line, 4);
  const auto stored = tryCompileText("declare void @abort()\n@p = global ptr @abort, align 8");
  ASSERT_FALSE(stored);
  EXPECT_THAT(stored.error().message, HasSubstr("in @p: @abort is declared"));
}

TEST(Compile, RefusesAFrameThatDisplacementsCannotReach) {
  const auto code = tryCompileText(R"(
    define void @f() {
    entry:
      %a = slot 268435456, align 8
      %b = slot 268435456, align 8
      %c = slot 268435456, align 8
      ret
    })");
  ASSERT_FALSE(code);
  EXPECT_THAT(code.error().message, HasSubstr("frame is too large"));
}

TEST(Compile, ReportsItsStages) {
  const Code code = compileModule();
  std::vector<std::string_view> stages;
  for (const StageTime &time : code.stageTimes()) {
    stages.push_back(time.stage);
  }
  EXPECT_THAT(stages, testing::IsSupersetOf({"select", "allocate", "encode"}));
}

} // namespace
} // namespace lockstep::samples
