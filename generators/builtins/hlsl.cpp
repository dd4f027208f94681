#include "generators/builtins/builtin.h"
#include "oracle/reference/host/host.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace lockstep::generators::builtins {
namespace {

// Every operation rounds to its type, and sums run from the first lane to the last.

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// Each element type as a scalar and in vectors of 2 to 4.
std::vector<Type> shaderTypes(std::initializer_list<Type> elements) {
  std::vector<Type> types;
  for (const Type element : elements) {
    types.insert(types.end(), {element, Type::vector(element, 2), Type::vector(element, 3),
                               Type::vector(element, 4)});
  }
  return types;
}

std::vector<Form> yielding(const std::vector<Type> &types, size_t count, Type (*result)(Type)) {
  std::vector<Form> forms = sameTypes(types, count);
  for (Form &form : forms) {
    form.result = result(form.result);
  }
  return forms;
}
Type oneBit(Type /*type*/) { return kI1; }
Type bitPerLane(Type type) { return type.withElement(kI1); }
Type wordPerLane(Type type) { return type.withElement(kI32); }
Type twoWordsPerLane(Type type) { return Type::vector(kI32, 2 * type.lanes()); }
Type oneLane(Type type) { return type.element(); }

Value reduced(const Use &use, Op reduction, Value lanes) {
  return use.type().isVector() ? use.b.emit(reduction, {lanes}) : lanes;
}

Value comparedWithZero(const Use &use, Predicate ofFloats, Predicate ofIntegers) {
  return use.type().isFloat() ? use.b.fcmp(ofFloats, use[0], use.floating(0))
                              : use.b.icmp(ofIntegers, use[0], use.integer(0));
}

template <Op Reduction> Value lowerNonZero(const Use &use) {
  return reduced(use, Reduction, comparedWithZero(use, Predicate::FUne, Predicate::Ne));
}
unsigned countNonZero(const Inputs &in) {
  unsigned count = 0;
  for (unsigned lane = 0; lane < in.type().lanes(); ++lane) {
    count += (in.type().isFloat() ? in.real(0, lane) != 0 : in.bits(0, lane) != 0) ? 1 : 0;
  }
  return count;
}
Meaning all(const Inputs &in) { return countNonZero(in) == in.type().lanes(); }
Meaning any(const Inputs &in) { return countNonZero(in) != 0; }

/// The result has the low and then the high word of each lane.
Value lowerSplitDouble(const Use &use) { return use.b.bitcast(use[0], use.result); }
Meaning splitDouble(const Inputs &in) {
  return in.bits(0, in.lane / 2) >> (in.lane % 2 * kI32.bits());
}

Value lowerIsInfinite(const Use &use) {
  return use.b.fcmp(Predicate::FOeq, use.b.fabs(use[0]), use.floating(HUGE_VAL));
}
Meaning isInfinite(const Inputs &in) { return std::isinf(in.real(0)); }

Value lowerSign(const Use &use) {
  const Value above =
      use.b.zext(comparedWithZero(use, Predicate::FOgt, Predicate::Sgt), use.result);
  return use.b.sub(above,
                   use.b.zext(comparedWithZero(use, Predicate::FOlt, Predicate::Slt), use.result));
}
Meaning sign(const Inputs &in) {
  const double x = in.type().isFloat() ? in.real(0) : static_cast<double>(in.number(0));
  return x < 0 ? ~Bits{0} : Bits{x > 0};
}

/// (edge, x)
Value lowerStep(const Use &use) {
  return use.b.emit(
      Op::Select, {use.b.fcmp(Predicate::FOlt, use[1], use[0]), use.floating(0), use.floating(1)});
}
Meaning step(const Inputs &in) { return in.pattern(in.real(1) < in.real(0) ? 0 : 1); }

Value lowerSaturate(const Use &use) {
  const Value zero = use.floating(0);
  const Value one = use.floating(1);
  const Value positive = use.b.select(use.b.fcmp(Predicate::FOgt, use[0], zero), use[0], zero);
  return use.b.select(use.b.fcmp(Predicate::FOlt, positive, one), positive, one);
}
Meaning saturate(const Inputs &in) {
  return in.pattern(in.real(0) > 0 ? std::min(in.real(0), 1.0) : 0);
}

Value lowerDot(const Use &use) {
  if (use.type().isInteger()) {
    return reduced(use, Op::ReduceAdd, use.b.mul(use[0], use[1]));
  }
  const Value products = use.b.fmul(use[0], use[1]);
  return use.type().isVector()
             ? use.b.emit(Op::ReduceFAdd, {use.b.floating(use.result, -0.0), products})
             : products;
}
Meaning dot(const Inputs &in) {
  Bits total = 0;
  double sum = -0.0;
  for (unsigned lane = 0; lane < in.type().lanes(); ++lane) {
    if (in.result.isFloat()) {
      sum = in.rounded(sum + in.rounded(in.real(0, lane) * in.real(1, lane)));
    } else {
      total += in.bits(0, lane) * in.bits(1, lane);
    }
  }
  return in.result.isFloat() ? in.pattern(sum) : total;
}

Value lowerCross(const Use &use) {
  Builder &b = use.b;
  const auto timesRotated = [&](Value next, Value afterNext) {
    const Value left = b.shuffle(next, next, std::array<uint8_t, 3>{1, 2, 0});
    return b.fmul(left, b.shuffle(afterNext, afterNext, std::array<uint8_t, 3>{2, 0, 1}));
  };
  const Value forwards = timesRotated(use[0], use[1]);
  return b.fsub(forwards, timesRotated(use[1], use[0]));
}
Meaning cross(const Inputs &in) {
  const unsigned j = (in.lane + 1) % 3;
  const unsigned k = (in.lane + 2) % 3;
  return in.pattern(in.rounded(in.real(0, j) * in.real(1, k)) -
                    in.rounded(in.real(0, k) * in.real(1, j)));
}

Value lowerFraction(const Use &use) { return use.b.fsub(use[0], use.b.floor(use[0])); }
Meaning fraction(const Inputs &in) { return in.pattern(in.real(0) - std::floor(in.real(0))); }

Value lowerReciprocal(const Use &use) { return use.b.fdiv(use.floating(1), use[0]); }
Meaning reciprocal(const Inputs &in) { return in.pattern(1 / in.real(0)); }

Value lowerReciprocalRoot(const Use &use) {
  const Value root = use.b.sqrt(use[0]);
  return use.b.fdiv(use.floating(1), root);
}
Meaning reciprocalRoot(const Inputs &in) {
  return in.pattern(1 / in.rounded(std::sqrt(in.real(0))));
}

Value lowerRadians(const Use &use) { return use.b.fmul(use[0], use.floating(kRadiansPerDegree)); }
Meaning radians(const Inputs &in) { return in.pattern(in.real(0) * in.rounded(kRadiansPerDegree)); }

/// The result says whether the pixel survives: a guard that fails returns its exit number, 0.
Value lowerClip(const Use &use) {
  const Value discards =
      reduced(use, Op::ReduceOr, use.b.fcmp(Predicate::FOlt, use[0], use.floating(0)));
  const FunctionId handler = oracle::declareHostFunction(use.b.module(), oracle::kExitHandler);
  use.b.guardNot(discards, use.b.address(handler), 0, {use[0]});
  return use.b.boolean(true);
}
Meaning clip(const Inputs &in) {
  for (unsigned lane = 0; lane < in.type().lanes(); ++lane) {
    if (in.real(0, lane) < 0) {
      return 0;
    }
  }
  return 1;
}

} // namespace

