#pragma once

#include "fuzz/reduce/llvm_edit.h"
#include "fuzz/reduce/llvm_trace.h"
#include "fuzz/reduce/search.h"
#include "oracle/case/llvm_source.h"

#include <llvm/IR/InstIterator.h>

// As `inChunks` and `oneByOne`, with `change(edit, item)` applied to a copy of the module.
namespace lockstep::fuzz::llvm_reductions {

template <typename List, typename Change>
void changeInChunks(Search &search, List list, Change change) {
  inChunks(search, list, [&](oracle::Case &candidate, auto chunk) {
    editLlvm(candidate, [&](LlvmEdit &edit) {
      for (const auto &item : chunk) {
        change(edit, item);
      }
    });
  });
}

template <typename List, typename Change>
void changeOneByOne(Search &search, List list, Change change) {
  oneByOne(search, list, [&](oracle::Case &candidate, const auto &item) {
    editLlvm(candidate, [&](LlvmEdit &edit) { change(edit, item); });
  });
}

inline const llvm::Module &moduleOf(const Search &search) { return search.best().llvm->module(); }

inline LlvmTrace traceOf(const Search &search) {
  return {search.best(), search.tellingCalls(), search.limits()};
}

/// Calls `visit(instruction, position)` for each instruction of the best case.
template <typename Visit> void forEachInstruction(const Search &search, Visit visit) {
  Position position = 0;
  for (const llvm::Function &function : moduleOf(search)) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      visit(instruction, position++);
    }
  }
}

inline std::vector<std::string> namesWhere(const Search &search,
                                           bool (*wanted)(const llvm::GlobalObject &)) {
  std::vector<std::string> names;
  for (const llvm::GlobalObject &symbol : moduleOf(search).global_objects()) {
    if (symbol.hasName() && wanted(symbol)) {
      names.push_back(symbol.getName().str());
    }
  }
  return names;
}

/// The function of the case's only call, if nothing else uses it, so that its type is free to
/// change. Else null.
const llvm::Function *freeEntryOf(const Search &search);

/// Puts a function of another type in the place of one, with its name and body. `kept` lists the
/// parameters that stay; those of the `added` types follow them.
llvm::Function &reshape(llvm::Function &function, llvm::Type *result, llvm::ArrayRef<unsigned> kept,
                        llvm::ArrayRef<llvm::Type *> added = {});

} // namespace lockstep::fuzz::llvm_reductions
