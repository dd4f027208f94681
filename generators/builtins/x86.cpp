#include "generators/builtins/builtin.h"

#include <algorithm>
#include <array>
#include <compare>
#include <numeric>

namespace lockstep::generators::builtins {
namespace {

constexpr unsigned kByteValues = 256;
constexpr unsigned kComparisons = 8;

// A shift count is the operand after those that are shifted or, without one, the immediate.
Value countOf(const Use &use, size_t index) {
  return index < use.operands.size() ? use[index] : use.integer(use.immediate);
}
Bits countOf(const Inputs &in, size_t index) {
  return index < in.operands.size() ? in.bits(index) : in.immediate;
}

Value lowerRotateLeft(const Use &use) { return use.b.rotl(use[0], countOf(use, 1)); }
Meaning rotateLeft(const Inputs &in) {
  return shiftPairLeft(in.bits(0), in.bits(0), countOf(in, 1), in.width());
}

Value lowerRotateRight(const Use &use) { return use.b.rotr(use[0], countOf(use, 1)); }
Meaning rotateRight(const Inputs &in) {
  return shiftPairLeft(in.bits(0), in.bits(0), in.width() - countOf(in, 1) % in.width(),
                       in.width());
}

Value lowerShiftDoubleLeft(const Use &use) { return use.b.fshl(use[0], use[1], countOf(use, 2)); }
Meaning shiftDoubleLeft(const Inputs &in) {
  return shiftPairLeft(in.bits(0), in.bits(1), countOf(in, 2), in.width());
}

/// The second operand is the high half.
Value lowerShiftDoubleRight(const Use &use) { return use.b.fshr(use[1], use[0], countOf(use, 2)); }
Meaning shiftDoubleRight(const Inputs &in) {
  return (in.bits(1) << in.width() | in.bits(0)) >> (countOf(in, 2) % in.width());
}

template <bool Signed> Value lowerCompare(const Use &use) {
  using enum Predicate;
  const std::array predicates =
      Signed ? std::array{Slt, Sle, Sgt, Sge, Eq, Ne} : std::array{Ult, Ule, Ugt, Uge, Eq, Ne};
  if (use.immediate >= predicates.size()) {
    return use.integer(use.immediate == predicates.size() ? 0 : -1);
  }
  return use.b.sext(use.b.icmp(predicates[use.immediate], use[0], use[1]), use.result);
}

template <bool Signed> Meaning compare(const Inputs &in) {
  const std::strong_ordering order =
      Signed ? in.number(0) <=> in.number(1) : in.bits(0) <=> in.bits(1);
  const std::array answers{std::is_lt(order),
                           std::is_lteq(order),
                           std::is_gt(order),
                           std::is_gteq(order),
                           std::is_eq(order),
                           std::is_neq(order),
                           false,
                           true};
  return answers[in.immediate] ? ~Bits{0} : 0;
}

/// The mask is an integer of at least 8 bits, one a lane.
std::vector<Form> masked(const std::vector<Type> &types) {
  std::vector<Form> forms;
  forms.reserve(types.size());
  for (const Type type : types) {
    forms.push_back({type, {Type::integer(std::max(kBitsPerByte, type.lanes())), type, type}});
  }
  return forms;
}

Value maskLanes(const Use &use) {
  return use.b.bitcast(use[0], Type::vector(kI1, use.type().bits()));
}

Value lowerSelect(const Use &use) {
  Value mask = maskLanes(use);
  if (use.result.lanes() < use.type().bits()) {
    std::vector<uint8_t> first(use.result.lanes());
    std::iota(first.begin(), first.end(), 0);
    mask = use.b.shuffle(mask, mask, first);
  }
  return use.b.select(mask, use[1], use[2]);
}
Meaning select(const Inputs &in) { return in.bits((in.bits(0) >> in.lane & 1U) != 0 ? 1 : 2); }

Value lowerSelectFirstLane(const Use &use) {
  const Value condition = use.lane(maskLanes(use), 0);
  const Value chosen =
      use.b.emit(Op::Select, {condition, use.lane(use[1], 0), use.lane(use[2], 0)});
  return use.b.insertElement(use[1], chosen, use.b.integer(kI32, 0));
}
Meaning selectFirstLane(const Inputs &in) { return in.lane == 0 ? select(in) : in.bits(1); }

} // namespace

std::vector<Builtin> x86Builtins() {
  const std::vector<Type> xop = vectorsOf({kI8, kI16, kI32, kI64}, {128});
  const std::vector<Type> rotated = vectorsOf({kI32, kI64}, {128, 256, 512});
  const std::vector<Type> doubled = vectorsOf({kI16, kI32, kI64}, {128, 256, 512});
  const std::vector<Type> selected =
      vectorsOf({kI8, kI16, kI32, kI64, kF32, kF64}, {128, 256, 512});
  return {
      {"x86.vprot", sameTypes(xop, 2), lowerRotateLeft, rotateLeft},
      {"x86.vproti", sameTypes(xop, 1), lowerRotateLeft, rotateLeft, kByteValues},
      {"x86.prol", sameTypes(rotated, 1), lowerRotateLeft, rotateLeft, kByteValues},
      {"x86.prolv", sameTypes(rotated, 2), lowerRotateLeft, rotateLeft},
      {"x86.pror", sameTypes(rotated, 1), lowerRotateRight, rotateRight, kByteValues},
      {"x86.prorv", sameTypes(rotated, 2), lowerRotateRight, rotateRight},
      {"x86.vpshld", sameTypes(doubled, 2), lowerShiftDoubleLeft, shiftDoubleLeft, kByteValues},
      {"x86.vpshldv", sameTypes(doubled, 3), lowerShiftDoubleLeft, shiftDoubleLeft},
      {"x86.vpshrd", sameTypes(doubled, 2), lowerShiftDoubleRight, shiftDoubleRight, kByteValues},
      {"x86.vpshrdv", sameTypes(doubled, 3), lowerShiftDoubleRight, shiftDoubleRight},
      {"x86.vpcom", sameTypes(xop, 2), lowerCompare<true>, compare<true>, kComparisons},
      {"x86.vpcomu", sameTypes(xop, 2), lowerCompare<false>, compare<false>, kComparisons},
      {"x86.select", masked(selected), lowerSelect, select},
      {"x86.selects", masked(vectorsOf({kF16, kF32, kF64}, {128})), lowerSelectFirstLane,
       selectFirstLane},
  };
}

} // namespace lockstep::generators::builtins
