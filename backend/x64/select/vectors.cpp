#include "backend/ir/bits.h"
#include "backend/x64/select/selector.h"
#include "backend/x64/select/vector_ops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

// Lane-wise arithmetic on 128-bit integer vectors, and comparisons that yield masks.
namespace lockstep::x64 {
namespace {

using enum Opcode;

constexpr int64_t kDwordBits = 32;
constexpr uint64_t kByteMask = 0xff;
// Orders of the 32-bit lanes, named by what they do to each 64-bit lane.
constexpr uint8_t kBothLow = laneOrder(0, 0, 2, 2);
constexpr uint8_t kBothHigh = laneOrder(1, 1, 3, 3);
constexpr uint8_t kExchanged = laneOrder(1, 0, 3, 2);

/// The immediate of `cmpps`.
enum class FloatTest : uint8_t { Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord };

unsigned laneSizeOf(Type type) { return type.element().storeSize(); }

} // namespace

VReg Selector::selectVector() {
  const Op op = body_.op(current_);
  const std::optional<Opcode> opcode = packedOpcode(op, laneSizeOf(body_.type(current_)), cpu_);
  if (opcode && op == Op::Abs) {
    return compute(*opcode, kVectorSize, {reg(operand(0))});
  }
  if (opcode) {
    const auto [left, right] = commutedOperands(kVectorSize);
    return packed(*opcode, reg(left), regOrMemory(right, kVectorSize));
  }
  switch (op) {
  case Op::Mul:
    return selectVectorMultiply();
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
    return selectVectorMinMax();
  case Op::Abs:
    return selectVectorAbs();
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return selectVectorShift();
  case Op::ICmp:
    return selectVectorCompare();
  case Op::FCmp:
    return selectVectorFloatCompare();
  default:
    return {};
  }
}

VReg Selector::packed(Opcode opcode, VReg left, const Argument &right) {
  return compute(opcode, kVectorSize, {left, right});
}

VReg Selector::inverted(VReg vector) { return packed(Pxor, vector, vectorConstant(~Bits{0})); }

VReg Selector::blend(VReg mask, VReg chosen, VReg otherwise) {
  const VReg kept = packed(Pand, chosen, mask);
  return packed(Por, kept, packed(Pandn, mask, otherwise));
}

VReg Selector::equalLanes(unsigned laneSize, VReg left, VReg right) {
  if (laneSize == kQword && cpu_ < levelOf(Pcmpeqq)) {
    const VReg halves = packed(Pcmpeqd, left, right);
    return packed(Pand, packed(Pshufd, halves, kExchanged), halves);
  }
  constexpr std::array kOpcodes{Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq};
  return packed(kOpcodes[std::countr_zero(laneSize)], left, right);
}

VReg Selector::greaterLanes(unsigned laneSize, bool isSigned, VReg left, VReg right) {
  // SSE compares as signed, and flipping the sign bits turns that into unsigned.
  const bool byHalves = laneSize == kQword && cpu_ < levelOf(Pcmpgtq);
  const Bits flipped = (isSigned ? 0 : ir::signBit(laneSize * kBitsPerByte)) |
                       (byHalves ? ir::signBit(kDwordBits) : 0);
  if (flipped != 0) {
    const VReg bias = splatConstant(laneSize, static_cast<uint64_t>(flipped));
    left = packed(Pxor, left, bias);
    right = packed(Pxor, right, bias);
  }
  if (!byHalves) {
    constexpr std::array kOpcodes{Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq};
    return packed(kOpcodes[std::countr_zero(laneSize)], left, right);
  }
  const VReg greater = packed(Pcmpgtd, left, right);
  const VReg highEqual = packed(Pshufd, packed(Pcmpeqd, left, right), kBothHigh);
  const VReg byLow = packed(Pand, highEqual, packed(Pshufd, greater, kBothLow));
  return packed(Por, byLow, packed(Pshufd, greater, kBothHigh));
}

VReg Selector::selectVectorCompare() {
  const unsigned laneSize = laneSizeOf(body_.type(operand(0)));
  Predicate predicate = body_.details(current_).predicate;
  VReg left = reg(operand(0));
  VReg right = reg(operand(1));
  using enum Predicate;
  const bool negated = predicate == Ne || predicate == Ule || predicate == Uge ||
                       predicate == Sle || predicate == Sge;
  predicate = negated ? ir::inverted(predicate) : predicate;
  if (predicate == Ult || predicate == Slt) {
    std::swap(left, right);
  }
  const VReg mask = predicate == Eq ? equalLanes(laneSize, left, right)
                                    : greaterLanes(laneSize, ir::isSigned(predicate), left, right);
  return negated ? inverted(mask) : mask;
}

VReg Selector::selectVectorFloatCompare() {
  const Opcode opcode = body_.type(operand(0)).element() == kF64 ? Cmppd : Cmpps;
  const auto test = [&](FloatTest which, bool swapped = false) {
    return compute(
        opcode, kVectorSize,
        {reg(operand(swapped ? 1 : 0)), reg(operand(swapped ? 0 : 1)), std::to_underlying(which)});
  };
  const auto both = [&](Opcode combine, FloatTest first, FloatTest second) {
    const VReg mask = test(first);
    return packed(combine, mask, test(second));
  };
  const Predicate predicate = body_.details(current_).predicate;
  switch (predicate) {
  case Predicate::FOeq:
    return test(FloatTest::Oeq);
  case Predicate::FUne:
    return test(FloatTest::Une);
  case Predicate::FOlt:
  case Predicate::FOgt:
    return test(FloatTest::Olt, predicate == Predicate::FOgt);
  case Predicate::FOle:
  case Predicate::FOge:
    return test(FloatTest::Ole, predicate == Predicate::FOge);
  case Predicate::FUge:
  case Predicate::FUle:
    return test(FloatTest::Uge, predicate == Predicate::FUle);
  case Predicate::FUgt:
  case Predicate::FUlt:
    return test(FloatTest::Ugt, predicate == Predicate::FUlt);
  case Predicate::FOrd:
    return test(FloatTest::Ord);
  case Predicate::FUno:
    return test(FloatTest::Uno);
  case Predicate::FOne:
    return both(Andps, FloatTest::Ord, FloatTest::Une);
  case Predicate::FUeq:
    return both(Orps, FloatTest::Uno, FloatTest::Oeq);
  default:
    return vectorConstant(predicate == Predicate::FTrue ? ~Bits{0} : 0);
  }
}

VReg Selector::selectVectorMinMax() {
  const Op op = body_.op(current_);
  const VReg left = reg(operand(0));
  const VReg right = reg(operand(1));
  const VReg greater =
      greaterLanes(laneSizeOf(body_.type(current_)), op == Op::SMin || op == Op::SMax, left, right);
  return op == Op::SMax || op == Op::UMax ? blend(greater, left, right)
                                          : blend(greater, right, left);
}

VReg Selector::selectVectorAbs() {
  const unsigned laneSize = laneSizeOf(body_.type(current_));
  const VReg vector = reg(operand(0));
  const VReg negative = laneSize == kQword
                            ? packed(Pshufd, packed(Psrad, vector, kDwordBits - 1), kBothHigh)
                            : greaterLanes(laneSize, true, vectorConstant(0), vector);
  return packed(*packedOpcode(Op::Sub, laneSize, cpu_), packed(Pxor, vector, negative), negative);
}

/// For lanes that have no multiplication of their own, from those of another size.
VReg Selector::selectVectorMultiply() {
  const unsigned laneSize = laneSizeOf(body_.type(current_));
  const VReg left = reg(operand(0));
  const VReg right = reg(operand(1));
  if (laneSize == kByte) {
    const VReg even = packed(Pand, packed(Pmullw, left, right), splatConstant(kWord, kByteMask));
    const VReg oddLeft = packed(Psrlw, left, kBitsPerByte);
    const VReg oddRight = packed(Pand, right, splatConstant(kWord, ~kByteMask));
    return packed(Por, even, packed(Pmullw, oddLeft, oddRight));
  }
  const VReg highLeft = packed(Pshufd, left, kBothHigh);
  const VReg highRight = packed(Pshufd, right, kBothHigh);
  const VReg low = packed(Pmuludq, left, right);
  if (laneSize == kDword) {
    const VReg high = packed(Pmuludq, highLeft, highRight);
    const VReg sorted = compute(Shufps, kVectorSize, {low, high, laneOrder(0, 2, 0, 2)});
    return packed(Pshufd, sorted, laneOrder(0, 2, 1, 3));
  }
  const VReg firstCross = packed(Pmuludq, highLeft, right);
  const VReg crosses = packed(Paddq, firstCross, packed(Pmuludq, highRight, left));
  return packed(Paddq, low, packed(Psllq, crosses, kDwordBits));
}

VReg Selector::selectVectorShift() {
  const Op op = body_.op(current_);
  const unsigned laneSize = laneSizeOf(body_.type(current_));
  const Value count = operand(1);
  if (const std::optional<uint64_t> constant = uniformConstant(body_, count)) {
    const auto bits = static_cast<unsigned>(*constant % (laneSize * kBitsPerByte));
    return laneSize == kByte ? shiftBytes(op, reg(operand(0)), bits)
                             : shiftLanes(op, laneSize, reg(operand(0)), bits);
  }
  if (const std::optional<Opcode> opcode = laneShiftOpcode(op, laneSize, cpu_)) {
    return packed(*opcode, reg(operand(0)), reg(count));
  }
  if (body_.op(count) != Op::Splat || laneSize == kByte) {
    return {};
  }
  const VReg bits = compute(ToVector, kDword, {extended(body_.operand(count, 0), false)});
  return shiftLanes(op, laneSize, reg(operand(0)), bits);
}

VReg Selector::shiftLanes(Op op, unsigned laneSize, VReg vector, const Argument &count) {
  if (op == Op::AShr && laneSize == kQword) {
    const VReg sign = splatConstant(kQword, static_cast<uint64_t>(ir::signBit(2 * kDwordBits)));
    const VReg shiftedSign = packed(Psrlq, sign, count);
    return packed(Psubq, packed(Pxor, packed(Psrlq, vector, count), shiftedSign), shiftedSign);
  }
  constexpr std::array kLeft{Psllw, Pslld, Psllq};
  constexpr std::array kRight{Psrlw, Psrld, Psrlq};
  constexpr std::array kArithmetic{Psraw, Psrad};
  const size_t index = std::countr_zero(laneSize) - 1;
  if (op == Op::AShr) {
    return packed(kArithmetic[index], vector, count);
  }
  return packed(op == Op::Shl ? kLeft[index] : kRight[index], vector, count);
}

/// As 16-bit lanes, without the bits that cross from one byte to the next.
VReg Selector::shiftBytes(Op op, VReg vector, unsigned count) {
  if (op == Op::Shl) {
    return packed(Pand, packed(Psllw, vector, count), splatConstant(kByte, kByteMask << count));
  }
  const VReg shifted =
      packed(Pand, packed(Psrlw, vector, count), splatConstant(kByte, kByteMask >> count));
  if (op == Op::LShr) {
    return shifted;
  }
  const VReg sign = splatConstant(kByte, static_cast<uint64_t>(ir::signBit(kBitsPerByte - count)));
  return packed(Psubb, packed(Pxor, shifted, sign), sign);
}

} // namespace lockstep::x64
