#include "generators/count/invariants.h"

#include "backend/ir/bits.h"

namespace lockstep::generators {
namespace {

constexpr uint32_t kReach = 12;
constexpr uint32_t kMostStride = 4;

Bits drawCentre(Random &random, Type type) {
  const unsigned wrappingBits = random.oneIn(4) ? kBitsPerByte : type.bits();
  return random.oneIn(3) ? Bits{1} << (wrappingBits - random.below(2)) & ir::lowMask(type.bits())
                         : 0;
}

} // namespace

Invariants::Invariants(Kernel &kernel, Type type)
    : kernel_(kernel), type_(type), centre_(drawCentre(random_, type)) {
  for (uint32_t count = random_.between(1, 2); count > 0; --count) {
    distances_.push_back(random_.oneIn(3) ? argumentNear(type, 0, random_.oneIn(3))
                                          : visiblyBounded());
  }
  for (uint32_t count = random_.between(1, 3); count > 0; --count) {
    if (positions_.empty() ? !random_.oneIn(4) : random_.oneIn(2)) {
      positions_.push_back(argumentNear(type, centre_, centre_ != 0 || random_.oneIn(3)));
      continue;
    }
    const Value base = position();
    const Op op = random_.pick({Op::Add, Op::Add, Op::Add, Op::Sub, Op::UMin, Op::SMax, Op::Or});
    const Value other = !positions_.empty() && random_.oneIn(2) ? distance() : visiblyBounded();
    const Flags flags = random_.oneIn(3) ? drawFlags(random_, op) : kNoFlags;
    positions_.push_back(builder_.emit(op, {base, other}, {.flags = flags}));
  }
}

Value Invariants::argumentNear(Type type, Bits centre, bool mayBeBelow) {
  const uint32_t below = mayBeBelow ? kReach / 2 : 0;
  const Domain near{.kind = Domain::Kind::Below,
                    .bound = kReach,
                    .addend = static_cast<uint64_t>(below - centre)};
  return kernel_.scribe.writer.addArgument(type, near);
}

Value Invariants::visiblyBounded() {
  enum Way : uint8_t { Extended, Masked, Flagged, Chosen, Scaled };
  const auto isPositive = [&] {
    const Value tested = argumentNear(type_, 0, true);
    return builder_.icmp(Predicate::Sgt, tested, builder_.integer(type_, 0));
  };
  switch (random_.pick({Extended, Extended, Masked, Masked, Flagged, Chosen, Scaled})) {
  case Extended:
    if (type_.bits() > kBitsPerByte) {
      const bool isSigned = random_.oneIn(3);
      return builder_.resize(argumentNear(kI8, 0, isSigned), type_,
                             isSigned ? Extension::Sign : Extension::Zero);
    }
    [[fallthrough]];
  case Masked: {
    const Value masked = argumentNear(type_, 0, true);
    return builder_.bitAnd(masked, builder_.constant(type_, ir::lowMask(random_.between(1, 4))));
  }
  case Flagged: {
    const Value flag = isPositive();
    return builder_.resize(flag, type_, random_.pick({Extension::Zero, Extension::Sign}));
  }
  case Chosen: {
    const Value flag = isPositive();
    const Value first = distance();
    return builder_.select(flag, first, distance());
  }
  case Scaled:
    break;
  }
  const Value scaled = argumentNear(type_, 0, false);
  const Value factor = builder_.integer(type_, random_.between(2, kMostStride));
  return builder_.mul(scaled, factor, kernel_.indexes.promise(ir::kWrapFlags));
}

Value Invariants::distance() {
  if (!distances_.empty() && random_.oneIn(3)) {
    return random_.pick(distances_);
  }
  const int64_t size = random_.oneIn(2) ? 1 : random_.between(1, kMostStride);
  return builder_.integer(type_, random_.oneIn(4) ? -size : size);
}

Value Invariants::position() {
  return !positions_.empty() && !random_.oneIn(3) ? variable() : constantPosition();
}

Value Invariants::positionOtherThan(Value taken) {
  const Value drawn = position();
  return drawn == taken ? constantPosition() : drawn;
}

Value Invariants::constantPosition() {
  const Bits offset = random_.oneIn(3) ? 0 : Bits{random_.below(kReach)} - kReach / 4;
  return builder_.constant(type_, (centre_ + offset) & ir::lowMask(type_.bits()));
}

Value Invariants::any() { return random_.oneIn(2) ? position() : distance(); }

} // namespace lockstep::generators
