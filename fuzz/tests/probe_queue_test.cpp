#include "fuzz/campaign/probe_queue.h"
#include "fuzz/text/refusals.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace lockstep::fuzz {
namespace {

TEST(ProbeQueue, LeavesMostOfTheTimeToCases) {
  const CampaignOptions options{
      .jobs = 2, .seconds = 100, .failedProbes = {{"e", "a"}, {"e", "b"}, {"e", "c"}, {"e", "d"}}};
  ProbeQueue queue(options);
  EXPECT_EQ(queue.takeDue(0)->name, "a");
  EXPECT_FALSE(queue.takeDue(1)) << "another job has one in hand";
  queue.finish(10);
  EXPECT_FALSE(queue.takeDue(10));
  EXPECT_EQ(queue.takeDue(20)->name, "b");
  queue.finish(30);
  EXPECT_FALSE(queue.takeDue(49));
  EXPECT_EQ(queue.takeDue(50)->name, "c");
  EXPECT_EQ(queue.takeAny()->name, "d");
  EXPECT_FALSE(queue.takeAny());
}

TEST(Refusals, AreCountedByCause) {
  std::map<std::string, uint64_t> counts;
  countRefusal(counts, "case.c:12:3: no i128 in lockstep_f7\nmore");
  countRefusal(counts, "case.c:480:1: no i128 in lockstep_f21");
  countRefusal(counts, "case.c:12:3: no f16 in lockstep_f7");
  EXPECT_THAT(counts, testing::UnorderedElementsAre(
                          testing::Pair("case.c:12:3: no i128 in lockstep_f7", 2),
                          testing::Pair("case.c:12:3: no f16 in lockstep_f7", 1)));
}

} // namespace
} // namespace lockstep::fuzz
