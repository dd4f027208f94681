#include "backend/ir/try.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/merge/merge.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>

#include <iostream>

namespace lockstep::fuzz {
namespace {

constexpr Option kFoldersOption{"DIR", "", "The folders that shards or other runs wrote",
                                Option::Use::RepeatedAndRequired};
constexpr Option kTargetOption{"--out", "DIR", "The folder to add them to", Option::Use::Required};

std::string formatMerged(const Merged &merged) {
  std::string text =
      fmt::format("{}\n{}", countOf(merged.runs, "run"), formatSummary(merged.summary));
  if (merged.corpusOffered != 0) {
    text += fmt::format("Corpus: kept {} of {}.\n", merged.corpusKept,
                        countOf(merged.corpusOffered, "case"));
  }
  return text;
}

Result<int> merge(const Invocation &invocation) {
  const std::vector<std::string> names = invocation.values(kFoldersOption);
  const std::vector<std::filesystem::path> folders(names.begin(), names.end());
  const Merged merged = LOCKSTEP_TRY(mergeFolders(folders, *invocation.value(kTargetOption)));
  for (const std::string &warning : merged.warnings) {
    std::cerr << "lockstep: warning: " + printable(warning) + "\n";
  }
  for (const std::string &error : merged.summary.errors) {
    std::cerr << "lockstep: " + printable(error) + "\n";
  }
  return concludeRun(invocation, merged.summary, merged.policy, formatMerged(merged));
}

} // namespace

Command mergeCommand() {
  return {"merge",
          "Join the folders of shards: findings once, statistics added, corpus minimised",
          "lockstep merge shard-1 shard-2 --out merged",
          {kFoldersOption, kTargetOption, kJsonOption},
          merge};
}

} // namespace lockstep::fuzz
