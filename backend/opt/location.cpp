#include "backend/opt/location.h"

#include "backend/ir/bits.h"

namespace lockstep::opt {
namespace {

/// Longer chains of pointer arithmetic are rare, and following them all would be quadratic.
constexpr unsigned kMaxSteps = 6;

} // namespace

std::optional<Location> plainAccess(const Module &module, const ir::Body &body, Value instruction) {
  const bool stores = body.op(instruction) == Op::Store;
  if ((!stores && body.op(instruction) != Op::Load) || body.details(instruction).has(kVolatile)) {
    return std::nullopt;
  }
  Value pointer = body.operand(instruction, stores ? 1 : 0);
  Location location{.base = pointer,
                    .type = body.type(stores ? body.operand(instruction, 0) : instruction)};
  for (unsigned step = 0; step < kMaxSteps && body.op(pointer) == Op::PtrAdd; ++step) {
    const Value index = body.operand(pointer, 1);
    if (pointer == location.base && body.isConstant(index)) {
      const auto count =
          static_cast<uint64_t>(ir::asSigned(body.bits(index), body.type(index).bits()));
      location.offset += count * body.immediate(pointer);
      location.base = body.operand(pointer, 0);
    }
    pointer = body.operand(pointer, 0);
  }
  // Two declared globals may be bound to one place.
  if (body.op(pointer) == Op::Slot ||
      (body.op(pointer) == Op::GlobalAddress &&
       !module.global(GlobalId{body.immediate(pointer)}).declared)) {
    location.object = pointer;
  }
  return location;
}

bool mayOverlap(const Location &one, const Location &other) {
  if (one.base == other.base) {
    // The differences wrap, so each is small only if that one starts within the other.
    return one.offset - other.offset < other.type.storeSize() ||
           other.offset - one.offset < one.type.storeSize();
  }
  return !one.object || !other.object || one.object == other.object;
}

} // namespace lockstep::opt
