#include "backend/ir/bits.h"
#include "generators/lanes/rows.h"
#include "generators/loop/parts.h"

#include <array>
#include <vector>

namespace lockstep::generators::loop {
namespace {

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
  const unsigned width = outer.random.pick({2U, 2U, 3U, 4U});
  const Type type = outer.operands.anyType();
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

constexpr auto kArrayParts = std::to_array<Part>({
    {assignElement, 12},
    {updateElement, 6},
    {fillElements, 4},
    {copyElements, 3},
    {compressElements, 2, true},
    {processFields, 4},
});

} // namespace

std::span<const Part> arrayParts() { return kArrayParts; }

} // namespace lockstep::generators::loop
