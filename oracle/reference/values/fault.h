#pragma once

#include "oracle/reference/values/value.h"

#include <cstdint>
#include <expected>
#include <string_view>

namespace lockstep::oracle {

/// Why execution stops. It is cheap to pass up, and becomes a `Rejection` only at the top.
struct Fault {
  enum class Kind : uint8_t {
    Undefined,
    Poison,      ///< `text` names a value that is poison
    Unspecified, ///< `text` names a value that has unspecified bits
    Limit,
    Endless,
    Unsupported
  };

  Kind kind = Kind::Undefined;
  Doubt doubt = Doubt::None;
  /// The object that was misused, or 0, and where in it.
  uint32_t object = 0;
  int64_t offset = 0;
  /// Of an access that is out of bounds.
  uint64_t size = 0;
  std::string_view text;
};

template <typename T = void> using Checked = std::expected<T, Fault>;

inline std::unexpected<Fault> undefined(std::string_view text) {
  return std::unexpected(Fault{.text = text});
}

inline std::unexpected<Fault> undefinedAt(std::string_view text, const Lane &pointer) {
  return std::unexpected(
      Fault{.object = pointer.object, .offset = static_cast<int64_t>(pointer.bits), .text = text});
}

inline std::unexpected<Fault> beyondLimit(std::string_view text) {
  return std::unexpected(Fault{.kind = Fault::Kind::Limit, .text = text});
}

inline std::unexpected<Fault> unsupported(std::string_view text) {
  return std::unexpected(Fault{.kind = Fault::Kind::Unsupported, .text = text});
}

/// `subject` is what the lane was wanted for, such as "the condition".
inline std::unexpected<Fault> inexact(std::string_view subject, const Lane &lane) {
  return std::unexpected(Fault{.kind = lane.poison ? Fault::Kind::Poison : Fault::Kind::Unspecified,
                               .doubt = lane.object != 0 ? Doubt::Address : lane.doubt,
                               .text = subject});
}

/// Of a lane of at most 64 bits.
inline Checked<uint64_t> exactly(std::string_view subject, const Lane &lane) {
  if (!lane.isExact()) [[unlikely]] {
    return inexact(subject, lane);
  }
  return static_cast<uint64_t>(lane.bits);
}

} // namespace lockstep::oracle
