#include "generators/affine/evaluator.h"

#include "backend/ir/try.h"
#include "oracle/case/field.h"
#include "oracle/case/layout.h"

#include <fmt/format.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

#include <algorithm>
#include <array>
#include <expected>
#include <utility>
#include <vector>

namespace lockstep::generators::affine {
namespace {

using Kind = Expression::Kind;
using llvm::APInt;

/// Evaluation ends at the first number that its type cannot hold, so this never runs out of bits.
constexpr unsigned kExactBits = 320;
constexpr unsigned kWord = 64;

/// An exact integer, and the width that the language gives it.
struct Number {
  APInt value;
  unsigned bits = 0;
};

enum class Stop : uint8_t { Overflow, Undefined };
template <typename T> using Exact = std::expected<T, Stop>;

APInt exact(ir::SignedBits number) {
  const auto bits = static_cast<Bits>(number);
  const std::array words{static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> kWord)};
  return APInt(kMaxIntegerBits, llvm::ArrayRef(words)).sext(kExactBits);
}

Bits lowBits(const APInt &value) {
  return Bits{value.extractBitsAsZExtValue(kWord, kWord)} << kWord |
         value.extractBitsAsZExtValue(kWord, 0);
}

Number numberOf(Bits bits, Type type) {
  return {exact(ir::asSigned(bits, type.bits())), type.bits()};
}
Number truth(bool holds) { return {exact(holds ? -1 : 0), 1}; }

Exact<Number> fitting(APInt value, unsigned bits) {
  if (!value.isSignedIntN(bits)) {
    return std::unexpected(Stop::Overflow);
  }
  return Number{std::move(value), bits};
}

Exact<Number> divide(Kind kind, const APInt &dividend, const APInt &divisor, unsigned bits) {
  if (!divisor.isStrictlyPositive()) {
    return std::unexpected(Stop::Undefined);
  }
  const APInt quotient = llvm::APIntOps::RoundingSDiv(dividend, divisor, APInt::Rounding::DOWN);
  const APInt remainder = dividend - quotient * divisor;
  const bool positiveOnly = kind == Kind::PositiveQuotient || kind == Kind::PositiveRemainder;
  if ((positiveOnly && dividend.isNegative()) ||
      (kind == Kind::ExactQuotient && !remainder.isZero())) {
    return std::unexpected(Stop::Undefined);
  }
  const bool wantsRemainder = kind == Kind::PositiveRemainder || kind == Kind::ZeroTestRemainder;
  return Number{wantsRemainder ? remainder : quotient, bits};
}

/// For the kinds that evaluate all their parts and touch no array.
Exact<Number> combine(Kind kind, std::span<const Number> parts) {
  const auto isLess = [](const Number &one, const Number &other) {
    return one.value.slt(other.value);
  };
  const std::span<const Number> operands = parts.subspan(kind == Kind::Select ? 1 : 0);
  const unsigned bits = std::ranges::max(operands, {}, &Number::bits).bits;
  const unsigned wideBits = std::max(bits, kWord);
  const APInt &x = operands.front().value;
  const APInt &y = operands.back().value;
  switch (kind) {
    // clang-format off
  case Kind::Add:            return fitting(x + y, wideBits);
  case Kind::Subtract:       return fitting(x - y, wideBits);
  case Kind::Multiply:       return fitting(x * y, wideBits);
  case Kind::Negate:         return fitting(-x, wideBits);
  case Kind::Min:            return Number{std::ranges::min(operands, isLess).value, bits};
  case Kind::Max:            return Number{std::ranges::max(operands, isLess).value, bits};
  case Kind::Equal:          return truth(x == y);
  case Kind::Less:           return truth(x.slt(y));
  case Kind::LessOrEqual:    return truth(x.sle(y));
  case Kind::Greater:        return truth(x.sgt(y));
  case Kind::GreaterOrEqual: return truth(x.sge(y));
  case Kind::And:            return truth(!x.isZero() && !y.isZero());
  case Kind::Or:             return truth(!x.isZero() || !y.isZero());
  case Kind::Select:         return Number{parts[0].value.isZero() ? y : x, wideBits};
  default:                   return divide(kind, x, y, bits);
    // clang-format on
  }
}

class Evaluator {
public:
  Evaluator(const Kernel &kernel, std::span<const oracle::Datum> arguments) : kernel_(kernel) {
    // An address stands for its offset, which orders the addresses within one array.
    for (const oracle::Datum &argument : arguments) {
      identifiers_.push_back(numberOf(argument.lanes.front(), argument.type));
    }
    for (const Array &array : kernel.arrays) {
      contents_.push_back(array.initial);
    }
  }

