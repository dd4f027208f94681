// Modules that share pages.

#include "backend/tests/support/compile_text.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <fstream>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace lockstep::samples {
namespace {

Code returning(int number, const std::string &name = "f") {
  Module module;
  Builder builder(module, module.addFunction(name, {.results = {kI32}}));
  builder.ret(builder.integer(kI32, number));
  builder.finish().value();
  return compile(std::move(module)).value();
}

int resultOf(const Code &code) { return code.function<int()>("f")(); }

uintptr_t pageOf(const Code &code) { return reinterpret_cast<uintptr_t>(code.address("f")) / 4096; }

/// A page of code counts twice, once for each of its addresses.
int64_t residentBytes() {
  malloc_trim(0);
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST(Heap, TakesLittleMemoryForEachSmallFunction) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "the sanitizer pads every allocation";
#endif
  constexpr int kCount = 100'000;
  returning(1);
  const int64_t before = residentBytes();
  {
    std::vector<Code> all;
    all.reserve(kCount);
    for (int number = 1; number <= kCount; ++number) {
      const std::string name = fmt::format("function_{}", number);
      ASSERT_EQ(all.emplace_back(returning(number, name)).function<int()>(name)(), number);
    }
    const int64_t each = (residentBytes() - before) / kCount;
    const auto code = std::ssize(all.front().instructions("function_1"));
    fmt::print("{} bytes for each function of {} bytes\n", each, code);
    EXPECT_LE(each - code, 256);
  }
  EXPECT_LE(residentBytes() - before, 4 << 20);
}

TEST(Heap, WipesAndReusesWhatIsFreedSingly) {
  const Code first = returning(1);
  std::optional<Code> second = returning(2);
  const Code third = returning(3);
  const std::span<const uint8_t> bytes = second->instructions("f");
  second.reset();
  EXPECT_THAT(std::vector(bytes.begin(), bytes.end()), testing::Each(0xcc));
  const Code fourth = returning(4);
  EXPECT_EQ(fourth.address("f"), bytes.data());
  EXPECT_EQ((std::array{resultOf(first), resultOf(third), resultOf(fourth)}),
            (std::array{1, 3, 4}));
}

TEST(Heap, GivesEachModuleFreshAndAlignedGlobals) {
  for (const int size : {8, 100, 5000, 200'000}) {
    for (int round = 0; round < 3; ++round) {
      const Code code = compileText(fmt::format(
          "@v = global [{0} x i8] zeroinitializer, align 256\n@c = constant i8 {1}, align 64", size,
          round % 2 == 0 ? 9 : 0));
      const std::span variable(static_cast<uint8_t *>(code.address("v")), size);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(variable.data()) % 256, 0U);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(code.address("c")) % 64, 0U);
      EXPECT_EQ(*static_cast<uint8_t *>(code.address("c")), round % 2 == 0 ? 9 : 0);
      EXPECT_EQ(std::ranges::count(variable, 0), size);
      std::ranges::fill(variable, 1);
    }
  }
}

TEST(Heap, HasNoAddressThatIsWritableAndExecutable) {
  const Code code = returning(1);
  EXPECT_EQ(permissionsAt(code.address("f")), "r-x");
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    EXPECT_THAT(line, testing::Not(testing::HasSubstr(" rwx")));
  }
}

TEST(Heap, ChangesAPageWhileAnotherThreadRunsInIt) {
  const Code running = returning(-1);
  std::atomic<uint64_t> right = 0;
  std::atomic<uint64_t> wrong = 0;
  const std::jthread runner([&](const std::stop_token &stop) {
    while (!stop.stop_requested()) {
      ++(resultOf(running) == -1 ? right : wrong);
    }
  });
  while (right + wrong == 0) {
    std::this_thread::yield();
  }
  int neighbours = 0;
  for (int number = 1; number <= 2000; ++number) {
    const Code code = returning(number);
    ASSERT_EQ(resultOf(code), number);
    neighbours += pageOf(code) == pageOf(running) ? 1 : 0;
  }
  EXPECT_GT(neighbours, 0);
  EXPECT_EQ(wrong, 0U);
}

/// Each side frees one module that the other goes on using, and compiles more.
TEST(Heap, KeepsAParentAndItsChildApart) {
  std::optional<Code> parents = returning(1);
  std::optional<Code> childs = returning(2);
  std::array<int, 2> parentIsDone{};
  ASSERT_EQ(pipe(parentIsDone.data()), 0);
  const pid_t child = fork();
  (child == 0 ? parents : childs).reset();
  const Code later = returning(child == 0 ? 3 : 4);
  char byte = 0;
  if (child == 0) {
    const bool isTold = read(parentIsDone[0], &byte, 1) == 1;
    _exit(isTold && resultOf(*childs) == 2 && resultOf(later) == 3 ? 0 : 1);
  }
  EXPECT_EQ(write(parentIsDone[1], &byte, 1), 1);
  int status = -1;
  waitpid(child, &status, 0);
  std::ranges::for_each(parentIsDone, close);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(resultOf(*parents), 1);
  EXPECT_EQ(resultOf(later), 4);
}

} // namespace
} // namespace lockstep::samples