std::vector<Builtin> hlslBuiltins() {
  const std::vector<Type> floats = shaderTypes({kF16, kF32});
  const std::vector<Type> numbers = shaderTypes({kI16, kI32, kI64, kF16, kF32, kF64});
  return {
      {"hlsl.all", yielding(numbers, 1, oneBit), lowerNonZero<Op::ReduceAnd>, all},
      {"hlsl.any", yielding(numbers, 1, oneBit), lowerNonZero<Op::ReduceOr>, any},
      {"hlsl.splitdouble", yielding(shaderTypes({kF64}), 1, twoWordsPerLane), lowerSplitDouble,
       splitDouble},
      {"hlsl.isinf", yielding(floats, 1, bitPerLane), lowerIsInfinite, isInfinite},
      {"hlsl.sign", yielding(numbers, 1, wordPerLane), lowerSign, sign},
      {"hlsl.step", sameTypes(floats, 2), lowerStep, step},
      {"hlsl.saturate", sameTypes(floats, 1), lowerSaturate, saturate},
      {"hlsl.dot", yielding(numbers, 2, oneLane), lowerDot, dot},
      {"hlsl.cross", sameTypes({Type::vector(kF16, 3), Type::vector(kF32, 3)}, 2), lowerCross,
       cross},
      {"hlsl.frac", sameTypes(floats, 1), lowerFraction, fraction},
      {"hlsl.rcp", sameTypes(floats, 1), lowerReciprocal, reciprocal},
      {"hlsl.rsqrt", sameTypes(floats, 1), lowerReciprocalRoot, reciprocalRoot},
      {"hlsl.radians", sameTypes(floats, 1), lowerRadians, radians},
      {"hlsl.clip", yielding(floats, 1, oneBit), lowerClip, clip},
  };
}

} // namespace lockstep::generators::builtins
