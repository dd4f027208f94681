#include "backend/ir/bits.h"
#include "backend/ir/replacements.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <array>
#include <bit>
#include <cstdint>

// Division by a constant as a multiplication by its rounded-up reciprocal, after Granlund and
// Montgomery. It works in 64 bits, where a dividend of up to 32 leaves room for the whole product.
namespace lockstep::opt {
namespace {

constexpr unsigned kWord = 64;
constexpr unsigned kHalfWord = 32;

/// floor(2^power / divisor) + 1
Bits reciprocal(unsigned power, uint64_t divisor) { return (Bits{1} << power) / divisor + 1; }

class Divider {
public:
  Divider(ir::Body &body, Value division)
      : body_(body), division_(division), type_(body.type(division)) {}

  /// `isExact` says that a signed division leaves no remainder.
  Value expand(bool isExact) {
    isExact_ = isExact;
    const Op op = body_.op(division_);
    const Value dividend = body_.operand(division_, 0);
    const Value divisor = body_.operand(division_, 1);
    const bool isSigned = op == Op::SDiv || op == Op::SRem;
    const Value quotient =
        isSigned ? signedQuotient(dividend, ir::asSigned(body_.bits(divisor), type_.bits()))
                 : unsignedQuotient(dividend, static_cast<uint64_t>(body_.bits(divisor)));
    if (op == Op::UDiv || op == Op::SDiv) {
      return quotient;
    }
    return apply(Op::Sub, dividend, apply(Op::Mul, quotient, divisor));
  }

private:
  Value place(Value value) {
    body_.insertBefore(division_, value);
    return value;
  }
  Value apply(Op op, Value x, Value y) {
    return place(body_.create(op, {body_.type(x)}, std::array{x, y}));
  }
  Value apply(Op op, Value x, Bits y) { return apply(op, x, body_.constant(body_.type(x), y)); }
  Value cast(Op op, Value x, Type to) {
    return body_.type(x) == to ? x : place(body_.create(op, {to}, std::array{x}));
  }

  Value unsignedQuotient(Value dividend, uint64_t divisor) {
    if (std::has_single_bit(divisor)) {
      return apply(Op::LShr, dividend, std::countr_zero(divisor));
    }
    return cast(Op::Trunc, wideUnsignedQuotient(cast(Op::ZExt, dividend, kI64), divisor), type_);
  }

  Value wideUnsignedQuotient(Value x, uint64_t divisor) {
    const unsigned width = type_.bits() <= kHalfWord ? type_.bits() : kWord;
    const unsigned log = std::bit_width(divisor) - 1;
    const Bits factor = reciprocal(width + log, divisor);
    const bool precise = factor * divisor - (Bits{1} << (width + log)) <= Bits{1} << log;
    if (width < kWord) {
      return precise ? apply(Op::LShr, apply(Op::Mul, x, factor), width + log)
                     : apply(Op::UMulHigh, x, reciprocal(kWord, divisor));
    }
    if (precise) {
      return apply(Op::LShr, apply(Op::UMulHigh, x, factor), log);
    }
    // The factor needs 65 bits. Its top bit is an addition of x, halved so that it cannot carry.
    const Bits lowFactor = (((Bits{2} << log) - divisor) << kWord) / divisor + 1;
    const Value high = apply(Op::UMulHigh, x, lowFactor);
    const Value half = apply(Op::LShr, apply(Op::Sub, x, high), 1);
    return apply(Op::LShr, apply(Op::Add, half, high), log);
  }

  Value signedQuotient(Value dividend, ir::SignedBits divisor) {
    const auto magnitude = static_cast<uint64_t>(divisor < 0 ? -divisor : divisor);
    const Value quotient =
        std::has_single_bit(magnitude)
            ? shiftTowardsZero(dividend, std::countr_zero(magnitude))
            : cast(Op::Trunc, wideSignedQuotient(cast(Op::SExt, dividend, kI64), magnitude), type_);
    return divisor < 0 ? apply(Op::Sub, body_.constant(type_, 0), quotient) : quotient;
  }

  Value shiftTowardsZero(Value x, unsigned count) {
    if (count == 0) {
      return x;
    }
    if (isExact_) {
      return apply(Op::AShr, x, count);
    }
    const Value signs = count == 1 ? x : apply(Op::AShr, x, type_.bits() - 1);
    const Value bias = apply(Op::LShr, signs, type_.bits() - count);
    return apply(Op::AShr, apply(Op::Add, x, bias), count);
  }

