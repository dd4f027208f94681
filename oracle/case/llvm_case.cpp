#include "oracle/case/llvm_case.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/llvm_cut.h"
#include "oracle/case/outline.h"

#include <llvm/IR/Module.h>

#include <algorithm>
#include <optional>

namespace lockstep::oracle {
namespace {

std::optional<Call> carryOver(Call call, const Module &from, const Module &to) {
  call.function = to.findFunction(from.function(call.function).name);
  if (!call.function || !to.isDefined(call.function) ||
      !std::ranges::equal(call.arguments, to.signature(call.function).params, {}, &Datum::type,
                          &Param::type)) {
    return std::nullopt;
  }
  for (Datum &argument : call.arguments) {
    if (argument.base) {
      argument.base = to.findGlobal(from.global(argument.base).name);
      if (!argument.base) {
        return std::nullopt;
      }
    } else if (argument.function) {
      argument.function = to.findFunction(from.function(argument.function).name);
      if (!argument.function) {
        return std::nullopt;
      }
    }
  }
  call.stated.reset();
  call.line = 0;
  return call;
}

Result<Case> withCalls(const Case &before, std::span<const Call> calls,
                       const llvm::Module &edited) {
  Case subject = caseOf(LOCKSTEP_TRY(LlvmSource::of(edited)));
  subject.drawn = before.drawn;
  for (const Call &call : calls) {
    if (std::optional<Call> carried = carryOver(call, before.module, subject.module)) {
      subject.calls.push_back(*std::move(carried));
    }
  }
  for (const FunctionId callee : before.callees) {
    if (const FunctionId id = subject.module.findFunction(before.module.function(callee).name)) {
      subject.callees.push_back(id);
    }
  }
  return subject;
}

} // namespace

uint32_t instructionCount(const Case &subject) {
  return subject.llvm ? subject.llvm->module().getInstructionCount()
                      : ir::instructionCount(subject.module);
}

Case caseOf(std::shared_ptr<const LlvmSource> source) {
  return {.module = outlineOf(source->module(), source->stubs()), .llvm = std::move(source)};
}

Result<Case> withModule(const Case &before, const llvm::Module &edited) {
  return withCalls(before, before.calls, edited);
}

Result<Case> cutOut(const Case &whole, FunctionId function) {
  const llvm::Module &module = whole.llvm->module();
  std::vector<NamedSymbol> roots = {
      {&functionAt(module, function), whole.module.function(function).name}};
  std::vector<Call> calls;
  for (const Call &call : whole.calls) {
    if (call.function != function || call.race != 0) {
      continue;
    }
    calls.push_back(call);
    for (const Datum &argument : call.arguments) {
      if (argument.base) {
        roots.push_back(
            {&globalAt(module, argument.base), whole.module.global(argument.base).name});
      } else if (argument.function) {
        roots.push_back({&functionAt(module, argument.function),
                         whole.module.function(argument.function).name});
      }
    }
  }
  return withCalls(whole, calls, *copyReachable(roots));
}

const llvm::Function &functionAt(const llvm::Module &module, FunctionId id) {
  return *std::next(module.begin(), id.index);
}

llvm::Function &functionAt(llvm::Module &module, FunctionId id) {
  return *std::next(module.begin(), id.index);
}

const llvm::GlobalVariable &globalAt(const llvm::Module &module, GlobalId id) {
  return *std::next(module.global_begin(), id.index);
}

llvm::GlobalVariable &globalAt(llvm::Module &module, GlobalId id) {
  return *std::next(module.global_begin(), id.index);
}

} // namespace lockstep::oracle
