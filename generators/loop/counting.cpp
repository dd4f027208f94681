#include "generators/loop/counting.h"

#include "backend/ir/bits.h"

#include <algorithm>
#include <array>

namespace lockstep::generators::loop {
namespace {

/// With a few strides more, an `i8` counter would overflow.
constexpr uint32_t kMostByteTrips = 100;
/// A vector loop then makes one trip, or none that is full.
constexpr std::array kFewTrips = {2U, 3U, 4U, 4U, 5U, 7U, 8U, 8U, 9U, 15U, 16U, 17U};
constexpr unsigned kF32Precision = 24;

Type drawCounterType(Kernel &kernel, uint32_t most) {
  if (kernel.random.oneIn(8)) {
    return most <= kMostByteTrips && kernel.random.oneIn(2) ? kI8 : kI16;
  }
  return kernel.random.oneIn(kernel.form == Form::Raw ? 4 : 2) ? kI64 : kI32;
}

/// A number of trips. With `least` below 0 it may be negative.
Index drawCount(Kernel &kernel, const Trips &trips, int64_t least = 0) {
  Random &random = kernel.random;
  Indexes &indexes = kernel.indexes;
  const Type type = drawCounterType(kernel, trips.most);
  least = trips.firstIsUntested ? 1 : least;
  if (trips.wished != 0 && trips.wished <= trips.most && !random.oneIn(4)) {
    return indexes.constant(type, trips.wished);
  }
  if (random.oneIn(8)) {
    return indexes.constant(type, std::min(random.pick(kFewTrips), trips.most));
  }
  if (random.oneIn(4)) {
    const Bits drawn = Domain::countBetween(1, trips.most).fit(kI64, random.next());
    return indexes.constant(type, static_cast<int64_t>(drawn));
  }
  if (trips.outer && trips.outer->low >= least && trips.outer->high <= trips.most &&
      random.oneIn(2)) {
    return indexes.resize(*trips.outer, type);
  }
  if (least <= 0 && random.oneIn(8)) {
    return indexes.resize(indexes.confine(kernel.operands.variable(kI32), trips.most), type);
  }
  const Type given = random.oneIn(4) ? drawCounterType(kernel, trips.most) : type;
  return indexes.resize(indexes.argument(given, least, trips.most), type);
}

auto comparing(Kernel &kernel, Predicate predicate, Value limit) {
  return [&kernel, predicate, limit](Value counter) {
    return kernel.random.oneIn(8) ? kernel.builder.icmp(ir::swapped(predicate), limit, counter)
                                  : kernel.builder.icmp(predicate, counter, limit);
  };
}

auto applying(Kernel &kernel, Op op, Value operand, Flags flags = kNoFlags) {
  return [&kernel, op, operand, flags](Value counter) {
    return kernel.builder.emit(op, {counter, operand}, {.flags = flags});
  };
}

Index drawStride(Kernel &kernel, Type type) {
  return kernel.random.oneIn(8) ? kernel.indexes.invariant(type, 1, 4)
                                : kernel.indexes.constant(type, 1);
}

Counting countUp(Kernel &kernel, const Trips &trips) {
  using enum Predicate;
  Random &random = kernel.random;
  const Index count = drawCount(kernel, trips, random.oneIn(4) ? -3 : 0);
  const Type type = kernel.builder.typeOf(count.value);
  const Index first =
      random.oneIn(8) ? kernel.indexes.invariant(type, 0, 4) : kernel.indexes.constant(type, 0);
  const Index stride = drawStride(kernel, type);
  Predicate predicate = random.pick({Slt, Slt, Slt, Sle});
  if (count.low >= 0 && first.high == 0 && stride.high == 1 && random.oneIn(2)) {
    predicate = Ne;
  } else if (count.low >= 0 && random.oneIn(2)) {
    predicate = random.pick({Ult, Ult, Ult, Ule});
  }
  const Flags flags = kernel.indexes.promise(random.oneIn(2) ? kNsw : ir::kWrapFlags);
  return {.start = first.value,
          .next = applying(kernel, Op::Add, stride.value, flags),
          .goesOn = comparing(kernel, predicate, count.value),
          .bounds = Index{{}, 0, std::max(count.high, first.high) + stride.high},
          .count = count};
}

Counting countDown(Kernel &kernel, const Trips &trips) {
  using enum Predicate;
  const Index count = drawCount(kernel, trips);
  const Type type = kernel.builder.typeOf(count.value);
  const Index stride = drawStride(kernel, type);
  const Predicate predicate =
      stride.high == 1 ? kernel.random.pick({Ne, Ugt, Sgt, Sge}) : kernel.random.pick({Sgt, Sge});
  const bool adds = stride.isConstant() && kernel.form == Form::Canonical;
  const Value operand = adds ? kernel.builder.integer(type, -stride.low) : stride.value;
  return {.start = count.value,
          .next = applying(kernel, adds ? Op::Add : Op::Sub, operand, kernel.indexes.promise(kNsw)),
          .goesOn = comparing(kernel, predicate, kernel.builder.integer(type, 0)),
          .bounds = Index{{}, -stride.high, count.high},
          .count = count};
}

/// From anywhere, by any stride, until it meets the place where so many strides end.
Counting countAround(Kernel &kernel, const Trips &trips) {
  Builder &builder = kernel.builder;
  const Type type = kernel.random.oneIn(2) ? kernel.operands.integerType() : kI8;
  const Value count = builder.resize(drawCount(kernel, trips).value, type, Extension::Zero);
  const Value start = kernel.operands.any(type);
  const Value stride = kernel.random.oneIn(2)
                           ? builder.integer(type, kernel.random.pick({1, 1, -1}))
                           : kernel.operands.any(type);
  const Value limit = builder.add(start, builder.mul(count, stride));
  return {.start = start,
          .next = applying(kernel, Op::Add, stride),
          .goesOn = comparing(kernel, Predicate::Ne, limit)};
}

Counting walkPointer(Kernel &kernel, const Trips &trips) {
  const Type element = kernel.operands.anyType();
  const Index count = drawCount(kernel, trips);
  // One element more at each end, as the pointer moves once after it has failed the test.
  const Value before =
      kernel.arrays.place(element, kernel.indexes.constant(kI64, 0), Access::Write, count.high + 3);
  const Value first = kernel.arrays.step(before, element, 1);
  const Value last = kernel.arrays.step(first, element, count);
  const bool backwards = kernel.random.oneIn(4);
  const Predicate order = backwards ? Predicate::Ugt : Predicate::Ult;
  return {.start = backwards ? last : first,
          .next =
              [&kernel, element, backwards](Value counter) {
                return kernel.arrays.step(counter, element, backwards ? -1 : 1);
              },
          .goesOn = comparing(kernel, kernel.random.oneIn(3) ? order : Predicate::Ne,
                              backwards ? first : last),
          .count = count,
          .pointee = element};
}

Counting seekTerminator(Kernel &kernel, const Trips &trips) {
  const Type element = kernel.random.pick({kI8, kI8, kI16, kI32});
  const Value text = kernel.arrays.terminated(element, trips.most);
  const auto isNotEnd = [&kernel, element](Value address) {
    const Value loaded = kernel.builder.load(element, address);
    return kernel.builder.icmp(Predicate::Ne, loaded, kernel.builder.integer(element, 0));
  };
  if (kernel.random.oneIn(2)) {
    return {.start = text,
            .next = [&kernel,
                     element](Value counter) { return kernel.arrays.step(counter, element, 1); },
            .goesOn = isNotEnd,
            .isSearch = true};
  }
  const Type type = drawCounterType(kernel, trips.most);
  const int64_t most = trips.most;
  return {.start = kernel.builder.integer(type, 0),
          .next = applying(kernel, Op::Add, kernel.builder.integer(type, 1),
                           kernel.indexes.promise(ir::kWrapFlags)),
          .goesOn =
              [=, &kernel](Value counter) {
                return isNotEnd(kernel.arrays.step(text, element, {counter, 0, most}));
              },
          .bounds = Index{{}, 0, most},
          .isSearch = true};
}

/// Takes bits out of a number until none is left, as loops that count them do.
Counting drainBits(Kernel &kernel, const Trips &trips) {
  Builder &builder = kernel.builder;
  Random &random = kernel.random;
  const Type type = random.pick({kI8, kI16, kI32, kI32, kI64});
  if (type.bits() > trips.most) {
    return countUp(kernel, trips);
  }
  const Value zero = builder.integer(type, 0);
  const Value one = builder.integer(type, 1);
  Counting counting{.start = kernel.operands.variable(type),
                    .goesOn = comparing(kernel, Predicate::Ne, zero),
                    .isSearch = true};
  if (random.oneIn(4)) {
    counting.next = [&builder, type](Value x) {
      return builder.bitAnd(builder.add(x, builder.integer(type, -1)), x);
    };
  } else if (random.oneIn(3)) {
    counting.next = applying(kernel, Op::Shl, one);
    if (!trips.firstIsUntested && random.oneIn(2)) {
      const Value bit = builder.constant(type, Bits{1} << random.below(type.bits()));
      counting.start = builder.bitOr(counting.start, one);
      counting.goesOn = [=, &builder](Value x) {
        return builder.icmp(Predicate::Eq, builder.bitAnd(x, bit), zero);
      };
    }
  } else {
    const Value some = builder.integer(type, random.between(2, kBitsPerByte - 1));
    counting.next = random.oneIn(4) ? applying(kernel, random.pick({Op::UDiv, Op::LShr}), some)
                                    : applying(kernel, Op::LShr, one);
    if (random.oneIn(3)) {
      counting.goesOn = comparing(kernel, Predicate::Ugt, builder.integer(type, random.below(4)));
    }
  }
  return counting;
}

/// In floats, from one whole number to another, which a compiler may do in integers.
Counting countInFloats(Kernel &kernel, const Trips &trips) {
  using enum Predicate;
  Random &random = kernel.random;
  const Type type = random.pick({kF32, kF64});
  const int64_t direction = random.oneIn(3) ? -1 : 1;
  const int64_t stride = direction * random.pick({1, 1, 2, 3});
  // Beyond the first an f32 has only even numbers, and beyond the second an i32 has none.
  const int64_t edge = type == kF32 ? int64_t{1} << kF32Precision : int64_t{1} << (kI32.bits() - 1);
  const int64_t span = stride * random.between(1, trips.most);
  const int64_t first =
      random.oneIn(4) ? direction * (edge - 4) - span : random.pick({0, 0, 1, -3});
  const Predicate predicate =
      direction > 0 ? random.pick({FOlt, FOle, FUlt, FUne}) : random.pick({FOgt, FOge, FUgt, FOne});
  const auto number = [&](int64_t whole) {
    return kernel.builder.floating(type, static_cast<double>(whole));
  };
  return {.start = number(first),
          .next = applying(kernel, Op::FAdd, number(stride)),
          .goesOn = [&kernel, predicate, limit = number(first + span)](
                        Value counter) { return kernel.builder.fcmp(predicate, counter, limit); },
          .isSearch = true};
}

} // namespace

Counting drawCounting(Kernel &kernel, const Trips &trips) {
  Random &random = kernel.random;
  if (!trips.isRegular && trips.wished == 0 && random.oneIn(2)) {
    return random.pick({seekTerminator, seekTerminator, drainBits, drainBits, countInFloats})(
        kernel, trips);
  }
  const auto unusual = random.pick({countDown, countDown, countAround, walkPointer, walkPointer});
  return (random.oneIn(3) ? unusual : countUp)(kernel, trips);
}

} // namespace lockstep::generators::loop
