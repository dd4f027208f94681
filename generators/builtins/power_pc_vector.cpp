#include "generators/builtins/builtin.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace lockstep::generators::builtins {
namespace {

constexpr unsigned kRegisterBytes = 16;
constexpr unsigned kWordBytes = 4;
constexpr unsigned kLastWordOffset = kRegisterBytes - kWordBytes;
constexpr unsigned kLastDoublewordOffset = kRegisterBytes / 2;
constexpr Type kBytes = Type::vector(kI8, kRegisterBytes);
constexpr Type kWords = Type::vector(kI32, 4);
constexpr Type kDoublewords = Type::vector(kI64, 2);
constexpr Type kQuadword = Type::vector(kI128, 1);

enum class Wanted : uint8_t { Sum, Carry };

/// a + b + c, or a + ~b + c. Without a third operand, c is 0 for adding and 1 for subtracting.
template <bool Subtracts, Wanted Part> Value lowerQuadword(const Use &use) {
  Builder &b = use.b;
  if (use.operands.size() == 2 && Part == Wanted::Sum) {
    return b.emit(Subtracts ? Op::Sub : Op::Add, use.operands);
  }
  const Value carryIn =
      use.operands.size() == 2 ? use.integer(Subtracts ? 1 : 0) : b.bitAnd(use[2], use.integer(1));
  const auto [partial, firstCarry] = b.uaddOverflow(use[0], Subtracts ? b.bitNot(use[1]) : use[1]);
  const auto [sum, secondCarry] = b.uaddOverflow(partial, carryIn);
  return Part == Wanted::Sum ? sum : b.zext(b.bitOr(firstCarry, secondCarry), use.result);
}

template <bool Subtracts, Wanted Part> Meaning quadword(const Inputs &in) {
  const Bits x = in.bits(0);
  const Bits y = Subtracts ? ~in.bits(1) : in.bits(1);
  const bool carryIn = in.operands.size() == 2 ? Subtracts : in.bits(2) % 2 != 0;
  if (Part == Wanted::Sum) {
    return x + y + (carryIn ? 1 : 0);
  }
  const Bits room = ~x;
  return y > room || (carryIn && y == room);
}

/// `count` bytes of `source`, from `from` on, in place of those of `target` from `offset` on.
Value replaceBytes(Builder &b, Value target, unsigned offset, Value source, unsigned from,
                   unsigned count) {
  std::array<uint8_t, kRegisterBytes> mask{};
  std::iota(mask.begin(), mask.end(), 0);
  std::iota(mask.begin() + offset, mask.begin() + offset + count, kRegisterBytes + from);
  return b.shuffle(target, source, mask);
}

/// The immediate is a byte offset from the high end.
Value lowerInsertAtByte(const Use &use) {
  const unsigned size = use.type(1).storeSize();
  const Value source = use.b.bitcast(use.b.zext(use[1], kI128), kBytes);
  return replaceBytes(use.b, use[0], kRegisterBytes - size - use.immediate, source, 0, size);
}
Meaning insertAtByte(const Inputs &in) {
  const unsigned size = in.type(1).storeSize();
  const unsigned fromItsTop = kRegisterBytes - 1 - in.lane - in.immediate;
  return fromItsTop < size ? in.bits(1) >> ((size - 1 - fromItsTop) * kBitsPerByte) : in.bits(0);
}

Value lowerInsertAtLane(const Use &use) {
  return use.b.insertElement(use[0], use[1], use.b.integer(kI32, use.immediate));
}
Meaning insertAtLane(const Inputs &in) { return in.bits(in.lane == in.immediate ? 1 : 0); }

/// (destination, source). It writes word 2 of the source.
Value lowerInsertWord(const Use &use) {
  return replaceBytes(use.b, use[0], std::min(use.immediate, kLastWordOffset),
                      use.b.bitcast(use[1], kBytes), 2 * kWordBytes, kWordBytes);
}
Meaning insertWord(const Inputs &in) {
  const unsigned within = in.lane - std::min(in.immediate, kLastWordOffset);
  return within < kWordBytes ? in.bits(1, 2) >> (within * kBitsPerByte) : in.bits(0);
}

Value lowerExtractWord(const Use &use) {
  const Value count = use.b.integer(kI128, std::min(use.immediate, kLastWordOffset) * kBitsPerByte);
  return use.b.zext(use.b.trunc(use.b.lshr(use.b.bitcast(use[0], kI128), count), kI32), kI64);
}
Meaning extractWord(const Inputs &in) {
  Bits word = 0;
  for (unsigned byte = 0; byte < kWordBytes; ++byte) {
    word |= in.bits(0, std::min(in.immediate, kLastWordOffset) + byte) << (byte * kBitsPerByte);
  }
  return word;
}

Value lowerPermuteDoublewords(const Use &use) {
  const std::array mask{static_cast<uint8_t>(use.immediate / 2),
                        static_cast<uint8_t>(2 + use.immediate % 2)};
  return use.b.shuffle(use[0], use[1], mask);
}
Meaning permuteDoublewords(const Inputs &in) {
  return in.lane == 0 ? in.bits(0, in.immediate >> 1U) : in.bits(1, in.immediate & 1U);
}

Value lowerShiftWords(const Use &use) {
  std::array<uint8_t, kWords.lanes()> mask{};
  for (unsigned lane = 0; lane < mask.size(); ++lane) {
    mask[lane] = (2 * mask.size() + lane - use.immediate) % (2 * mask.size());
  }
  return use.b.shuffle(use[0], use[1], mask);
}
Meaning shiftWords(const Inputs &in) {
  return in.lane >= in.immediate ? in.bits(0, in.lane - in.immediate)
                                 : in.bits(1, kWords.lanes() + in.lane - in.immediate);
}

/// The first operand, and index 0, are the high half.
Value lowerPack(const Use &use) {
  const Value low = use.b.splat(use[1], 2);
  return use.b.bitcast(use.b.insertElement(low, use[0], use.b.integer(kI32, 1)), kQuadword);
}
Meaning pack(const Inputs &in) { return in.bits(0) << kI64.bits() | in.bits(1); }

Value lowerUnpack(const Use &use) {
  return use.lane(use.b.bitcast(use[0], kDoublewords), 1 - use.immediate);
}
Meaning unpack(const Inputs &in) {
  return in.immediate == 0 ? in.bits(0) >> kI64.bits() : in.bits(0);
}

template <bool Subtracts, Wanted Part> Builtin quadwordRow(std::string_view name, size_t operands) {
  return {name, sameTypes({kQuadword}, operands), lowerQuadword<Subtracts, Part>,
          quadword<Subtracts, Part>};
}

} // namespace

