#include "oracle/case/layout.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"

#include <algorithm>
#include <cstring>

namespace lockstep::oracle {

std::vector<GlobalExtent> memoryLayout(const Module &module) {
  std::vector<GlobalExtent> extents;
  uint32_t position = 0;
  for (const GlobalId id : ir::globalsOf(module)) {
    if (const Global &global = module.global(id); !global.constant) {
      extents.push_back({id, position, static_cast<uint32_t>(global.bytes.size())});
      position += extents.back().size;
    }
  }
  return extents;
}

uint32_t memorySize(const Module &module) {
  const std::vector<GlobalExtent> extents = memoryLayout(module);
  return extents.empty() ? 0 : extents.back().position + extents.back().size;
}

Pattern initialMemory(const Module &module) {
  Pattern memory;
  for (const GlobalExtent &extent : memoryLayout(module)) {
    const Global &global = module.global(extent.global);
    memory.bytes.insert(memory.bytes.end(), global.bytes.begin(), global.bytes.end());
    memory.compared.resize(memory.bytes.size(), UINT8_MAX);
    for (const Relocation &relocation : global.relocations) {
      const uint32_t position = extent.position + relocation.position;
      std::fill_n(memory.compared.begin() + position, kPtr.storeSize(), 0);
      memory.pointers.push_back({position, relocation.target});
    }
  }
  return memory;
}

std::vector<Type> resultTypes(const Module &module, FunctionId function) {
  std::vector<Type> types;
  for (const Param &result : module.signature(function).results) {
    types.push_back(result.type);
  }
  return types;
}

uint32_t imageSize(std::span<const Type> types) {
  uint32_t size = 0;
  for (const Type type : types) {
    size += ir::unpackedSize(type);
  }
  return size;
}

Bits readBits(std::span<const uint8_t> image, uint32_t position, uint32_t size) {
  Bits bits = 0;
  std::memcpy(&bits, image.subspan(position, size).data(), size);
  return bits;
}

void writeBits(std::span<uint8_t> image, uint32_t position, uint32_t size, Bits bits) {
  std::memcpy(image.subspan(position, size).data(), &bits, size);
}

} // namespace lockstep::oracle
