#include "generators/lanes/rows.h"
#include "generators/loop/parts.h"

#include <algorithm>
#include <array>
#include <vector>

namespace lockstep::generators::loop {
namespace {

/// A record that fills a vector register needs no shuffles.
constexpr std::array kRegisterBits = {128U, 256U, 256U};
constexpr unsigned kMostFields = 8;
constexpr std::array kMixedFieldCounts = {2U, 2U, 2U, 3U, 3U, 4U, 5U};

unsigned drawFieldCount(Random &random, Type type) {
  const unsigned filling = random.pick(kRegisterBits) / type.bits();
  const bool fillsRegister = filling > 1 && filling <= kMostFields && !random.oneIn(3);
  return fillsRegister ? filling : random.pick({2U, 2U, 3U, 4U});
}

/// Works on the fields of an array of records, or is unrolled by hand.
Round processFields(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const unsigned width = drawFieldCount(outer.random, type);
  std::vector<Local> totals;
  for (unsigned lane = outer.random.oneIn(3) ? 0 : width; lane < width; ++lane) {
    totals.push_back(nest.carry(outer.operands.any(type)));
  }
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Rows rows(kernel, width, kernel.indexes.compute(Op::Mul, inner.position(), width));
    const Row row = rows.draw(type, kernel.random.oneIn(4) ? 0 : 1);
    if (totals.empty()) {
      rows.store(row);
    } else {
      rows.accumulate(row, totals);
    }
  };
}

/// One op on each field of a record, as small vectors are scaled or added. Its other operand is the
/// same for all records, the same for all fields of one, or the field of another record.
Round combineRecords(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const unsigned width = drawFieldCount(kernel.random, type);
    const Index first = kernel.indexes.compute(Op::Mul, inner.position(), width);
    const auto fieldOf = [&](Value record, unsigned field) {
      return kernel.builder.load(type, kernel.arrays.step(record, type, field));
    };
    const Value to = kernel.arrays.place(type, first, Access::Write, width);
    const Value from =
        kernel.random.oneIn(2) ? to : kernel.arrays.place(type, first, Access::Read, width);
    Value common;
    Value other;
    if (kernel.random.oneIn(3)) {
      other = kernel.arrays.place(type, first, Access::Read, width);
    } else {
      common = kernel.random.oneIn(3) ? kernel.operands.any(type) : inner.element(type);
    }
    const Op op = kernel.drawAccumulation(type);
    std::vector<Value> results;
    for (unsigned field = 0; field < width; ++field) {
      const Value own = fieldOf(from, field);
      results.push_back(kernel.scribe.writer.emit(op, own, other ? fieldOf(other, field) : common));
    }
    for (unsigned field = 0; field < width; ++field) {
      kernel.builder.store(results[field], kernel.arrays.step(to, type, field));
    }
  };
}

/// A float for an integer of its size, and the reverse, if there is one.
Type twinOf(Type type) {
  if (type.isFloat()) {
    return Type::integer(type.bits());
  }
  if (type == kI32) {
    return kF32;
  }
  return type == kI64 ? kF64 : type;
}

/// Assigns some fields of a record from any fields of it, of the next, or of one in another array.
/// A vectoriser makes groups of such accesses, and must keep their order where they meet.
Round assignFields(Nest &nest) {
  Random &random = nest.kernel.random;
  const Type type = nest.kernel.operands.anyType();
  std::vector<Type> fields(random.pick(kMixedFieldCounts));
  std::ranges::generate(fields, [&] { return random.oneIn(4) ? twinOf(type) : type; });
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const auto count = static_cast<uint32_t>(fields.size());
    const int64_t stride = kernel.random.oneIn(4) ? -int64_t{count} : count;
    const Index first = kernel.indexes.compute(Op::Mul, inner.position(), stride);
    const Value to = kernel.arrays.place(type, first, Access::Write, 2 * count);
    const Value from =
        kernel.random.oneIn(2) ? to : kernel.arrays.place(type, first, Access::Read, 2 * count);
    const auto read = [&] {
      const uint32_t field = kernel.random.below(kernel.random.oneIn(8) ? 2 * count : count);
      const Value address = kernel.arrays.step(from, type, field);
      return kernel.operands.convert(kernel.builder.load(fields[field % count], address), type);
    };
    for (uint32_t turn = 0; turn < count; ++turn) {
      const uint32_t field = kernel.random.oneIn(4) ? kernel.random.below(2 * count) : turn;
      const Value value =
          kernel.random.oneIn(2) ? read() : kernel.formula(std::array{read()}, type);
      const Value stored = kernel.operands.convert(value, fields[field % count]);
      kernel.builder.store(stored, kernel.arrays.step(to, type, field));
    }
  };
}

/// Copies or clears a record in each trip, as a whole or field by field. It may leave a gap.
Round moveRecords(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const uint32_t fields = kernel.random.between(2, 4);
    const uint32_t moved = kernel.random.oneIn(4) ? fields - 1 : fields;
    const Index first = kernel.indexes.compute(Op::Mul, inner.position(), fields);
    const Value to = kernel.arrays.place(type, first, Access::Write, fields);
    const Value size = builder.integer(kI64, int64_t{moved} * ir::naturalAlignment(type));
    if (kernel.random.oneIn(3)) {
      for (uint32_t field = 0; field < moved; ++field) {
        builder.store(builder.constant(type, 0), kernel.arrays.step(to, type, field));
      }
    } else if (kernel.random.oneIn(2)) {
      builder.memSet(to, builder.integer(kI8, kernel.random.below(2)), size);
    } else {
      builder.memCpy(to, kernel.arrays.placeInTable(type, first, fields), size);
    }
  };
}

constexpr auto kRecordParts = std::to_array<Part>({
    {moveRecords, 1, true, true},
    {processFields, 4, false, true},
    {combineRecords, 3, false, true},
    {assignFields, 5},
});

} // namespace

std::span<const Part> recordParts() { return kRecordParts; }

} // namespace lockstep::generators::loop
