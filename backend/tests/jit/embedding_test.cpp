// What a long-running host with several threads relies on.

#include <lockstep/builder.h>
#include <lockstep/compile.h>

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

namespace lockstep {
namespace {

using Unary = uint64_t(uint64_t);

/// `f(x)` squares and adds `key`, `rounds` times.
Code compileRounds(uint64_t key, unsigned rounds, bool withGlobal = false) {
  Module module;
  if (withGlobal) {
    module.addGlobal({.name = "cell", .bytes = {1}});
  }
  Builder builder(module, module.addFunction("f", {.results = {kI64}, .params = {kI64}}));
  Value x = builder.argument(0);
  for (unsigned round = 0; round < rounds; ++round) {
    x = builder.add(builder.mul(x, x), builder.constant(kI64, key));
  }
  builder.ret(x);
  builder.finish().value();
  return compile(std::move(module)).value();
}

uint64_t computeRounds(uint64_t x, uint64_t key, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    x = x * x + key;
  }
  return x;
}

size_t mappedBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

/// Each module is called while the next is alive, so pages shared by mistake would show.
unsigned countRightModules(uint64_t firstKey, unsigned modules) {
  unsigned right = 0;
  Code previous = compileRounds(firstKey, 0);
  for (unsigned rounds = 0; rounds < modules; ++rounds) {
    Code next = compileRounds(firstKey + rounds + 1, rounds + 1, rounds % 8 == 0);
    right +=
        previous.function<Unary>("f")(3) == computeRounds(3, firstKey + rounds, rounds) ? 1 : 0;
    previous = std::move(next);
  }
  return right;
}

TEST(Embedding, CompilesSeparateModulesOnSeparateThreads) {
  constexpr unsigned kModules = 150;
  std::array<unsigned, 6> right{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (size_t index = 0; index < right.size(); ++index) {
      threads.emplace_back(
          [&, index] { right[index] = countRightModules(index * 1000, kModules); });
    }
  }
  for (const unsigned count : right) {
    EXPECT_EQ(count, kModules);
  }
}

TEST(Embedding, KeepsMemoryFlatOverManyCompilations) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "the sanitizer holds freed memory back, and looks for leaks itself";
#endif
  const auto cycle = [](uint64_t times) {
    for (uint64_t key = 0; key < times; ++key) {
      ASSERT_EQ(compileRounds(key, 1, key % 64 == 0).function<Unary>("f")(3), key + 9);
    }
  };
  cycle(1000);
  const size_t before = mappedBytes();
  ASSERT_GT(before, 0U);
  cycle(100'000);
  // The smallest possible leak, 32 bytes a cycle, would add 3 MB.
  EXPECT_LE(mappedBytes(), before + 500'000);
}

TEST(Embedding, CanCompileFromWithinACompilation) {
  std::optional<Code> callee;
  const CompileOptions options{.resolve = [&](std::string_view) {
    return callee.emplace(compileRounds(5, 3)).address("f");
  }};
  const Code code = compile(parseModule(R"(
    declare i64 @lazy(i64)
    define i64 @f(i64 %x) {
      %y = call i64 @lazy(i64 %x)
      ret i64 %y
    })")
                                .value(),
                            options)
                        .value();
  EXPECT_EQ(code.function<Unary>("f")(2), computeRounds(2, 5, 3));
}

} // namespace
} // namespace lockstep
