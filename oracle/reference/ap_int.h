#pragma once

#include <lockstep/type.h>

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

#include <array>
#include <cstdint>

namespace lockstep::oracle {

inline llvm::APInt toApInt(Bits bits, unsigned width) {
  const std::array words{static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64U)};
  return width <= 64 ? llvm::APInt(width, words[0]) : llvm::APInt(width, words);
}

inline Bits toBits(const llvm::APInt &value) {
  const uint64_t *words = value.getRawData();
  return value.getNumWords() == 1 ? words[0] : Bits{words[1]} << 64U | words[0];
}

} // namespace lockstep::oracle
