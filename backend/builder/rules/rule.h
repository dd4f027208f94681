#pragma once

#include "backend/builder/fold/expression.h"
#include "backend/ir/bits.h"
#include "backend/ir/body.h"

#include <lockstep/builder.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

// A rule turns one instruction into a value that exists, or into one other instruction. So it never
// makes code longer, and the gate can still refuse it once it has matched. The result may be more
// defined than the original, never less: a rule keeps a flag only if it says why that holds.
namespace lockstep::builder {

/// A value, as a rule looks at it.
class Term {
public:
  Term(const ir::Body &body, Value value) : body_(&body), value_(value) {}

  // NOLINTNEXTLINE(*-explicit-constructor): rules use terms as operands.
  operator Value() const { return value_; }
  bool operator==(const Term &other) const { return value_ == other.value_; }

  Op op() const { return body_->op(value_); }
  bool is(Op wanted) const { return op() == wanted; }
  Type type() const { return body_->type(value_); }
  unsigned width() const { return type().bits(); }
  const Details &details() const { return body_->details(value_); }
  Term operator[](size_t operand) const { return {*body_, body_->operand(value_, operand)}; }
  std::span<const Bits> lanes() const { return body_->lanes(value_); }

  /// Of a constant that is the same in every lane.
  std::optional<Bits> number() const {
    if (!is(Op::Constant) || (type().isVector() && !isUniform())) {
      return std::nullopt;
    }
    return body_->bits(value_);
  }
  bool isZero() const { return number() == 0; }
  bool isOne() const { return number() == 1; }
  bool isAllOnes() const { return number() == ir::lowMask(width()); }
  bool isNot() const { return is(Op::Xor) && (*this)[1].isAllOnes(); }
  bool isNegation() const { return is(Op::Sub) && (*this)[0].isZero(); }
  /// The `c` of `wanted(a, c)`.
  std::optional<Bits> numberRightOf(Op wanted) const {
    return is(wanted) ? (*this)[1].number() : std::nullopt;
  }

private:
  bool isUniform() const;

  const ir::Body *body_;
  Value value_;
};

/// The instruction that is about to be made. Constants stand on the right of a commutative op.
class Site {
public:
  Site(ir::Body &body, const Expression &expression, Type type)
      : op(expression.op), type(type), details(expression.details), x(body, expression.operands[0]),
        y(body, expression.operands[1]), z(body, expression.operands[2]), body_(&body) {}

  /// Of the first result's type.
  Value constant(Bits bits) const { return body_->constant(type, bits); }
  Value constant(Type wanted, Bits bits) const { return body_->constant(wanted, bits); }

  Op op;
  Type type;
  const Details &details;
  /// The operands, as far as there are any.
  Term x;
  Term y;
  Term z;

private:
  ir::Body *body_;
};

/// What a rule makes of a site. The default is nothing.
struct Rewrite {
  Rewrite() = default;
  // NOLINTBEGIN(*-explicit-constructor): a rule returns the value itself.
  Rewrite(Value first, Value second = {}) : values{first, second} {}
  Rewrite(Term term) : values{term} {}
  // NOLINTEND(*-explicit-constructor)
  Rewrite(Op op, std::initializer_list<Value> operands, const Details &details = {})
      : expression(op, operands, details) {}

  explicit operator bool() const { return values.first || expression.count != 0; }

  ValuePair values;
  Expression expression;
};

/// What can be seen of a site at a glance: the ops of its operands, and whether two are equal. Ops
/// share bits, so a sign may be shown by mistake, but is never missed.
using Signs = uint64_t;
inline constexpr unsigned kSignsForOps = 59;
inline constexpr Signs kAlways = Signs{1} << kSignsForOps;
/// The first two operands are one value.
inline constexpr Signs kEqualOperands = kAlways << 1U;
/// The first operand has the op of the site itself.
inline constexpr Signs kNested = kAlways << 2U;

inline constexpr Signs kConstantFirst = kAlways << 3U;
/// The second operand is a constant whose first lane is 0, 1 or all ones.
inline constexpr Signs kTrivialSecond = kAlways << 4U;

constexpr Signs operandIs(Op op) { return Signs{1} << (std::to_underlying(op) % kSignsForOps); }
inline constexpr Signs kConstantOperand = operandIs(Op::Constant);

struct Rule {
  std::string_view name;
  std::vector<Op> ops;
  Rewrite (*apply)(const Site &site);
  /// It is tried only on a site that shows one of these.
  Signs needs = kAlways;
};

struct RulesOfOp {
  std::vector<const Rule *> rules;
  /// What any of them needs.
  Signs needs = 0;
};

/// In the order in which they are tried.
std::span<const Rule> allRules();
/// Indexed by op.
std::span<const RulesOfOp> rulesByOp();

// One list for each topic.
std::vector<Rule> operandOrderRules();
std::vector<Rule> arithmeticRules();
std::vector<Rule> bitwiseRules();
std::vector<Rule> shiftRules();
std::vector<Rule> overflowRules();
std::vector<Rule> compareRules();
std::vector<Rule> selectRules();
std::vector<Rule> castRules();
std::vector<Rule> floatRules();
std::vector<Rule> vectorRules();
std::vector<Rule> pointerRules();

} // namespace lockstep::builder
