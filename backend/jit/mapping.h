#pragma once

#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace lockstep::jit {

inline constexpr size_t kPageSize = 4096;

/// No page is ever both writable and executable.
enum class Access : uint8_t { None, Read, ReadWrite, ReadExecute };

/// Pages of the process's memory, which start as zeros.
class Mapping {
public:
  /// `size` is a positive multiple of the page size.
  static Result<Mapping> create(size_t size, Access access);

  Mapping(const Mapping &) = delete;
  Mapping(Mapping &&other) noexcept : pages_(std::exchange(other.pages_, {})) {}
  Mapping &operator=(const Mapping &) = delete;
  Mapping &operator=(Mapping &&) = delete;
  ~Mapping();

  uint8_t *data() const { return pages_.data(); }
  /// `offset` is a multiple of the page size.
  Result<void> protect(size_t offset, size_t size, Access access) const;

private:
  explicit Mapping(std::span<uint8_t> pages) : pages_(pages) {}

  std::span<uint8_t> pages_;
};

} // namespace lockstep::jit
