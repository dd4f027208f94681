#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/sources/file_source.h"

namespace lockstep::fuzz {
namespace {

constexpr Option kFailingEngineOption{kEngineOption.flags, kEngineOption.valueName,
                                      "The engine that gets it wrong",
                                      Option::Use::RepeatedAndRequired};
constexpr Option kDeadlineOption{"--time", "TIME", "Stop by then, with the smallest case so far"};

Result<int> reduceFile(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readCommonOptions(invocation));
  options.out = invocation.value(kOutOption).value_or(std::string(kDefaultOut));
  options.seconds = LOCKSTEP_TRY(invocation.seconds(kDeadlineOption));

  FileSource source(splitIntoFunctions(
      {{.path = *invocation.value(kCaseOption), .inputs = CaseFile::Inputs::Chosen}}));
  source.readFor(LOCKSTEP_TRY(destinationsOf(*invocation.registry, options.engines)));
  const Summary summary = LOCKSTEP_TRY(runCampaign(*invocation.registry, source, options));
  return concludeRun(invocation, summary, options.policy,
                     summary.programs == 0 ? "" : formatFindings(summary));
}

} // namespace

Command reduceCommand() {
  return {"reduce", "Shrink a case that an engine gets wrong, and blame a pass",
          "lockstep reduce big.ll -e llvm:O2 --out reduced",
          withCommonOptions({kCaseOption, kFailingEngineOption, kOutOption, kDeadlineOption}),
          reduceFile};
}

} // namespace lockstep::fuzz
