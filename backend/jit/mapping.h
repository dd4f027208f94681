#pragma once

#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace lockstep::jit {

inline constexpr size_t kPageSize = 4096;

/// No address is ever both writable and executable.
enum class Access : uint8_t { None, Read, ReadWrite, ReadExecute };

/// Pages of the process's memory, which start as zeros. Sizes and offsets are whole pages.
class Mapping {
public:
  /// Untouchable until `protect` says otherwise.
  static Result<Mapping> reserve(size_t size);
  /// Writable pages that `showAt` can map a second time.
  static Result<Mapping> createShared(size_t size);

  Mapping() = default;
  Mapping(const Mapping &) = delete;
  Mapping(Mapping &&other) noexcept : pages_(std::exchange(other.pages_, {})) {}
  Mapping &operator=(const Mapping &) = delete;
  Mapping &operator=(Mapping &&other) noexcept {
    std::swap(pages_, other.pages_);
    return *this;
  }
  ~Mapping();

  uint8_t *data() const { return pages_.data(); }

private:
  explicit Mapping(std::span<uint8_t> pages) : pages_(pages) {}
  static Result<Mapping> create(size_t size, Access access, int flags);

  std::span<uint8_t> pages_;
};

Result<void> protect(std::span<uint8_t> pages, Access access);
/// Makes shared pages appear at `place` too, instead of what is reserved there.
Result<void> showAt(std::span<uint8_t> shared, uint8_t *place);
/// Of private memory. Long stretches must be whole pages, and go back to the system.
void fillWithZeros(std::span<uint8_t> bytes);

} // namespace lockstep::jit
