// Declared data, modules that use each other, and object files.

#include "backend/tests/support/compile_text.h"
#include "backend/tests/support/workshop.h"

#include <lockstep/object.h>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep::samples {
namespace {

TEST(Linking, LetsALaterModuleUseTheFunctionsAndDataOfAnEarlierOne) {
  const Code earlier = compileText(R"(
    @count = global i64 40, align 8
    define i64 @next() {
      %old = load i64, ptr @count
      %new = add i64 %old, 1
      store i64 %new, ptr @count
      ret i64 %new
    })");
  const Code later = compileText(R"(
    declare global @count
    declare i64 @next()
    @pointer = constant ptr @count+4, align 8
    define i64 @f() {
      store i64 100, ptr @count
      call i64 @next()
      %now = load i64, ptr @count
      ret i64 %now
    })",
                                 {.resolve = [&](auto name) { return earlier.address(name); }});
  EXPECT_EQ(later.function<int64_t()>("f")(), 101);
  EXPECT_EQ(*static_cast<char **>(later.address("pointer")),
            static_cast<char *>(earlier.address("count")) + 4);
  EXPECT_EQ(later.address("count"), nullptr);
}

TEST(Linking, AllowsTwoNamesForOnePlace) {
  int cell = 0;
  const Code code = compileText(R"(
    declare global @a
    declare global @b
    define i32 @f() {
      store i32 1, ptr @a
      store i32 2, ptr @b
      %a = load i32, ptr @a
      ret i32 %a
    })",
                                {.resolve = [&](std::string_view) { return &cell; }});
  EXPECT_EQ(code.function<int()>("f")(), 2);
}

TEST(Linking, NamesDataThatIsUsedAndUnbound) {
  const std::string declared = "declare constant @data\n";
  EXPECT_EQ(toString(parseModule(declared).value()), declared);
  EXPECT_TRUE(tryCompileText(declared));
  for (const char *user : {"define ptr @f() {\nret ptr @data\n}", "@f = global ptr @data"}) {
    const auto code = tryCompileText(declared + user);
    ASSERT_FALSE(code);
    EXPECT_THAT(code.error().message, testing::HasSubstr("in @f: @data is declared"));
  }
  Module module;
  module.addGlobal({.name = "both", .bytes = {1}, .declared = true});
  EXPECT_FALSE(verify(module));
}

constexpr const char *kLibrary = R"(
  declare global @hostCount
  declare i32 @printf(ptr, ...)
  declare void @hostThrows()
  @format = private constant [10 x i8] c"%d %g %s\0A\00", align 1
  @word = internal constant [3 x i8] c"hi\00", align 1
  @table = constant { ptr @word+1, ptr @twice, ptr @hostCount }, align 8
  @total = global i32 5, align 4
  @buffer = internal global [200 x i8] zeroinitializer, align 16
  @lanes = internal global <4 x i32> <1, 2, 3, 4>, align 16

  define internal i32 @twice(i32 %x) noinline {
    %y = add i32 %x, %x
    ret i32 %y
  }
  define void @report(i64 %size, f64 %x) {
    memset ptr @buffer, i8 1, i64 %size, align 1
    %one = load i8, ptr @buffer
    %wide = zext i8 %one to i32
    %place = ptradd ptr @table, i64 8
    %function = load ptr, ptr %place
    %count = load i32, ptr @hostCount
    %doubled = call i32 %function(i32 %count)
    %sum = add i32 %doubled, %wide
    %rest = frem f64 %x, 2.0
    %text = load ptr, ptr @table
    call i32 @printf(ptr @format, ... i32 %sum, f64 %rest, ptr %text)
    %old = load i32, ptr @total
    %new = add i32 %old, 1000
    store i32 %new, ptr @total
    ret
  }
  define i128 @quotient(i128 %x, i128 %y) {
    %z = udiv i128 %x, %y
    ret i128 %z
  }
  define i32 @readTotal() {
    %lanes = load <4 x i32>, ptr @lanes
    %squares = mul <4 x i32> <1, 1, 1, 0>, %lanes
    %zero = extractelement <4 x i32> %squares, i32 3
    %total = load i32, ptr @total
    %sum = add i32 %total, %zero
    ret i32 %sum
  }
  define void @passOn() {
    call void @hostThrows()
    ret
  })";

constexpr const char *kProgram = R"(
  extern "C" {
  int printf(const char *, ...);
  int hostCount = 20;
  void hostThrows() { throw 7; }
  void report(long, double);
  unsigned __int128 quotient(unsigned __int128, unsigned __int128);
  int readTotal();
  void passOn();
  }
  int main() {
    report(100, 7.5);
    try {
      passOn();
    } catch (int thrown) {
      printf("%d %d %d\n", thrown, readTotal(), int(quotient((unsigned __int128)3 << 64, 1UL << 63)));
    }
  })";

TEST(ObjectFile, LinksIntoProgramsAndSharedLibraries) {
  const std::vector<uint8_t> object =
      compileToObject(parseModule(kLibrary).value(), {.cpu = Cpu::Host}).value();
  const Workshop workshop;
  workshop.write("library.o", std::string(object.begin(), object.end()));
  workshop.write("program.cpp", kProgram);
  workshop.run("clang++-22 -fPIC -c program.cpp");
  for (const char *link : {"gcc program.o library.o", "gcc -no-pie program.o library.o",
                           "clang-22 -fuse-ld=lld program.o library.o",
                           "gcc -shared -Wl,-z,text library.o -o a.so && gcc program.o ./a.so"}) {
    EXPECT_EQ(workshop.run(fmt::format("{} -Wl,--fatal-warnings -lstdc++ -lm && ./a.out", link)),
              "41 1.5 i\n7 1005 6\n")
        << link;
  }
  EXPECT_THAT(workshop.run("nm library.o"),
              testing::AllOf(testing::HasSubstr("t twice"), testing::HasSubstr("D total")));
}

} // namespace
} // namespace lockstep::samples
