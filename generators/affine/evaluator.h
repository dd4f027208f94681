#pragma once

#include "generators/affine/ast.h"
#include "oracle/case/case.h"

#include <optional>
#include <span>

namespace lockstep::generators::affine {

/// What the source says a call must give, in exact arithmetic and with no code of the lowering.
/// Nothing if it breaks a precondition, leaves an array, or overflows where no flag must tell.
std::optional<oracle::Expectation> evaluate(const Kernel &kernel,
                                            std::span<const oracle::Datum> arguments);

} // namespace lockstep::generators::affine
