#include "oracle/reference/llvm/watch_decoder.h"

#include "oracle/reference/llvm/promises.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockstep::oracle {

WatchDecoder::WatchDecoder(Emitter &out, const llvm::Function &function)
    : out_(out), function_(function) {
  llvm::SmallVector<AliasScope> declared;
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    if (const auto *declaration = llvm::dyn_cast<llvm::NoAliasScopeDeclInst>(&instruction)) {
      llvm::append_range(declared, scopesIn(declaration->getScopeList()));
    }
    scopesIn(instruction.getMetadata(llvm::LLVMContext::MD_noalias));
    for (const AliasScope &scope :
         scopesIn(instruction.getMetadata(llvm::LLVMContext::MD_alias_scope))) {
      undeclared_.insert(scope.scope);
    }
  }
  for (const AliasScope &scope : declared) {
    undeclared_.remove(scope.scope);
  }
}

uint32_t WatchDecoder::numberOf(const llvm::Metadata *node) {
  return numbers_.try_emplace(node, numbers_.size()).first->second;
}

llvm::SmallVector<AliasScope, 2> WatchDecoder::scopesIn(const llvm::MDNode *list) {
  llvm::SmallVector<AliasScope, 2> scopes;
  for (unsigned index = 0; list != nullptr && index < list->getNumOperands(); ++index) {
    const auto *scope = llvm::dyn_cast<llvm::MDNode>(list->getOperand(index));
    if (scope != nullptr && scope->getNumOperands() >= 2) {
      scopes.push_back({numberOf(scope->getOperand(1)), numberOf(scope)});
    }
  }
  return scopes;
}

void WatchDecoder::declareScopes(const llvm::MDNode &list) {
  for (const AliasScope &scope : scopesIn(&list)) {
    out_.add({.op = Operation::DeclareScope, .immediate = scope.scope}, {});
  }
}

void WatchDecoder::enterLoop() {
  for (const uint32_t scope : undeclared_) {
    if (out_.decoding().choices == Choices::Made) {
      out_.add({.op = Operation::DeclareScope, .immediate = scope}, {});
    }
  }
}

bool WatchDecoder::beginBody(llvm::ArrayRef<Argument> arguments) {
  const auto mayBreakPromise = [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return instruction.mayReadOrWriteMemory() ||
           (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call));
  };
  // Without a pointer or an access, there is nothing to watch.
  if (numbers_.empty() && !function_.isSpeculatable() &&
      llvm::none_of(llvm::instructions(function_), mayBreakPromise) &&
      llvm::none_of(arguments, [](const Argument &one) { return one.value->type.isPointer(); }) &&
      !function_.returnDoesNotAlias()) {
    return false;
  }
  return begin({.ofBody = true, .holdsScopes = !numbers_.empty()}, function_.getAttributes(),
               arguments);
}

bool WatchDecoder::beginCall(const llvm::Instruction &call,
                             llvm::ArrayRef<llvm::AttributeList> lists,
                             llvm::ArrayRef<Argument> arguments, bool ofDeclaration) {
  return begin({.ofDeclaration = ofDeclaration,
                .scopes = scopesIn(call.getMetadata(llvm::LLVMContext::MD_alias_scope)),
                .apart = scopesIn(call.getMetadata(llvm::LLVMContext::MD_noalias))},
               lists, arguments);
}

bool WatchDecoder::begin(CallPromise promise, llvm::ArrayRef<llvm::AttributeList> lists,
                         llvm::ArrayRef<Argument> arguments) {
  for (const llvm::AttributeList &list : lists) {
    addPromises(promise, list);
  }
  llvm::SmallVector<Operand> pointers;
  for (const auto &[value, position] : arguments) {
    if (value->type.isPointer()) {
      PointerPromise own;
      for (const llvm::AttributeList &list : lists) {
        addPromises(own, list.getParamAttrs(position));
      }
      // The attributes of a `byval` argument are those of the copy, which the callee watches.
      const bool isCallersOriginal = own.isCopy && !promise.ofBody;
      promise.pointers.insert(promise.pointers.end(), value->type.lanes(),
                              isCallersOriginal ? PointerPromise{.isCopy = true} : own);
      pointers.push_back(*value);
    }
  }
  if (promise.arguments == promise.other &&
      std::ranges::count(promise.pointers, PointerPromise{}) == std::ssize(promise.pointers)) {
    promise.pointers.clear();
    pointers.clear();
  }
  if (promise == CallPromise{.ofBody = promise.ofBody, .ofDeclaration = promise.ofDeclaration}) {
    return false;
  }
  Place view = out_.reserve(promise.pointers.size());
  std::vector<CallPromise> &promises = out_.routine().callPromises;
  out_.setList(out_.add({.op = Operation::BeginWatch, .immediate = promises.size()}, {}, view),
               pointers);
  promises.push_back(std::move(promise));
  for (const Argument &argument : arguments) {
    if (!pointers.empty() && argument.value->type.isPointer()) {
      argument.value->place = std::exchange(view, view + argument.value->type.lanes());
    }
  }
  return true;
}

Place WatchDecoder::end(llvm::ArrayRef<Operand> results) {
  const Place place = out_.assemble({}, results).place;
  out_.routine().instructions.back().computation.op = Operation::EndWatch;
  return place;
}

} // namespace lockstep::oracle
