#include "backend/x64/sysv/places.h"

#include "backend/ir/bits.h"

#include <algorithm>

namespace lockstep::x64 {

ArgumentPlace ArgumentPlaces::next(const Param &param) {
  if (param.passing == Passing::ByValue) {
    // As in LLVM, even an empty object takes a word.
    return onStack(std::max(param.size, kQword), std::max<uint64_t>(param.alignment, kQword));
  }
  if (isInVectorRegister(param.type)) {
    if (vectorCount_ < kVectorArguments.size()) {
      return {kVectorArguments[vectorCount_++]};
    }
  } else if (generalCount_ < kGeneralArguments.size()) {
    return {kGeneralArguments[generalCount_++]};
  }
  const uint64_t size = param.type.isVector() ? kVectorSize : kQword;
  return onStack(size, size);
}

ArgumentPlace ArgumentPlaces::onStack(uint64_t size, uint64_t alignment) {
  const uint64_t offset = ir::alignUp(stackBytes_, alignment);
  stackBytes_ = offset + ir::alignUp(size, kQword);
  stackAlignment_ = std::max(stackAlignment_, alignment);
  return {.offset = offset};
}

} // namespace lockstep::x64
