#include "oracle/reference/values/value.h"

#include <algorithm>

namespace lockstep::oracle {

std::string_view describe(Doubt doubt) {
  switch (doubt) {
  case Doubt::None:
    break;
  case Doubt::PoisonConstant:
    return "the constant poison";
  case Doubt::PoisonArgument:
    return "an argument that is poison";
  case Doubt::BrokenRange:
    return "a value outside its range attribute or metadata";
  case Doubt::BrokenNonNull:
    return "a null pointer that is said to be nonnull";
  case Doubt::BrokenAlignment:
    return "a pointer that is less aligned than its align attribute or metadata says";
  case Doubt::BrokenFloatClass:
    return "a float in a class that nofpclass rules out";
  case Doubt::BrokenFastMath:
    return "a NaN under nnan, or an infinity under ninf";
  case Doubt::DeadMemory:
    return "memory outside its lifetime, or dead_on_return";
  case Doubt::UnwrittenMemory:
    return "a read that initializes, writeonly or memory(...) rules out";
  case Doubt::Rewritten:
    return "arithmetic that may be rewritten, and is not exact in every form";
  case Doubt::Approximation:
    return "a result that may be rounded or estimated in more than one way";
  case Doubt::LabelDistance:
    return "the distance between two blocks";
  case Doubt::Frozen:
    return "the value that freeze chose";
  case Doubt::UndefConstant:
    return "the constant undef";
  case Doubt::BrokenFlag:
    return "a flag, such as nsw, whose promise is broken";
  case Doubt::ShiftAmount:
    return "a shift by the width or more";
  case Doubt::FloatRange:
    return "a float that does not fit the integer it is converted to";
  case Doubt::LaneIndex:
    return "a lane index out of range";
  case Doubt::OutOfBounds:
    return "inbounds address arithmetic that leaves its object";
  case Doubt::NanBits:
    return "the sign or payload of a computed NaN";
  case Doubt::SignallingNan:
    return "minnum or maxnum of a signalling NaN";
  case Doubt::ZeroSign:
    return "the sign of a zero under nsz, minnum or maxnum";
  case Doubt::FrexpExponent:
    return "the exponent of an infinity or a NaN";
  case Doubt::Address:
    return "where an object lies in memory";
  case Doubt::Uninitialised:
    return "uninitialised memory";
  case Doubt::Padding:
    return "the padding of an odd-width store";
  case Doubt::OddWidthLoad:
    return "an odd-width load of bytes that were not stored as that type";
  case Doubt::PinnedRegister:
    return "a pinned register that was never written";
  case Doubt::SpillSlot:
    return "bytes that bind lent as a spill slot";
  case Doubt::EndedVaList:
    return "a va_list after va.end";
  case Doubt::HostResult:
    return "a host function's result, of which only the sign or truth is specified";
  }
  return "an operand";
}

Known Known::exact(Type type, std::span<const Bits> patterns) {
  Known known{.type = type};
  for (const Bits bits : patterns) {
    known.lanes.push_back({.bits = bits});
  }
  return known;
}

bool Known::isExact() const { return std::ranges::all_of(lanes, &Lane::isExact); }

bool Known::hasPoison() const { return std::ranges::any_of(lanes, &Lane::poison); }

} // namespace lockstep::oracle
