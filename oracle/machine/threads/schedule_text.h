#pragma once

#include "oracle/machine/threads/store_buffers.h"

#include <span>
#include <string>

namespace lockstep::oracle {

/// A table of the instructions that a schedule runs, a column for each thread, with what they read
/// and write. Those of the entry wrappers are left out where the engine can tell them.
std::string formatSchedule(const Module &module, const LoadedCode &code,
                           std::span<const Call> threads, StoreBufferMachine &machine,
                           std::span<const StateGraph::Move> moves);

} // namespace lockstep::oracle
