#include "generators/affine/affine.h"
#include "generators/values/patterns.h"
#include "generators/values/random.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

using affine::Expression;
using affine::Statement;
using Kind = Expression::Kind;

constexpr uint32_t kLongestDimension = 5;
constexpr std::array kCoefficients{2, 2, 3, 3, 4, 5, 7, 8, 10, 32, 1000};
constexpr std::array kComparisons{Kind::Equal, Kind::Less, Kind::LessOrEqual, Kind::Greater,
                                  Kind::GreaterOrEqual};

Expression literal(ir::SignedBits number) { return {.literal = number}; }
Expression identifier(size_t index) {
  return {.kind = Kind::Identifier, .index = static_cast<uint32_t>(index)};
}

// Parts are listed in braces throughout, which fixes the order in which they are drawn.
class KernelDrawer {
public:
  explicit KernelDrawer(Random &random) : random_(random) {}

  affine::Kernel draw() {
    using enum affine::Tracking;
    kernel_.tracking = random_.pick({Never, OnRequest, OnRequest, Always});
    kernel_.tracesAccesses = random_.oneIn(8);
    for (unsigned left = random_.between(2, 3); left > 0; --left) {
      integers_.push_back(kernel_.parameters.size());
      const Type odd = Type::integer(random_.between(1, kMaxIntegerBits));
      kernel_.parameters.push_back(random_.pick({kI64, kI64, kI64, kI32, kI32, kI16, kI8, odd}));
    }
    if (random_.oneIn(4)) {
      kernel_.parameters.push_back(kPtr);
    }
    for (unsigned left = random_.between(1, 2); left > 0; --left) {
      addArray();
    }
    if (random_.oneIn(2)) {
      kernel_.statements.push_back(loop(random_.between(1, 2)));
    }
    const unsigned depth = random_.between(2, 3);
    kernel_.result = random_.oneIn(4) ? condition(depth) : number(depth);
    return std::move(kernel_);
  }

private:
  void addArray() {
    affine::Array array{.name = std::string(1, static_cast<char>('A' + kernel_.arrays.size())),
                        .element = random_.pick({kI8, kI16, kI32, kI64})};
    size_t size = 1;
    for (unsigned left = random_.between(1, 3); left > 0; --left) {
      array.dimensions.push_back(random_.between(2, kLongestDimension));
      size *= array.dimensions.back();
    }
    while (array.initial.size() < size) {
      array.initial.push_back(smallPattern(random_, array.element));
    }
    kernel_.arrays.push_back(std::move(array));
  }

  /// The bounds depend on parameters and outer counters, but are clamped so that the loop is short.
  Statement loop(unsigned levels) {
    const uint32_t last = random_.between(1, kLongestDimension - 1);
    Statement loop{.kind = Statement::Kind::For,
                   .parts = {random_.oneIn(2) ? literal(0) : clamped(number(1), last),
                             random_.oneIn(2) ? literal(last) : clamped(number(1), last)},
                   .step = random_.pick<uint32_t>({1, 1, 1, 2, 3})};
    integers_.push_back(kernel_.parameters.size() + counterLimits_.size());
    counterLimits_.push_back(last);
    for (unsigned left = random_.between(1, 2); left > 0; --left) {
      loop.body.push_back(levels > 1 && loop.body.empty() ? this->loop(levels - 1) : store());
    }
    counterLimits_.pop_back();
    integers_.pop_back();
    return loop;
  }

  Statement store() {
    Statement store{
        .parts = {access(Kind::Access, random_.below(kernel_.arrays.size()), 1), number(2)}};
    if (random_.oneIn(3)) {
      return {.kind = Statement::Kind::If, .parts = {condition(1)}, .body = {std::move(store)}};
    }
    return store;
  }

  static Expression clamped(Expression value, uint32_t last) {
    return {Kind::Max, {literal(0), {Kind::Min, {std::move(value), literal(last)}}}};
  }

