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

Row Rows::loaded(Type type) {
  const unsigned stride = random_.oneIn(8) ? random_.between(2, 4) : 1;
  const Value first = kernel_.arrays.place(type, origin_, Access::Read, width_ * stride);
  return remember(type, [=, this, order = drawOrder()](unsigned lane) {
    return builder_.load(type, kernel_.arrays.step(first, type, order[lane] * stride));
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

Row Rows::extracted(Type type) {
  const Type vectorType = Type::vector(type, width_ * random_.pick({1U, 1U, 2U}));
  if (!vectorType.isValid() || !kernel_.operands.swarm().dialect.vectors) {
    return loaded(type);
  }
  const Value vector = kernel_.scribe.writer.addArgument(vectorType);
  const unsigned first = random_.oneIn(2) ? 0 : vectorType.lanes() - width_;
  return remember(type, [=, this, order = drawOrder()](unsigned lane) {
    return builder_.extractElement(vector, builder_.integer(kI32, first + order[lane]));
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

Row Rows::source(Type type) {
  if (!earlier_.empty() && random_.oneIn(8)) {
    Row again = random_.pick(earlier_);
    if (again.type == type) {
      return random_.oneIn(2) ? shuffled(again, again) : again;
    }
  }
  const auto unusual = random_.pick(
      {&Rows::gathered, &Rows::extracted, &Rows::extracted, &Rows::unpacked, &Rows::scattered});
  return random_.oneIn(4) ? (this->*unusual)(type) : loaded(type);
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
  return row;
}

} // namespace lockstep::generators
