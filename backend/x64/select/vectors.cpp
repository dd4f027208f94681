#include "backend/ir/bits.h"
#include "backend/x64/select/topics.h"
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

VReg inverted(Selection &out, VReg vector) {
  return out.packed(Pxor, vector, out.vectorConstant(~Bits{0}));
}

VReg equalLanes(Selection &out, unsigned laneSize, VReg left, VReg right) {
  if (laneSize == kQword && out.cpu < levelOf(Pcmpeqq)) {
    const VReg halves = out.packed(Pcmpeqd, left, right);
    return out.packed(Pand, out.packed(Pshufd, halves, kExchanged), halves);
  }
  constexpr std::array kOpcodes{Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq};
  return out.packed(kOpcodes[std::countr_zero(laneSize)], left, right);
}

VReg greaterLanes(Selection &out, unsigned laneSize, bool isSigned, VReg left, VReg right) {
  // SSE compares as signed, and flipping the sign bits turns that into unsigned.
  const bool byHalves = laneSize == kQword && out.cpu < levelOf(Pcmpgtq);
  const Bits flipped = (isSigned ? 0 : ir::signBit(laneSize * kBitsPerByte)) |
                       (byHalves ? ir::signBit(kDwordBits) : 0);
  if (flipped != 0) {
    const VReg bias = out.splatConstant(laneSize, static_cast<uint64_t>(flipped));
    left = out.packed(Pxor, left, bias);
    right = out.packed(Pxor, right, bias);
  }
  if (!byHalves) {
    constexpr std::array kOpcodes{Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq};
    return out.packed(kOpcodes[std::countr_zero(laneSize)], left, right);
  }
  const VReg greater = out.packed(Pcmpgtd, left, right);
  const VReg highEqual = out.packed(Pshufd, out.packed(Pcmpeqd, left, right), kBothHigh);
  const VReg byLow = out.packed(Pand, highEqual, out.packed(Pshufd, greater, kBothLow));
  return out.packed(Por, byLow, out.packed(Pshufd, greater, kBothHigh));
}

VReg selectVectorCompare(Selection &out) {
  const unsigned laneSize = laneSizeOf(out.body.type(out.operand(0)));
  Predicate predicate = out.body.details(out.current).predicate;
  VReg left = out.reg(out.operand(0));
  VReg right = out.reg(out.operand(1));
  using enum Predicate;
  const bool negated = predicate == Ne || predicate == Ule || predicate == Uge ||
                       predicate == Sle || predicate == Sge;
  predicate = negated ? ir::inverted(predicate) : predicate;
  if (predicate == Ult || predicate == Slt) {
    std::swap(left, right);
  }
  const VReg mask = predicate == Eq
                        ? equalLanes(out, laneSize, left, right)
                        : greaterLanes(out, laneSize, ir::isSigned(predicate), left, right);
  return negated ? inverted(out, mask) : mask;
}

VReg selectVectorFloatCompare(Selection &out) {
  const Opcode opcode = out.body.type(out.operand(0)).element() == kF64 ? Cmppd : Cmpps;
  const auto test = [&](FloatTest which, bool swapped = false) {
    return out.compute(opcode, kVectorSize,
                       {out.reg(out.operand(swapped ? 1 : 0)),
                        out.reg(out.operand(swapped ? 0 : 1)), std::to_underlying(which)});
  };
  const auto both = [&](Opcode combine, FloatTest first, FloatTest second) {
    const VReg mask = test(first);
    return out.packed(combine, mask, test(second));
  };
  const Predicate predicate = out.body.details(out.current).predicate;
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
    return out.vectorConstant(predicate == Predicate::FTrue ? ~Bits{0} : 0);
  }
}

VReg selectVectorMinMax(Selection &out) {
  const Op op = out.body.op(out.current);
  const VReg left = out.reg(out.operand(0));
  const VReg right = out.reg(out.operand(1));
  const VReg greater = greaterLanes(out, laneSizeOf(out.body.type(out.current)),
                                    op == Op::SMin || op == Op::SMax, left, right);
  return op == Op::SMax || op == Op::UMax ? blend(out, greater, left, right)
                                          : blend(out, greater, right, left);
}

VReg selectVectorAbs(Selection &out) {
  const unsigned laneSize = laneSizeOf(out.body.type(out.current));
  const VReg vector = out.reg(out.operand(0));
  const VReg negative =
      laneSize == kQword ? out.packed(Pshufd, out.packed(Psrad, vector, kDwordBits - 1), kBothHigh)
                         : greaterLanes(out, laneSize, true, out.vectorConstant(0), vector);
  return out.packed(*packedOpcode(Op::Sub, laneSize, out.cpu), out.packed(Pxor, vector, negative),
                    negative);
}

