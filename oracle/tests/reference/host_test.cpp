#include "oracle/reference/host/host.h"
#include "oracle/tests/support/reference_runs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep::oracle {
namespace {

std::string withStrings(std::string_view type, std::string_view instructions) {
  return referenceValue(type, instructions, R"(
    @abc = constant [4 x i8] c"abc\00"
    @high = constant [4 x i8] c"ab\FF\00"
    @open = constant [2 x i8] c"ab"
    @to = global [6 x i8] c"x\00----")");
}

/// The output and the result, which is the length.
std::string printing(std::string_view format, std::string_view arguments = "") {
  return referenceValue("i32", fmt::format("%r = call i32 @printf(ptr @format, ... {})", arguments),
                        fmt::format("@format = constant [{} x i8] c\"{}\\00\"\n"
                                    "@open = constant [2 x i8] c\"ab\"",
                                    format.size() + 1, format));
}

template <typename Function> Function *compiled(std::string_view name) {
  return reinterpret_cast<Function *>(findHostFunction(name)->address);
}

TEST(HostMeanings, PrintfHasThePlainConversions) {
  EXPECT_EQ(printing("%d %hhu %lX %%", "i32 -5, i32 257, i64 -1"),
            R"(23, output "-5 1 FFFFFFFFFFFFFFFF %")");
  EXPECT_EQ(printing("%+05d|%-3c|%*.2s", "i32 42, i32 65, i32 4, ptr @open"),
            R"(14, output "+0042|A  |  ab")");
  EXPECT_EQ(printing("%.2f %g %#x", "f64 0.125, f64 1e20, i32 255"),
            R"(15, output "0.12 1e+20 0xff")");
}

TEST(HostMeanings, PrintfRefusesWhatIsUndefinedOrShowsAnAddress) {
  EXPECT_THAT(printing("%n", "ptr @open"), isUndefined("a conversion other than"));
  EXPECT_THAT(printing("%p", "ptr @open"), isUndefined("a conversion other than"));
  EXPECT_THAT(printing("%1$d", "i32 1"), isUndefined("a conversion other than"));
  EXPECT_THAT(printing("%"), isUndefined("ends within"));
  EXPECT_THAT(printing("%d"), isUndefined("more arguments"));
  EXPECT_THAT(printing("%ld", "i32 1"), isUndefined("another type"));
  EXPECT_THAT(printing("%hld", "i32 1"), isUndefined("does not suit"));
  EXPECT_THAT(printing("%99999999999999999999999d", "i32 1"), isUndefined("above 4095"));
  EXPECT_THAT(printing("%*d", "i32 -2147483648, i32 1"), isUndefined("above 4095"));
  EXPECT_THAT(printing("%s", "ptr @open"), isUndefined("out of bounds"));
  EXPECT_THAT(printing("%d", "i32 undef"),
              isUndefined("`%r = call @printf` in @main: a value that is printed is unspecified"));
}

TEST(HostMeanings, OutputIsOneStream) {
  EXPECT_EQ(withStrings("i32", "%n = call i32 @puts(ptr @abc)\n%r = call i32 @putchar(i32 321)"),
            R"(65, output "abc\0AA")");
  EXPECT_EQ(withStrings("i32", "%r = call i32 @puts(ptr @abc)"),
            R"(0x0 mask 0x80000000, output "abc\0A")");
}

TEST(HostMeanings, OnlyTheSignOfAComparisonIsSpecified) {
  const std::string greater = "%c = call i32 @strcmp(ptr @high, ptr @abc)\n";
  EXPECT_EQ(withStrings("i32", greater + "%r = copy i32 %c"), "0x0 mask 0x80000000");
  EXPECT_EQ(withStrings("i1", greater + "%s = slot 4, align 4\nstore i32 %c, ptr %s\n"
                                        "%l = load i32, ptr %s\n%r = icmp sgt i32 %l, 0"),
            "1");
  EXPECT_THAT(withStrings("i1", greater + "%r = icmp eq i32 %c, 1"), isUndefined("only the sign"));
  EXPECT_EQ(withStrings("i32", "%r = call i32 @memcmp(ptr @abc, ptr @high, i64 3)"),
            "0x80000000 mask 0x80000000");
  EXPECT_EQ(withStrings("i32", "%r = call i32 @strncmp(ptr @abc, ptr @open, i64 2)"), "0");
  const std::string differ = "%c = call i32 @bcmp(ptr @abc, ptr @high, i64 3)\n";
  EXPECT_EQ(withStrings("i1", differ + "%r = icmp ne i32 %c, 0"), "1");
  EXPECT_THAT(withStrings("i1", differ + "%r = icmp slt i32 %c, 0"), isUndefined("unspecified"));
  EXPECT_THAT(withStrings("i32", "%r = call i32 @memcmp(ptr @to, ptr @open, i64 3)"),
              isUndefined("out of bounds"));
}

TEST(HostMeanings, StringsAreSearchedWithinTheirBounds) {
  EXPECT_EQ(withStrings("i64", "%r = call i64 @strlen(ptr @abc)"), "3");
  EXPECT_THAT(withStrings("i64", "%r = call i64 @strlen(ptr @open)"), isUndefined("out of bounds"));
  EXPECT_EQ(withStrings("ptr", "%r = call ptr @strchr(ptr @abc, i32 0)"), "@abc+3");
  EXPECT_EQ(withStrings("ptr", "%r = call ptr @strchr(ptr @abc, i32 122)"), "null");
  EXPECT_EQ(withStrings("ptr", "%r = call ptr @memchr(ptr @high, i32 -1, i64 4)"), "@high+2");
  EXPECT_EQ(withStrings("ptr", "%r = call ptr @memchr(ptr @high, i32 -1, i64 2)"), "null");
}

TEST(HostMeanings, StringsAreCopiedWithTheirEnd) {
  const auto calling = [](std::string_view call) {
    return withStrings("ptr", fmt::format("%r = call ptr {}", call));
  };
  EXPECT_EQ(calling("@strcpy(ptr @to, ptr @abc)"), "@to, @to = [97, 98, 99, 0]");
  EXPECT_EQ(calling("@stpcpy(ptr @to, ptr @abc)"), "@to+3, @to = [97, 98, 99, 0]");
  EXPECT_EQ(calling("@strcat(ptr @to, ptr @abc)"), "@to, @to+1 = [97, 98, 99, 0]");
  EXPECT_EQ(calling("@strncpy(ptr @to, ptr @abc, i64 5)"), "@to, @to = [97, 98, 99, 0, 0]");
  EXPECT_EQ(calling("@strncpy(ptr @to, ptr @open, i64 2)"), "@to, @to = [97, 98]");
  EXPECT_EQ(calling("@memset(ptr @to, i32 257, i64 2)"), "@to, @to = [1, 1]");
  EXPECT_EQ(calling("@memmove(ptr @to, ptr @to, i64 2)"), "@to");
  EXPECT_THAT(calling("@memcpy(ptr @to, ptr @to, i64 2)"), isUndefined("overlap"));
  EXPECT_THAT(calling("@strcat(ptr @to, ptr @to)"), isUndefined("overlap"));
  EXPECT_THAT(calling("@memcpy(ptr null, ptr @to, i64 0)"), isUndefined("null"));
}

TEST(HostMeanings, TheHeapIsChecked) {
  const std::string block = "%p = call ptr @malloc(i64 4)\n";
  const std::string release = "call void @free(ptr %p)\n";
  const std::string load = "%r = load i32, ptr %p";
  EXPECT_EQ(referenceValue("i32", "call void @free(ptr null)\n"
                                  "%p = call ptr @calloc(i64 2, i64 2)\n" +
                                      load),
            "0");
  EXPECT_THAT(referenceValue("i32", block + load), isUndefined("uninitialised"));
  EXPECT_THAT(referenceValue("i32", block + release + load), isUndefined("was freed"));
  EXPECT_THAT(referenceValue("i32", block + release + release + load), isUndefined("@free"));
  EXPECT_THAT(referenceValue("i32", "%p = slot 4, align 4\n" + release + load),
              isUndefined("did not return"));
  EXPECT_THAT(referenceValue("ptr", "%r = call ptr @calloc(i64 0x100000000, i64 0x100000000)"),
              exceedsLimit("heap"));
}

TEST(HostMeanings, EndlessOutputIsRefused) {
  EXPECT_THAT(referenceAnswer(R"(
    declare i32 @putchar(i32)
    define void @main() {
    entry:
      br label %loop
    loop:
      %c = call i32 @putchar(i32 65)
      br label %loop
    })",
                              {.outputBytes = 100}),
              exceedsLimit("output"));
}

