#pragma once

#include "backend/codegen/unwind_table.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lockstep::codegen {

/// The code, the variables and the constants of a module may each take this many bytes, so that any
/// distance between two of their places fits 32 bits.
inline constexpr uint32_t kMaxSectionSize = 1U << 29U;

/// Where the instructions of a function are, and its rules for unwinding.
struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t firstRule = 0;
  uint32_t ruleCount = 0;
};

/// A place in the code that is to reach something whose distance is not known yet.
struct Reference {
  enum class Kind : uint8_t {
    Function,  ///< The function whose index is `symbol`.
    Import,    ///< The linker's word that holds the address of `symbol`.
    Variables, ///< The start of that section.
    Constants,
  };

  Kind kind{};
  uint32_t position = 0;
  uint32_t symbol = 0;
};

/// The code of a module while it grows.
class ModuleCode {
public:
  std::span<uint8_t> bytes() const { return {bytes_.get(), size_}; }
  /// The bytes so far, and unspecified ones after them up to `capacity`.
  std::span<uint8_t> reserve(size_t capacity);
  void setSize(size_t size) { size_ = size; }

  std::span<const FrameRule> rulesOf(const Extent &function) const {
    return std::span(frameRules).subspan(function.firstRule, function.ruleCount);
  }

  /// By function index, which is also their order in the code. A declaration has the size 0.
  std::vector<Extent> functions;
  std::vector<Reference> references;
  std::vector<FrameRule> frameRules;
  /// It runs at any address that is a multiple of this.
  uint32_t alignment = 1;

private:
  std::unique_ptr<uint8_t[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

} // namespace lockstep::codegen