/// For lanes that have no multiplication of their own, from those of another size.
VReg selectVectorMultiply(Selection &out) {
  const unsigned laneSize = laneSizeOf(out.body.type(out.current));
  const VReg left = out.reg(out.operand(0));
  const VReg right = out.reg(out.operand(1));
  if (laneSize == kByte) {
    const VReg even =
        out.packed(Pand, out.packed(Pmullw, left, right), out.splatConstant(kWord, kByteMask));
    const VReg oddLeft = out.packed(Psrlw, left, kBitsPerByte);
    const VReg oddRight = out.packed(Pand, right, out.splatConstant(kWord, ~kByteMask));
    return out.packed(Por, even, out.packed(Pmullw, oddLeft, oddRight));
  }
  const VReg highLeft = out.packed(Pshufd, left, kBothHigh);
  const VReg highRight = out.packed(Pshufd, right, kBothHigh);
  const VReg low = out.packed(Pmuludq, left, right);
  if (laneSize == kDword) {
    const VReg high = out.packed(Pmuludq, highLeft, highRight);
    const VReg sorted = out.compute(Shufps, kVectorSize, {low, high, laneOrder(0, 2, 0, 2)});
    return out.packed(Pshufd, sorted, laneOrder(0, 2, 1, 3));
  }
  const VReg firstCross = out.packed(Pmuludq, highLeft, right);
  const VReg crosses = out.packed(Paddq, firstCross, out.packed(Pmuludq, highRight, left));
  return out.packed(Paddq, low, out.packed(Psllq, crosses, kDwordBits));
}

VReg shiftLanes(Selection &out, Op op, unsigned laneSize, VReg vector, const Argument &count) {
  if (op == Op::AShr && laneSize == kQword) {
    const VReg sign = out.splatConstant(kQword, static_cast<uint64_t>(ir::signBit(2 * kDwordBits)));
    const VReg shiftedSign = out.packed(Psrlq, sign, count);
    return out.packed(Psubq, out.packed(Pxor, out.packed(Psrlq, vector, count), shiftedSign),
                      shiftedSign);
  }
  constexpr std::array kLeft{Psllw, Pslld, Psllq};
  constexpr std::array kRight{Psrlw, Psrld, Psrlq};
  constexpr std::array kArithmetic{Psraw, Psrad};
  const size_t index = std::countr_zero(laneSize) - 1;
  if (op == Op::AShr) {
    return out.packed(kArithmetic[index], vector, count);
  }
  return out.packed(op == Op::Shl ? kLeft[index] : kRight[index], vector, count);
}

/// As 16-bit lanes, without the bits that cross from one byte to the next.
VReg shiftBytes(Selection &out, Op op, VReg vector, unsigned count) {
  if (op == Op::Shl) {
    return out.packed(Pand, out.packed(Psllw, vector, count),
                      out.splatConstant(kByte, kByteMask << count));
  }
  const VReg shifted = out.packed(Pand, out.packed(Psrlw, vector, count),
                                  out.splatConstant(kByte, kByteMask >> count));
  if (op == Op::LShr) {
    return shifted;
  }
  const VReg sign =
      out.splatConstant(kByte, static_cast<uint64_t>(ir::signBit(kBitsPerByte - count)));
  return out.packed(Psubb, out.packed(Pxor, shifted, sign), sign);
}

VReg selectVectorShift(Selection &out) {
  const Op op = out.body.op(out.current);
  const unsigned laneSize = laneSizeOf(out.body.type(out.current));
  const Value count = out.operand(1);
  if (const std::optional<uint64_t> constant = uniformConstant(out.body, count)) {
    const auto bits = static_cast<unsigned>(*constant % (laneSize * kBitsPerByte));
    return laneSize == kByte ? shiftBytes(out, op, out.reg(out.operand(0)), bits)
                             : shiftLanes(out, op, laneSize, out.reg(out.operand(0)), bits);
  }
  if (const std::optional<Opcode> opcode = laneShiftOpcode(op, laneSize, out.cpu)) {
    return out.packed(*opcode, out.reg(out.operand(0)), out.reg(count));
  }
  if (out.body.op(count) != Op::Splat || laneSize == kByte) {
    return {};
  }
  const VReg bits =
      out.compute(ToVector, kDword, {out.extended(out.body.operand(count, 0), false)});
  return shiftLanes(out, op, laneSize, out.reg(out.operand(0)), bits);
}

} // namespace

VReg selectVector(Selection &out) {
  const Op op = out.body.op(out.current);
  const std::optional<Opcode> opcode =
      packedOpcode(op, laneSizeOf(out.body.type(out.current)), out.cpu);
  if (opcode && op == Op::Abs) {
    return out.compute(*opcode, kVectorSize, {out.reg(out.operand(0))});
  }
  if (opcode) {
    const auto [left, right] = out.commutedOperands(kVectorSize);
    return out.packed(*opcode, out.reg(left), out.regOrMemory(right, kVectorSize));
  }
  switch (op) {
  case Op::Mul:
    return selectVectorMultiply(out);
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
    return selectVectorMinMax(out);
  case Op::Abs:
    return selectVectorAbs(out);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return selectVectorShift(out);
  case Op::ICmp:
    return selectVectorCompare(out);
  case Op::FCmp:
    return selectVectorFloatCompare(out);
  default:
    return {};
  }
}

VReg blend(Selection &out, VReg mask, VReg chosen, VReg otherwise) {
  const VReg kept = out.packed(Pand, chosen, mask);
  return out.packed(Por, kept, out.packed(Pandn, mask, otherwise));
}

} // namespace lockstep::x64
