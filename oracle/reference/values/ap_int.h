#pragma once

#include "oracle/reference/values/value.h"
#include "oracle/reference/values/value_type.h"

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

/// One field of each limb of an integer, put together.
inline llvm::APInt joinLimbs(const Lane *limbs, unsigned width, Bits Lane::*field = &Lane::bits) {
  llvm::APInt value(width, 0);
  for (unsigned start = 0; start < width; start += kLimbBits) {
    value.insertBits(toApInt(limbs[start / kLimbBits].*field, std::min(kLimbBits, width - start)),
                     start);
  }
  return value;
}

inline void splitIntoLimbs(const llvm::APInt &value, Lane *limbs, Bits Lane::*field = &Lane::bits) {
  const unsigned width = value.getBitWidth();
  for (unsigned start = 0; start < width; start += kLimbBits) {
    limbs[start / kLimbBits].*field =
        toBits(value.extractBits(std::min(kLimbBits, width - start), start));
  }
}

} // namespace lockstep::oracle
