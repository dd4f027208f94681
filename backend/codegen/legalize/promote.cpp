#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"
#include "backend/ir/related_ops.h"

#include <array>
#include <bit>

namespace lockstep::codegen::legalizer {
namespace {

using enum Extension;

/// What the op needs above the narrow bits of its first operand.
Extension extensionFor(const Instruction &instruction) {
  switch (instruction.op) {
  case Op::SDiv:
  case Op::SRem:
  case Op::AShr:
  case Op::Abs:
  case Op::SMin:
  case Op::SMax:
  case Op::SMulHigh:
    return Sign;
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::And:
  case Op::Or:
  case Op::Xor:
  case Op::Shl:
  case Op::FShl:
  case Op::FShr:
  case Op::BSwap:
  case Op::BitReverse:
  case Op::Cttz:
    return None;
  default:
    return ir::isSigned(instruction.details.predicate) || ir::arithmeticOf(instruction.op).isSigned
               ? Sign
               : Zero;
  }
}

class Promotion {
public:
  Promotion(Rewriter &out, const Instruction &instruction)
      : out_(out), instruction_(instruction), narrow_(out.type(instruction.x())),
        wide_(hasMachineWidth(narrow_) ? kI32 : carrierOf(narrow_)),
        extension_(extensionFor(instruction)) {}

  Results run() {
    const Op op = instruction_.op;
    if (op == Op::UMulHigh || op == Op::SMulHigh) {
      return multiplyHigh();
    }
    const Value x = widen(instruction_.x());
    if (op == Op::ICmp) {
      return out_.compare(instruction_.details.predicate, x, widen(instruction_.y()));
    }
    if (ir::shapeOf(op) == ir::Shape::Overflow) {
      return checked(x, widen(instruction_.y()));
    }
    return narrow(compute(x));
  }

private:
  Value widen(Value x) { return out_.resize(x, wide_, extension_); }
  Value widenCount(Value count) { return out_.resize(count, wide_, Zero); }
  Value narrow(Value x) { return out_.cast(Op::Trunc, x, narrow_); }
  unsigned spareBits() const { return wide_.bits() - narrow_.bits(); }

  /// The low bits of what this returns are the result.
  Value compute(Value x) {
    const Op op = instruction_.op;
    switch (op) {
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return out_.apply(op, x, widenCount(instruction_.y()));
    case Op::FShl:
    case Op::FShr:
      return funnelShift(x);
    case Op::BSwap:
    case Op::BitReverse:
      return out_.apply(Op::LShr, out_.apply(op, x), spareBits());
    case Op::Ctlz:
      return out_.apply(Op::Sub, out_.apply(op, x), spareBits());
    case Op::Cttz: {
      const Value fenced = out_.apply(Op::Or, x, Bits{1} << narrow_.bits());
      return out_.emit({op, {wide_}, {fenced}, {.flags = kNonZero}}).first;
    }
    default:
      return instruction_.y() ? out_.apply(op, x, widen(instruction_.y())) : out_.apply(op, x);
    }
  }

  /// With the low operand moved to the top of its register, the two are adjacent again.
  Value funnelShift(Value high) {
    const unsigned width = narrow_.bits();
    Value count = std::has_single_bit(width)
                      ? out_.apply(Op::And, widen(instruction_.z()), width - 1)
                      : out_.apply(Op::URem, widenCount(instruction_.z()), width);
    if (instruction_.op == Op::FShr) {
      count = out_.apply(Op::Add, count, spareBits());
    }
    const Value low = out_.apply(Op::Shl, widen(instruction_.y()), spareBits());
    return out_.apply(instruction_.op, high, low, count);
  }

  Results checked(Value x, Value y) {
    const Results exact = exactResult(x, y);
    const Value result = narrow(exact.first);
    const Value lostBits = out_.compare(Predicate::Ne, widen(result), exact.first);
    return {result, exact.second ? out_.apply(Op::Or, lostBits, exact.second) : lostBits};
  }

  /// With a flag, if the wide type may overflow too.
  Results exactResult(Value x, Value y) {
    const Op plain = ir::arithmeticOf(instruction_.op).plain;
    const bool alwaysFits = plain != Op::Mul || narrow_.bits() <= spareBits();
    return alwaysFits ? out_.apply(plain, x, y) : out_.overflow(instruction_.op, x, y);
  }

  Value multiplyHigh() {
    wide_ = carrierOf(Type::integer(2 * narrow_.bits()));
    const Value product = out_.apply(Op::Mul, widen(instruction_.x()), widen(instruction_.y()));
    return narrow(out_.apply(Op::LShr, product, narrow_.bits()));
  }

  Rewriter &out_;
  const Instruction &instruction_;
  Type narrow_;
  Type wide_;
  Extension extension_;
};

bool hasOddWidth(Type type) { return !isLegal(type) && type != kI128; }

/// The carrier of `x`, with defined upper bits.
Value extendInCarrier(Rewriter &out, Value x, Extension extension) {
  const Value carrier = out.part(x, 0);
  const unsigned width = out.type(x).bits();
  if (extension != Sign) {
    return extension == Zero ? out.apply(Op::And, carrier, ir::lowMask(width)) : carrier;
  }
  if (width > kWordBits) {
    const Value high = out.resize(out.part(carrier, 1), Type::integer(width - kWordBits), None);
    return joinWords(out, out.part(carrier, 0), out.resize(high, kI64, Sign));
  }
  const unsigned spare = out.type(carrier).bits() - width;
  return out.apply(Op::AShr, out.apply(Op::Shl, carrier, spare), spare);
}

} // namespace

Results promote(Rewriter &out, const Instruction &instruction) {
  return Promotion(out, instruction).run();
}

Value lowerIntegerCast(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Type to = instruction.type();
  Extension extension = None;
  if (instruction.op != Op::Trunc) {
    extension = instruction.op == Op::SExt ? Sign : Zero;
  }

  if (hasOddWidth(out.type(x))) {
    return out.resize(extendInCarrier(out, x, extension), to, extension);
  }
  if (hasOddWidth(to)) {
    return out.compose(to, std::array{out.resize(x, carrierOf(to), extension)});
  }
  if (to != kI128) {
    return out.resize(out.part(x, 0), to, None);
  }
  const Value low = out.resize(x, kI64, extension);
  return joinWords(out, low,
                   extension == Sign ? out.apply(Op::AShr, low, kWordBits - 1)
                                     : out.constant(kI64, 0));
}

} // namespace lockstep::codegen::legalizer
