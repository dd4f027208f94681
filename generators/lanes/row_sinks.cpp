#include "generators/lanes/rows.h"

#include <utility>

namespace lockstep::generators {

void Rows::store(const Row &row) {
  const unsigned stride = random_.oneIn(16) ? 2 : 1;
  const unsigned skipped = random_.oneIn(16) ? random_.below(width_) : width_;
  const Value first = kernel_.arrays.place(row.type, origin_, Access::Write, width_ * stride);
  for (const unsigned lane : drawOrder()) {
    const Value value = row.at(lane);
    if (lane != skipped) {
      builder_.store(value, kernel_.arrays.step(first, row.type, lane * stride));
    }
  }
}

void Rows::accumulate(const Row &row, std::span<const Local> totals) {
  const Op op = kernel_.drawAccumulation(row.type);
  for (const unsigned lane : drawOrder()) {
    const Value term = row.at(lane);
    const Value total = totals[lane].get();
    totals[lane].set(kernel_.scribe.writer.emit(op, total, term));
  }
}

/// In a chain, or in a tree.
Value Rows::combine(std::vector<Value> terms, llvm::function_ref<Value(Value, Value)> join) {
  const bool inChain = !random_.oneIn(3);
  while (terms.size() > 1) {
    const Value joined = join(terms[0], terms[1]);
    terms.erase(terms.begin(), terms.begin() + 2);
    terms.insert(inChain ? terms.begin() : terms.end(), joined);
  }
  return terms.front();
}

Value Rows::reduce(const Row &row) {
  const uint32_t repeatOdds = random_.pick({2U, 32U, 32U, 32U});
  std::vector<Value> terms;
  for (const unsigned lane : drawOrder()) {
    terms.insert(terms.end(), random_.oneIn(repeatOdds) ? random_.between(2, 3) : 1, row.at(lane));
  }
  if (random_.oneIn(4)) {
    const Row further = draw(row.type, random_.below(2));
    for (unsigned lane = random_.oneIn(2) ? 0 : random_.below(width_); lane < width_; ++lane) {
      terms.push_back(further.at(lane));
    }
  }
  if (random_.oneIn(3)) {
    const Value other = kernel_.operands.any(row.type);
    terms.insert(terms.begin() + random_.below(terms.size()), other);
  }
  const Op op = kernel_.drawAccumulation(row.type);
  const bool varies = random_.oneIn(4);
  return combine(std::move(terms), [&](Value x, Value y) {
    return varies ? kernel_.accumulate(op, x, y) : kernel_.scribe.writer.emit(op, x, y);
  });
}

/// Whether all lanes pass a test, or any does; or how many do, or which.
Value Rows::test(const Row &row) {
  const Row limits = random_.oneIn(2) ? source(row.type) : Row{};
  const Value limit = limits.at ? Value{} : kernel_.operands.any(row.type);
  const Predicate predicate = drawPredicate(random_, row.type);
  const Row flags = remember(kI1, [=, this](unsigned lane) {
    const Value x = row.at(lane);
    const Value y = limit ? limit : limits.at(lane);
    return random_.oneIn(8) ? kernel_.scribe.writer.compare(ir::swapped(predicate), y, x)
                            : kernel_.scribe.writer.compare(predicate, x, y);
  });
  if (random_.oneIn(4)) {
    return pack(flags);
  }
  if (random_.oneIn(4)) {
    return reduce(
        remember(kI32, [=, this](unsigned lane) { return builder_.zext(flags.at(lane), kI32); }));
  }
  std::vector<Value> terms;
  for (const unsigned lane : drawOrder()) {
    terms.push_back(flags.at(lane));
  }
  const Op op = random_.pick({Op::And, Op::Or});
  return combine(std::move(terms), [&](Value x, Value y) { return kernel_.connect(op, x, y); });
}

Value Rows::insert(const Row &row, Type vector) {
  Value built = random_.oneIn(4) ? kernel_.operands.any(vector) : builder_.poison(vector);
  for (const unsigned lane : drawOrder()) {
    const Value element = row.at(lane);
    built = builder_.insertElement(built, element, builder_.integer(kI32, lane));
  }
  return built;
}

/// Side by side in one integer, as a load of bytes in either order is written.
Value Rows::pack(const Row &row) {
  const Type wide = row.type.bits() * width_ <= kI32.bits() ? kI32 : kI64;
  const std::vector<unsigned> order = drawOrder();
  std::vector<Value> terms;
  for (unsigned lane = 0; lane < width_; ++lane) {
    const Value part = builder_.zext(row.at(lane), wide);
    const Value count = builder_.integer(wide, order[lane] * row.type.bits());
    terms.push_back(order[lane] == 0 ? part
                                     : builder_.shl(part, count, kernel_.indexes.promise(kNuw)));
  }
  return combine(std::move(terms), [&](Value x, Value y) {
    return builder_.bitOr(x, y, kernel_.indexes.promise(kDisjoint));
  });
}

void Rows::consume(const Row &row) {
  const Type vector = Type::vector(row.type, width_);
  const bool packs = row.type.isInteger() && row.type.bits() * width_ <= kI64.bits();
  Value result;
  if (packs && random_.oneIn(4)) {
    result = pack(random_.oneIn(2) ? row : loaded(row.type));
  } else if (random_.oneIn(4)) {
    result = random_.oneIn(3) ? test(row) : reduce(row);
  } else if (vector.isValid() && kernel_.operands.swarm().dialect.vectors && random_.oneIn(8)) {
    result = insert(row, vector);
  }
  if (!result || random_.oneIn(8)) {
    store(row);
  }
  // A lane that is also wanted alone has to be taken out of its vector again.
  if (random_.oneIn(4)) {
    const Row wanted = random_.pick(earlier_);
    kernel_.scribe.observe(wanted.at(random_.below(width_)));
  }
  if (result) {
    kernel_.operands.add(result);
  }
}

} // namespace lockstep::generators
