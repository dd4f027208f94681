#include "generators/lanes/lane_copier.h"
#include "generators/lanes/rows.h"
#include "generators/writer/shuffle_masks.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

namespace lockstep::generators {

Rows::Rows(Kernel &kernel, unsigned width, Index origin)
    : kernel_(kernel), builder_(kernel.builder), random_(kernel.random), width_(width),
      origin_(origin), inStep_(!random_.oneIn(kernel.form == Form::Raw ? 2 : 8)) {}

Row Rows::remember(Type type, std::function<Value(unsigned lane)> write) {
  const auto lanes = std::make_shared<std::vector<Value>>(width_);
  const Row row{type, [lanes, write = std::move(write)](unsigned lane) {
                  Value &value = (*lanes)[lane];
                  value = value ? value : write(lane);
                  return value;
                }};
  if (inStep_) {
    writeAll(row);
  }
  return earlier_.emplace_back(row);
}

void Rows::writeAll(const Row &row) const {
  for (unsigned lane = 0; lane < width_; ++lane) {
    row.at(lane);
  }
}

std::vector<unsigned> Rows::drawOrder() {
  std::vector<unsigned> order(width_);
  std::iota(order.begin(), order.end(), 0);
  if (random_.oneIn(8)) {
    std::ranges::reverse(order);
  } else if (random_.oneIn(8)) {
    random_.shuffle(order);
  }
  return order;
}

/// How many elements from the first each lane's lies: side by side, evenly apart, or with gaps.
std::vector<unsigned> Rows::drawOffsets() {
  const unsigned stride = random_.oneIn(8) ? random_.between(2, 4) : 1;
  const unsigned gapOdds = random_.oneIn(6) ? random_.between(2, 4) : 0;
  std::vector<unsigned> offsets = {0};
  while (offsets.size() < width_) {
    const unsigned gap = gapOdds != 0 && random_.oneIn(gapOdds) ? random_.between(1, 4) : 0;
    offsets.push_back(offsets.back() + stride + gap);
  }
  return offsets;
}

Row Rows::loaded(Type type) {
  const std::vector<unsigned> offsets = drawOffsets();
  const Value first = kernel_.arrays.place(type, origin_, Access::Read, offsets.back() + 1);
  return remember(type, [=, this, order = drawOrder()](unsigned lane) {
    return builder_.load(type, kernel_.arrays.step(first, type, offsets[order[lane]]));
  });
}

/// A column of a matrix whose rows are as long as an argument says.
Row Rows::strided(Type type) {
  const Index stride = kernel_.indexes.argument(kI64, 0, 3);
  const Value first = kernel_.arrays.place(type, origin_, Access::Read, width_ * stride.high);
  return remember(type, [=, this, order = drawOrder()](unsigned lane) {
    const Index distance = kernel_.indexes.compute(Op::Mul, stride, order[lane]);
    return builder_.load(type, kernel_.arrays.step(first, type, distance));
  });
}

Row Rows::gathered(Type type) {
  const uint32_t bound = random_.pick({4U, 16U, 64U});
  const Row positions = loaded(random_.pick({kI8, kI32, kI64}));
  const Value table =
      kernel_.arrays.place(type, kernel_.indexes.constant(kI64, 0), Access::Read, bound);
  return remember(type, [=, this](unsigned lane) {
    const Value position = positions.at(lane);
    const Value masked = builder_.bitAnd(position, builder_.integer(positions.type, bound - 1));
    return builder_.load(type, kernel_.arrays.step(table, type, {masked, 0, bound - 1}));
  });
}

/// From vectors that may be longer or shorter than the row, and be shuffles themselves.
Row Rows::extracted(Type type) {
  const unsigned lanes = random_.pick({width_, width_, 2 * width_, std::max(width_ / 2, 2U)});
  const Type vectorType = Type::vector(type, lanes);
  if (!vectorType.isValid() || !kernel_.operands.swarm().dialect.vectors) {
    return loaded(type);
  }
  std::vector<Value> vectors(random_.between(1, 3));
  std::ranges::generate(vectors, [&] { return kernel_.scribe.writer.addArgument(vectorType); });
  if (random_.oneIn(4)) {
    const std::vector<Bits> picks = drawShuffleMask(random_, lanes, lanes);
    const std::vector<uint8_t> mask(picks.begin(), picks.end());
    vectors.front() = builder_.shuffle(vectors.front(), vectors.back(), mask);
  }
  std::vector<unsigned> places = drawOrder();
  const unsigned first = random_.oneIn(2) ? 0 : random_.below(lanes);
  const unsigned stride = random_.pick({1U, 1U, 2U, 3U});
  const bool isErratic = random_.oneIn(4);
  for (unsigned &place : places) {
    place = isErratic ? random_.below(lanes * vectors.size()) : first + place * stride;
  }
  return remember(type, [=, this](unsigned lane) {
    return builder_.extractElement(vectors[places[lane] / lanes % vectors.size()],
                                   builder_.integer(kI32, places[lane] % lanes));
  });
}

/// The parts of one wide integer.
Row Rows::unpacked(Type type) {
  const Type wideType = type.bits() * width_ <= kI32.bits() ? kI32 : kI64;
  if (!type.isInteger() || type.bits() * width_ > wideType.bits()) {
    return loaded(type);
  }
  const Value wide = builder_.load(wideType, kernel_.arrays.place(wideType, origin_, Access::Read));
  return remember(type, [=, this, order = drawOrder()](unsigned lane) {
    const Value count = builder_.integer(wideType, order[lane] * type.bits());
    return builder_.trunc(order[lane] == 0 ? wide : builder_.lshr(wide, count), type);
  });
}

/// Some or all lanes are constants and arguments.
Row Rows::scattered(Type type) {
  const bool all = width_ <= 4 && random_.oneIn(2);
  std::vector<Value> others(width_);
  for (uint32_t count = all ? 2 * width_ : random_.between(1, 2); count > 0; --count) {
    Value &other = others[random_.below(width_)];
    other = kernel_.operands.any(type);
  }
  return {type, [others, rest = loaded(type)](unsigned lane) {
            return others[lane] ? others[lane] : rest.at(lane);
          }};
}

Row Rows::shuffled(const Row &first, const Row &second) {
  return {first.type,
          [=, width = width_, mask = drawShuffleMask(random_, width_, width_)](unsigned lane) {
            const auto pick = static_cast<unsigned>(mask[lane]);
            return pick < width ? first.at(pick) : second.at(pick - width);
          }};
}

/// Some lanes of one, and then the rest of the other.
Row Rows::spliced(const Row &first, const Row &second) {
  const unsigned seam = random_.oneIn(4) ? random_.between(1, width_ - 1) : width_ / 2;
  return {first.type,
          [=](unsigned lane) { return lane < seam ? first.at(lane) : second.at(lane - seam); }};
}

Row Rows::source(Type type) {
  if (!earlier_.empty() && random_.oneIn(4)) {
    Row again = random_.pick(earlier_);
    if (again.type == type) {
      return random_.oneIn(2) ? shuffled(again, again) : again;
    }
  }
  const auto unusual =
      random_.pick({&Rows::gathered, &Rows::extracted, &Rows::extracted, &Rows::extracted,
                    &Rows::unpacked, &Rows::scattered, &Rows::strided});
  Row row = random_.oneIn(3) ? (this->*unusual)(type) : loaded(type);
  constexpr uint32_t kMixingOdds = 6;
  if (!random_.oneIn(kMixingOdds)) {
    return row;
  }
  const Row other = random_.oneIn(2) ? row : source(type);
  return random_.oneIn(2) ? shuffled(row, other) : spliced(row, other);
}

Row Rows::computed(Type type, unsigned depth) {
  std::vector<Row> inputs;
  for (uint32_t count = random_.pick({1U, 1U, 2U, 2U, 2U, 3U}); count > 0; --count) {
    const Type inputType = random_.oneIn(4) ? kernel_.operands.anyType() : type;
    inputs.push_back(draw(inputType, inputs.empty() ? depth - 1 : 0));
  }
  const auto copier = std::make_shared<LaneCopier>(kernel_, type, width_);
  return remember(type, [=](unsigned lane) {
    std::vector<Value> values;
    values.reserve(inputs.size());
    for (const Row &input : inputs) {
      values.push_back(input.at(lane));
    }
    return copier->write(lane, values);
  });
}

/// A row that comes from either side of a branch, and so crosses blocks in phis.
Row Rows::merged(Type type, unsigned depth) {
  const Row usual = draw(type, depth - 1);
  std::vector<Local> locals;
  locals.reserve(width_);
  for (unsigned lane = 0; lane < width_; ++lane) {
    locals.push_back(kernel_.declare(usual.at(lane)));
  }
  // A lane that was first asked for in the arm could not be used after it.
  for (const Row &row : earlier_) {
    writeAll(row);
  }
  const size_t known = earlier_.size();
  kernel_.branch(kernel_.scribe.expressions.condition(), [&] {
    const Row other = computed(type, 1);
    for (const unsigned lane : drawOrder()) {
      locals[lane].set(other.at(lane));
    }
  });
  earlier_.resize(known);
  return remember(type, [locals](unsigned lane) { return locals[lane].get(); });
}

Row Rows::draw(Type type, unsigned depth) {
  if (depth == 0) {
    return source(type);
  }
  Row row = random_.oneIn(8) ? merged(type, depth) : computed(type, depth);
  if (random_.oneIn(8)) {
    return shuffled(row, random_.oneIn(2) ? row : source(type));
  }
  return random_.oneIn(8) ? spliced(row, computed(type, 1)) : row;
}

} // namespace lockstep::generators
