#include "fuzz/reduce/llvm_reductions.h"
#include "fuzz/reduce/llvm_reductions/attempts.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/outline.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>

namespace lockstep::fuzz::llvm_reductions {
namespace {

llvm::AttributeList keptAttributes(llvm::LLVMContext &context, llvm::AttributeList attributes,
                                   llvm::ArrayRef<unsigned> kept, bool keepsResult) {
  llvm::SmallVector<llvm::AttributeSet> parameters;
  for (const unsigned index : kept) {
    const llvm::AttributeSet own = attributes.getParamAttrs(index);
    parameters.push_back(keepsResult ? own
                                     : own.removeAttribute(context, llvm::Attribute::Returned));
  }
  return llvm::AttributeList::get(context, attributes.getFnAttrs(),
                                  keepsResult ? attributes.getRetAttrs() : llvm::AttributeSet(),
                                  parameters);
}

void redirectCall(llvm::CallInst &call, llvm::Function &callee, llvm::ArrayRef<unsigned> kept) {
  llvm::SmallVector<llvm::Value *> arguments;
  for (const unsigned index : kept) {
    arguments.push_back(call.getArgOperand(index));
  }
  llvm::CallInst *own = llvm::IRBuilder<>(&call).CreateCall(&callee, arguments);
  own->setCallingConv(call.getCallingConv());
  own->setAttributes(keptAttributes(call.getContext(), call.getAttributes(), kept, true));
  own->takeName(&call);
  call.replaceAllUsesWith(own);
  call.eraseFromParent();
}

bool isOnlyCalled(const llvm::Function &function) {
  return !function.isVarArg() && !function.hasAddressTaken() &&
         llvm::all_of(function.users(), llvm::IsaPred<llvm::CallInst>);
}

struct Parameter {
  FunctionId function;
  unsigned index = 0;
};

void removeParameter(LlvmEdit &edit, Parameter parameter) {
  llvm::Function &function = oracle::functionAt(edit.module, parameter.function);
  ptrdiff_t firstPart = 0;
  for (llvm::Type *type : function.getFunctionType()->params().take_front(parameter.index)) {
    firstPart += std::ssize(oracle::partsOf(type));
  }
  const ptrdiff_t parts = std::ssize(oracle::partsOf(function.getArg(parameter.index)->getType()));
  for (oracle::Call &call : edit.calls) {
    if (call.function == parameter.function) {
      const auto first = call.arguments.begin() + firstPart;
      call.arguments.erase(first, first + parts);
    }
  }
  auto kept = llvm::to_vector(llvm::seq<unsigned>(function.arg_size()));
  llvm::erase(kept, parameter.index);
  reshape(function, function.getReturnType(), kept);
}

/// Other returns give zero, as they only need to be valid.
void returnAfter(llvm::Instruction &last) {
  llvm::Function &old = *last.getFunction();
  llvm::Type *type = last.getType();
  llvm::Function &function =
      reshape(old, type, llvm::to_vector(llvm::seq<unsigned>(old.arg_size())));
  llvm::BasicBlock *block = last.getParent();
  if (!last.isTerminator()) {
    llvm::changeToUnreachable(llvm::isa<llvm::PHINode>(last) ? &*block->getFirstInsertionPt()
                                                             : last.getNextNode(),
                              /*PreserveLCSSA=*/true);
  }
  for (llvm::BasicBlock &each : function) {
    llvm::Instruction *end = each.getTerminator();
    if (&each == block || llvm::isa<llvm::ReturnInst>(end)) {
      llvm::Value *result = nullptr;
      if (!type->isVoidTy()) {
        result =
            &each == block ? static_cast<llvm::Value *>(&last) : llvm::Constant::getNullValue(type);
      }
      llvm::IRBuilder<>(end).CreateRet(result);
      end->eraseFromParent();
    }
  }
}

/// They are all of one function, which is cut out with them.
void keepOnlyCalls(oracle::Case &candidate, std::span<const oracle::Call> calls) {
  candidate.calls.assign(calls.begin(), calls.end());
  candidate = oracle::cutOut(candidate, calls.front().function).value_or(candidate);
}

} // namespace

const llvm::Function *freeEntryOf(const Search &search) {
  const std::vector<oracle::Call> &calls = search.best().calls;
  if (calls.size() != 1) {
    return nullptr;
  }
  const llvm::Function &function = oracle::functionAt(moduleOf(search), calls.front().function);
  return function.use_empty() ? &function : nullptr;
}

llvm::Function &reshape(llvm::Function &function, llvm::Type *result, llvm::ArrayRef<unsigned> kept,
                        llvm::ArrayRef<llvm::Type *> added) {
  llvm::SmallVector<llvm::Type *> types;
  for (const unsigned index : kept) {
    types.push_back(function.getArg(index)->getType());
  }
  llvm::append_range(types, added);
  auto *own = llvm::Function::Create(llvm::FunctionType::get(result, types, function.isVarArg()),
                                     function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), own);
  own->copyAttributesFrom(&function);
  own->setAttributes(keptAttributes(function.getContext(), function.getAttributes(), kept,
                                    result == function.getReturnType()));
  own->takeName(&function);
  own->splice(own->begin(), &function);
  for (const auto [place, index] : llvm::enumerate(kept)) {
    own->getArg(place)->takeName(function.getArg(index));
    function.getArg(index)->replaceAllUsesWith(own->getArg(place));
  }
  for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
    redirectCall(*llvm::cast<llvm::CallInst>(user), *own, kept);
  }
  function.eraseFromParent();
  return *own;
}

