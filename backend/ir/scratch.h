#pragma once

#include <cstddef>
#include <memory>
#include <vector>

// Compiling a small function fills a hundred short arrays, and `malloc` would take a seventh of the
// time. While a `ScratchScope` lives on this thread, such arrays are cut from one block instead.
// Large ones, and all outside a scope, come from the heap.
namespace lockstep {

/// A `ScratchVector` that grows while a scope lives must not outlive that scope.
class ScratchScope {
public:
  ScratchScope();
  ScratchScope(const ScratchScope &) = delete;
  ScratchScope &operator=(const ScratchScope &) = delete;
  ~ScratchScope();

  static void *allocate(size_t size);
  static void free(void *memory, size_t size);

private:
  /// Only the outermost scope has one.
  std::unique_ptr<std::byte[]> block_;
  std::byte *start_;
};

template <typename T> struct ScratchAllocator {
  // NOLINTNEXTLINE(readability-identifier-naming): the standard library asks for this name.
  using value_type = T;

  ScratchAllocator() = default;
  // NOLINTNEXTLINE(*-explicit-constructor): and for this conversion.
  template <typename Other> ScratchAllocator(const ScratchAllocator<Other> & /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): the elements may be pointers.
  T *allocate(size_t count) { return static_cast<T *>(ScratchScope::allocate(count * sizeof(T))); }
  void deallocate(T *memory, size_t count) {
    ScratchScope::free(static_cast<void *>(memory), count * sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const ScratchAllocator &) const = default;
};

template <typename T> using ScratchVector = std::vector<T, ScratchAllocator<T>>;

} // namespace lockstep
