#include "generators/builtins/builtin.h"

#include <algorithm>
#include <cmath>

namespace lockstep::generators::builtins {
namespace {

template <Op Operation> Value lowerAs(const Use &use) {
  return use.b.emit(Operation, use.operands);
}

template <int Sign> Meaning saturateSigned(const Inputs &in) {
  const auto most = static_cast<ir::SignedBits>(ir::lowMask(in.width() - 1));
  return std::clamp(in.number(0) + Sign * in.number(1), -most - 1, most);
}

template <int Sign> Meaning saturateUnsigned(const Inputs &in) {
  const auto exact =
      static_cast<ir::SignedBits>(in.bits(0)) + Sign * static_cast<ir::SignedBits>(in.bits(1));
  return std::clamp<ir::SignedBits>(exact, 0, static_cast<ir::SignedBits>(ir::lowMask(in.width())));
}

Meaning signedMax(const Inputs &in) { return std::max(in.number(0), in.number(1)); }
Meaning signedMin(const Inputs &in) { return std::min(in.number(0), in.number(1)); }
Meaning unsignedMax(const Inputs &in) { return std::max(in.bits(0), in.bits(1)); }
Meaning unsignedMin(const Inputs &in) { return std::min(in.bits(0), in.bits(1)); }

/// A NaN propagates, and -0 is less than +0.
template <bool Greatest> Meaning extreme(const Inputs &in) {
  const double x = in.real(0);
  const double y = in.real(1);
  if (std::isunordered(x, y)) {
    return ir::quietNanBits(in.result);
  }
  const bool firstIsGreater = x > y || (x == y && std::signbit(y));
  return in.bits(firstIsGreater == Greatest ? 0 : 1);
}

/// A quiet NaN is passed over. Which of two zeros it gives is unspecified.
template <bool Greatest> Meaning extremeNumber(const Inputs &in) {
  for (const size_t index : {0, 1}) {
    if (std::isnan(in.real(index))) {
      const Bits quiet = ir::quietNanBits(in.result);
      return (in.bits(index) & quiet) == quiet ? Meaning(in.bits(1 - index)) : std::nullopt;
    }
  }
  return in.real(0) == in.real(1) && in.bits(0) != in.bits(1) ? std::nullopt
                                                              : extreme<Greatest>(in);
}

Value lowerPairwiseAdd(const Use &use) {
  return use.b.emit(use.result.isFloat() ? Op::FAdd : Op::Add,
                    {use.lane(use[0], 0), use.lane(use[0], 1)});
}

Meaning pairwiseAdd(const Inputs &in) {
  return in.result.isFloat() ? in.pattern(in.real(0, 0) + in.real(0, 1))
                             : in.bits(0, 0) + in.bits(0, 1);
}

std::vector<Form> pairOf(Type element) { return {{element, {Type::vector(element, 2)}}}; }

} // namespace

std::vector<Builtin> elementwiseBuiltins() {
  std::vector<Type> integerTypes = vectorsOf({kI8, kI16, kI32, kI64}, {128, 256});
  integerTypes.insert(integerTypes.end(), {kI8, kI16, kI32, kI64});
  std::vector<Type> floatTypes = vectorsOf({kF16, kF32, kF64}, {128});
  floatTypes.insert(floatTypes.end(), {kF32, kF64});
  const std::vector<Form> integers = sameTypes(integerTypes, 2);
  const std::vector<Form> floats = sameTypes(floatTypes, 2);
  return {
      {"elementwise.add_sat.signed", integers, lowerAs<Op::SAddSat>, saturateSigned<1>},
      {"elementwise.sub_sat.signed", integers, lowerAs<Op::SSubSat>, saturateSigned<-1>},
      {"elementwise.add_sat.unsigned", integers, lowerAs<Op::UAddSat>, saturateUnsigned<1>},
      {"elementwise.sub_sat.unsigned", integers, lowerAs<Op::USubSat>, saturateUnsigned<-1>},
      {"elementwise.max.signed", integers, lowerAs<Op::SMax>, signedMax},
      {"elementwise.min.signed", integers, lowerAs<Op::SMin>, signedMin},
      {"elementwise.max.unsigned", integers, lowerAs<Op::UMax>, unsignedMax},
      {"elementwise.min.unsigned", integers, lowerAs<Op::UMin>, unsignedMin},
      {"elementwise.max.float", floats, lowerAs<Op::MaxNum>, extremeNumber<true>},
      {"elementwise.min.float", floats, lowerAs<Op::MinNum>, extremeNumber<false>},
      {"elementwise.maximum", floats, lowerAs<Op::Maximum>, extreme<true>},
      {"elementwise.minimum", floats, lowerAs<Op::Minimum>, extreme<false>},
      {"neon.vpaddd_s64", pairOf(kI64), lowerPairwiseAdd, pairwiseAdd},
      {"neon.vpaddd_f64", pairOf(kF64), lowerPairwiseAdd, pairwiseAdd},
      {"neon.vpadds_f32", pairOf(kF32), lowerPairwiseAdd, pairwiseAdd},
  };
}

} // namespace lockstep::generators::builtins