  std::optional<oracle::Expectation> run() {
    if (!execute(kernel_.statements)) {
      return std::nullopt;
    }
    const Exact<Number> result = value(kernel_.result);
    oracle::Bytes results(ir::unpackedSize(kI128) + ir::unpackedSize(kI1));
    if (result) {
      oracle::writeBits(results, 0, kI128.storeSize(), lowBits(result->value));
      return oracle::Expectation{oracle::exactPattern(results), oracle::exactPattern(memory()),
                                 output_};
    }
    if (result.error() == Stop::Undefined || kernel_.tracking != Tracking::OnRequest) {
      return std::nullopt;
    }
    results[kI128.storeSize()] = 1;
    return oracle::Expectation{oracle::exactPattern(results), oracle::exactPattern(memory())};
  }

private:
  oracle::Bytes memory() const {
    oracle::Bytes image;
    for (size_t array = 0; array < contents_.size(); ++array) {
      const uint32_t size = kernel_.arrays[array].element.storeSize();
      for (const Bits element : contents_[array]) {
        image.resize(image.size() + size);
        oracle::writeBits(image, image.size() - size, size, element);
      }
    }
    return image;
  }

  Exact<void> execute(std::span<const Statement> statements) {
    for (const Statement &statement : statements) {
      LOCKSTEP_TRY(execute(statement));
    }
    return {};
  }

  Exact<void> execute(const Statement &statement) {
    if (statement.kind == Statement::Kind::Store) {
      const Expression &access = statement.parts[0];
      const Number stored = LOCKSTEP_TRY(value(statement.parts[1]));
      contents_[access.index][LOCKSTEP_TRY(elementOf(access))] = lowBits(stored.value);
      return {};
    }
    const APInt first = LOCKSTEP_TRY(value(statement.parts[0])).value;
    if (statement.kind == Statement::Kind::If) {
      return first.isZero() ? Exact<void>{} : execute(statement.body);
    }
    const APInt last = LOCKSTEP_TRY(value(statement.parts[1])).value;
    for (APInt counter = first; counter.sle(last); counter += statement.step) {
      identifiers_.push_back({counter, kWord});
      LOCKSTEP_TRY(execute(statement.body));
      identifiers_.pop_back();
    }
    return {};
  }

  Exact<size_t> elementOf(const Expression &access, std::string *shown = nullptr) {
    const Array &array = kernel_.arrays[access.index];
    size_t element = 0;
    for (size_t index = 0; index < access.parts.size(); ++index) {
      const APInt subscript = LOCKSTEP_TRY(value(access.parts[index])).value;
      if (subscript.uge(array.dimensions[index])) {
        return std::unexpected(Stop::Undefined);
      }
      element = element * array.dimensions[index] + subscript.getZExtValue();
      if (shown != nullptr) {
        *shown += fmt::format("[{}]", subscript.getZExtValue());
      }
    }
    return element;
  }

  Exact<Number> load(const Expression &access) {
    const Array &array = kernel_.arrays[access.index];
    std::string shown = array.name;
    const size_t element =
        LOCKSTEP_TRY(elementOf(access, kernel_.tracesAccesses ? &shown : nullptr));
    if (kernel_.tracesAccesses) {
      output_ += shown + '\n';
    }
    return numberOf(contents_[access.index][element], array.element);
  }

  Exact<Number> value(const Expression &expression) {
    switch (expression.kind) {
    case Kind::Literal: {
      const APInt literal = exact(expression.literal);
      return Number{literal, std::max(kWord, literal.getSignificantBits())};
    }
    case Kind::Identifier:
      return identifiers_[expression.index];
    case Kind::Access:
      return load(expression);
    case Kind::AddressOf:
      return Number{exact(LOCKSTEP_TRY(elementOf(expression))) *
                        kernel_.arrays[expression.index].element.storeSize(),
                    kWord};
    case Kind::AndThen:
    case Kind::OrElse: {
      const bool left = !LOCKSTEP_TRY(value(expression.parts[0])).value.isZero();
      const bool settled = left == (expression.kind == Kind::OrElse);
      return truth(settled ? left : !LOCKSTEP_TRY(value(expression.parts[1])).value.isZero());
    }
    default:
      break;
    }
    std::vector<Number> parts;
    parts.reserve(expression.parts.size());
    for (const Expression &part : expression.parts) {
      parts.push_back(LOCKSTEP_TRY(value(part)));
    }
    return combine(expression.kind, parts);
  }

  const Kernel &kernel_;
  std::vector<Number> identifiers_;
  std::vector<std::vector<Bits>> contents_;
  std::string output_;
};

} // namespace

std::optional<oracle::Expectation> evaluate(const Kernel &kernel,
                                            std::span<const oracle::Datum> arguments) {
  return Evaluator(kernel, arguments).run();
}

} // namespace lockstep::generators::affine
