#include "fuzz/guided/errands.h"
#include "fuzz/guided/watched_compilers.h"
#include "oracle/case/case_file.h"
#include "oracle/tests/support/faulty_engines.h"
#include "oracle/tests/support/optional_tools.h"
#include "oracle/worker/worker.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using oracle::BlockNumber;
using oracle::Reach;
using testing::HasSubstr;
using testing::Not;

std::string functionWith(std::string_view name, std::string_view computation) {
  return fmt::format("; run: @{0}(77)\ndefine i32 @{0}(i32 %x) {{\nentry:\n  %r = {1}\n"
                     "  ret i32 %r\n}}\n",
                     name, computation);
}

/// Hands a worker the case that is its steering, with the blocks that were pinned before it
/// started.
class SteeredCases final : public oracle::CaseSource {
public:
  std::optional<uint64_t> size() const override { return std::nullopt; }
  std::string nameOf(uint64_t /*position*/) const override { return "a case"; }
  Result<oracle::SourcedCase> make(uint64_t /*position*/, std::string_view text) const override {
    oracle::Case subject = oracle::parseCase(text).value();
    oracle::Answers answers = oracle::answer(subject).value();
    return oracle::SourcedCase{
        .subject = std::move(subject), .answers = std::move(answers), .pinned = pinned};
  }

  std::vector<BlockNumber> pinned;
};

class BlockWatching : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (GetParam() == std::string_view("llvm-14:O2")) {
      LOCKSTEP_SKIP_WITHOUT("llc-14");
    }
    compilers = WatchedCompilers::create(registry, std::array{GetParam()}, std::nullopt).value();
    ASSERT_THAT(compilers.problems(), testing::IsEmpty());
  }

  /// In a new worker each time.
  oracle::CheckedCase check(const std::string &text, std::vector<std::string> engines = {}) {
    engines.push_back(GetParam());
    const oracle::Guidance guidance{compilers.map(), compilers.engines(), cutDown};
    const auto worker = oracle::Worker::start(
        {.registry = &registry, .source = &source, .engines = engines, .guidance = guidance});
    return worker.value()->check(0, 1, text).at(0);
  }

  static Reach largestOf(const oracle::CheckedCase &checked) {
    return checked.reaches.empty() ? Reach()
                                   : std::ranges::max(checked.reaches, {}, [](const Reach &x) {
                                       return x.fresh.size();
                                     });
  }

  const oracle::EngineRegistry registry = oracle::faultyRegistry();
  WatchedCompilers compilers;
  SteeredCases source;
  const std::string plain = functionWith("plain", "add i32 %x, 1");
  const std::string divides = functionWith("divides", "sdiv i32 %x, 7");
};

TEST_P(BlockWatching, ABlockIsNewOnceAndAFailingCaseLeavesItToTheNext) {
  const oracle::CheckedCase failed = check(functionWith("f", "smin i32 %x, -1"), {"faulty:smin"});
  EXPECT_NE(failed.text, "");
  EXPECT_EQ(compilers.tallies(false).at(0).blocks.reached, 0U);
  check(plain);
  const uint64_t first = compilers.tallies(false).at(0).blocks.reached;
  EXPECT_GT(first, 1000U);
  // Tables that are keyed by address make a few blocks a matter of chance.
  EXPECT_LT(largestOf(check(plain)).fresh.size(), first / 100);
  EXPECT_GT(largestOf(check(divides)).fresh.size(), first / 100);
}

INSTANTIATE_TEST_SUITE_P(Engines, BlockWatching,
                         testing::Values("native", "llvm:O2", "llvm-14:O2"));

using LlvmBlockWatching = BlockWatching;

TEST_P(LlvmBlockWatching, PinnedBlocksShowWhichFunctionsFireARewrite) {
  check(plain);
  const Reach reach = largestOf(check(plain + divides));
  EXPECT_THAT(reach.text, AllOf(HasSubstr("sdiv"), Not(HasSubstr("@plain"))));

  source.pinned = reach.fresh;
  source.pinned.resize(std::min<size_t>(source.pinned.size(), kMostPinnedBlocks));
  std::vector<std::string> firing;
  for (const Reach &each :
       check(divides + plain + functionWith("too", "sdiv i32 %x, 14")).reaches) {
    if (2 * each.seen.size() > source.pinned.size()) {
      firing.push_back(each.text);
    }
  }
  EXPECT_THAT(firing, testing::ElementsAre(HasSubstr("@divides"), HasSubstr("@too")));
}

INSTANTIATE_TEST_SUITE_P(Engines, LlvmBlockWatching, testing::Values("llvm:O2", "llvm-14:O2"));

} // namespace
} // namespace lockstep::fuzz
