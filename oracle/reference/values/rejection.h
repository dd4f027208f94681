#pragma once

#include <lockstep/op.h>

#include <cstdint>
#include <optional>
#include <string>

namespace lockstep::oracle {

inline constexpr uint64_t kMebibyte = uint64_t{1024} * 1024;

struct ReferenceLimits {
  /// Room for ten million tail calls, yet an endless loop is refused within seconds.
  static constexpr uint64_t kDefaultSteps = 200'000'000;
  static constexpr uint32_t kDefaultCallDepth = 20'000;

  /// Instructions in one call. Allocating, copying or scanning 32 bytes counts as one more.
  uint64_t steps = kDefaultSteps;
  /// Nested calls, and the stack that they ask for. Engines run on a stack that holds both.
  uint32_t callDepth = kDefaultCallDepth;
  uint64_t stackBytes = 16 * kMebibyte;
  /// For the heap, and again for the globals. The reference needs 8 bytes for each.
  uint64_t heapBytes = 64 * kMebibyte;
  uint64_t outputBytes = 16 * kMebibyte;
};

/// Bytes of a global that it does not have.
struct OutsideAccess {
  GlobalId global;
  int64_t offset = 0;
  uint64_t size = 0;
};

/// Why a call has no right result.
struct Rejection {
  enum class Kind : uint8_t {
    Undefined,
    LimitExceeded,
    Unsupported ///< it reaches something to which the reference gives no meaning
  };
  Kind kind = Kind::Undefined;
  /// Names the cause, the instruction and its function.
  std::string message;
  /// The instruction's source line, or 0.
  uint32_t line = 0;
  /// The call came back to a state that it had been in, so no limit would do.
  bool endless = false;
  std::optional<OutsideAccess> outside;
};

} // namespace lockstep::oracle
