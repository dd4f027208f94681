// A function's values, blocks and branches. Blocks are taken in reverse post-order, so each value
// but a phi's has its place before it is used.

#include "oracle/reference/llvm/function_decoder.h"

#include "backend/ir/try.h"
#include "oracle/reference/llvm/operations.h"
#include "oracle/reference/llvm/promises.h"
#include "oracle/reference/values/ap_int.h"
#include "oracle/system/spelled.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

namespace lockstep::oracle {
namespace {

/// What the value alone does not show: a slot is alive until after the `ret`, and a null pointer
/// has no object to say which argument it came from. Empty if there is nothing.
std::string_view promiseBrokenByReturning(const llvm::Value &value, const ValuePromise &promise) {
  const auto *number = llvm::dyn_cast<llvm::PtrToIntInst>(&value);
  const llvm::Value *base =
      llvm::getUnderlyingObject(number != nullptr ? number->getPointerOperand() : &value);
  if (llvm::isa<llvm::AllocaInst>(base) && promise.dereferenceable != 0) {
    return "the result is dereferenceable, and points to the function's own stack";
  }
  const auto *argument = llvm::dyn_cast<llvm::Argument>(base);
  return argument != nullptr && argument->hasNoCaptureAttr()
             ? "it returns an argument, though captures(...) rules that out"
             : "";
}

} // namespace

FunctionDecoder::FunctionDecoder(const llvm::Function &function, Routine &routine,
                                 LlvmModuleContext &context, const Memory &memory)
    : function_(function), context_(context), types_(context.types),
      constants_(context.types, context.objects, memory),
      out_(routine, function.size(), context.types, context.decoding), watches_(out_, function),
      functionMath_(context.decoding.choices == Choices::LeftOpen ? mathFlagsOf(function) : 0) {}

void FunctionDecoder::decode() {
  for (const llvm::BasicBlock &block : function_) {
    blockNumbers_.try_emplace(&block, blockNumbers_.size());
  }
  const llvm::ReversePostOrderTraversal order(&function_);
  for (const llvm::BasicBlock *block : order) {
    ranks_.try_emplace(block, ranks_.size());
  }
  decodeEntry();
  for (const llvm::BasicBlock *block : order) {
    decodeBlock(*block);
  }
  for (const auto &[number, from, to] : edges_) {
    for (const llvm::PHINode &phi : to->phis()) {
      if (const auto own = phis_.find(&phi); own != phis_.end()) {
        out_.addMoves(number, places_.lookup(phi.getIncomingValueForBlock(from)), own->second,
                      types_.laneCount(phi.getType()));
      }
    }
  }
  out_.finish();
}

FunctionDecoder::Decoded<> FunctionDecoder::placeOf(const llvm::Value &value) {
  if (const auto found = places_.find(&value); found != places_.end()) {
    return found->second;
  }
  const auto *constant = llvm::dyn_cast<llvm::Constant>(&value);
  llvm::SmallVector<Lane, 1> lanes;
  if (types_.leavesOf(value.getType()) == nullptr) {
    return std::unexpected("the type " + spelled(*value.getType()));
  }
  if (constant == nullptr || !constants_.append(*constant, lanes)) {
    return std::unexpected(llvm::isa<llvm::InlineAsm>(value) ? "inline assembly"
                                                             : "this kind of constant");
  }
  return places_[&value] = out_.addConstant(lanes);
}

Operand FunctionDecoder::operandOf(const llvm::Value &value) {
  return {places_.lookup(&value), *types_.simple(value.getType())};
}

FunctionDecoder::Operands FunctionDecoder::leavesAt(Place place, llvm::Type *type) {
  Operands operands;
  for (const Leaf &leaf : *types_.leavesOf(type)) {
    operands.push_back({std::exchange(place, place + leaf.type.size()), leaf.type});
  }
  return operands;
}

FunctionDecoder::Operands FunctionDecoder::leavesOf(const llvm::Value &value) {
  return leavesAt(places_.lookup(&value), value.getType());
}

Place FunctionDecoder::mapLeaves(Place place, llvm::Type *type,
                                 llvm::function_ref<Operand(Operand)> change) {
  Operands leaves = leavesAt(place, type);
  for (Operand &leaf : leaves) {
    leaf = change(leaf);
  }
  return leaves.size() == 1 ? leaves.front().place : out_.assemble({}, leaves).place;
}

Place FunctionDecoder::checked(Place place, llvm::Type *type, const ValuePromise &promise) {
  if (promise == ValuePromise{}) {
    return place;
  }
  return mapLeaves(place, type, [&](Operand leaf) { return out_.check(leaf, promise); });
}

void FunctionDecoder::addValuePromises(ValuePromise &promise, llvm::AttributeSet attributes) const {
  addPromises(promise, attributes, [&](llvm::Type *type) {
    return type->isSized() ? types_.fixed(types_.layout().getTypeStoreSize(type)) : 0;
  });
  llvm::Type *result = attributes.getStructRetType();
  if (result != nullptr && result->isSized() && !attributes.getAlignment()) {
    promise.alignment =
        std::max(promise.alignment, types_.layout().getABITypeAlign(result).value());
  }
}

void FunctionDecoder::setSite(const llvm::Value &value) {
  out_.setSite(static_cast<uint32_t>(context_.sites.size()));
  context_.sites.push_back(&value);
}

void FunctionDecoder::show(const llvm::Value &value) {
  if (context_.decoding.shows) {
    const auto found = places_.find(&value);
    const bool hasLanes = found != places_.end();
    out_.add({.op = Operation::Show, .immediate = hasLanes ? types_.laneCount(value.getType()) : 0},
             {Operand{hasLanes ? found->second : 0}});
  }
}

void FunctionDecoder::decodeEntry() {
  for (const llvm::Argument &argument : function_.args()) {
    places_[&argument] = out_.reserve(0);
    for (const Leaf &leaf : *types_.leavesOf(argument.getType())) {
      Parameter parameter{leaf.type};
      if (llvm::Type *copied = argument.getParamByValType()) {
        const llvm::Align alignment =
            argument.getParamAlign().value_or(types_.layout().getABITypeAlign(copied));
        parameter = {leaf.type, Passing::ByValue, static_cast<uint32_t>(types_.allocSize(copied)),
                     static_cast<uint32_t>(alignment.value()),
                     argument.getParamAlign().has_value()};
      }
      out_.addParameter(parameter);
    }
  }
  Operands simple(function_.arg_size());
  llvm::SmallVector<WatchDecoder::Argument> watched;
  for (const llvm::Argument &argument : function_.args()) {
    setSite(argument);
    ValuePromise promise;
    addValuePromises(promise, function_.getAttributes().getParamAttrs(argument.getArgNo()));
    const Place place = checked(places_.lookup(&argument), argument.getType(), promise);
    places_[&argument] = place;
    show(argument);
    if (argument.getType()->isPtrOrPtrVectorTy()) {
      watched.push_back(
          {&(simple[argument.getArgNo()] = operandOf(argument)), argument.getArgNo()});
    }
    if (argument.hasAttribute(llvm::Attribute::Writable) && promise.dereferenceable != 0) {
      out_.add({.op = Operation::Touch, .immediate = promise.dereferenceable},
               {operandOf(argument), out_.number(kI1, 1)});
    }
  }
  setSite(function_);
  isWatched_ = watches_.beginBody(watched);
  for (const auto &[value, position] : watched) {
    places_[function_.getArg(position)] = value->place;
  }
}

void FunctionDecoder::decodeBlock(const llvm::BasicBlock &block) {
  out_.startBlock(blockNumbers_[&block]);
  for (const llvm::Instruction &instruction : block) {
    setSite(instruction);
    Decoded<void> done = checkOperands(instruction);
    const bool givesValue = !instruction.isTerminator() || llvm::isa<llvm::InvokeInst>(instruction);
    if (done && givesValue) {
      const Decoded<> place = decodeInstruction(instruction);
      if (place) {
        places_[&instruction] = *place;
      } else {
        done = std::unexpected(place.error());
      }
    }
    if (done) {
      show(instruction);
    }
    if (done && instruction.isTerminator()) {
      done = decodeTerminator(instruction);
    }
    if (!done) {
      // What this leaves without a place can be used only where it is never reached.
      out_.addWithText(Operation::Refuse, std::move(done).error());
      return;
    }
  }
}

FunctionDecoder::Decoded<void>
FunctionDecoder::checkOperands(const llvm::Instruction &instruction) {
  if (std::optional<std::string> unknown = findUnknownMetadata(instruction)) {
    return std::unexpected(*std::move(unknown));
  }
  if (types_.leavesOf(instruction.getType()) == nullptr) {
    return std::unexpected("the type " + spelled(*instruction.getType()));
  }
  if (llvm::isa<llvm::PHINode>(instruction)) {
    return {};
  }
  for (const llvm::Value *operand : instruction.operand_values()) {
    const auto *callee = llvm::dyn_cast<llvm::Function>(operand);
    if (!llvm::isa<llvm::BasicBlock, llvm::MetadataAsValue>(operand) &&
        (callee == nullptr || !callee->isIntrinsic())) {
      LOCKSTEP_TRY(placeOf(*operand));
    }
  }
  return {};
}

void FunctionDecoder::addEdge(const llvm::BasicBlock &from, const llvm::BasicBlock &to,
                              Bits value) {
  edges_.push_back({out_.addEdge(blockNumbers_[&to], value), &from, &to});
}

FunctionDecoder::Decoded<void>
FunctionDecoder::decodeTerminator(const llvm::Instruction &terminator) {
  const llvm::BasicBlock &block = *terminator.getParent();
  llvm::SmallVector<const llvm::BasicBlock *> targets(llvm::successors(&terminator));
  if (llvm::isa<llvm::InvokeInst>(terminator)) {
    targets.truncate(1);
  }
  bool entersLoop = false;
  for (const llvm::BasicBlock *target : targets) {
    for (const llvm::PHINode &phi : target->phis()) {
      LOCKSTEP_TRY(placeOf(*phi.getIncomingValueForBlock(&block)));
    }
    const auto isLatch = [&](const auto *from) { return ranks_.lookup(from) >= ranks_[target]; };
    entersLoop |= watches_.hasUndeclaredScopes() && !isLatch(&block) &&
                  llvm::any_of(llvm::predecessors(target), isLatch);
  }
  if (entersLoop) {
    watches_.enterLoop();
  }
  if (hasLoopProperty(terminator, "llvm.loop.mustprogress")) {
    out_.add({.op = Operation::PromiseProgress}, {});
  }
  if (const auto *leaving = llvm::dyn_cast<llvm::ReturnInst>(&terminator)) {
    decodeReturn(*leaving);
  } else if (const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    if (operandOf(*choice->getCondition()).type.isWide()) {
      return std::unexpected("a switch on more than 128 bits");
    }
    out_.add({.op = Operation::Switch}, {operandOf(*choice->getCondition())});
    addEdge(block, *choice->getDefaultDest());
    for (const auto &each : choice->cases()) {
      addEdge(block, *each.getCaseSuccessor(), toBits(each.getCaseValue()->getValue()));
    }
    return {};
  } else if (llvm::isa<llvm::IndirectBrInst>(terminator)) {
    out_.add({.op = Operation::IndirectBr}, {operandOf(*terminator.getOperand(0))});
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    out_.add({.op = Operation::Unreachable}, {});
  } else if (!llvm::isa<llvm::BranchInst, llvm::InvokeInst>(terminator)) {
    return std::unexpected(std::string("the instruction ") + terminator.getOpcodeName());
  } else if (targets.size() == 1) {
    out_.add({.op = Operation::Br}, {});
  } else {
    out_.add({.op = Operation::CondBr},
             {operandOf(*llvm::cast<llvm::BranchInst>(terminator).getCondition())});
  }
  for (const llvm::BasicBlock *target : targets) {
    addEdge(block, *target);
  }
  return {};
}

void FunctionDecoder::decodeReturn(const llvm::ReturnInst &instruction) {
  if (function_.doesNotReturn()) {
    out_.addWithText(Operation::Fail, "the function is noreturn");
  }
  llvm::Type *type = function_.getReturnType();
  const llvm::Value *value = instruction.getReturnValue();
  ValuePromise promise;
  addValuePromises(promise, function_.getAttributes().getRetAttrs());
  if (value != nullptr && context_.decoding.choices == Choices::LeftOpen) {
    if (const std::string_view broken = promiseBrokenByReturning(*value, promise);
        !broken.empty()) {
      out_.addWithText(Operation::Fail, std::string(broken));
    }
  }
  Place place = value != nullptr ? checked(places_.lookup(value), type, promise) : 0;
  for (const llvm::Argument &argument : function_.args()) {
    if (argument.hasReturnedAttr() && argument.getType() == type && !type->isAggregateType()) {
      out_.add({.op = Operation::AssumeReturned},
               {leavesAt(place, type).front(), operandOf(argument)});
    }
  }
  if (isWatched_) {
    place = watches_.end(leavesAt(place, type));
  }
  out_.setList(out_.add({.op = Operation::Ret}, {}), leavesAt(place, type));
}

} // namespace lockstep::oracle
