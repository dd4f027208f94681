#pragma once

#include <lockstep/module.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Results, memory and snapshots are all byte images, so that one comparison serves them all.
// Results and snapshots are their values in order, each in `ir::unpackedSize` bytes. Memory is the
// globals that are not constant, in order and without gaps.
namespace lockstep::oracle {

using Bytes = std::vector<uint8_t>;

/// The handler for guards and exit calls. It records the exit, and returns the exit number.
inline constexpr std::string_view kExitHandler = "lockstep.exit";
/// A stub records a call of itself as an exit: this number plus its function's id.
inline constexpr uint32_t kFirstStubExit = 0x7000'0000;

/// A guard that was taken, an exit call, or a call of a stub.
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
  /// Empty, or as long as `bytes`: the bits that are not compared because they are poison. It is
  /// for comparing two runs of the reference, and no part of what the pattern matches.
  Bytes poison;
  /// Those pointers, where they take four bytes of memory. Run lines cannot state them, and
  /// `withPointersAsBytes` makes them a part of what is matched.
  std::vector<Relocation> narrowPointers;

  bool operator==(const Pattern &other) const {
    return bytes == other.bytes && compared == other.compared && nans == other.nans &&
           pointers == other.pointers && narrowPointers == other.narrowPointers;
  }
};

/// The outcomes that are right. The reference fills every part; a run line may leave some out.
struct Expectation {
  std::optional<Pattern> results;
  std::optional<Pattern> memory;
  std::optional<std::string> output;
  std::optional<std::vector<Exit<Pattern>>> exits;

  bool operator==(const Expectation &) const = default;
};

/// Where an artifact put a module's globals and functions, by id. One that the compiler was free to
/// change or remove has 0.
struct Addresses {
  std::vector<uint64_t> globals;
  std::vector<uint64_t> functions;
  /// The bits that a pointer has.
  uint64_t mask = UINT64_MAX;

  uint64_t of(const Address &address) const {
    const uint64_t base =
        address.global ? globals[address.global.index] : functions[address.function.index];
    return (base + static_cast<uint64_t>(address.offset)) & mask;
  }
};

} // namespace lockstep::oracle
