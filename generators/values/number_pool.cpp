#include "generators/values/number_pool.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

using llvm::APFloat;
using llvm::APInt;

constexpr unsigned kHalfOfBits = kMaxIntegerBits / 2;

const llvm::fltSemantics &semanticsOf(Type type) {
  if (type == kF16) {
    return APFloat::IEEEhalf();
  }
  return type == kF32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

} // namespace

APInt convertFloat(APFloat number, const llvm::fltSemantics &semantics) {
  bool losesInformation = false;
  number.convert(semantics, APFloat::rmNearestTiesToEven, &losesInformation);
  return number.bitcastToAPInt();
}

bool isNumeric(const llvm::Type *type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

Type patternTypeOf(const llvm::Type *type) {
  const llvm::Type *scalar = type->getScalarType();
  if (scalar->isIntegerTy()) {
    return Type::integer(std::min(scalar->getIntegerBitWidth(), kMaxIntegerBits));
  }
  if (scalar->isHalfTy()) {
    return kF16;
  }
  return scalar->isFloatTy() || scalar->isBFloatTy() ? kF32 : kF64;
}

Bits lowBitsOf(const APInt &number) {
  const APInt low = number.zextOrTrunc(kMaxIntegerBits);
  return Bits{low.getRawData()[1]} << kHalfOfBits | low.getRawData()[0];
}

APInt numberFrom(Bits bits, unsigned width) {
  const std::array words{static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> kHalfOfBits)};
  return APInt(kMaxIntegerBits, words).zextOrTrunc(width);
}

APInt widenPattern(Random &random, const llvm::Type *type, Bits pattern) {
  const Type narrow = patternTypeOf(type);
  APInt number = numberFrom(pattern, narrow.bits());
  const unsigned width = type->getScalarSizeInBits();
  if (width == narrow.bits()) {
    return number;
  }
  if (narrow.isFloat()) {
    return convertFloat({semanticsOf(narrow), number}, type->getScalarType()->getFltSemantics());
  }
  const APInt carried = carryLandmark(number, width);
  return random.oneIn(4) ? carried.rotl(random.below(width)) : carried;
}

APInt carryLandmark(const APInt &number, unsigned width) {
  const unsigned old = number.getBitWidth();
  // In a narrower type every number is a limit, and is more likely meant as itself.
  constexpr unsigned kLeastWidthWithLimits = 4;
  if (old < kLeastWidthWithLimits) {
    return number.zextOrTrunc(width);
  }
  if (number.isMinSignedValue()) {
    return APInt::getSignedMinValue(width);
  }
  if (number.isMaxSignedValue()) {
    return APInt::getSignedMaxValue(width);
  }
  if (number == old - 1 || number == old) {
    return numberFrom(number == old ? width : width - 1, width);
  }
  return number.sextOrTrunc(width);
}

std::optional<APInt> patternOf(const llvm::Constant *scalar) {
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(scalar)) {
    return integer->getValue();
  }
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(scalar)) {
    return real->getValueAPF().bitcastToAPInt();
  }
  return std::nullopt;
}

llvm::Constant *scalarConstant(llvm::Type *type, const APInt &pattern) {
  llvm::Type *scalar = type->getScalarType();
  return scalar->isIntegerTy()
             ? llvm::ConstantInt::get(scalar, pattern)
             : llvm::ConstantFP::get(scalar, APFloat(scalar->getFltSemantics(), pattern));
}

llvm::SmallVector<llvm::Constant *> lanesOf(llvm::Constant *constant) {
  llvm::SmallVector<llvm::Constant *> lanes;
  if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(constant->getType())) {
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      lanes.push_back(constant->getAggregateElement(lane));
    }
  } else {
    lanes.push_back(constant->getType()->isVectorTy() ? constant->getSplatValue() : constant);
  }
  const auto isPlain = [](const llvm::Constant *lane) {
    return llvm::isa_and_present<llvm::ConstantData>(lane);
  };
  return std::ranges::all_of(lanes, isPlain) ? lanes : llvm::SmallVector<llvm::Constant *>();
}

llvm::Constant *constantFromLanes(llvm::Type *type, llvm::ArrayRef<llvm::Constant *> lanes) {
  const auto *vector = llvm::dyn_cast<llvm::VectorType>(type);
  if (vector == nullptr) {
    return lanes.front();
  }
  return lanes.size() == 1 ? llvm::ConstantVector::getSplat(vector->getElementCount(), lanes[0])
                           : llvm::ConstantVector::get(lanes);
}

void NumberPool::remember(const llvm::Constant *scalar) {
  std::optional<APInt> pattern = patternOf(scalar);
  if (!pattern) {
    return;
  }
  const Type type = patternTypeOf(scalar->getType());
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(scalar)) {
    pattern = convertFloat(real->getValueAPF(), semanticsOf(type));
  }
  patterns_.remember(type, std::array{lowBitsOf(*pattern)});
}

void NumberPool::remember(const llvm::Function &function) {
  const auto rememberLanes = [&](llvm::Value *value) {
    if (auto *constant = llvm::dyn_cast<llvm::Constant>(value)) {
      for (const llvm::Constant *lane : lanesOf(constant)) {
        remember(lane);
      }
    }
  };
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    std::ranges::for_each(instruction.operands(), rememberLanes);
    if (const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
      for (const auto &each : choice->cases()) {
        remember(each.getCaseValue());
      }
    }
  }
}

APInt NumberPool::draw(Random &random, const llvm::Type *type) const {
  return widenPattern(random, type, patterns_.draw(random, patternTypeOf(type)));
}

} // namespace lockstep::generators
