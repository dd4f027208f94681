#pragma once

#include <lockstep/module.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Results, memory and snapshots are all byte images, so that one comparison serves them all.
// Results and snapshots are their values in order, each in `ir::unpackedSize` bytes. Memory is the
// globals that are not constant, in order and without gaps.
namespace lockstep::oracle {

using Bytes = std::vector<uint8_t>;

/// A guard that was taken, or an exit call.
template <typename Image> struct Exit {
  uint32_t number = 0;
  Image snapshot;
  /// How much output came before it.
  uint32_t outputSize = 0;

  bool operator==(const Exit &) const = default;
};

/// What an engine observed in one call.
struct Outcome {
  Bytes results;
  Bytes memory;
  /// What the host functions printed. It is one stream, as a compiler may turn printf into puts.
  std::string output;
  std::vector<Exit<Bytes>> exits;
  /// Empty, or how the code broke the calling convention, such as "rbx was not preserved".
  std::string conventionFault;
};

/// A float that must be a NaN, with any sign and payload.
struct AnyNan {
  uint32_t position = 0;
  Type type;

  bool operator==(const AnyNan &) const = default;
};

/// The images that are right. Bits that are not compared are zero, NaNs and pointers are in order
/// of position, and the padding of results and snapshots is compared with zero.
struct Pattern {
  Bytes bytes;
  /// As long as `bytes`: the bits that are compared. Clear under each NaN and pointer.
  Bytes compared;
  std::vector<AnyNan> nans;
  /// Pointers to globals and functions. Those to anything else are not compared.
  std::vector<Relocation> pointers;

  bool operator==(const Pattern &) const = default;
};

/// The outcomes that are right. The reference fills every part; a run line may leave some out.
struct Expectation {
  std::optional<Pattern> results;
  std::optional<Pattern> memory;
  std::optional<std::string> output;
  std::optional<std::vector<Exit<Pattern>>> exits;

  bool operator==(const Expectation &) const = default;
};

/// Where an artifact put a module's globals and functions, by id.
struct Addresses {
  std::vector<uint64_t> globals;
  std::vector<uint64_t> functions;

  uint64_t of(const Address &address) const {
    const uint64_t base =
        address.global ? globals[address.global.index] : functions[address.function.index];
    return base + static_cast<uint64_t>(address.offset);
  }
};

} // namespace lockstep::oracle
