// The intrinsics of x86 that InstCombine rewrites as plain instructions most often.

#include "oracle/reference/llvm/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>

namespace lockstep::oracle {
namespace {

constexpr unsigned kCountBits = 64;
constexpr unsigned kTruthTableRows = 8;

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

} // namespace

Lowered lowerX86Intrinsic(Emitter &out, const IntrinsicCall &call) {
  // As in "x86.avx2.psrli.d".
  llvm::StringRef name = call.name;
  if (!name.consume_front("x86.sse2.") && !name.consume_front("x86.avx2.") &&
      !name.consume_front("x86.avx512.")) {
    return std::nullopt;
  }
  name = name.split('.').first;
  if (name == "pternlog") {
    return ternaryLogic(out, call);
  }
  name.consume_back("i");
  const auto shift = llvm::StringSwitch<std::optional<Operation>>(name)
                         .Case("psll", Operation::Shl)
                         .Case("psrl", Operation::LShr)
                         .Case("psra", Operation::AShr)
                         .Default(std::nullopt);
  return shift ? Lowered(shiftAllLanes(out, call, *shift)) : std::nullopt;
}

} // namespace lockstep::oracle
