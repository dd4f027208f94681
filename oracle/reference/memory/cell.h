#pragma once

#include "oracle/reference/values/value.h"

#include <cstdint>
#include <utility>

namespace lockstep::oracle {

/// What the reference knows of one byte of memory: data, or one byte of an address.
///
/// Some facts hold only of a whole stored value. Each of its cells then carries the fact and its
/// own place in the value, so copies keep the fact, and a load finds it only if the run is
/// unbroken.
class Cell {
public:
  static constexpr unsigned kObjectBits = 30;
  /// Places within a value that is larger count round.
  static constexpr unsigned kPlaceBits = 6;
  static constexpr unsigned kOffsetBits = 29;
  /// Set in the holder of an address that is seen through a view, whose number the rest then is.
  static constexpr uint32_t kIsView = 1U << kObjectBits;

  /// A fact about the value that a data cell is part of.
  struct Mark {
    enum class Kind : uint8_t { None, OddWidth, SetBelow, Nan };

    Kind kind = Kind::None;
    /// Of a lane. For `OddWidth`, these two are the type that was stored.
    uint8_t bits = 0;
    /// The number of lanes, or `Lane::setBelow`.
    uint8_t detail = 0;
    /// Tells stores apart, as halves of two NaNs need not make a NaN.
    uint16_t serial = 0;

    bool operator==(const Mark &) const = default;
  };

  constexpr Cell() = default;

  static constexpr Cell exact(uint8_t bits) { return Cell(bits); }
  static constexpr Cell data(uint8_t bits, uint8_t unspecified, Doubt doubt) {
    return Cell(bits | kUnspecified.of(unspecified) |
                (unspecified != 0 ? kDoubt.of(static_cast<uint64_t>(doubt)) : 0));
  }
  static constexpr Cell unknown(Doubt doubt) { return data(0, UINT8_MAX, doubt); }
  static constexpr Cell poison(Doubt doubt) { return Cell(unknown(doubt).word_ | kPoison.of(1)); }
  /// A byte that `bind` has lent. No store makes this.
  static constexpr Cell lent() { return Cell(kPoison.of(1)); }

  static constexpr bool holdsOffset(int64_t offset) {
    constexpr int64_t kLimit = int64_t{1} << (kOffsetBits - 1);
    return offset >= -kLimit && offset < kLimit;
  }
  static constexpr Cell address(uint32_t holder, int64_t offset, unsigned place) {
    return Cell(kIsAddress.of(1) | kHolder.of(holder) | kOffset.of(static_cast<uint64_t>(offset)) |
                kAddressPlace.of(place));
  }

  constexpr Cell marked(Mark mark, unsigned place) const {
    return Cell(word_ | kPlace.of(place) | kMarkKind.of(static_cast<uint64_t>(mark.kind)) |
                kMarkBits.of(mark.bits) | kMarkDetail.of(mark.detail) | kSerial.of(mark.serial));
  }

  constexpr bool isAddress() const { return kIsAddress.in(word_) != 0; }
  /// Data, fully specified, and with no mark.
  constexpr bool isPlain() const { return word_ <= UINT8_MAX; }
  constexpr bool operator==(const Cell &) const = default;
  /// Plain exactly if both are.
  constexpr Cell operator|(Cell other) const { return Cell(word_ | other.word_); }

  // Of data.
  constexpr uint8_t bits() const { return static_cast<uint8_t>(word_); }
  constexpr uint8_t unspecified() const { return static_cast<uint8_t>(kUnspecified.in(word_)); }
  constexpr bool isPoison() const { return kPoison.in(word_) != 0; }
  constexpr Doubt doubt() const { return static_cast<Doubt>(kDoubt.in(word_)); }
  constexpr unsigned place() const { return static_cast<unsigned>(kPlace.in(word_)); }
  constexpr Mark mark() const {
    return {static_cast<Mark::Kind>(kMarkKind.in(word_)), static_cast<uint8_t>(kMarkBits.in(word_)),
            static_cast<uint8_t>(kMarkDetail.in(word_)), static_cast<uint16_t>(kSerial.in(word_))};
  }

  // Of a byte of an address.
  constexpr uint32_t holder() const { return static_cast<uint32_t>(kHolder.in(word_)); }
  constexpr int64_t offset() const {
    return static_cast<int64_t>(word_ << (64 - kOffsetBits)) >> (64 - kOffsetBits);
  }
  constexpr unsigned addressPlace() const { return static_cast<unsigned>(kAddressPlace.in(word_)); }

private:
  template <unsigned Start, unsigned Size> struct Field {
    static constexpr unsigned kEnd = Start + Size;
    static constexpr uint64_t kMask = (uint64_t{1} << Size) - 1;

    static constexpr uint64_t of(uint64_t value) { return (value & kMask) << Start; }
    static constexpr uint64_t in(uint64_t word) { return (word >> Start) & kMask; }
  };

  static constexpr unsigned kDoubtBits = 5;

  static constexpr Field<8, 8> kUnspecified{};
  static constexpr Field<kUnspecified.kEnd, 1> kPoison{};
  static constexpr Field<kPoison.kEnd, kDoubtBits> kDoubt{};
  static constexpr Field<kDoubt.kEnd, kPlaceBits> kPlace{};
  static constexpr Field<kPlace.kEnd, 2> kMarkKind{};
  static constexpr Field<kMarkKind.kEnd, 8> kMarkBits{};
  static constexpr Field<kMarkBits.kEnd, 8> kMarkDetail{};
  static constexpr Field<kMarkDetail.kEnd, 16> kSerial{};

  static constexpr Field<0, kOffsetBits> kOffset{};
  static constexpr Field<kOffset.kEnd, kObjectBits + 1> kHolder{};
  static constexpr Field<kHolder.kEnd, 3> kAddressPlace{};
  static constexpr Field<kAddressPlace.kEnd, 1> kIsAddress{};
  static_assert(std::to_underlying(Doubt::EndedVaList) < 1U << kDoubtBits);
  static_assert(kSerial.kEnd < kIsAddress.kEnd && kIsAddress.kEnd == 64);

  constexpr explicit Cell(uint64_t word) : word_(word) {}

  uint64_t word_ = 0;
};

} // namespace lockstep::oracle