TEST(HostDeclarations, OnlyHostFunctionsWithTheirOwnSignaturesPass) {
  Module module;
  const FunctionId puts = declareHostFunction(module, "puts");
  EXPECT_EQ(declareHostFunction(module, "puts"), puts);
  EXPECT_TRUE(checkDeclarations(module));
  EXPECT_THAT(checkDeclarations(*parseModule("declare i32 @getpid()")).error().message,
              testing::StartsWith("@getpid is declared but is not a host function"));
  EXPECT_EQ(checkDeclarations(*parseModule("declare i32 @printf(ptr)")).error().message,
            "@printf must be declared as `i32 @printf(ptr, ...)`");
}

TEST(HostRecording, KeepsOutputAndExitsInOrder) {
  Outcome outcome;
  {
    const HostRecording recording(outcome);
    const std::array<uint8_t, 2> snapshot{7, 8};
    EXPECT_EQ((compiled<int(const char *, ...)>("printf")("%d %s %.1f", 1, "two", 3.0)), 9);
    EXPECT_EQ(compiled<uint64_t(uint32_t, const uint8_t *, uint64_t)>(kExitHandler)(
                  4, snapshot.data(), snapshot.size()),
              4U);
    compiled<int(const char *)>("puts")("!");
    EXPECT_EQ(compiled<int(int)>("putchar")(-1), 255);
  }
  compiled<int(int)>("putchar")('x');
  EXPECT_EQ(outcome.output, "1 two 3.0!\n\xff");
  EXPECT_THAT(outcome.exits, testing::ElementsAre(Exit<Bytes>{4, {7, 8}, 9}));
}

TEST(HostRecording, SurvivesCodeThatHasGoneWrong) {
  Outcome outcome;
  const HostRecording recording(outcome);
  int untouched = 5;
  EXPECT_EQ(compiled<int(const char *, ...)>("printf")("a%n", &untouched), -1);
  void *block = compiled<void *(size_t)>("malloc")(8);
  EXPECT_EQ(compiled<void *(size_t)>("malloc")(SIZE_MAX), nullptr);
  for (void *freed : {block, block, static_cast<void *>(&untouched)}) {
    compiled<void(void *)>("free")(freed);
  }
  compiled<uint64_t(uint32_t, const void *, uint64_t)>(kExitHandler)(1, &untouched, UINT64_MAX);
  EXPECT_EQ(untouched, 5);
  EXPECT_TRUE(outcome.exits.empty());
}

} // namespace
} // namespace lockstep::oracle
