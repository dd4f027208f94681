#include "backend/opt/linear_address.h"

#include "backend/ir/bits.h"

#include <algorithm>

namespace lockstep::opt {
namespace {

/// Takes a pointer apart. Arithmetic in 64 bits wraps as addresses do. Narrower arithmetic must not
/// overflow, so that extending its result is the same as extending its operands.
class Lineariser {
public:
  Lineariser(Unit &unit, const SimpleLoop &loop)
      : body_(unit.body), loops_(unit.loops()), loop_(loop) {}

  std::optional<LinearAddress> run(Value pointer) {
    unsigned indexes = 0;
    for (; !isInvariant(pointer); pointer = body_.operand(pointer, 0)) {
      if (body_.op(pointer) != Op::PtrAdd ||
          !add({body_.operand(pointer, 1), {}, body_.immediate(pointer)})) {
        return std::nullopt;
      }
      indexes += body_.isConstant(body_.operand(pointer, 1)) ? 0 : 1;
    }
    if (!result_.induction.phi) {
      return std::nullopt;
    }
    result_.stream.base = pointer;
    result_.needsArithmetic |= indexes > 1 || body_.type(result_.induction.phi) != kI64;
    return result_;
  }

private:
  bool isInvariant(Value value) const {
    const Block home = body_.blockOf(body_.definition(value));
    return !home || !loops_.contains(loop_.header, home);
  }

  bool keepsSign(Value value) const {
    return body_.type(value) == kI64 || body_.details(value).has(kNsw);
  }

  uint64_t numberOf(Value constant) const {
    return static_cast<uint64_t>(ir::asSigned(body_.bits(constant), body_.type(constant).bits()));
  }

  std::optional<Induction> inductionOf(Value value) const {
    const Value phi = body_.op(value) == Op::Add ? body_.operand(value, 0) : value;
    if (body_.op(phi) != Op::Phi || body_.blockOf(phi) != loop_.header) {
      return std::nullopt;
    }
    const Value next = body_.incoming(phi, loop_.latch);
    if ((value != phi && value != next) || body_.op(next) != Op::Add || !keepsSign(next) ||
        body_.operand(next, 0) != phi || !isInvariant(body_.operand(next, 1))) {
      return std::nullopt;
    }
    return Induction{phi, body_.incoming(phi, loop_.before), body_.operand(next, 1), next};
  }

  bool addTerm(const Product &term) {
    auto *unused = std::ranges::find(result_.stream.terms, Value{}, &Product::x);
    if (unused == result_.stream.terms.end()) {
      return false;
    }
    *unused = term;
    return true;
  }

  /// Only its `x` may vary.
  bool add(const Product &product) {
    const auto [x, y, factor] = product;
    if (stepsLeft_-- <= 0 || body_.type(x).bits() > kPointerBits) {
      return false;
    }
    if (body_.isConstant(x)) {
      result_.offset += y ? 0 : numberOf(x) * factor;
      return !y || addTerm({y, {}, numberOf(x) * factor});
    }
    if (isInvariant(x)) {
      return addTerm(product);
    }
    if (const std::optional<Induction> induction = inductionOf(x)) {
      const bool isFirst = !result_.induction.phi;
      result_.induction = *induction;
      result_.stream.moving = product;
      return isFirst;
    }
    result_.needsArithmetic = true;
    return addOperandsOf(product);
  }

  bool addOperandsOf(const Product &product) {
    const auto [x, y, factor] = product;
    const auto addOperand = [&](size_t index, uint64_t by) {
      return add({body_.operand(x, index), y, factor * by});
    };
    switch (body_.op(x)) {
    case Op::SExt:
      return addOperand(0, 1);
    case Op::ZExt:
      return body_.details(x).has(kNonNeg) && addOperand(0, 1);
    case Op::Trunc:
      return body_.details(x).has(kNsw) && addOperand(0, 1);
    case Op::Add:
      return keepsSign(x) && addOperand(0, 1) && addOperand(1, 1);
    case Op::Sub:
      return keepsSign(x) && addOperand(0, 1) && addOperand(1, ~uint64_t{0});
    case Op::Shl: {
      const Value count = body_.operand(x, 1);
      return keepsSign(x) && body_.isConstant(count) && body_.bits(count) < body_.type(x).bits() &&
             addOperand(0, uint64_t{1} << body_.bits(count));
    }
    case Op::Mul:
      return keepsSign(x) && addMultiplication(product);
    default:
      return false;
    }
  }

  bool addMultiplication(const Product &product) {
    const size_t side = isInvariant(body_.operand(product.x, 1)) ? 1 : 0;
    const Value fixed = body_.operand(product.x, side);
    const Value other = body_.operand(product.x, 1 - side);
    if (body_.isConstant(fixed)) {
      return add({other, product.y, product.factor * numberOf(fixed)});
    }
    return !product.y && isInvariant(fixed) && add({other, fixed, product.factor});
  }

  const ir::Body &body_;
  const ir::Loops &loops_;
  const SimpleLoop &loop_;
  LinearAddress result_;
  /// Operands may be shared, so a walk without a bound could take exponential time.
  int stepsLeft_ = 16;
};

} // namespace

std::optional<LinearAddress> linearAddressOf(Unit &unit, const SimpleLoop &loop, Value pointer) {
  return Lineariser(unit, loop).run(pointer);
}

} // namespace lockstep::opt
