#include "generators/mutate/packing.h"

#include "generators/edit/body_copy.h"
#include "generators/edit/compact.h"
#include "generators/edit/walk.h"
#include "oracle/case/entries.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

using oracle::Call;

constexpr size_t kMostParameters = 20;
constexpr size_t kMostMembers = 10;
constexpr uint16_t kResultAlignment = 16;

struct Member {
  FunctionId function;
  std::vector<Call> calls;
};

bool hasOp(const ir::Body &body, Op op) {
  return llvm::any_of(instructionsOf(body), [&](Value each) { return body.op(each) == op; });
}

class Packer {
public:
  Packer(Module &module, std::span<const Member> members) : module_(module), members_(members) {
    Signature signature;
    for (const Member &member : members) {
      llvm::append_range(signature.params, module.signature(member.function).params);
    }
    function_ = module.addFunction(oracle::freshName(module, "packed"), signature);
    results_ = module.addGlobal(
        {.name = oracle::freshName(module, "results"), .alignment = kResultAlignment});
  }

  std::vector<Call> pack() && {
    ir::Body &target = module_.body(function_);
    target.createBlock();
    uint32_t firstParameter = 0;
    for (const Member &member : members_) {
      append(module_.body(member.function), firstParameter);
      firstParameter += module_.signature(member.function).params.size();
    }
    target.append(target.entry(), target.create(Op::Ret, {}, {}));
    removeDeadCode(target);
    module_.global(results_).bytes.resize(std::max<size_t>(resultBytes_, 1));
    return joinCalls();
  }

private:
  void append(const ir::Body &source, uint32_t firstParameter) {
    ir::Body &target = module_.body(function_);
    const auto leaf = [&](Value value) {
      return source.op(value) == Op::Argument
                 ? target.argument(firstParameter + source.immediate(value), source.type(value))
                 : Value{};
    };
    BodyCopy copy(source, target, {.leaf = leaf});
    const bool readsBack = hasOp(source, Op::Load);
    for (const Value instruction : instructionsOf(source)) {
      const Op op = source.op(instruction);
      if (op != Op::Ret && (op != Op::Store || readsBack)) {
        copy.copyInstruction(instruction, target.entry());
      }
      // The next member would write over what this one has stored.
      if (op == Op::Store) {
        storeApart(copy.valueFor(source.operand(instruction, 0)));
      } else if (op == Op::Ret) {
        llvm::for_each(source.operands(instruction),
                       [&](Value result) { storeApart(copy.valueFor(result)); });
      }
    }
  }

  void storeApart(Value value) {
    ir::Body &target = module_.body(function_);
    const Value base = target.leaf(Op::GlobalAddress, kPtr, results_.index);
    const Value offset = target.constant(kI64, resultBytes_);
    const Value place = target.create(Op::PtrAdd, {kPtr}, {{base, offset}}, {.immediate = 1});
    target.append(target.entry(), place);
    target.append(target.entry(),
                  target.create(Op::Store, {}, {{value, place}}, {.alignment = kResultAlignment}));
    resultBytes_ += llvm::alignTo(target.type(value).storeSize(), kResultAlignment);
  }

  /// A member with fewer calls than another repeats them.
  std::vector<Call> joinCalls() const {
    size_t count = 0;
    for (const Member &member : members_) {
      count = std::max(count, member.calls.size());
    }
    std::vector<Call> calls(count, Call{.function = function_});
    for (size_t row = 0; row < count; ++row) {
      for (const Member &member : members_) {
        llvm::append_range(calls[row].arguments, member.calls[row % member.calls.size()].arguments);
      }
    }
    return calls;
  }

  Module &module_;
  std::span<const Member> members_;
  FunctionId function_;
  GlobalId results_;
  size_t resultBytes_ = 0;
};

} // namespace

bool canBePacked(const Module &module, FunctionId function) {
  const ir::Body &body = module.body(function);
  const Signature &signature = module.signature(function);
  return body.layout().size() == 1 && hasOp(body, Op::Ret) && !hasOp(body, Op::Call) &&
         !signature.variadic && llvm::all_of(signature.params, [](const Param &param) {
           return param.passing == Passing::Direct;
         });
}

void packFunctions(oracle::Case &subject) {
  std::map<FunctionId, std::vector<Call>> callsOf;
  for (Call &call : std::exchange(subject.calls, {})) {
    callsOf[call.function].push_back(std::move(call));
  }
  std::vector<std::vector<Member>> groups;
  size_t parameters = 0;
  for (auto &[function, calls] : callsOf) {
    if (!canBePacked(subject.module, function)) {
      std::ranges::move(calls, std::back_inserter(subject.calls));
      continue;
    }
    const size_t own = subject.module.signature(function).params.size();
    if (groups.empty() || parameters + own > kMostParameters ||
        groups.back().size() == kMostMembers) {
      groups.emplace_back();
      parameters = 0;
    }
    groups.back().push_back({function, std::move(calls)});
    parameters += own;
  }
  for (const std::vector<Member> &members : groups) {
    std::ranges::move(Packer(subject.module, members).pack(), std::back_inserter(subject.calls));
  }
  compact(subject, usedSymbols(subject));
}

} // namespace lockstep::generators