  Expression subscript(uint32_t dimension, unsigned depth) {
    if (!counterLimits_.empty() && !random_.oneIn(4)) {
      const size_t level = random_.below(counterLimits_.size());
      Expression counter = identifier(kernel_.parameters.size() + level);
      return counterLimits_[level] < dimension
                 ? counter
                 : Expression{Kind::PositiveRemainder, {counter, literal(dimension)}};
    }
    return random_.oneIn(2) ? literal(random_.below(dimension))
                            : clamped(number(depth), dimension - 1);
  }

  Expression access(Kind kind, uint32_t array, unsigned depth) {
    Expression access{.kind = kind, .index = array};
    if (!random_.oneIn(8)) {
      for (const uint32_t dimension : kernel_.arrays[array].dimensions) {
        access.parts.push_back(subscript(dimension, depth));
      }
    }
    return access;
  }

  Expression coefficient() { return literal(random_.pick(kCoefficients)); }

  Expression leaf() {
    if (!random_.oneIn(4)) {
      return identifier(random_.pick(integers_));
    }
    const Type wide = Type::integer(random_.between(kI64.bits(), kMaxIntegerBits));
    const Type type = random_.pick({kI8, kI8, kI8, kI32, kI64, wide});
    return literal(ir::asSigned(specialPattern(random_, type), type.bits()));
  }

  Expression number(unsigned depth) {
    if (depth-- == 0) {
      return leaf();
    }
    using enum Kind;
    const Kind kind = random_.pick({Add, Add, Add, Subtract, Subtract, Multiply, Multiply, Negate,
                                    Min, Max, ExactQuotient, PositiveQuotient, PositiveRemainder,
                                    FloorQuotient, FloorQuotient, Select, Access});
    switch (kind) {
    case Multiply:
      return {kind, {random_.oneIn(4) ? number(depth) : coefficient(), number(depth)}};
    case Negate:
      return {kind, {number(depth)}};
    case Min:
    case Max:
      return random_.oneIn(2) ? Expression{kind, {number(depth), leaf()}}
                              : Expression{kind, {leaf(), number(depth), leaf()}};
    case ExactQuotient: {
      const Expression divisor = coefficient();
      const Expression multiple = literal(divisor.literal * random_.between(1, 3));
      return {kind, {{Multiply, {multiple, number(depth)}}, divisor}};
    }
    case PositiveQuotient:
    case PositiveRemainder:
      return {kind, {{Max, {number(depth), literal(0)}}, divisor()}};
    case FloorQuotient:
      return {kind, {number(depth), divisor()}};
    case Select:
      return {kind, {condition(depth), number(depth), leaf()}};
    case Access:
      return access(kind, random_.below(kernel_.arrays.size()), depth / 2);
    default:
      return {kind, {number(depth), random_.oneIn(8) ? condition(0) : number(depth)}};
    }
  }

  Expression divisor() {
    return random_.oneIn(4) ? Expression{Kind::Max, {leaf(), literal(1)}} : coefficient();
  }

  Expression condition(unsigned depth) {
    using enum Kind;
    if (depth > 0 && random_.oneIn(2)) {
      return {random_.pick({And, Or, AndThen, OrElse}),
              {condition(depth - 1), random_.oneIn(8) ? leaf() : condition(depth - 1)}};
    }
    if (random_.oneIn(8)) {
      return {Equal, {{ZeroTestRemainder, {number(depth), coefficient()}}, literal(0)}};
    }
    if (random_.oneIn(4)) {
      const bool hasPointer = kernel_.parameters.back() == kPtr;
      return {random_.pick(kComparisons),
              {hasPointer ? identifier(kernel_.parameters.size() - 1) : access(AddressOf, 0, 0),
               access(AddressOf, 0, 0)}};
    }
    return {random_.pick(kComparisons), {number(depth), leaf()}};
  }

  Random &random_;
  affine::Kernel kernel_;
  /// The identifiers in scope that are no pointers.
  std::vector<size_t> integers_;
  /// The greatest value of each counter in scope.
  std::vector<uint32_t> counterLimits_;
};

} // namespace

affine::Kernel drawKernel(Random &random) { return KernelDrawer(random).draw(); }

} // namespace lockstep::generators
