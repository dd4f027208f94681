#include "generators/writer/memory.h"

#include "backend/ir/bits.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr uint16_t kSlotAlignment = 16;
/// The narrowest index is a signed `i8`.
constexpr uint32_t kMaxIndexCount = 64;
constexpr std::array kLocalities = {0U, 20U, 50U};
constexpr size_t kRecentSpots = 4;
constexpr std::array kOddScales = {3U, 5U, 6U, 9U, 12U};

/// What is left of an alignment after moving by multiples of `distance`.
uint16_t alignmentAfter(uint16_t alignment, uint32_t distance) {
  const uint32_t both = alignment | distance;
  return static_cast<uint16_t>(both & -both);
}

} // namespace

Memory::Memory(Scribe &scribe)
    : locality(scribe.random.pick(kLocalities)), scribe_(scribe), builder_(scribe.builder),
      random_(scribe.random), volatiles_(random_.oneIn(4)) {}

Region Memory::asNewObject(Region region) {
  // When the bits run out, all further objects may be one.
  objects_ = std::min(objects_ + 1, kI64.bits());
  region.objects = uint64_t{1} << (objects_ - 1);
  return region;
}

void Memory::closeScope(size_t scope) {
  regions_.resize(scope);
  std::erase_if(spots_, [&](const Spot &spot) { return spot.region >= scope; });
}

void Memory::addGlobal(GlobalId global) {
  const auto size = static_cast<uint32_t>(builder_.module().global(global).bytes.size());
  const uint16_t alignment = builder_.module().global(global).alignment;
  const Region whole = asNewObject({builder_.address(global), size, alignment});
  add(whole);
  for (uint32_t count = random_.below(3); count > 0 && size >= 2 * kMinRegionSize; --count) {
    const uint32_t step = random_.pick({1U, 4U, 8U});
    const Value pointer =
        scribe_.writer.addArgument(kPtr, Domain::pointerInto(global, kMinRegionSize, step));
    add({pointer, size - kMinRegionSize, alignmentAfter(alignment, step), whole.objects});
  }
}

void Memory::addBlank(const Region &region) {
  const Value size = builder_.integer(kI64, region.size);
  const Region source = regions_.empty() ? Region{} : random_.pick(regions_);
  if (source.size >= region.size && random_.oneIn(2)) {
    builder_.memCpy(region.pointer, source.pointer, size);
  } else {
    builder_.memSet(region.pointer, scribe_.operands.any(kI8), size);
  }
  add(asNewObject(region));
}

Region Memory::addSlot(uint32_t size) {
  const uint16_t alignment =
      std::max<uint16_t>(random_.oneIn(16) ? 64 : kSlotAlignment, std::bit_floor(size) / 4);
  addBlank({builder_.slot(size, alignment), size, alignment});
  return regions_.back();
}

size_t Memory::pickRegion(uint32_t size, uint16_t alignment) {
  // Accesses that crowd into the latest region meet each other more often.
  const size_t start = regions_.size() < 2 || random_.oneIn(2) ? regions_.size() - 1
                                                               : random_.below(regions_.size());
  for (size_t step = 0; step < regions_.size(); ++step) {
    const size_t position = (start + step) % regions_.size();
    if (regions_[position].size >= size && regions_[position].alignment >= alignment) {
      return position;
    }
  }
  addSlot(std::max(size, 2 * kMinRegionSize));
  return regions_.size() - 1;
}

std::optional<Memory::Spot> Memory::nearRecentSpot(uint32_t size, uint16_t alignment) {
  if (spots_.empty() || !random_.percent(locality)) {
    return std::nullopt;
  }
  const Spot near = spots_.rbegin()[random_.below(std::min(spots_.size(), kRecentSpots))];
  const int64_t start = near.offset;
  const int64_t end = start + near.size;
  const int64_t inside = start + random_.below(near.size);
  const int64_t offset = random_.pick({start, start, start, end - size, end, start - size, inside});
  const Region &region = regions_[near.region];
  if (offset < 0 || offset + size > region.size ||
      alignmentAfter(region.alignment, offset) < alignment) {
    return std::nullopt;
  }
  return Spot{near.region, static_cast<uint32_t>(offset), size};
}

uint32_t Memory::drawSize(uint32_t most) {
  uint32_t size = random_.oneIn(4) ? random_.between(1, most) : 4U << random_.below(4);
  if (!spots_.empty() && random_.percent(locality)) {
    size = spots_.back().size;
    size = random_.pick({size, size, size, size / 2, 2 * size, size + 4, size - 1});
  }
  return std::clamp(size, 1U, most);
}

/// An index that is in range only because its own narrow arithmetic wraps, which an address mode
/// that took that arithmetic over would not.
Value Memory::indexWithLostBits(uint32_t count) {
  const Type type = random_.pick({kI8, kI16, kI32, kI32});
  const uint32_t shift = random_.between(1, 3);
  Domain domain = Domain::below(count);
  Op op = Op::Add;
  uint64_t operand = shift;
  if (count >> shift > 1 && random_.oneIn(2)) {
    op = Op::Shl;
    domain.bound = count >> shift;
    domain.lowBits = type.bits() - shift;
  } else {
    operand = domain.addend =
        static_cast<uint64_t>(scribe_.operands.constants().draw(random_, type));
  }
  const Value x = scribe_.operands.fresh(type, domain);
  return x ? scribe_.writer.emit(op, x, builder_.constant(type, operand)) : x;
}

