#include "backend/codegen/legalize/convention.h"

#include <algorithm>

namespace lockstep::codegen::legalizer {

Parts passedPartsOf(Type type) {
  if (isLegal(type)) {
    return {type};
  }
  if (type.isVector() && type.lanes() == 1) {
    return passedPartsOf(type.element());
  }
  if (type.isVector() && (hasMachineWidth(type) || type.isFloat())) {
    const Type lanes = type.element() == kF16 ? kI16 : type.element();
    return {registerOf(lanes), divideRoundingUp(type.totalBits(), kRegisterBits)};
  }
  if (type.isVector() || type.bits() > kWordBits) {
    return {kI64, divideRoundingUp(type.totalBits(), kWordBits)};
  }
  // An f16 is the low bits of a float register.
  return {type == kF16 ? kF32 : carrierOf(type)};
}

bool isLegal(const Signature &signature) {
  const auto legal = [](const Param &param) { return isLegal(param.type); };
  return std::ranges::all_of(signature.params, legal) &&
         std::ranges::all_of(signature.results, legal);
}

} // namespace lockstep::codegen::legalizer
