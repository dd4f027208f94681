#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Asking the kernel for pages costs as much as compiling a small function, so a few small runs of
// pages, under 600 KiB in all, are kept for the next module. Any thread may call these. They take
// no lock, so the child of a `fork` may too.
namespace lockstep::jit {

/// Writable zeros, or null if no run of that size is kept.
uint8_t *takeSparePages(size_t size);

/// Unmaps the pages, or wipes them and keeps them. Either way, they are no longer executable.
void releasePages(std::span<uint8_t> pages);

} // namespace lockstep::jit
