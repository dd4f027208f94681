#pragma once

#include "oracle/reference/llvm/emitter.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace lockstep::oracle {

/// Brackets the bodies, calls and accesses of one function that promise something of memory.
class WatchDecoder {
public:
  /// One that is no aggregate, and its position in the lists of attributes.
  struct Argument {
    Operand *value = nullptr;
    unsigned position = 0;
  };

  WatchDecoder(Emitter &out, const llvm::Function &function);

  /// Each gives whether a watch has begun, and replaces pointers by their views.
  bool beginBody(llvm::ArrayRef<Argument> arguments);
  bool beginCall(const llvm::Instruction &call, llvm::ArrayRef<llvm::AttributeList> lists,
                 llvm::ArrayRef<Argument> arguments, bool ofDeclaration);
  bool beginAccess(const llvm::Instruction &access) { return beginCall(access, {}, {}, false); }
  /// Gives where the results are now.
  Place end(llvm::ArrayRef<Operand> results);

  void declareScopes(const llvm::MDNode &list);
  /// A pass that versions a loop gives its accesses scopes, and does not say that they hold for one
  /// run of the loop only. So in an optimiser's output, entering a loop declares them.
  void enterLoop();
  bool hasUndeclaredScopes() const { return !undeclared_.empty(); }

private:
  bool begin(CallPromise promise, llvm::ArrayRef<llvm::AttributeList> lists,
             llvm::ArrayRef<Argument> arguments);
  llvm::SmallVector<AliasScope, 2> scopesIn(const llvm::MDNode *list);
  uint32_t numberOf(const llvm::Metadata *node);

  Emitter &out_;
  const llvm::Function &function_;
  llvm::DenseMap<const llvm::Metadata *, uint32_t> numbers_;
  llvm::SetVector<uint32_t> undeclared_;
};

} // namespace lockstep::oracle
