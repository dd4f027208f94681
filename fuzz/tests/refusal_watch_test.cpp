#include "fuzz/campaign/refusal_watch.h"

#include <gtest/gtest.h>

#include <array>

namespace lockstep::fuzz {
namespace {

class EmptyCases final : public oracle::CaseSource {
public:
  std::optional<uint64_t> size() const override { return std::nullopt; }
  std::string nameOf(uint64_t /*position*/) const override { return "a case"; }
  Result<oracle::SourcedCase> make(uint64_t /*position*/,
                                   std::string_view /*steering*/) const override {
    return oracle::SourcedCase();
  }
};

class Refuser final : public oracle::Prober {
public:
  oracle::Probe probe(const oracle::Case & /*subject*/, const std::string & /*engine*/,
                      const oracle::ProbeOptions & /*options*/) override {
    return {.status = oracle::Probe::Status::Unsupported};
  }
};

TEST(RefusalWatch, AnEngineNeedNotTakeWhatOnlyItsScoutTook) {
  const EmptyCases source;
  const CampaignOptions options{.engines = {"native"}};
  Refuser prober;
  for (const bool wasScouted : {false, true}) {
    std::array<oracle::CheckedCase, 2> cases;
    cases[0].verdict.engines.emplace_back();
    cases[0].isOnlyScouted = wasScouted;
    cases[1].verdict.engines.emplace_back().unsupported = "no";
    RefusalWatch watch(source, options);
    const bool goesOn = watch.review(std::span(cases).first(1), "", prober) &&
                        watch.review(std::span(cases).last(1), "", prober);
    EXPECT_EQ(goesOn, wasScouted);
  }
}

} // namespace
} // namespace lockstep::fuzz