void cutOutCalled(Search &search) {
  const std::span<const oracle::Call> calls = search.tellingCalls();
  const auto isOfOther = [&](const oracle::Call &each) {
    return each.function != calls.front().function || each.race != 0;
  };
  if (std::ranges::none_of(calls, isOfOther)) {
    search.attemptEdit([&](oracle::Case &candidate) { keepOnlyCalls(candidate, calls); });
  }
}

void removeUnusedFunctions(Search &search) {
  const auto list = [&] {
    std::vector<std::string> names;
    for (const auto &[index, function] : llvm::enumerate(moduleOf(search))) {
      const FunctionId id{static_cast<uint32_t>(index)};
      if (function.use_empty() &&
          std::ranges::count(search.best().calls, id, &oracle::Call::function) == 0) {
        names.push_back(search.module().function(id).name);
      }
    }
    return names;
  };
  changeInChunks(search, list, [](LlvmEdit &edit, const std::string &name) {
    edit.module.getFunction(name)->eraseFromParent();
  });
}

void callInnerFunctions(Search &search) {
  const auto list = [&] {
    const LlvmTrace trace = traceOf(search);
    std::vector<oracle::Call> calls;
    for (const auto &[index, function] : llvm::enumerate(moduleOf(search))) {
      oracle::Call call{.function = {static_cast<uint32_t>(index)}};
      // A compiler can fail on a function that nothing calls.
      const bool isSuspect = !function.use_empty() || !search.disagreement().call;
      if (!search.module().isDefined(call.function) || !isSuspect) {
        continue;
      }
      for (const llvm::Argument &argument : function.args()) {
        llvm::append_range(call.arguments, trace.first(argument).value_or(Parts{{kPtr, {0}}}));
      }
      calls.push_back(std::move(call));
    }
    return calls;
  };
  oneByOne(search, list, [](oracle::Case &candidate, const oracle::Call &call) {
    keepOnlyCalls(candidate, {&call, 1});
  });
}

void inlineCalls(Search &search) {
  const auto isInlinable = [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr && !callee->isDeclaration() && callee->hasOneUse();
  };
  changeOneByOne(
      search, [&] { return positionsWhere(search.best(), isInlinable); },
      [](LlvmEdit &edit, Position position) {
        llvm::InlineFunctionInfo info;
        static_cast<void>(
            llvm::InlineFunction(*llvm::cast<llvm::CallBase>(edit.instructions[position]), info,
                                 false, nullptr, /*InsertLifetime=*/false));
      });
}

void removeParameters(Search &search) {
  const auto list = [&] {
    std::vector<Parameter> unused;
    for (const auto &[index, function] : llvm::enumerate(moduleOf(search))) {
      const FunctionId id{static_cast<uint32_t>(index)};
      // The last comes first, so that the others keep their places.
      for (const llvm::Argument &argument : llvm::reverse(function.args())) {
        if (search.module().isDefined(id) && argument.use_empty() && isOnlyCalled(function)) {
          unused.push_back({id, argument.getArgNo()});
        }
      }
    }
    return unused;
  };
  changeInChunks(search, list, removeParameter);
}

void returnEarly(Search &search) {
  const auto list = [&] {
    const llvm::Function *entry = freeEntryOf(search);
    const LlvmTrace trace = traceOf(search);
    const bool hasFailingCall = search.disagreement().call.has_value();
    return positionsWhere(search.best(), [&](const llvm::Instruction &instruction) {
      const bool isEnd = llvm::isa<llvm::ReturnInst>(instruction);
      return instruction.getFunction() == entry && (!instruction.isTerminator() || isEnd) &&
             !llvm::isa<llvm::AllocaInst>(instruction) && !instruction.isEHPad() &&
             oracle::hasParts(instruction.getType()) && (trace.ran(instruction) || !hasFailingCall);
    });
  };
  changeOneByOne(search, list, [](LlvmEdit &edit, Position position) {
    returnAfter(*edit.instructions[position]);
  });
}

} // namespace lockstep::fuzz::llvm_reductions
