// Calls, with what their sites promise. A declaration has no body to check its own promises in, so
// they are checked here too.

#include "backend/ir/try.h"
#include "oracle/reference/llvm/function_decoder.h"
#include "oracle/reference/llvm/intrinsics.h"
#include "oracle/reference/llvm/promises.h"

#include <llvm/IR/IntrinsicInst.h>

namespace lockstep::oracle {
namespace {

TailKind tailKindOf(const llvm::CallBase &call, bool isLast) {
  const auto *plain = llvm::dyn_cast<llvm::CallInst>(&call);
  if (plain == nullptr || !plain->isTailCall()) {
    return TailKind::None;
  }
  // A frame that has promises left to check must stay.
  return plain->isMustTailCall() && isLast ? TailKind::Must : TailKind::Hint;
}

bool anyHas(llvm::ArrayRef<llvm::AttributeList> lists, llvm::Attribute::AttrKind kind) {
  return llvm::any_of(lists, [&](llvm::AttributeList list) { return list.hasFnAttr(kind); });
}

/// The LangRef wants attributes of the ABI on both sides.
bool hidesCopy(const llvm::CallBase &call) {
  return llvm::any_of(llvm::seq(call.arg_size()), [&](unsigned index) {
    return call.isByValArgument(index) &&
           !call.getAttributes().hasParamAttr(index, llvm::Attribute::ByVal);
  });
}

} // namespace

FunctionDecoder::Decoded<> FunctionDecoder::decodeCall(const llvm::CallBase &call) {
  const llvm::Function *callee = call.getCalledFunction();
  const bool isIntrinsic = callee != nullptr && callee->isIntrinsic();
  const bool isDeclared = callee != nullptr && callee->isDeclaration() && !isIntrinsic;
  llvm::SmallVector<llvm::AttributeList, 2> lists{call.getAttributes()};
  if (isDeclared) {
    lists.push_back(callee->getAttributes());
  }
  for (const llvm::AttributeList list : lists) {
    const Bearer bearer = isDeclared || isIntrinsic ? Bearer::Declaration : Bearer::Body;
    if (std::optional<std::string> unknown = findUnknownAttribute(list, bearer)) {
      return std::unexpected(*std::move(unknown));
    }
  }
  if (call.hasOperandBundles() && !llvm::isa<llvm::AssumeInst>(call)) {
    return std::unexpected("the operand bundle " + call.getOperandBundleAt(0).getTagName().str());
  }
  Operands arguments;
  llvm::SmallVector<std::pair<size_t, unsigned>> pointers;
  for (const auto &[position, argument] : llvm::enumerate(call.args())) {
    llvm::Type *type = argument->getType();
    if (type->isMetadataTy()) {
      arguments.emplace_back();
      continue;
    }
    ValuePromise promise;
    for (const llvm::AttributeList list : lists) {
      addValuePromises(promise, list.getParamAttrs(position));
    }
    if (type->isPtrOrPtrVectorTy()) {
      pointers.emplace_back(arguments.size(), position);
    }
    llvm::append_range(arguments, leavesAt(checked(places_.lookup(argument), type, promise), type));
  }
  llvm::SmallVector<WatchDecoder::Argument> watched;
  for (const auto &[index, position] : pointers) {
    watched.push_back({&arguments[index], position});
  }
  const bool isOwn = isDeclared && !call.getAttributes().hasFnAttr(llvm::Attribute::Memory);
  const bool isWatched = watches_.beginCall(call, lists, watched, isOwn);
  const bool isLast = !isWatched && !isWatched_ && !call.getAttributes().hasRetAttrs() &&
                      !function_.getAttributes().hasRetAttrs();
  Place result = LOCKSTEP_TRY(isIntrinsic ? decodeIntrinsic(call, arguments)
                                          : emitCall(call, arguments, isLast));
  if (isWatched) {
    result = watches_.end(leavesAt(result, call.getType()));
  }
  return finishCall(call, lists, result);
}

FunctionDecoder::Decoded<> FunctionDecoder::emitCall(const llvm::CallBase &call,
                                                     llvm::ArrayRef<Operand> arguments,
                                                     bool isLast) {
  for (unsigned extra = call.getFunctionType()->getNumParams(); extra < call.arg_size(); ++extra) {
    if (call.isByValArgument(extra) || call.getArgOperand(extra)->getType()->isAggregateType()) {
      return std::unexpected("a variadic argument that is an aggregate");
    }
  }
  if (call.isMustTailCall() && function_.isVarArg()) {
    return std::unexpected("musttail from a variadic function");
  }
  assumeCallee(call);
  if (hidesCopy(call)) {
    out_.addWithText(Operation::Fail, "an argument is byval in the callee, and not in the call");
  }
  const Place result = out_.reserve(types_.laneCount(call.getType()));
  const uint64_t signature = *types_.signatureOf(call.getFunctionType(), call.getCallingConv());
  Instruction &added = out_.add({.op = Operation::Call, .immediate = signature},
                                {operandOf(*call.getCalledOperand())}, result);
  added.tail = tailKindOf(call, isLast);
  added.willReturn = call.getAttributes().hasFnAttr(llvm::Attribute::WillReturn);
  out_.setList(added, arguments);
  // Only a call of the library can be rewritten as arithmetic is.
  const llvm::Function *callee = call.getCalledFunction();
  const bool mayBeLibrary = callee != nullptr && callee->isDeclaration();
  const MathFlags math = mathOf(call) & (mayBeLibrary ? UINT8_MAX : ~kRewriteFlags);
  for (const Operand &argument : arguments) {
    if (argument.type.isFloat() && math != 0 && context_.decoding.choices == Choices::LeftOpen) {
      // A flag is about the arguments too.
      const Operand flagged = out_.apply(Operation::Copy, {argument}, math & ~kRewriteFlags);
      out_.check(flagged, {.noUndef = true});
    }
  }
  return withMathFlags(result, call, math);
}

void FunctionDecoder::assumeCallee(const llvm::CallBase &call) {
  const llvm::MDNode *listed = call.getMetadata(llvm::LLVMContext::MD_callees);
  if (listed == nullptr) {
    return;
  }
  Operand isListed = out_.number(kI1, 0);
  for (const llvm::MDOperand &entry : listed->operands()) {
    const auto *callee = llvm::mdconst::dyn_extract_or_null<llvm::Function>(entry);
    if (callee != nullptr && placeOf(*callee)) {
      const Operand isThis =
          out_.compare(Predicate::Eq, operandOf(*call.getCalledOperand()), operandOf(*callee));
      isListed = out_.apply(Operation::Or, {isListed, isThis});
    }
  }
  out_.addWithText(Operation::Assume, "the callee is not among its !callees", {isListed});
}

Place FunctionDecoder::finishCall(const llvm::CallBase &call,
                                  llvm::ArrayRef<llvm::AttributeList> lists, Place result) {
  if (anyHas(lists, llvm::Attribute::NoReturn)) {
    out_.addWithText(Operation::Fail, "the call is noreturn, and returns");
  }
  ValuePromise promise;
  addPromises(promise, call);
  for (const llvm::AttributeList list : lists) {
    addValuePromises(promise, list.getRetAttrs());
  }
  llvm::Type *type = call.getType();
  result = checked(result, type, promise);
  const llvm::Value *returned = call.getReturnedArgOperand();
  if (returned != nullptr && returned->getType() == type && !type->isAggregateType()) {
    out_.add({.op = Operation::AssumeReturned},
             {leavesAt(result, type).front(), operandOf(*returned)});
  }
  return result;
}

FunctionDecoder::Decoded<> FunctionDecoder::decodeIntrinsic(const llvm::CallBase &call,
                                                            llvm::ArrayRef<Operand> arguments) {
  if (const auto *declaration = llvm::dyn_cast<llvm::NoAliasScopeDeclInst>(&call)) {
    watches_.declareScopes(*declaration->getScopeList());
    return 0;
  }
  if (llvm::isa<llvm::AssumeInst>(call)) {
    out_.addWithText(Operation::Assume, "what it assumes is false", arguments);
    for (unsigned index = 0; index < call.getNumOperandBundles(); ++index) {
      LOCKSTEP_TRY(decodeAssumption(call.getOperandBundleAt(index)));
    }
    return 0;
  }
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id == llvm::Intrinsic::not_intrinsic) {
    return std::unexpected("the intrinsic " + call.getCalledFunction()->getName().str());
  }
  if (id == llvm::Intrinsic::load_relative) {
    return decodeRelativeLoad(call, arguments[1]);
  }
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(id);
  const std::vector<Leaf> &results = *types_.leavesOf(call.getType());
  const IntrinsicCall intrinsic{.call = call,
                                .name = name.drop_front(llvm::StringRef("llvm.").size()),
                                .arguments = arguments,
                                .type = results.empty() ? ValueType() : results.front().type,
                                .math = mathOf(call),
                                .use = LOCKSTEP_TRY(useOf(call))};
  for (const auto lower : {lowerArithmetic, lowerMemoryIntrinsic, lowerVectorIntrinsic, lowerHint,
                           lowerPredicated, lowerX86Intrinsic}) {
    if (const Lowered result = lower(out_, intrinsic)) {
      LOCKSTEP_TRY(touchMembers(call));
      return result->place;
    }
  }
  return std::unexpected("the intrinsic " + name.str());
}

