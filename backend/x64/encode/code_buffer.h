#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/regalloc/allocation.h"

#include <lockstep/op.h>
#include <lockstep/result.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lockstep::x64 {

/// Everything that code addresses relative to itself lies within this many bytes of the start of
/// the code, so that any distance between two such places fits a displacement.
inline constexpr uint32_t kMaxReach = 1U << 29U;

/// Where the instructions of a function are.
struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;
};

/// The code of a module while it grows. It runs at any address that is a multiple of 16.
class CodeBuffer {
public:
  /// A 32-bit distance that ends at `end` and is to reach a function.
  struct Reference {
    uint32_t end;
    FunctionId function;
  };

  /// Appends the function's pool and then its instructions.
  Result<Extent> encode(const codegen::MachineFunction &function,
                        const codegen::Allocation &allocation);
  /// Fills in the references, given the extent of each function by its index.
  void link(std::span<const Extent> functions);

  std::span<const uint8_t> bytes() const { return {bytes_.get(), size_}; }

private:
  void reserve(size_t capacity);

  std::unique_ptr<uint8_t[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::vector<Reference> references_;
};

} // namespace lockstep::x64
