#pragma once

#include "oracle/case/case.h"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The threads of the race that starts at `first`, or that call alone if it is no thread.
std::span<const Call> groupAt(std::span<const Call> calls, size_t first);

/// Those of all the threads, in order.
std::vector<Type> resultTypes(const Module &module, std::span<const Call> threads);

} // namespace lockstep::oracle
