#pragma once

#include "oracle/reference/fault.h"
#include "oracle/reference/host/host.h"
#include "oracle/reference/reference.h"
#include "oracle/reference/world.h"

#include <span>

namespace lockstep::oracle {

/// What a host function does. `extraTypes` are those of the variadic arguments, which come last.
Checked<Lane> callHost(HostId id, std::span<const Lane> arguments, std::span<const Type> extraTypes,
                       World &world, const ReferenceLimits &limits);

// These are the meanings of the ops with the same names too.
enum class Overlap : uint8_t { Never, OnlyExactly, Freely };
Checked<> copyBytes(Memory &memory, const Lane &to, const Lane &from, uint64_t size,
                    Overlap overlap, uint64_t alignment = 1);
Checked<> fillBytes(Memory &memory, const Lane &to, const Lane &byte, uint64_t size,
                    uint64_t alignment = 1);

} // namespace lockstep::oracle
