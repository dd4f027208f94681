#pragma once

#include "backend/jit/slab.h"

#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

// The slabs of the process. Any thread may take and free slots while others run in the same pages.
//
// The child of a `fork` shares the code and constants with its parent. So it never writes to a slab
// that it inherited, and the parent never again writes to a slot that was in use at that moment.
// Such a slot is returned with its slab, once all the others in that are free too.
namespace lockstep::jit {

/// Guards the heap, and what is told to unwinders, debuggers and profilers. A `fork` waits for it,
/// so the child finds it free.
[[nodiscard]] std::unique_lock<std::mutex> lockProcess();

struct HeapSlab;

class Slot {
public:
  /// An empty one if the system will not map pages twice, as Valgrind will not.
  static Slot take(const Shape &shape, std::span<const uint8_t> program,
                   const codegen::Platform &platform);

  Slot() = default;
  Slot(const Slot &) = delete;
  Slot(Slot &&other) noexcept { *this = std::move(other); }
  Slot &operator=(const Slot &) = delete;
  Slot &operator=(Slot &&other) noexcept {
    std::swap(slab_, other.slab_);
    std::swap(forks_, other.forks_);
    std::swap(index_, other.index_);
    return *this;
  }
  ~Slot();

  explicit operator bool() const { return slab_ != nullptr; }
  Places places() const;

private:
  HeapSlab *slab_ = nullptr;
  /// How many there had been when it was taken.
  uint32_t forks_ = 0;
  uint16_t index_ = 0;
};

} // namespace lockstep::jit