Value Memory::index(uint32_t count) {
  Value value;
  if (counter.value && counter.bound <= count && !random_.oneIn(4)) {
    value = counter.value;
  } else if (random_.oneIn(4)) {
    value = indexWithLostBits(count);
  }
  if (!value) {
    value = scribe_.operands.variableBelow(random_.pick({kI8, kI16, kI32, kI32, kI64}), count);
  }
  return random_.oneIn(4) ? value : scribe_.operands.convert(value, kI64);
}

Value Memory::offsetBy(Value pointer, Value index, uint32_t scale) {
  if (scale > 1 && scribe_.writer.typeOf(index) == kI64 && random_.oneIn(4)) {
    const bool shifts = std::has_single_bit(scale);
    const Value factor = builder_.integer(kI64, shifts ? std::countr_zero(scale) : scale);
    index = scribe_.writer.emit(shifts ? Op::Shl : Op::Mul, index, factor);
    scale = 1;
  }
  const Flags flags = random_.oneIn(2) ? drawFlags(random_, Op::PtrAdd) : kNoFlags;
  return builder_.ptrAdd(pointer, index, scale, flags);
}

Region Memory::part(const Region &region, uint32_t offset, uint32_t size) {
  const Value pointer =
      offset == 0 ? region.pointer : offsetBy(region.pointer, builder_.integer(kI64, offset), 1);
  return {pointer, size, alignmentAfter(region.alignment, offset), region.objects};
}

Region Memory::placeIn(const Region &region, uint32_t size, uint16_t alignment, Spot *chosen) {
  const uint32_t natural = std::max<uint32_t>(alignment, std::bit_floor(size));
  const uint32_t unit = random_.oneIn(4) ? alignment : natural;
  const uint32_t room = region.size - size;
  const uint32_t reach = random_.oneIn(2) ? std::min(room, kBitsPerByte) : room;
  const uint32_t offset = random_.below(reach / unit + 1) * unit;
  Region place = part(region, offset, size);
  if (chosen != nullptr) {
    chosen->offset = offset;
  }
  const uint32_t scale = random_.oneIn(8) ? alignment * random_.pick(kOddScales) : unit;
  const bool backwards = offset >= scale && random_.oneIn(4);
  const uint32_t count = std::min((backwards ? offset : room - offset) / scale + 1, kMaxIndexCount);
  if (count > 1 && random_.oneIn(counter.value ? 2 : 3)) {
    const Value steps = index(count);
    place.pointer = backwards ? builder_.ptrAdd(place.pointer, builder_.neg(steps), scale)
                              : offsetBy(place.pointer, steps, scale);
    place.alignment = alignmentAfter(place.alignment, scale);
  }
  return place;
}

Region Memory::place(uint32_t size, uint16_t alignment) {
  if (const std::optional<Spot> near = nearRecentSpot(size, alignment)) {
    spots_.push_back(*near);
    return part(regions_[near->region], near->offset, size);
  }
  const size_t position = pickRegion(size, alignment);
  const Region region = regions_[position];
  return placeIn(region, size, alignment, &spots_.emplace_back(position, 0, size));
}

Type Memory::accessType() {
  Type type = scribe_.operands.anyType();
  if (type.isVector() && random_.oneIn(4)) {
    type = type.element();
  }
  const bool wholeBytes = type.bits() % kBitsPerByte == 0;
  return wholeBytes && !random_.oneIn(4) ? type : random_.pick({kI8, kI16, kI32, kI64});
}

MemoryOptions Memory::options(const Region &place, Type type) {
  return {std::min(place.alignment, ir::naturalAlignment(type)), volatiles_ && random_.oneIn(3)};
}

Value Memory::loadFrom(const Region &place, Type type) {
  return builder_.load(type, place.pointer, options(place, type));
}

void Memory::load() {
  const Type type = accessType();
  const Value value = scribe_.operands.add(loadFrom(place(type.storeSize()), type));
  if (type.isInteger() && type.bits() < kI64.bits() && random_.oneIn(3)) {
    scribe_.expressions.apply(random_.pick({Op::ZExt, Op::SExt}), value);
  }
}

void Memory::storeTo(const Region &place, Value value) {
  const Type type = scribe_.writer.typeOf(value);
  if (type.isFloat() && !scribe_.writer.always(value, [](Bits) { return true; })) {
    scribe_.observe(value);
    return;
  }
  const Type narrow = type.isVector() ? Type::vector(type.element(), (type.lanes() + 1) / 2)
                                      : Type::integer(std::bit_ceil(type.bits()) / 2);
  const bool canTruncate =
      (type.isVector() || type.isInteger()) && narrow != type && narrow.bits() >= kBitsPerByte;
  if (canTruncate && random_.oneIn(8)) {
    builder_.storeTrunc(value, place.pointer, narrow, options(place, narrow));
  } else {
    builder_.store(value, place.pointer, options(place, type));
  }
}

