#pragma once

#include "fuzz/store/block_tally.h"
#include "fuzz/store/json_text.h"

namespace lockstep::fuzz {

Json blockTallyJson(const BlockTally &tally);
/// Throws as `Json` does.
BlockTally readBlockTally(const Json &json);

} // namespace lockstep::fuzz