/// A bundle says what the attribute of its name would, and to break it is undefined.
FunctionDecoder::Decoded<void>
FunctionDecoder::decodeAssumption(const llvm::OperandBundleUse &bundle) {
  const llvm::StringRef tag = bundle.getTagName();
  if (tag == "ignore" || tag == "cold") {
    return {};
  }
  if (tag == "separate_storage") {
    out_.add({.op = Operation::AssumeSeparate},
             {operandOf(*bundle.Inputs[0]), operandOf(*bundle.Inputs[1])});
    return {};
  }
  const auto *amount =
      bundle.Inputs.size() > 1 ? llvm::dyn_cast<llvm::ConstantInt>(bundle.Inputs[1]) : nullptr;
  ValuePromise promise{.noUndef = true, .nonNull = tag == "nonnull"};
  if (tag == "align" && amount != nullptr && amount->getValue().isPowerOf2()) {
    promise.alignment = amount->getLimitedValue();
  } else if (tag == "dereferenceable" && amount != nullptr) {
    promise.dereferenceable = amount->getLimitedValue();
  } else if (tag == "dereferenceable_or_null" && amount != nullptr) {
    promise.dereferenceableOrNull = amount->getLimitedValue();
  } else if (bundle.Inputs.empty() || (tag != "nonnull" && tag != "noundef")) {
    return std::unexpected("this form of the assume bundle " + tag.str());
  }
  const llvm::Value &subject = *bundle.Inputs[0];
  Place place = places_.lookup(&subject);
  if (tag == "align" && bundle.Inputs.size() > 2) {
    const Operand offset = operandOf(*bundle.Inputs[2]);
    const Operand back = out_.apply(Operation::Sub, {out_.number(offset.type, 0), offset});
    place = out_.offset(operandOf(subject), back, 1).place;
  }
  checked(place, subject.getType(), promise);
  return {};
}

} // namespace lockstep::oracle
