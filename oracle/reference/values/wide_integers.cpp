// Integers of more than one limb. Unspecified bits are followed through the ops that only mask and
// move bits, which is what optimisers do with them.

#include "backend/ir/try.h"
#include "oracle/reference/values/ap_int.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

struct WideNumber {
  llvm::APInt bits = llvm::APInt();
  llvm::APInt unspecified = llvm::APInt();
  Doubt doubt = Doubt::None;
  bool poison = false;

  bool isExact() const { return !poison && unspecified.isZero(); }
};

using WideInputs = std::array<WideNumber, kMaxComputationOperands>;

WideNumber readWide(const Lane *lanes, ValueType type) {
  if (type.isVoid()) {
    return {};
  }
  WideNumber number;
  llvm::SmallVector<Lane, 4> limbs;
  for (unsigned limb = 0; limb < type.limbs(); ++limb) {
    limbs.push_back(asNumber(lanes[limb], type.piece(limb).bits()));
    number.doubt = std::max(number.doubt, limbs.back().doubt);
    number.poison |= limbs.back().poison;
  }
  number.bits = joinLimbs(limbs.data(), type.bits());
  number.unspecified = joinLimbs(limbs.data(), type.bits(), &Lane::unspecified);
  return number;
}

void writeWide(const WideNumber &number, ValueType type, Lane *lanes) {
  const std::span limbs(lanes, type.limbs());
  std::ranges::fill(limbs, number.poison ? poisonLane(number.doubt) : Lane{});
  if (number.poison) {
    return;
  }
  splitIntoLimbs(number.bits, lanes);
  splitIntoLimbs(number.unspecified, lanes, &Lane::unspecified);
  for (Lane &limb : limbs) {
    limb.doubt = limb.unspecified != 0 ? number.doubt : Doubt::None;
  }
}

std::expected<void, std::string_view> checkWideDivision(Operation op, const WideInputs &inputs) {
  const WideNumber &dividend = inputs[0];
  const WideNumber &divisor = inputs[1];
  if (!divisor.isExact() || divisor.bits.isZero()) {
    return std::unexpected("division by zero");
  }
  const bool isSigned = op == Operation::SDiv || op == Operation::SRem;
  if (isSigned && divisor.bits.isAllOnes() &&
      (!dividend.isExact() || dividend.bits.isMinSignedValue())) {
    return std::unexpected("signed division by -1 of what may be the most negative value");
  }
  return {};
}

/// Nothing if the result may be poison.
std::optional<llvm::APInt> openWideBits(const Computation &computation, const WideInputs &inputs) {
  const auto &[a, b, c] = inputs;
  const auto moved = [&](const llvm::APInt &amount) {
    return computeApInts(computation, a.unspecified, amount, c.bits).value;
  };
  const auto possible = [](const WideNumber &number) { return number.bits | number.unspecified; };
  const auto known = [](const WideNumber &number) { return number.bits & ~number.unspecified; };
  if (computation.flags != kNoFlags) {
    return std::nullopt;
  }
  switch (computation.op) {
  case Operation::And:
    return (a.unspecified | b.unspecified) & possible(a) & possible(b);
  case Operation::Or:
    return (a.unspecified | b.unspecified) & ~known(a) & ~known(b);
  case Operation::Xor:
    return a.unspecified | b.unspecified;
  case Operation::Shl:
  case Operation::LShr:
  case Operation::AShr:
    return b.isExact() ? std::optional(moved(b.bits)) : std::nullopt;
  case Operation::BSwap:
  case Operation::BitReverse:
  case Operation::Trunc:
  case Operation::ZExt:
  case Operation::SExt:
    return moved(b.bits);
  default:
    return llvm::APInt::getAllOnes(computation.result.bits());
  }
}

void passOnLimbs(const Computation &scalar, const OperandLanes &operands, Lane *result) {
  const bool isSelect = scalar.op == Operation::Select;
  for (unsigned limb = 0; limb < scalar.result.limbs(); ++limb) {
    const ValueType piece = scalar.result.piece(limb);
    const LaneInputs inputs = isSelect
                                  ? LaneInputs{*operands[0], operands[1][limb], operands[2][limb]}
                                  : LaneInputs{operands[0][limb]};
    result[limb] =
        computeLane({.op = scalar.op, .result = piece, .operands = {piece}}, inputs).first;
  }
}

IntegerResult onWideSamples(const Computation &scalar, const WideInputs &inputs) {
  if (scalar.operands[0].isFloat()) {
    return floatToInteger(scalar, toBits(inputs[0].bits));
  }
  if (scalar.result.isFloat()) {
    const Lane lane = integerToFloat(scalar, inputs[0].bits);
    return {toApInt(lane.bits, scalar.result.bits()), lane.doubt};
  }
  return computeApInts(scalar, inputs[0].bits, inputs[1].bits, inputs[2].bits);
}

} // namespace

std::expected<void, std::string_view>
computeWide(const Computation &scalar, const OperandLanes &operands, Lane *first, Lane *second) {
  if (scalar.op == Operation::Select || scalar.op == Operation::Freeze ||
      scalar.op == Operation::Copy) {
    passOnLimbs(scalar, operands, first);
    return {};
  }
  WideInputs inputs;
  WideNumber result{.unspecified = llvm::APInt(scalar.result.bits(), 0)};
  for (size_t index = 0; index < inputs.size(); ++index) {
    inputs[index] = readWide(operands[index], scalar.operands[index]);
    result.doubt = std::max(result.doubt, inputs[index].doubt);
    result.poison |= inputs[index].poison;
  }
  if (isDivision(scalar.op)) {
    LOCKSTEP_TRY(checkWideDivision(scalar.op, inputs));
  }
  Lane overflow = unspecifiedLane(1, result.doubt);
  if (!result.poison) {
    const IntegerResult sample = onWideSamples(scalar, inputs);
    result.bits = sample.value;
    result.poison = sample.poison != Doubt::None;
    result.doubt = result.poison ? sample.poison : result.doubt;
    if (std::ranges::all_of(inputs, &WideNumber::isExact)) {
      overflow = exactLane(sample.overflow);
    } else if (const auto open = openWideBits(scalar, inputs);
               open && !scalar.operands[0].isFloat()) {
      result.unspecified = *open;
    } else {
      result.poison = true;
    }
  }
  writeWide(result, scalar.result, first);
  if (second != nullptr) {
    *second = result.poison ? *first : overflow;
  }
  return {};
}

} // namespace lockstep::oracle
