#include "backend/ir/bits.h"
#include "generators/loop/parts.h"

#include <array>
#include <cstdlib>
#include <optional>
#include <utility>

namespace lockstep::generators::loop {
namespace {

/// Computes on narrow elements in 32 bits, as C does on pixels. A vectoriser has to find out how
/// few bits will do.
Round computePromoted(Nest &nest) {
  return [type = nest.kernel.random.pick({kI8, kI8, kI16})](Nest &inner) {
    Kernel &kernel = inner.kernel;
    const auto promotedElement = [&] { return kernel.operands.convert(inner.element(type), kI32); };
    Value value = promotedElement();
    for (uint32_t steps = kernel.random.between(1, 3); steps > 0; --steps) {
      value = kernel.random.oneIn(2) ? kernel.formula(std::array{value}, kI32)
                                     : kernel.formula(std::array{value, promotedElement()}, kI32);
    }
    inner.store(kernel.operands.convert(value, kernel.random.oneIn(4) ? kI16 : type));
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

/// Reads or writes through a pointer that moves on in each trip. How far it got may be a result.
Round advancePointer(Nest &nest) {
  Kernel &outer = nest.kernel;
  const Type type = outer.operands.anyType();
  const int64_t stride = outer.random.pick({1, 1, 1, 2, -1});
  const auto reach = static_cast<uint32_t>(nest.mostRounds() * std::abs(stride));
  const Value lowest =
      outer.arrays.place(type, outer.indexes.constant(kI64, 0), Access::Write, reach + 1);
  const Value start = outer.arrays.step(lowest, type, stride < 0 ? reach : 0);
  const Local cursor = outer.declare(start);
  const std::optional<Local> distance =
      outer.random.oneIn(2) ? std::optional(nest.carry(outer.builder.integer(kI64, 0)))
                            : std::nullopt;
  return [=](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Builder &builder = kernel.builder;
    const Value old = cursor.get();
    const Value next = kernel.arrays.step(old, type, stride);
    cursor.set(next);
    const Value address = kernel.random.pick({old, old, next});
    if (kernel.random.oneIn(2)) {
      builder.store(inner.formula(type), address);
    } else {
      inner.store(builder.load(type, address));
    }
    if (kernel.random.oneIn(4)) {
      builder.store(old, kernel.arrays.placeInTable(kI64, inner.position()));
    }
    if (distance) {
      const Value reached = builder.ptrToInt(kernel.random.pick({old, next}), kI64);
      distance->set(builder.sub(reached, builder.ptrToInt(start, kI64)));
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

/// Looks up in one table where to look in the next, and in the end where to read or write.
Round followIndexes(Nest &nest) {
  return [type = nest.kernel.operands.anyType()](Nest &inner) {
    Kernel &kernel = inner.kernel;
    Index index = inner.subscript();
    for (uint32_t levels = kernel.random.between(2, 3); levels > 0; --levels) {
      const Type entry = kernel.random.pick({kI8, kI32, kI64});
      Value found = kernel.builder.load(entry, kernel.arrays.placeInTable(entry, index));
      if (kernel.random.oneIn(4)) {
        found = kernel.formula(std::array{found}, entry);
      }
      index = kernel.indexes.confine(found, kernel.random.pick({4U, 16U, 64U}));
    }
    const Value indirect = kernel.arrays.placeInTable(type, index);
    const Value direct = kernel.arrays.placeInTable(type, inner.position());
    const bool scatters = kernel.random.oneIn(3);
    kernel.builder.store(kernel.builder.load(type, scatters ? direct : indirect),
                         scatters ? indirect : direct);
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
    {assignElement, 6},
    {updateElement, 6},
    {computePromoted, 4},
    {fillElements, 3, false, true},
    {copyElements, 2, false, true},
    {moveWithinArray, 4, false, true},
    {accessEitherPlace, 2},
    {followIndexes, 2},
    {storeAddresses, 1},
    {compressElements, 2, true},
    {advancePointer, 3},
});

} // namespace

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

std::span<const Part> arrayParts() { return kArrayParts; }

} // namespace lockstep::generators::loop