std::vector<Builtin> powerPcVectorBuiltins() {
  return {
      quadwordRow<false, Wanted::Sum>("ppc.vadduqm", 2),
      quadwordRow<true, Wanted::Sum>("ppc.vsubuqm", 2),
      quadwordRow<false, Wanted::Carry>("ppc.vaddcuq_c", 2),
      quadwordRow<true, Wanted::Carry>("ppc.vsubcuq_c", 2),
      quadwordRow<false, Wanted::Sum>("ppc.vaddeuqm_c", 3),
      quadwordRow<true, Wanted::Sum>("ppc.vsubeuqm_c", 3),
      quadwordRow<false, Wanted::Carry>("ppc.vaddecuq_c", 3),
      quadwordRow<true, Wanted::Carry>("ppc.vsubecuq_c", 3),
      {"ppc.vinsw",
       {{kBytes, {kBytes, kI32}}},
       lowerInsertAtByte,
       insertAtByte,
       kLastWordOffset + 1},
      {"ppc.vinsd",
       {{kBytes, {kBytes, kI64}}},
       lowerInsertAtByte,
       insertAtByte,
       kLastDoublewordOffset + 1},
      {"ppc.vinsw_elt", {{kWords, {kWords, kI32}}}, lowerInsertAtLane, insertAtLane, 4},
      {"ppc.vinsd_elt", {{kDoublewords, {kDoublewords, kI64}}}, lowerInsertAtLane, insertAtLane, 2},
      {"ppc.insertword", {{kBytes, {kBytes, kWords}}}, lowerInsertWord, insertWord, kRegisterBytes},
      {"ppc.extractuword", {{kI64, {kBytes}}}, lowerExtractWord, extractWord, kRegisterBytes},
      {"ppc.xxpermdi", sameTypes({kDoublewords}, 2), lowerPermuteDoublewords, permuteDoublewords,
       4},
      {"ppc.xxsldwi", sameTypes({kWords}, 2), lowerShiftWords, shiftWords, 4},
      {"ppc.pack_vector_int128", {{kQuadword, {kI64, kI64}}}, lowerPack, pack},
      {"ppc.unpack_vector_int128", {{kI64, {kQuadword}}}, lowerUnpack, unpack, 2},
  };
}

} // namespace lockstep::generators::builtins
