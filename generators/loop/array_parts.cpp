#include "backend/ir/bits.h"
#include "generators/lanes/rows.h"
#include "generators/loop/parts.h"

#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators::loop {
namespace {

/// A record that fills a vector register needs no shuffles.
constexpr std::array kRegisterBits = {128U, 256U, 256U};
constexpr unsigned kMostFields = 8;

Round assignElement(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) { inner.store(inner.formula(type)); };
}

/// With a fixed subscript this is a sum kept in memory, and with a gathered one a histogram.
Round updateElement(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const Value address = inner.address(type, Access::Write);
    const Value old = kernel.builder.load(type, address);
    if (kernel.random.oneIn(2)) {
      kernel.builder.store(kernel.formula(std::array{old}, type), address);
      return;
    }
    const Value term = inner.formula(type);
    kernel.builder.store(kernel.accumulate(kernel.drawAccumulation(type), old, term), address);
  };
}

Round fillElements(Nest &nest) {
  Kernel &kernel = nest.kernel;
  const Type type = kernel.operands.anyType();
  const Bits byte = kernel.random.pick({Bits{0}, Bits{0}, Bits{1}, ir::lowMask(kBitsPerByte)});
  const Value value =
      kernel.random.oneIn(3)
          ? kernel.operands.any(type)
          : kernel.builder.constant(type, ~Bits{0} / ir::lowMask(kBitsPerByte) * byte);
  return [value](Nest &inner) { inner.store(value); };
}

Round copyElements(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) { inner.store(inner.element(type)); };
}

/// Writes only the elements that pass a test, each after the last.
Round compressElements(Nest &nest) {
  const Local cursor = nest.carry(nest.kernel.builder.integer(kI32, 0));
  return [cursor, most = nest.mostRounds(), type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const Value value = inner.formula(type);
    kernel.branch(inner.condition(), [&] {
      const Index next{cursor.get(), 0, most};
      kernel.builder.store(value, kernel.arrays.place(type, next, Access::Write));
      cursor.set(kernel.indexes.compute(Op::Add, next, 1).value);
    });
  };
}

/// Works on the fields of an array of records, or is unrolled by hand.
Round processFields(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const unsigned filling = outer.random.pick(kRegisterBits) / type.bits();
  const bool fillsRegister = filling > 1 && filling <= kMostFields && outer.random.oneIn(2);
  const unsigned width = fillsRegister ? filling : outer.random.pick({2U, 2U, 3U, 4U});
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

/// Writes an array from itself, a few elements ahead or behind.
Round moveWithinArray(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const uint32_t distance = kernel.random.pick({1U, 1U, 1U, 2U, 3U, 4U, 8U, 17U});
    Value from = kernel.arrays.place(type, inner.subscript(), Access::Write, distance + 1);
    Value to = kernel.arrays.step(from, type, distance);
    if (kernel.random.oneIn(2)) {
      std::swap(from, to);
    }
    Value value = kernel.builder.load(type, from);
    if (!kernel.random.oneIn(3)) {
      value = kernel.formula(std::array{value, inner.input(type)}, type);
    }
    kernel.builder.store(value, to);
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

/// Reads or writes one of two places, by a choice of addresses.
Round accessEitherPlace(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Builder &builder = inner.kernel.builder;
    const Access access = inner.kernel.random.pick({Access::Read, Access::Write});
    const Value first = inner.address(type, access);
    const Value second = inner.address(type, access);
    const Value chosen = builder.select(inner.condition(), first, second);
    if (access == Access::Read) {
      inner.store(builder.load(type, chosen));
    } else {
      builder.store(inner.formula(type), chosen);
    }
  };
}

/// Fills an array with the addresses of elements.
Round storeAddresses(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const Value address = inner.address(type, Access::Read);
    kernel.builder.store(address, kernel.arrays.placeInTable(kI64, inner.position()));
  };
}

constexpr auto kArrayParts = std::to_array<Part>({
    {assignElement, 12},
    {updateElement, 6},
    {fillElements, 3, false, true},
    {copyElements, 2, false, true},
    {moveWithinArray, 4, false, true},
    {moveRecords, 1, true, true},
    {accessEitherPlace, 2},
    {storeAddresses, 1},
    {compressElements, 2, true},
    {processFields, 5, false, true},
});

} // namespace

std::span<const Part> arrayParts() { return kArrayParts; }

} // namespace lockstep::generators::loop
