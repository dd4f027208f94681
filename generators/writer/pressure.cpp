#include "generators/writer/pressure.h"

#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxLiveValues = 24;

/// Cheap, and different from every other.
Value liveValue(Scribe &scribe) {
  Random &random = scribe.random;
  const Type type =
      random.oneIn(2) ? scribe.operands.anyType() : random.pick({kI8, kI16, kI32, kI32, kI64});
  const Value x = scribe.operands.variable(type);
  const Op op = type.isFloat() ? random.pick({Op::FAdd, Op::FMul})
                               : random.pick({Op::Add, Op::Sub, Op::Xor, Op::Mul});
  const Value value = scribe.writer.tryEmit({op, {x, scribe.operands.constant(type)}});
  if (!value || !random.oneIn(4)) {
    return value ? value : x;
  }
  // No compiler can put off or redo a volatile load.
  const Value slot = scribe.builder.slot(type);
  scribe.builder.store(value, slot);
  const Value loaded = scribe.builder.load(type, slot, {.isVolatile = true});
  scribe.writer.equate(loaded, value);
  return loaded;
}

} // namespace

void writeUnderPressure(Scribe &scribe, BodyWriter body) {
  Random &random = scribe.random;
  std::vector<Value> live(random.between(3, random.oneIn(2) ? kMaxLiveValues : kMaxLiveValues / 2));
  for (Value &value : live) {
    value = liveValue(scribe);
  }
  body();
  random.shuffle(live);
  Value sum;
  for (const Value value : live) {
    const Type type = scribe.writer.typeOf(value);
    if (!type.isInteger() || type.isVector() || type.bits() > kI64.bits()) {
      scribe.observe(value);
      continue;
    }
    const Value wide = scribe.operands.convert(value, kI64);
    sum = sum ? scribe.writer.emit(random.pick({Op::Add, Op::Sub, Op::Xor}), wide, sum) : wide;
  }
  if (sum) {
    scribe.observe(sum);
  }
}

} // namespace lockstep::generators
