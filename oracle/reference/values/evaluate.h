#pragma once

#include "backend/ir/body.h"
#include "oracle/reference/values/value.h"

#include <expected>
#include <span>
#include <string_view>

namespace lockstep::oracle {

struct KnownResults {
  Known first;
  Known second; ///< Void unless the op has two results.
};

/// The meaning of every op that `isComputation`, and of `pi`, on well-typed operands. The error
/// names the undefined behaviour. It knows no object sizes, so it takes `inbounds` on trust.
std::expected<KnownResults, std::string_view> evaluate(Op op, const Details &details,
                                                       ir::ResultTypes types,
                                                       std::span<const Known *const> operands);

} // namespace lockstep::oracle
