#include "generators/inputs/row.h"

#include "generators/values/number_pool.h"
#include "oracle/case/outline.h"

namespace lockstep::generators {
namespace {

void addSlots(llvm::Type *type, const llvm::Argument &parameter, std::vector<Slot> &slots) {
  uint64_t repeats = 1;
  if (const auto *vector = llvm::dyn_cast<llvm::VectorType>(type)) {
    const llvm::ElementCount lanes = vector->getElementCount();
    repeats = uint64_t{lanes.getKnownMinValue()} * (lanes.isScalable() ? oracle::kVscale : 1);
  } else if (type->isArrayTy()) {
    repeats = type->getArrayNumElements();
  } else if (!type->isStructTy()) {
    slots.push_back({type, &parameter});
  }
  for (; repeats > 0; --repeats) {
    for (llvm::Type *member : type->subtypes()) {
      addSlots(member, parameter, slots);
    }
  }
}

} // namespace

bool Slot::mayBePoison() const {
  using llvm::Attribute;
  return !parameter->hasAttribute(Attribute::NoUndef) &&
         !parameter->hasAttribute(Attribute::Dereferenceable) &&
         !parameter->hasAttribute(Attribute::DereferenceableOrNull) &&
         !parameter->hasPointeeInMemoryValueAttr();
}

std::vector<Slot> slotsOf(const llvm::Function &function) {
  std::vector<Slot> slots;
  for (const llvm::Argument &parameter : function.args()) {
    addSlots(parameter.getType(), parameter, slots);
  }
  return slots;
}

oracle::Call callOf(const Row &row, const Module &outline, FunctionId function) {
  oracle::Call call{.function = function};
  const std::vector<Param> &parts = outline.signature(function).params;
  call.arguments.reserve(parts.size());
  for (const Scalar &scalar : row) {
    for (unsigned low = 0; low < scalar.bits.getBitWidth(); low += kMaxIntegerBits) {
      if (call.arguments.empty() ||
          call.arguments.back().lanes.size() == call.arguments.back().type.lanes()) {
        call.arguments.push_back({.type = parts[call.arguments.size()].type});
      }
      oracle::Datum &part = call.arguments.back();
      part.poison |= uint64_t{scalar.poison} << part.lanes.size();
      // A run line says only `poison`, and must give compiled code the same bits again.
      part.base = scalar.poison ? GlobalId() : scalar.base;
      part.function = scalar.poison ? FunctionId() : scalar.function;
      part.lanes.push_back(scalar.poison ? 0 : lowBitsOf(scalar.bits.lshr(low)));
    }
  }
  return call;
}

uint64_t digestOf(const Row &row) {
  uint64_t digest = 0;
  for (const Scalar &scalar : row) {
    digest = Random(digest, scalar.poison ? 1 : uint64_t{scalar.base.index} << 1U).next();
    digest += scalar.function ? 1 : 0;
    for (unsigned word = 0; word < scalar.bits.getNumWords() && !scalar.poison; ++word) {
      digest = Random(digest, scalar.bits.getRawData()[word]).next();
    }
  }
  return digest;
}

} // namespace lockstep::generators