  Value wideSignedQuotient(Value x, uint64_t divisor) {
    const unsigned log = std::bit_width(divisor) - 1;
    Value floor;
    if (type_.bits() <= kHalfWord) {
      const unsigned power = type_.bits() + log;
      floor = apply(Op::AShr, apply(Op::Mul, x, reciprocal(power, divisor)), power);
    } else {
      // The factor has its top bit set, and so reads as 2^64 less. Adding x makes up for that.
      const Value high = apply(Op::SMulHigh, x, reciprocal(kWord + log, divisor));
      floor = apply(Op::AShr, apply(Op::Add, high, x), log);
    }
    return apply(Op::Add, floor, apply(Op::LShr, x, kWord - 1));
  }

  ir::Body &body_;
  Value division_;
  Type type_;
  bool isExact_ = false;
};

bool dividesByConstant(const ir::Body &body, Value value) {
  const Op op = body.op(value);
  if (op != Op::UDiv && op != Op::SDiv && op != Op::URem && op != Op::SRem) {
    return false;
  }
  const Type type = body.type(value);
  const Value divisor = body.operand(value, 1);
  return type.isScalar() && type.bits() <= kWord && body.isConstant(divisor) &&
         body.bits(divisor) != 0 && !body.isConstant(body.operand(value, 0));
}

/// Whether `x % 2^k` is zero does not depend on the sign of `x`, and so needs only a mask.
void simplifyTestOfRemainder(ir::Body &body, Value comparison) {
  const Predicate predicate = body.details(comparison).predicate;
  const Value remainder = body.operand(comparison, 0);
  const Value other = body.operand(comparison, 1);
  if (body.op(remainder) != Op::SRem || !dividesByConstant(body, remainder) ||
      (predicate != Predicate::Eq && predicate != Predicate::Ne) || !body.isConstant(other) ||
      body.bits(other) != 0) {
    return;
  }
  const Bits divisor = body.bits(body.operand(remainder, 1));
  if (std::has_single_bit(divisor)) {
    const Type type = body.type(remainder);
    const std::array operands{body.operand(remainder, 0), body.constant(type, divisor - 1)};
    const Value lowBits = body.create(Op::And, {type}, operands);
    body.insertBefore(comparison, lowBits);
    body.setOperand(comparison, 0, lowBits);
  }
}

/// By its flag, or as in `if (x % 4 == 0) x /= 4`, once that test has become a mask.
bool isExact(Unit &unit, Value division) {
  const ir::Body &body = unit.body;
  const Block block = body.blockOf(division);
  if (body.op(division) != Op::SDiv || body.details(division).has(kExact) || !unit.hasBranches() ||
      unit.cfg().predecessors(block).size() != 1) {
    return body.details(division).has(kExact);
  }
  const Value branch = body.last(unit.cfg().predecessors(block).front());
  if (body.op(branch) != Op::CondBr || body.op(body.operand(branch, 0)) != Op::ICmp) {
    return false;
  }
  const Value test = body.operand(branch, 0);
  const Predicate predicate = body.details(test).predicate;
  const Value masked = body.operand(test, 0);
  const auto isNumber = [&](Value value, Bits bits) {
    return body.isConstant(value) && body.bits(value) == bits;
  };
  const Bits divisor = body.bits(body.operand(division, 1));
  return (predicate == Predicate::Eq || predicate == Predicate::Ne) &&
         body.targets(branch)[predicate == Predicate::Eq ? 1 : 0] != block &&
         isNumber(body.operand(test, 1), 0) && body.op(masked) == Op::And &&
         body.operand(masked, 0) == body.operand(division, 0) && std::has_single_bit(divisor) &&
         isNumber(body.operand(masked, 1), divisor - 1);
}

} // namespace

void divideByConstants(Unit &unit) {
  if (!unit.mayHave({Op::UDiv, Op::SDiv, Op::URem, Op::SRem})) {
    return;
  }
  ir::Body &body = unit.body;
  ir::Replacements replacements(body);
  for (const Block block : body.layout()) {
    for (const Value value : body.instructions(block)) {
      if (dividesByConstant(body, value)) {
        replacements.replace(value, Divider(body, value).expand(isExact(unit, value)));
      } else if (body.op(value) == Op::ICmp) {
        simplifyTestOfRemainder(body, value);
      }
    }
  }
  unit.mayHaveDeadCode = unit.mayHaveDeadCode || !replacements.empty();
  replacements.apply();
}

} // namespace lockstep::opt
