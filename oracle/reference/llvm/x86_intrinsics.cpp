// The integer vector intrinsics of x86, which InstCombine folds and rewrites as plain instructions.

#include "oracle/reference/llvm/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>

namespace lockstep::oracle {
namespace {

constexpr unsigned kCountBits = 64;
constexpr unsigned kTruthTableRows = 8;
/// A wider instruction works on each such part of its operands by itself.
constexpr unsigned kSegmentBits = 128;

/// A scalar, or the low 64 bits of a vector.
Operand shiftCount(Emitter &out, Operand given) {
  if (given.type.lanes() == 1) {
    return out.resize(given, kCountBits, /*isSigned=*/false);
  }
  Operand count = out.number(kI64, 0);
  for (unsigned low = 0; low < kCountBits; low += given.type.bits()) {
    const Operand part =
        out.resize(given.element(low / given.type.bits()), kCountBits, /*isSigned=*/false);
    count =
        out.apply(Operation::Or, {count, out.apply(Operation::Shl, {part, out.number(kI64, low)})});
  }
  return count;
}

/// All lanes by one count. One that is too large shifts everything out.
Operand shiftAllLanes(Emitter &out, const IntrinsicCall &call, Operation shift) {
  const unsigned width = call.type.bits();
  const Operand count = out.settled(shiftCount(out, call.arguments[1]));
  const Operand most = out.number(kI64, width - 1);
  const Operand capped =
      out.resize(out.apply(Operation::UMin, {count, most}), width, /*isSigned=*/false);
  const Operand shifted = out.apply(shift, {call.arguments[0], out.splat(call.type, capped)});
  return shift == Operation::AShr ? shifted
                                  : out.select(out.compare(Predicate::Ugt, count, most),
                                               out.number(call.type, 0), shifted);
}

/// The immediate is a truth table, in which the first operand is the highest bit of a row's number.
Operand ternaryLogic(Emitter &out, const IntrinsicCall &call) {
  const Operand ones = out.number(call.type, llvm::APInt::getAllOnes(call.type.bits()));
  const std::array inputs = {out.settled(call.arguments[2]), out.settled(call.arguments[1]),
                             out.settled(call.arguments[0])};
  Operand result = out.number(call.type, 0);
  for (unsigned row = 0; row < kTruthTableRows; ++row) {
    if ((call.immediate(3) >> row & 1U) == 0) {
      continue;
    }
    Operand matches = ones;
    for (unsigned bit = 0; bit < inputs.size(); ++bit) {
      const Operand wanted =
          (row >> bit & 1U) != 0 ? inputs[bit] : out.apply(Operation::Xor, {inputs[bit], ones});
      matches = out.apply(Operation::And, {matches, wanted});
    }
    result = out.apply(Operation::Or, {result, matches});
  }
  return result;
}

/// Each lane by its own count.
Operand shiftEachLane(Emitter &out, const IntrinsicCall &call, Operation shift) {
  const Operand counts = out.settled(call.arguments[1]);
  const Operand most = out.number(call.type, call.type.bits() - 1);
  const Operand shifted =
      out.apply(shift, {call.arguments[0], out.apply(Operation::UMin, {counts, most})});
  return shift == Operation::AShr ? shifted
                                  : out.select(out.compare(Predicate::Ugt, counts, most),
                                               out.number(call.type, 0), shifted);
}

Operand isNegative(Emitter &out, Operand value) {
  return out.compare(Predicate::Slt, value, out.number(value.type, 0));
}

/// A byte from the same segment, or zero.
Operand shuffleBytes(Emitter &out, const IntrinsicCall &call) {
  constexpr unsigned kSegmentBytes = kSegmentBits / kBitsPerByte;
  const Operand control = out.settled(call.arguments[1]);
  const Operand within =
      out.apply(Operation::And, {control, out.number(call.type, kSegmentBytes - 1)});
  const Operand moved = out.eachLane(call.type, [&](unsigned lane) {
    const Operand start = out.number(kI8, lane - lane % kSegmentBytes);
    const Operand index = out.apply(Operation::Or, {within.element(lane), start});
    return out.emit({.op = Operation::ExtractElement, .result = kI8}, {call.arguments[0], index});
  });
  return out.select(isNegative(out, control), out.number(call.type, 0), moved);
}

Operand applySign(Emitter &out, const IntrinsicCall &call) {
  const Operand zero = out.number(call.type, 0);
  const Operand sign = out.settled(call.arguments[1]);
  const Operand negated = out.apply(Operation::Sub, {zero, call.arguments[0]});
  const Operand kept = out.select(out.compare(Predicate::Eq, sign, zero), zero, call.arguments[0]);
  return out.select(isNegative(out, sign), negated, kept);
}

/// At twice the width, where a sum or a product has room.
Operand widened(Emitter &out, Operand value, bool isSigned) {
  return out.resize(value, 2 * value.type.bits(), isSigned);
}

Operand average(Emitter &out, const IntrinsicCall &call) {
  const Operand sum = out.apply(Operation::Add, {widened(out, call.arguments[0], false),
                                                 widened(out, call.arguments[1], false)});
  const Operand one = out.number(sum.type, 1);
  const Operand half = out.apply(Operation::LShr, {out.apply(Operation::Add, {sum, one}), one});
  return out.resize(half, call.type.bits(), /*isSigned=*/false);
}

Operand highProduct(Emitter &out, const IntrinsicCall &call, bool isSigned) {
  const Operand product = out.apply(Operation::Mul, {widened(out, call.arguments[0], isSigned),
                                                     widened(out, call.arguments[1], isSigned)});
  const Operand high =
      out.apply(Operation::LShr, {product, out.number(product.type, call.type.bits())});
  return out.resize(high, call.type.bits(), /*isSigned=*/false);
}

/// Neighbouring products are added. Of bytes, the first is unsigned and the sum saturates.
Operand multiplyAndAddPairs(Emitter &out, const IntrinsicCall &call) {
  const bool areBytes = call.arguments[0].type.bits() == kBitsPerByte;
  const Operand products = out.apply(Operation::Mul, {widened(out, call.arguments[0], !areBytes),
                                                      widened(out, call.arguments[1], true)});
  return out.eachLane(call.type, [&](unsigned lane) {
    return out.apply(areBytes ? Operation::SAddSat : Operation::Add,
                     {products.element(2 * lane), products.element(2 * lane + 1)});
  });
}

/// The low half of each segment comes from that segment of the first argument, and the high half
/// from the second. `valueAt` gets the argument, and the position among what that one gives.
Operand fromBothBySegments(Emitter &out, const IntrinsicCall &call,
                           llvm::function_ref<Operand(Operand, unsigned)> valueAt) {
  const unsigned half = kSegmentBits / call.type.bits() / 2;
  return out.eachLane(call.type, [&](unsigned lane) {
    return valueAt(call.arguments[lane / half % 2], lane / (2 * half) * half + lane % half);
  });
}

Operand combinePairs(Emitter &out, const IntrinsicCall &call, Operation op) {
  return fromBothBySegments(out, call, [&](Operand source, unsigned pair) {
    return out.apply(op, {source.element(2 * pair), source.element(2 * pair + 1)});
  });
}

/// Signed numbers, saturated to half their width.
Operand pack(Emitter &out, const IntrinsicCall &call, bool isSigned) {
  const ValueType wide = call.arguments[0].type.element();
  const unsigned bits = call.type.bits();
  const llvm::APInt most = llvm::APInt::getLowBitsSet(wide.bits(), isSigned ? bits - 1 : bits);
  const Operand highest = out.number(wide, most);
  const Operand lowest = isSigned ? out.number(wide, ~most) : out.number(wide, 0);
  return fromBothBySegments(out, call, [&](Operand source, unsigned lane) {
    const Operand capped = out.apply(Operation::SMin, {source.element(lane), highest});
    return out.resize(out.apply(Operation::SMax, {capped, lowest}), bits, isSigned);
  });
}

Lowered lowerShift(Emitter &out, const IntrinsicCall &call, llvm::StringRef name) {
  const bool isByLane = name.consume_back("v");
  name.consume_back("i");
  const auto shift = llvm::StringSwitch<std::optional<Operation>>(name)
                         .Case("psll", Operation::Shl)
                         .Case("psrl", Operation::LShr)
                         .Case("psra", Operation::AShr)
                         .Default(std::nullopt);
  return shift ? Lowered((isByLane ? shiftEachLane : shiftAllLanes)(out, call, *shift))
               : std::nullopt;
}

} // namespace

Lowered lowerX86Intrinsic(Emitter &out, const IntrinsicCall &call) {
  // As in "x86.avx2.psrli.d". Those of MMX have narrower operands.
  llvm::StringRef rest = call.name;
  if (!rest.consume_front("x86.") || call.type.lanes() * call.type.bits() < kSegmentBits) {
    return std::nullopt;
  }
  const auto [name, suffix] = rest.split('.').second.split('.');
  const bool saturates = suffix.starts_with("sw");
  if (name == "pternlog") {
    return ternaryLogic(out, call);
  }
  if (name == "pshuf") {
    return shuffleBytes(out, call);
  }
  if (name == "psign") {
    return applySign(out, call);
  }
  if (name == "pavg") {
    return average(out, call);
  }
  if (name == "pmulh" || name == "pmulhu") {
    return highProduct(out, call, name == "pmulh");
  }
  if (name.starts_with("pmadd")) {
    return multiplyAndAddPairs(out, call);
  }
  if (name == "phadd") {
    return combinePairs(out, call, saturates ? Operation::SAddSat : Operation::Add);
  }
  if (name == "phsub") {
    return combinePairs(out, call, saturates ? Operation::SSubSat : Operation::Sub);
  }
  if (name.starts_with("pack")) {
    return pack(out, call, name.starts_with("packss"));
  }
  return lowerShift(out, call, name);
}

} // namespace lockstep::oracle
