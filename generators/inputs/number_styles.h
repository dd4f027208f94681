#pragma once

#include "generators/values/number_pool.h"

#include <llvm/IR/ConstantRange.h>

namespace lockstep::generators {

/// How the numbers of one call or one record are drawn. They keep to one style, since one wild
/// number among small ones is enough to make a call undefined.
enum class Style : uint8_t { Counts, Small, Boundaries, Related, Mixed };

Style drawStyle(Random &random);
llvm::APInt drawNumber(Random &random, const NumberPool &pool, Style style, const llvm::Type *type);

/// `number` if it is in the range, and otherwise one that is.
llvm::APInt fitRange(const llvm::APInt &number, const llvm::ConstantRange &range);

} // namespace lockstep::generators
