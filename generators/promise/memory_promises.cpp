#include "generators/promise/decorator.h"
#include "oracle/system/linked_release.h"
#include "oracle/system/spelled.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

namespace lockstep::generators {
namespace {

/// Null unless it is a load or a store.
const llvm::Value *objectAccessedBy(const llvm::Instruction *instruction) {
  const llvm::Value *pointer = llvm::getLoadStorePointerOperand(instruction);
  return pointer != nullptr ? llvm::getUnderlyingObject(pointer) : nullptr;
}

/// What plain loads and stores do to the objects that pass a test. That is a good guess at what the
/// function does to them.
llvm::ModRefInfo plainAccesses(llvm::ArrayRef<llvm::Instruction *> instructions,
                               llvm::function_ref<bool(const llvm::Value *)> isWanted) {
  llvm::ModRefInfo accesses = llvm::ModRefInfo::NoModRef;
  for (const llvm::Instruction *instruction : instructions) {
    if (const llvm::Value *object = objectAccessedBy(instruction);
        object != nullptr && isWanted(object)) {
      accesses |=
          llvm::isa<llvm::LoadInst>(instruction) ? llvm::ModRefInfo::Ref : llvm::ModRefInfo::Mod;
    }
  }
  return accesses;
}

/// Whether it, or a pointer that is computed from it, is stored or passed to a function.
bool isHandedOn(const llvm::Argument &argument) {
  llvm::SetVector<const llvm::Value *> derived;
  derived.insert(&argument);
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const llvm::Use &use : derived[next]->uses()) {
      const llvm::User *user = use.getUser();
      const bool isPlaceOfStore = llvm::isa<llvm::StoreInst>(user) &&
                                  use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        derived.insert(user);
      } else if (!llvm::isa<llvm::LoadInst, llvm::ICmpInst, llvm::MemIntrinsic>(user) &&
                 !isPlaceOfStore) {
        return true;
      }
    }
  }
  return false;
}

} // namespace

void Decorator::guessPointerUses() {
  using llvm::Attribute;
  const bool restricts = guesses(2);
  const bool limits = guesses(4);
  for (llvm::Argument &argument : function_.args()) {
    if (!argument.getType()->isPointerTy()) {
      continue;
    }
    if (restricts && !random_.oneIn(8)) {
      argument.addAttr(Attribute::NoAlias);
    }
    const bool hasLimit = argument.onlyReadsMemory() || argument.hasAttribute(Attribute::WriteOnly);
    if (!limits || hasLimit || argument.hasAttribute(Attribute::Writable)) {
      continue;
    }
    const llvm::ModRefInfo accesses = plainAccesses(
        instructions_, [&](const llvm::Value *object) { return object == &argument; });
    if (accesses == llvm::ModRefInfo::Ref || accesses == llvm::ModRefInfo::Mod) {
      argument.addAttr(accesses == llvm::ModRefInfo::Ref ? Attribute::ReadOnly
                                                         : Attribute::WriteOnly);
    }
    // To run it is no test: a stored pointer may be poison, until a pass rightly drops a flag.
    if (random_.oneIn(2) && !isHandedOn(argument)) {
      argument.addAttr(oracle::noCapture(context_));
    }
  }
}

void Decorator::guessFunctionTraits() {
  using llvm::Attribute;
  for (const auto kind : {Attribute::MustProgress, Attribute::WillReturn}) {
    if (random_.oneIn(2)) {
      function_.addFnAttr(kind);
    }
  }
  for (const auto kind : {Attribute::NoFree, Attribute::NoSync, Attribute::NoRecurse}) {
    if (guesses(4)) {
      function_.addFnAttr(kind);
    }
  }
  const bool callsOthers = llvm::any_of(instructions_, [](const llvm::Instruction *instruction) {
    return llvm::isa<llvm::CallBase>(instruction) && instruction->mayReadOrWriteMemory();
  });
  if (!callsOthers && guesses(4)) {
    const llvm::MemoryEffects others(
        plainAccesses(instructions_, llvm::IsaPred<llvm::GlobalValue>));
    function_.setMemoryEffects(function_.getMemoryEffects() &
                               (others | llvm::MemoryEffects::argMemOnly(plainAccesses(
                                             instructions_, llvm::IsaPred<llvm::Argument>))));
  }
}

/// As in C: accesses of different types are to different bytes, but a byte may be any.
void Decorator::tagTypes() {
  llvm::MDBuilder nodes(context_);
  llvm::MDNode *byte = nodes.createTBAAScalarTypeNode("byte", nodes.createTBAARoot("types"));
  for (llvm::Instruction *instruction : instructions_) {
    if (objectAccessedBy(instruction) == nullptr ||
        instruction->getAccessType()->isAggregateType()) {
      continue;
    }
    const llvm::Type *type = instruction->getAccessType()->getScalarType();
    llvm::MDNode *node = type->isIntegerTy(kBitsPerByte)
                             ? byte
                             : nodes.createTBAAScalarTypeNode(oracle::spelled(*type), byte);
    instruction->setMetadata(llvm::LLVMContext::MD_tbaa,
                             nodes.createTBAAStructTagNode(node, node, 0));
  }
}

/// What inlining makes of `noalias`: accesses from different bases are to different bytes.
void Decorator::tagScopes() {
  llvm::MDBuilder nodes(context_);
  llvm::MDNode *domain = nodes.createAnonymousAliasScopeDomain();
  llvm::MapVector<const llvm::Value *, llvm::Metadata *> scopes;
  for (const llvm::Instruction *instruction : instructions_) {
    const llvm::Value *object = objectAccessedBy(instruction);
    if (llvm::isa_and_nonnull<llvm::Argument, llvm::GlobalValue>(object) &&
        !scopes.contains(object)) {
      scopes[object] = nodes.createAnonymousAliasScope(domain);
    }
  }
  for (llvm::Instruction *instruction : instructions_) {
    if (llvm::Metadata *own = scopes.lookup(objectAccessedBy(instruction))) {
      auto others = llvm::to_vector(llvm::make_second_range(scopes));
      llvm::erase(others, own);
      instruction->setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(context_, own));
      instruction->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(context_, others));
    }
  }
}

} // namespace lockstep::generators
