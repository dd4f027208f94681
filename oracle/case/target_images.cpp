#include "oracle/case/target_images.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "oracle/case/layout.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// A scalar integer is extended over its padding. All else stands at the start of its place.
uint32_t storedLaneSize(Type type, const Target &target) {
  if (type.isPointer()) {
    return target.pointerSize;
  }
  return type.isInteger() && !type.isVector() ? ir::unpackedSize(type) : ir::unpackedLaneSize(type);
}

void writePointer(Pattern &pattern, uint32_t position, uint64_t address, const Target &target) {
  writeBits(pattern.bytes, position, target.pointerSize, address);
  std::fill_n(pattern.compared.begin() + position, target.pointerSize, UINT8_MAX);
  reorderValues(std::span(pattern.bytes).subspan(position), {&kPtr, 1}, target);
}

bool holdsPointers(const Pattern &pattern) {
  return !pattern.pointers.empty() || !pattern.narrowPointers.empty();
}

void writePointers(Pattern &pattern, const Addresses &addresses, const Target &target) {
  for (std::vector<Relocation> *pointers : {&pattern.pointers, &pattern.narrowPointers}) {
    for (const auto &[position, address] : std::exchange(*pointers, {})) {
      writePointer(pattern, position, addresses.of(address), target);
    }
  }
}

} // namespace

void reorderValues(std::span<uint8_t> image, std::span<const Type> types, const Target &target) {
  if (!target.isBigEndian()) {
    return;
  }
  size_t position = 0;
  for (const Type type : types) {
    const size_t size = storedLaneSize(type, target);
    for (size_t lane = 0; lane < type.lanes(); ++lane) {
      std::ranges::reverse(image.subspan(position + lane * size, size));
    }
    position += ir::unpackedSize(type);
  }
}

void reorderInput(std::span<uint8_t> input, const Call &call, const Target &target) {
  std::vector<Type> types = {kPtr};
  for (const Datum &argument : call.arguments) {
    types.push_back(argument.type);
  }
  reorderValues(input, types, target);
}

std::optional<Expectation> withPointersAsBytes(const Expectation &expected,
                                               const Addresses &addresses, const Target &target) {
  if (target.hasHostMemory() ||
      (!holdsPointers(*expected.memory) &&
       std::ranges::none_of(*expected.exits, holdsPointers, &Exit<Pattern>::snapshot))) {
    return std::nullopt;
  }
  Expectation own = expected;
  writePointers(*own.memory, addresses, target);
  for (Exit<Pattern> &exit : *own.exits) {
    writePointers(exit.snapshot, addresses, target);
  }
  return own;
}

} // namespace lockstep::oracle
