// Arithmetic on addresses, which are known only as an object and an offset.

#include "backend/ir/bits.h"
#include "oracle/reference/computation.h"
#include "oracle/reference/lane.h"

#include <cstdint>
#include <limits>

namespace lockstep::oracle {
namespace {

using ir::lowMask;

/// Objects lie well inside the lower half of the address space, so an address this near to its
/// object is positive and not null.
constexpr Bits kNear = Bits{1} << 32U;

Lane withOffset(Lane address, Bits offset) {
  address.bits = offset & lowMask(kPointerBits);
  return address;
}

bool isNear(const Lane &lane) { return lane.bits < kNear; }

/// The op on the offsets alone.
Lane onOffsets(const Computation &computation, const Lane &a, const Lane &b) {
  return computeExactIntegers(computation, a.bits, b.bits, 0).first;
}

/// An address plus or minus a number.
Lane displace(const Computation &computation, const Lane &a, const Lane &b) {
  const Lane &address = a.object != 0 ? a : b;
  const Lane offset = onOffsets(computation, a, b);
  const bool flagsHold = !offset.poison && isNear(address) && isNear(offset);
  if (computation.flags != kNoFlags && !flagsHold) {
    return poisonLane(Doubt::Address);
  }
  return withOffset(address, offset.bits);
}

/// Masking and tagging keep the object if they touch only the bits that alignment clears.
bool changeLowBits(const Computation &computation, const Lane &a, const Lane &b, Lane &result) {
  const Lane &address = a.object != 0 ? a : b;
  const Lane &mask = a.object != 0 ? b : a;
  const Bits touched = computation.op == Op::And ? ~mask.bits & lowMask(kPointerBits) : mask.bits;
  if (!mask.isExact() || touched > lowMask(address.alignmentBits)) {
    return false;
  }
  const Lane offset = onOffsets(computation, a, b);
  result = offset.poison ? offset : withOffset(address, offset.bits);
  return true;
}

bool comparePointers(const Computation &computation, const Lane &a, const Lane &b, Lane &result) {
  const bool near = isNear(a) && isNear(b);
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

bool fitsSigned(ir::SignedBits value) {
  return value >= std::numeric_limits<int64_t>::min() &&
         value <= std::numeric_limits<int64_t>::max();
}

} // namespace

bool computeAddresses(const Computation &computation, const Lane &a, const Lane &b, Lane &result) {
  if (computation.width() != kPointerBits) {
    return false;
  }
  switch (computation.op) {
  case Op::PtrToInt:
  case Op::IntToPtr:
    result = a;
    return computation.result.bits() == kPointerBits;
  case Op::Add:
    result = displace(computation, a, b);
    return a.isExact() || b.isExact();
  case Op::Sub:
    if (a.object == b.object) {
      result = onOffsets(computation, a, b);
      return computation.flags == kNoFlags || (isNear(a) && isNear(b));
    }
    result = displace(computation, a, b);
    return b.isExact();
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return changeLowBits(computation, a, b, result);
  case Op::ICmp:
    return comparePointers(computation, a, b, result);
  default:
    return false;
  }
}

Lane computePtrAdd(const Computation &computation, const Lane &base, const Lane &index) {
  if (base.unspecified != 0 || !index.isExact()) {
    return computation.flags == kNoFlags ? unspecifiedLane(kPointerBits) : poisonLane();
  }
  if (index.bits == 0) {
    return base;
  }
  const ir::SignedBits count = ir::asSigned(index.bits, computation.operands[1].bits());
  const ir::SignedBits distance = count * computation.scale;
  if (computation.has(kInBounds) && (base.object == 0 || !fitsSigned(distance))) {
    return poisonLane(Doubt::OutOfBounds);
  }
  if (computation.has(kNuw)) {
    const Bits end = base.bits + Bits{static_cast<uint64_t>(count)} * computation.scale;
    if (end >= (base.object != 0 ? kNear : Bits{1} << kPointerBits)) {
      return poisonLane(Doubt::BrokenFlag);
    }
  }
  return withOffset(base, base.bits + static_cast<Bits>(distance));
}

} // namespace lockstep::oracle
