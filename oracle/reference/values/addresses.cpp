// Arithmetic on addresses, which are known only as an object and an offset.

#include "backend/ir/bits.h"
#include "oracle/reference/values/choices.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/lane.h"

namespace lockstep::oracle {
namespace {

using ir::lowMask;

/// Objects lie well inside the lower half of the address space, so an address this near to its
/// object is positive and not null.
Bits nearness(unsigned width) {
  constexpr unsigned kMostBits = 32;
  return Bits{1} << std::min(kMostBits, objectSpacingBits(width));
}

Lane withOffset(Lane address, Bits offset, unsigned width) {
  address.bits = offset & lowMask(width);
  return address;
}

bool isNear(const Lane &lane, const Computation &computation) {
  return lane.bits < nearness(computation.width());
}

/// The op on the offsets alone.
Lane onOffsets(const Computation &computation, const Lane &a, const Lane &b) {
  return computeExactIntegers(computation, a.bits, b.bits, 0).first;
}

/// An address plus or minus a number.
Lane displace(const Computation &computation, const Lane &a, const Lane &b) {
  const Lane &address = a.object != 0 ? a : b;
  const Lane offset = onOffsets(computation, a, b);
  const bool flagsHold =
      !offset.poison && isNear(address, computation) && isNear(offset, computation);
  if (computation.flags != kNoFlags && !flagsHold) {
    return poisonLane(Doubt::Address);
  }
  return withOffset(address, offset.bits, computation.width());
}

/// Masking and tagging keep the object if they touch only the bits that alignment clears.
bool changeLowBits(const Computation &computation, const Lane &a, const Lane &b, Lane &result) {
  const unsigned width = computation.width();
  const Lane &address = a.object != 0 ? a : b;
  const Lane &mask = a.object != 0 ? b : a;
  const Bits touched = computation.op == Operation::And ? ~mask.bits & lowMask(width) : mask.bits;
  if (!mask.isExact() || touched > lowMask(address.alignmentBits)) {
    return false;
  }
  const Lane offset = onOffsets(computation, a, b);
  result = offset.poison ? offset : withOffset(address, offset.bits, width);
  return true;
}

bool comparePointers(const Computation &computation, const Lane &a, const Lane &b, Lane &result) {
  const bool near = isNear(a, computation) && isNear(b, computation);
  if (a.object == b.object) {
    const bool equality =
        computation.predicate == Predicate::Eq || computation.predicate == Predicate::Ne;
    result = onOffsets(computation, a, b);
    return near || (equality && computation.flags == kNoFlags);
  }
  const Lane &number = a.object != 0 ? b : a;
  // Against null, any positive number stands for the address.
  result = onOffsets(computation, exactLane(a.object != 0), exactLane(b.object != 0));
  return near && number.isExact() && number.bits == 0;
}

/// A computed goto may keep its targets as distances from one of them.
bool leadsToLabel(const Lane &base, const Lane &distance) {
  return base.isLabel && distance.doubt == Doubt::LabelDistance;
}

Lane otherLabel(const Lane &base, const Lane &distance, unsigned width) {
  return withOffset(base, base.bits + ir::asSigned(distance.bits, width) * kLabelUnit,
                    base.addressBits);
}

/// Whether adding `distance` may leave the address space, wherever the object lies.
bool mayWrap(const Lane &base, ir::SignedBits distance, unsigned width) {
  const auto staysInside = [&](Bits start) {
    const auto address = static_cast<ir::SignedBits>((start + base.bits) & lowMask(width));
    return static_cast<Bits>(address + distance) <= lowMask(width);
  };
  if (base.object == 0) {
    return !staysInside(0);
  }
  return !staysInside(nearness(width)) || !staysInside(ir::signBit(width) - nearness(width));
}

} // namespace

bool computeAddresses(const Computation &computation, const Lane &a, const Lane &b, Lane &result) {
  const Lane &address = a.object != 0 ? a : b;
  if (address.object == 0 || computation.width() != address.addressBits) {
    return false;
  }
  switch (computation.op) {
  case Operation::PtrToInt:
  case Operation::IntToPtr:
    result = a;
    return computation.result.bits() == address.addressBits;
  case Operation::Add:
    if (const Lane &other = a.object != 0 ? b : a; leadsToLabel(address, other)) {
      result = otherLabel(address, other, computation.width());
      return true;
    }
    result = displace(computation, a, b);
    return a.isExact() || b.isExact();
  case Operation::Sub:
    if (a.isLabel && b.isLabel && (a.bits | b.bits) == 0 && a.object != b.object) {
      result = unspecifiedLane(computation.width(), Doubt::LabelDistance);
      result.bits = (Bits{a.object} - b.object) & lowMask(computation.width());
      return true;
    }
    if (a.object == b.object) {
      result = onOffsets(computation, a, b);
      return computation.flags == kNoFlags || (isNear(a, computation) && isNear(b, computation));
    }
    result = displace(computation, a, b);
    return b.isExact();
  case Operation::And:
  case Operation::Or:
  case Operation::Xor:
    return changeLowBits(computation, a, b, result);
  case Operation::ICmp:
    return comparePointers(computation, a, b, result);
  default:
    return false;
  }
}

Lane computePtrAdd(const Computation &computation, const Lane &base, const Lane &index) {
  const unsigned width = computation.width();
  if (index.isExact() && index.bits == 0) {
    return base;
  }
  if (leadsToLabel(base, index)) {
    return otherLabel(base, index, computation.operands[1].bits());
  }
  if (base.unspecified != 0 || !index.isExact()) {
    return computation.flags == kNoFlags ? unspecifiedLane(width) : poisonLane();
  }
  const ir::SignedBits count = ir::asSigned(index.bits, computation.operands[1].bits());
  const auto distance =
      static_cast<ir::SignedBits>(static_cast<Bits>(count) * computation.immediate);
  if (computation.has(kInBounds) && base.object == 0) {
    return poisonLane(Doubt::OutOfBounds);
  }
  if (computation.has(kInBounds | kNsw) &&
      (distance != ir::asSigned(distance, width) || mayWrap(base, distance, width))) {
    return poisonLane(computation.has(kInBounds) ? Doubt::OutOfBounds : Doubt::BrokenFlag);
  }
  if (computation.has(kNuw)) {
    const Bits forward = (static_cast<Bits>(count) & lowMask(width)) * computation.immediate;
    if (forward > lowMask(width) || mayWrap(base, static_cast<ir::SignedBits>(forward), width)) {
      return poisonLane(Doubt::BrokenFlag);
    }
  }
  return withOffset(base, base.bits + static_cast<Bits>(distance), width);
}

} // namespace lockstep::oracle
