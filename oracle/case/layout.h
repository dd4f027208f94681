#pragma once

#include "oracle/case/outcome.h"

#include <lockstep/module.h>

#include <cstdint>
#include <span>
#include <vector>

// Where things stand in the byte images of an outcome.
namespace lockstep::oracle {

/// One global that is not constant, within the memory image.
struct GlobalExtent {
  GlobalId global;
  uint32_t position = 0;
  uint32_t size = 0;
};

std::vector<GlobalExtent> memoryLayout(const Module &module);
uint32_t memorySize(const Module &module);
/// Memory as every call finds it.
Pattern initialMemory(const Module &module);

std::vector<Type> resultTypes(const Module &module, FunctionId function);
/// The size of an image that holds these values in order.
uint32_t imageSize(std::span<const Type> types);

/// Little-endian, and at most 16 bytes.
Bits readBits(std::span<const uint8_t> image, uint32_t position, uint32_t size);
void writeBits(std::span<uint8_t> image, uint32_t position, uint32_t size, Bits bits);

} // namespace lockstep::oracle
