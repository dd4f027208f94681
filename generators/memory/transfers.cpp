#include "generators/memory/transfers.h"

#include "backend/ir/bits.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr uint32_t kMaxFields = 6;

struct Field {
  uint32_t offset = 0;
  Type type;
};

/// Integers that cover `size` bytes without a gap: an array of one type, or a record.
std::vector<Field> drawFields(Random &random, uint32_t size) {
  const uint32_t word = kI64.storeSize();
  const uint32_t least = std::min(std::bit_ceil((size + kMaxFields - 1) / kMaxFields), word);
  const bool isRecord = random.oneIn(2);
  std::vector<Field> fields;
  uint32_t bytes = 0;
  for (uint32_t offset = 0; offset < size; offset += bytes) {
    if (isRecord || offset == 0) {
      bytes = std::max(least, 1U << random.below(4));
    }
    bytes = std::min(bytes, std::bit_floor(size - offset));
    fields.push_back({offset, Type::integer(bytes * kBitsPerByte)});
  }
  if (random.oneIn(4)) {
    random.shuffle(fields);
  }
  return fields;
}

Region fieldOf(Statements &s, const Region &region, const Field &field) {
  return s.memory.part(region, field.offset, field.type.storeSize());
}

void fill(Statements &s, const Region &region) {
  Builder &builder = s.scribe.builder;
  const Value byte =
      s.scribe.random.oneIn(2) ? builder.integer(kI8, 0) : s.scribe.operands.any(kI8);
  s.memory.fill(region, byte);
}

void storeFields(Statements &s, const Region &region) {
  Scribe &scribe = s.scribe;
  const bool repeatsByte = scribe.random.oneIn(3);
  const Bits repeated =
      ~Bits{0} / ir::lowMask(kBitsPerByte) * scribe.random.pick({0U, 0U, 1U, 128U});
  const bool isSliced = region.size <= kI64.storeSize() && scribe.random.oneIn(3);
  const Value whole = isSliced ? scribe.operands.variable(kI64) : Value{};
  for (const Field &field : drawFields(scribe.random, region.size)) {
    Value value;
    if (whole) {
      const Value count = scribe.builder.integer(kI64, field.offset * kBitsPerByte);
      value = scribe.operands.convert(scribe.writer.emit(Op::LShr, whole, count), field.type);
    } else {
      value = repeatsByte && !scribe.random.oneIn(8) ? scribe.builder.constant(field.type, repeated)
                                                     : scribe.operands.any(field.type);
    }
    s.memory.storeTo(fieldOf(s, region, field), value);
  }
}

void transfer(Statements &s, const Region &to, const Region &from) {
  if (!s.scribe.random.oneIn(4)) {
    s.memory.copy(to, from);
    return;
  }
  for (const Field &field : drawFields(s.scribe.random, to.size)) {
    const Value value = s.memory.loadFrom(fieldOf(s, from, field), field.type);
    s.memory.storeTo(fieldOf(s, to, field), value);
  }
}

/// As a function returns a record. It may also read a second pointer, which may be the same.
void fillByCall(Statements &s, const Region &region) {
  CaseWriter &owner = s.scribe.writer.owner();
  Module &module = owner.module();
  const FunctionId filler = module.addFunction(fmt::format("filler{}", module.functionCount()),
                                               {.params = {kPtr, kPtr, kI64}});
  module.function(filler).noInline = !s.scribe.random.oneIn(4);
  module.function(filler).linkage = s.scribe.random.pick({Linkage::External, Linkage::Internal});
  const Region source = s.memory.place(kI64.storeSize());
  Builder builder(module, filler, BuilderOptions::verbatim());
  Value seed = builder.argument(2);
  const bool reads = s.scribe.random.oneIn(2);
  for (const Field &field : drawFields(s.scribe.random, region.size)) {
    const Value place = builder.ptrAdd(builder.argument(0), builder.integer(kI64, field.offset));
    builder.store(builder.resize(seed, field.type, Extension::Zero), place, {.alignment = 1});
    seed = builder.add(seed, reads ? builder.load(kI64, builder.argument(1), {.alignment = 1})
                                   : builder.argument(2));
  }
  builder.ret();
  if (const Result<void> finished = builder.finish(); !finished) {
    owner.noteFault(finished.error());
  }
  s.scribe.builder.call(filler, {region.pointer, source.pointer, s.scribe.operands.any(kI64)});
}

} // namespace

void overwrite(Statements &s, const Region &region) {
  Random &random = s.scribe.random;
  if (random.oneIn(3)) {
    transfer(s, region, s.memory.place(region.size));
  } else if (region.size > 1 && random.oneIn(8)) {
    const uint32_t head = random.between(1, region.size - 1);
    overwrite(s, s.memory.part(region, 0, head));
    overwrite(s, s.memory.part(region, head, region.size - head));
  } else {
    const auto write =
        random.pick({fill, fill, fill, storeFields, storeFields, storeFields, fillByCall});
    write(s, region);
  }
}

void readOut(Statements &s, const Region &region) {
  Random &random = s.scribe.random;
  if (random.oneIn(3)) {
    for (const Field &field : drawFields(random, region.size)) {
      if (!random.oneIn(3)) {
        s.scribe.operands.add(s.memory.loadFrom(fieldOf(s, region, field), field.type));
      }
    }
    return;
  }
  const uint32_t size = random.oneIn(3) ? random.between(1, region.size) : region.size;
  const Region from = s.memory.part(region, random.oneIn(2) ? 0 : region.size - size, size);
  transfer(s,
           random.oneIn(3) ? Region{s.scribe.reserveOutput(size, 1), size} : s.memory.place(size),
           from);
}

void compareByPieces(Statements &s, const Region &region) {
  Builder &builder = s.scribe.builder;
  const Region other = s.memory.place(region.size);
  const Variable allEqual = builder.createVariable(kI1);
  const Block decided = builder.createBlock();
  for (const Field &field : drawFields(s.scribe.random, region.size)) {
    const Value x = s.memory.loadFrom(fieldOf(s, region, field), field.type);
    const Value y = s.memory.loadFrom(fieldOf(s, other, field), field.type);
    const Block next = builder.createBlock();
    builder.set(allEqual, builder.boolean(false));
    builder.condBr(builder.icmp(Predicate::Eq, x, y), next, decided);
    builder.setBlock(next);
  }
  builder.set(allEqual, builder.boolean(true));
  builder.br(decided);
  builder.setBlock(decided);
  s.scribe.operands.add(builder.get(allEqual));
}

void compareByLibrary(Statements &s, const Region &region) {
  Builder &builder = s.scribe.builder;
  const Region other = s.memory.place(region.size);
  const Value order =
      builder.call(oracle::declareHostFunction(builder.module(), "memcmp"),
                   {region.pointer, other.pointer, builder.integer(kI64, region.size)});
  const Predicate predicate =
      s.scribe.random.pick({Predicate::Eq, Predicate::Ne, Predicate::Slt, Predicate::Sgt});
  s.scribe.operands.add(builder.icmp(predicate, order, builder.integer(kI32, 0)));
}

} // namespace lockstep::generators
