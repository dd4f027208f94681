#pragma once

#include "generators/concurrent/atomic_forms.h"

#include <optional>
#include <span>

namespace lockstep::generators {

/// The op that computes the new value, for those updates whose instruction sets the flags.
std::optional<Op> flagSettingOp(RmwOp rmw);

/// The races of forms that have one type.
oracle::Case writeForms(std::span<const AtomicForm> forms);

} // namespace lockstep::generators
