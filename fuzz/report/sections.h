#pragma once

#include "fuzz/merge/stored.h"
#include "fuzz/merge/totals.h"
#include "fuzz/report/html.h"

// The parts of the page, without their headings. One that has nothing to show is empty.
namespace lockstep::fuzz {

Html findingsSection(const Stored &stored, const Totals &totals);

Html timeSection(const Totals &totals);
Html enginesSection(const Totals &totals);
Html blocksSection(const Totals &totals);
Html coverageSection(const Totals &totals);
Html runsSection(const Totals &totals);

Html conformanceSection(const Stored &stored);
Html benchmarksSection(const Stored &stored);

} // namespace lockstep::fuzz