void Memory::store() {
  const Value value = scribe_.operands.any(accessType());
  storeTo(place(scribe_.writer.typeOf(value).storeSize()), value);
}

void Memory::update() {
  const Type type = accessType();
  const Region cell = place(type.storeSize());
  const Value old = scribe_.operands.add(loadFrom(cell, type));
  Value latest;
  for (uint32_t wanted = random_.between(1, 3), left = 16; wanted > 0 && left > 0; --left) {
    const Op op = random_.pick(scribe_.operands.swarm().ops);
    if (const Value value =
            scribe_.expressions.apply(op, latest && random_.oneIn(2) ? latest : old)) {
      latest = scribe_.writer.typeOf(value) == type ? value : latest;
      --wanted;
    }
  }
  if (random_.oneIn(8)) {
    store();
  }
  storeTo(cell, latest ? latest : scribe_.operands.any(type));
}

Flags Memory::drawVolatility() { return volatiles_ && random_.oneIn(4) ? kVolatile : kNoFlags; }

void Memory::fill(const Region &region, Value byte) {
  builder_.emit(Op::MemSet, {region.pointer, byte, builder_.integer(kI64, region.size)},
                {.flags = drawVolatility(), .alignment = region.alignment});
}

void Memory::copy(const Region &to, const Region &from) {
  const bool apart = (to.objects & from.objects) == 0 && !random_.oneIn(8);
  builder_.emit(apart ? Op::MemCpy : Op::MemMove,
                {to.pointer, from.pointer, builder_.integer(kI64, to.size)},
                {.flags = drawVolatility(), .alignment = std::min(to.alignment, from.alignment)});
}

void Memory::copyOrFill() {
  const size_t position = pickRegion(kMinRegionSize, 1);
  const Region region = regions_[position];
  const uint32_t most = random_.between(1, region.size);
  const Value size = random_.oneIn(4) ? scribe_.operands.variableBelow(kI64, most + 1)
                                      : builder_.integer(kI64, most);
  Details details{.flags = drawVolatility()};
  if (random_.oneIn(3)) {
    const Region to = placeIn(region, most, 1);
    details.alignment = to.alignment;
    builder_.emit(Op::MemSet, {to.pointer, scribe_.operands.any(kI8), size}, details);
    return;
  }
  // Only the two halves of one region are known not to overlap.
  const uint32_t half = region.size / 2;
  const bool apart = most <= half && random_.oneIn(2);
  Region to;
  Region from;
  if (apart) {
    to = placeIn(part(region, 0, half), most, 1);
    from = placeIn(part(region, half, half), most, 1);
  } else {
    to = placeIn(region, most, 1);
    from = place(most);
  }
  if (random_.oneIn(2)) {
    std::swap(to, from);
  }
  details.alignment = std::min(to.alignment, from.alignment);
  builder_.emit(apart ? Op::MemCpy : Op::MemMove, {to.pointer, from.pointer, size}, details);
}

void Memory::spill() {
  const Value value = scribe_.operands.recent();
  const Type type = scribe_.writer.typeOf(value);
  const Value slot = builder_.slot(type);
  builder_.store(value, slot, {.isVolatile = random_.oneIn(2)});
  scribe_.expressions.steps(random_.below(2));
  const Value loaded = builder_.load(type, slot, {.isVolatile = random_.oneIn(2)});
  scribe_.writer.equate(loaded, value);
  scribe_.operands.add(loaded);
}

Region Memory::disguise(Region region) {
  if (random_.oneIn(2)) {
    const Region other = place(region.size);
    const Value condition = scribe_.expressions.condition();
    region.pointer = random_.oneIn(2) ? builder_.select(condition, region.pointer, other.pointer)
                                      : builder_.select(condition, other.pointer, region.pointer);
    region.alignment = std::min(region.alignment, other.alignment);
    region.objects |= other.objects;
  } else if (random_.oneIn(3)) {
    region.pointer = builder_.intToPtr(builder_.ptrToInt(region.pointer, kI64));
  } else {
    const Value slot = builder_.slot(kPtr);
    builder_.store(region.pointer, slot);
    region.pointer = builder_.load(kPtr, slot, {.isVolatile = random_.oneIn(2)});
  }
  return region;
}

void Memory::derivePointer() { add(disguise(place(kMinRegionSize))); }

void Memory::comparePointers() {
  const size_t position = pickRegion(kMinRegionSize, 1);
  const Region region = regions_[position];
  const Value x = placeIn(region, 1, 1).pointer;
  const Value y = placeIn(region, 1, 1).pointer;
  if (random_.oneIn(2)) {
    const Predicate predicate = random_.pick(
        {Predicate::Eq, Predicate::Ne, Predicate::Ult, Predicate::Ule, Predicate::Ugt});
    scribe_.operands.add(builder_.icmp(predicate, x, y));
    return;
  }
  const Value end = builder_.ptrToInt(x, kI64);
  scribe_.operands.add(builder_.sub(end, builder_.ptrToInt(y, kI64)));
}

} // namespace lockstep::generators
