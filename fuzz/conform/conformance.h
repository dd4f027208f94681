#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/conform/scorecard.h"
#include "fuzz/conform/sweep_source.h"
#include "fuzz/store/summary.h"
#include "oracle/engines/registry.h"

#include <lockstep/result.h>

#include <cstddef>
#include <map>
#include <utility>

namespace lockstep::fuzz {

struct Conformance {
  Scorecard scorecard;
  /// It counts cells where other runs count cases.
  Summary summary;
  /// By engine and cell: what became of the failure that was reduced in the cell's stead.
  std::map<std::pair<size_t, size_t>, Attribution> attributions;
};

/// Scores every cell, and then takes one failing cell for each likely cause to a finding. If that
/// is known or excused, the others with that cause are taken too.
Result<Conformance> runConformance(const oracle::EngineRegistry &registry,
                                   const SweepSource &source, const CampaignOptions &options);

} // namespace lockstep::fuzz
