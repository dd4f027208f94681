#include "backend/x64/encode/encode.h"

#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace lockstep::x64 {
namespace {

using namespace codegen;

/// Upper bounds, in bytes.
constexpr size_t kLongestSequence = 48;
constexpr size_t kLongestMove = 16;
constexpr size_t kLongestPrologue = 96;

} // namespace

Result<Extent> encodeFunction(const MachineFunction &function, const Allocation &allocation,
                              ModuleCode &code) {
  const size_t size = code.bytes().size();
  const size_t start = ir::alignUp(size, kVectorSize);
  const size_t instructions =
      function.instructions.size() + (function.blocks.size() - 1) * Encoder::kLongestCopiedBlock;
  const size_t bound = start + function.pool.size() +
                       kLongestPrologue * (Encoder::kMostFramelessBlocks + 1) +
                       instructions * kLongestSequence + allocation.edits.size() * kLongestMove;
  if (bound > kMaxSectionSize) {
    return fail("the module's code is too large");
  }
  const std::span<uint8_t> buffer = code.reserve(bound);
  std::fill(&buffer[size], &buffer[start], kBreakpoint);
  code.alignment = std::max(code.alignment, kVectorSize);
  try {
    const size_t references = code.references.size();
    const size_t rules = code.frameRules.size();
    const auto attempt = [&](Encoder::ShortJumps jumps) {
      code.references.resize(references);
      code.frameRules.resize(rules);
      return Encoder(function, allocation, buffer, start, code).run(jumps);
    };
    std::optional<Extent> extent = attempt(Encoder::ShortJumps::Guessed);
    if (!extent) {
      extent = attempt(Encoder::ShortJumps::None);
    }
    code.setSize(extent->offset + extent->size);
    return *extent;
  } catch (const Xbyak::Error &error) {
    return fail(fmt::format("cannot encode an instruction: {}", error.what()));
  }
}

} // namespace lockstep::x64
