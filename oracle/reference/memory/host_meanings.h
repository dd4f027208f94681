#pragma once

#include "oracle/reference/host/host.h"
#include "oracle/reference/memory/world.h"
#include "oracle/reference/values/fault.h"
#include "oracle/reference/values/rejection.h"

#include <span>

namespace lockstep::oracle {

/// What a host function does. `extraTypes` are those of the variadic arguments, which come last.
Checked<Lane> callHost(HostId id, std::span<const Lane> arguments,
                       std::span<const ValueType> extraTypes, World &world,
                       const ReferenceLimits &limits);

// These are the meanings of the ops with the same names too.
enum class Overlap : uint8_t { Never, OnlyExactly, Freely };
Checked<> copyBytes(Memory &memory, const Lane &to, const Lane &from, uint64_t size,
                    Overlap overlap, uint64_t alignment = 1, Use use = {});
Checked<> fillBytes(Memory &memory, const Lane &to, const Lane &byte, uint64_t size,
                    uint64_t alignment = 1, Use use = {});

} // namespace lockstep::oracle
