#include "generators/llvm_mutate/draft.h"
#include "generators/promise/decorator.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

namespace lockstep::generators {

/// Neither empty nor full. At least one of its ends was reached.
std::optional<llvm::ConstantRange> Decorator::drawRange(const llvm::Type *type,
                                                        const Sighting &sighting) {
  if (!type->isIntOrIntVectorTy() || !sighting.isKnown()) {
    return std::nullopt;
  }
  const unsigned width = type->getScalarSizeInBits();
  const bool isSigned = random_.oneIn(2);
  const llvm::ConstantRange tight = sighting.range(width, isSigned);
  const llvm::APInt end =
      isSigned ? llvm::APInt::getSignedMinValue(width) : llvm::APInt::getZero(width);
  // A range of one number would only turn the value into a constant.
  const bool isOpen = tight.isSingleElement() || random_.oneIn(3);
  const bool opensBelow = random_.oneIn(2);
  const auto range =
      llvm::ConstantRange::getNonEmpty(isOpen && opensBelow ? end : tight.getLower(),
                                       isOpen && !opensBelow ? end : tight.getUpper());
  return tight.isFullSet() || range.isFullSet() ? std::nullopt : std::optional(range);
}

llvm::AttrBuilder Decorator::drawAttributes(llvm::Type *type, const Sighting &sighting) {
  llvm::AttrBuilder attributes(context_);
  if (sighting.isDefined() && !type->isAggregateType() && random_.oneIn(2)) {
    attributes.addAttribute(llvm::Attribute::NoUndef);
  }
  if (const std::optional<llvm::ConstantRange> range = drawRange(type, sighting)) {
    attributes.addRangeAttr(*range);
  }
  if (type->isFPOrFPVectorTy() && sighting.isKnown()) {
    const llvm::FPClassTest wanted = random_.pick(
        {llvm::fcAllFlags, llvm::fcNan, llvm::fcNan | llvm::fcInf, llvm::fcNegative, llvm::fcZero});
    if (const llvm::FPClassTest absent = wanted & ~sighting.classes(); absent != llvm::fcNone) {
      attributes.addNoFPClassAttr(absent);
    }
  }
  if (type->isPointerTy() && sighting.isInObject()) {
    if (random_.oneIn(2)) {
      attributes.addAttribute(llvm::Attribute::NonNull);
    }
    if (random_.oneIn(2)) {
      attributes.addAlignmentAttr(llvm::Align(sighting.alignment()));
    }
    if (!random_.oneIn(3)) {
      attributes.addDereferenceableAttr(sighting.room);
    }
  }
  return attributes;
}

void Decorator::promiseResult() {
  std::vector<const llvm::Value *> returned;
  for (const llvm::Instruction *instruction : instructions_) {
    if (llvm::isa<llvm::ReturnInst>(instruction) && instruction->getNumOperands() == 1) {
      returned.push_back(instruction->getOperand(0));
    }
  }
  if (returned.size() == 1) {
    function_.addRetAttrs(drawAttributes(function_.getReturnType(), seen(returned.front())));
  }
}

void Decorator::promiseAtCall(llvm::CallBase &call) {
  call.setAttributes(
      call.getAttributes().addRetAttributes(context_, drawAttributes(call.getType(), seen(&call))));
  // No front end promises anything of an intrinsic's arguments, and LLVM so often forgets to drop
  // such a promise that it would bury all else.
  constexpr unsigned kOddsForIntrinsic = 32;
  const bool isIntrinsic = call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic;
  if (call.arg_empty() || !random_.oneIn(isIntrinsic ? kOddsForIntrinsic : 3)) {
    return;
  }
  const unsigned position = random_.below(call.arg_size());
  const llvm::Value *argument = call.getArgOperand(position);
  const bool isPlain = !call.paramHasAttr(position, llvm::Attribute::ImmArg) &&
                       !call.isPassPointeeByValueArgument(position) &&
                       !llvm::isa<llvm::Constant>(argument);
  if (isPlain) {
    call.setAttributes(call.getAttributes().addParamAttributes(
        context_, position, drawAttributes(argument->getType(), seen(argument))));
  }
}

void Decorator::promiseAtLoad(llvm::LoadInst &load) {
  using Kind = llvm::LLVMContext;
  const llvm::AttrBuilder attributes = drawAttributes(load.getType(), seen(&load));
  llvm::MDBuilder nodes(context_);
  if (attributes.contains(llvm::Attribute::NoUndef)) {
    load.setMetadata(Kind::MD_noundef, llvm::MDNode::get(context_, {}));
  }
  if (attributes.contains(llvm::Attribute::NonNull)) {
    load.setMetadata(Kind::MD_nonnull, llvm::MDNode::get(context_, {}));
  }
  if (const llvm::MaybeAlign alignment = attributes.getAlignment()) {
    llvm::Constant *bytes =
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(context_), alignment->value());
    load.setMetadata(Kind::MD_align, llvm::MDNode::get(context_, nodes.createConstant(bytes)));
  }
  if (const llvm::Attribute range = attributes.getAttribute(llvm::Attribute::Range);
      range.isValid()) {
    load.setMetadata(Kind::MD_range,
                     nodes.createRange(range.getRange().getLower(), range.getRange().getUpper()));
  }
}

void Decorator::assumeSomething(llvm::Value &value, llvm::BasicBlock::iterator place) {
  const Sighting sighting = seen(&value);
  llvm::Type *type = value.getType();
  if (!sighting.isDefined() || !sighting.isKnown() || type->isVectorTy()) {
    return;
  }
  PlainBuilder builder(place->getParent(), place);
  if (type->isPointerTy() && sighting.isInObject()) {
    const llvm::OperandBundleDef bundle(
        "align", std::vector<llvm::Value *>{&value, builder.getInt64(sighting.alignment())});
    builder.CreateAssumption(builder.getTrue(), bundle);
  } else if (type->isFloatingPointTy() && (sighting.classes() & llvm::fcNan) == llvm::fcNone) {
    const bool isPositive = (sighting.classes() & llvm::fcNegative) == llvm::fcNone;
    builder.CreateAssumption(
        builder.CreateFCmp(isPositive ? llvm::CmpInst::FCMP_OGE : llvm::CmpInst::FCMP_ORD, &value,
                           llvm::Constant::getNullValue(type)));
  } else if (type->isIntegerTy() && random_.oneIn(4)) {
    const llvm::KnownBits known = sighting.bits(type->getIntegerBitWidth());
    if (!known.isUnknown() && !known.isConstant()) {
      llvm::Value *masked = builder.CreateAnd(&value, known.Zero | known.One);
      builder.CreateAssumption(builder.CreateICmpEQ(masked, builder.getInt(known.One)));
    }
  } else if (const std::optional<llvm::ConstantRange> range = drawRange(type, sighting)) {
    llvm::CmpInst::Predicate predicate{};
    llvm::APInt bound;
    llvm::APInt offset;
    range->getEquivalentICmp(predicate, bound, offset);
    llvm::Value *moved =
        offset.isZero() ? &value : builder.CreateAdd(&value, builder.getInt(offset));
    builder.CreateAssumption(builder.CreateICmp(predicate, moved, builder.getInt(bound)));
  }
}

} // namespace lockstep::generators
