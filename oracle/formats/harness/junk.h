#pragma once

#include "oracle/case/case.h"

#include <span>
#include <vector>

// A wrapper truncates each narrow argument from a word whose other bits are junk, and extends each
// narrow result from whatever its register holds. These spare a compiler that gets either wrong.
namespace lockstep::oracle {

/// Narrow integer types.
struct JunkFreeTypes {
  std::vector<Type> arguments;
  std::vector<Type> results;
};

/// For `writeInput` alone: such arguments become the words that hold them.
Call withoutJunk(Call call, const JunkFreeTypes &types);

/// Clears the bits above such results in an image of them.
void clearJunk(Bytes &image, std::span<const Type> results, const JunkFreeTypes &types);

} // namespace lockstep::oracle
