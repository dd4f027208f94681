#include "generators/address/tables.h"

#include "backend/ir/bits.h"

#include <vector>

namespace lockstep::generators {
namespace {

/// Periodic, rising, in runs, or all alike but for a few.
std::vector<Bits> drawContents(Scribe &scribe, Type element, uint32_t count) {
  Random &random = scribe.random;
  const auto draw = [&] { return scribe.operands.constants().draw(random, element); };
  const std::vector<Bits> few = {draw(), draw(), draw()};
  const uint32_t period = random.between(1, 3);
  enum Style : uint8_t { Periodic, Rising, Runs, Sparse };
  const Style style = random.pick({Periodic, Periodic, Rising, Runs, Sparse});
  std::vector<Bits> contents;
  for (uint32_t index = 0; index < count; ++index) {
    const Bits rising = (few[0] + Bits{index} * period) & ir::lowMask(element.bits());
    const size_t inRuns = index * few.size() / count;
    contents.push_back(style == Periodic ? few[index % period]
                       : style == Rising ? rising
                                         : few[style == Runs ? inRuns : 0]);
  }
  for (uint32_t left = style == Sparse || random.oneIn(8) ? period : 0; left > 0; --left) {
    contents[random.below(count)] = few[1];
  }
  return contents;
}

} // namespace

void lookUpInTable(Scribe &scribe) {
  Random &random = scribe.random;
  Builder &builder = scribe.builder;
  const Type element = random.pick({kI8, kI8, kI16, kI32, kI32, kI64});
  const auto size = static_cast<uint16_t>(element.storeSize());
  const uint32_t count = random.pick({4U, 6U, 8U, 12U, 16U, 33U, 66U});
  const std::vector<Bits> contents = drawContents(scribe, element, count);
  const GlobalId table = scribe.writer.owner().addGlobal(
      element, count, size, [next = contents.begin()] mutable { return *next++; });
  builder.module().global(table).constant = true;
  builder.module().global(table).dsoLocal = true;

  // The table may be one of records, of which this is a field.
  const uint32_t fields = random.pick({1U, 1U, 2U, 3U});
  const Type type = random.pick({kI8, kI32, kI64, kI64});
  const Value index = scribe.operands.variableBelow(type, count / fields);
  const auto drawFlags = [&] { return random.pick<Flags>({kNoFlags, kInBounds, kInBounds}); };
  Value place = builder.ptrAdd(builder.address(table), index, fields * size, drawFlags());
  if (const uint32_t field = random.below(fields); field != 0) {
    place = builder.ptrAdd(place, builder.integer(kI64, int64_t{field} * size), 1, drawFlags());
  }
  const Type loaded = random.oneIn(8) ? kI8 : element;
  const Value value = scribe.operands.add(builder.load(loaded, place));
  scribe.operands.constants().remember(element, contents);
  if (!random.oneIn(3)) {
    const Value masked = random.oneIn(4) ? scribe.expressions.apply(Op::And, value) : Value();
    const Predicate predicate = drawPredicate(random, loaded);
    const Value other = scribe.operands.constant(loaded);
    scribe.operands.add(scribe.writer.compare(predicate, masked ? masked : value, other));
  }
}

} // namespace lockstep::generators
