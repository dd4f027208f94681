#include "generators/memory/pointers.h"

#include "generators/memory/transfers.h"

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

/// Leaves its object, which only a `ptradd` without flags may do, and comes back.
Region takeDetour(Statements &s, Region region) {
  Builder &builder = s.scribe.builder;
  const Value distance = s.scribe.operands.any(kI64);
  const Value far = builder.ptrAdd(region.pointer, distance);
  region.pointer =
      builder.ptrAdd(far, s.scribe.writer.emit(Op::Sub, builder.integer(kI64, 0), distance));
  return region;
}

/// Through a global, where any function might find it.
Region escape(Statements &s, Region region) {
  Builder &builder = s.scribe.builder;
  const Value cell = builder.address(s.scribe.writer.owner().addGlobal(kI64, 1, kI64.storeSize()));
  builder.store(region.pointer, cell);
  s.writeNested();
  region.pointer = builder.load(kPtr, cell, {.isVolatile = s.scribe.random.oneIn(4)});
  return region;
}

/// Each arm of a branch gives a pointer and a distance from it to a place. The distance is 0,
/// unless the pointer has strayed, perhaps out of its object.
Region mergeArms(Statements &s, Region region) {
  Builder &builder = s.scribe.builder;
  Random &random = s.scribe.random;
  const std::array places = {region, random.oneIn(3) ? region : s.memory.place(region.size)};
  const Value condition = s.scribe.expressions.condition();
  const std::array arms = {builder.createBlock(), builder.createBlock()};
  const Block join = builder.createBlock();
  builder.condBr(condition, arms[0], arms[1]);
  const Variable pointer = builder.createVariable(kPtr);
  const Variable wayBack = builder.createVariable(kI64);
  const bool strays = random.oneIn(3);
  for (size_t side = 0; side < arms.size(); ++side) {
    builder.setBlock(arms[side]);
    const size_t scope = s.scribe.openScope();
    const size_t regions = s.memory.openScope();
    if (random.oneIn(3)) {
      overwrite(s, places[side]);
    }
    s.memory.closeScope(regions);
    s.scribe.closeScope(scope);
    const bool staysInside = random.oneIn(2);
    const int64_t distance = staysInside ? random.below(region.size + 1) : 1 << random.below(16);
    const Value moved = builder.integer(kI64, distance);
    const Flags flags = staysInside ? drawFlags(random, Op::PtrAdd) : kNoFlags;
    builder.set(pointer, strays ? builder.ptrAdd(places[side].pointer, moved, 1, flags)
                                : places[side].pointer);
    builder.set(wayBack, builder.integer(kI64, strays ? -distance : 0));
    builder.br(join);
  }
  builder.setBlock(join);
  region.pointer = builder.get(pointer);
  if (strays) {
    region.pointer = builder.ptrAdd(region.pointer, builder.get(wayBack));
  }
  region.alignment = std::min(region.alignment, places[1].alignment);
  region.objects |= places[1].objects;
  return region;
}

} // namespace

Region hide(Statements &s, const Region &region) {
  if (s.scribe.random.oneIn(2)) {
    return s.memory.disguise(region);
  }
  const auto route = s.scribe.random.pick({takeDetour, escape, mergeArms, mergeArms});
  return route(s, region);
}

} // namespace lockstep::generators
