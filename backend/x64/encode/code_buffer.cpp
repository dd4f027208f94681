#include "backend/x64/encode/code_buffer.h"

#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>

namespace lockstep::x64 {
namespace {

/// Upper bounds, in bytes.
constexpr size_t kLongestSequence = 48;
constexpr size_t kLongestMove = 16;
constexpr size_t kLongestPrologue = 96;
constexpr uint8_t kBreakpoint = 0xcc;

} // namespace

Result<Extent> CodeBuffer::encode(const codegen::MachineFunction &function,
                                  const codegen::Allocation &allocation) {
  const size_t start = ir::alignUp(size_, kVectorSize);
  const size_t instructions =
      function.instructions.size() + (function.blocks.size() - 1) * Encoder::kLongestCopiedBlock;
  const size_t bound = start + function.pool.size() +
                       kLongestPrologue * (Encoder::kMostFramelessBlocks + 1) +
                       instructions * kLongestSequence + allocation.edits.size() * kLongestMove;
  if (bound > kMaxReach) {
    return fail("the module's code is too large");
  }
  reserve(bound);
  std::fill(&bytes_[size_], &bytes_[start], kBreakpoint);
  try {
    const size_t references = references_.size();
    const auto attempt = [&](Encoder::ShortJumps jumps) {
      references_.resize(references);
      return Encoder(function, allocation, {bytes_.get(), bound}, start, references_).run(jumps);
    };
    std::optional<Extent> extent = attempt(Encoder::ShortJumps::Guessed);
    if (!extent) {
      extent = attempt(Encoder::ShortJumps::None);
    }
    size_ = extent->offset + extent->size;
    return *extent;
  } catch (const Xbyak::Error &error) {
    return fail(fmt::format("cannot encode an instruction: {}", error.what()));
  }
}

void CodeBuffer::link(std::span<const Extent> functions) {
  for (const Reference &reference : references_) {
    const uint32_t distance = functions[reference.function.index].offset - reference.end;
    std::memcpy(&bytes_[reference.end - sizeof distance], &distance, sizeof distance);
  }
}

void CodeBuffer::reserve(size_t capacity) {
  if (capacity <= capacity_) {
    return;
  }
  capacity_ = std::max(capacity, capacity_ * 2);
  auto larger = std::make_unique_for_overwrite<uint8_t[]>(capacity_);
  std::ranges::copy(bytes(), larger.get());
  bytes_ = std::move(larger);
}

} // namespace lockstep::x64
