#include "oracle/reference/interpreter.h"

#include "backend/ir/body.h"
#include "oracle/reference/llvm/llvm_program.h"
#include "oracle/reference/llvm/shown_lanes.h"
#include "oracle/reference/program/lir_program.h"

namespace lockstep::oracle {

ProgramMaker programOf(const Case &subject) {
  return [&outline = subject.module,
          source = subject.llvm.get()](const Decoding &decoding) -> std::unique_ptr<Program> {
    if (source == nullptr) {
      return makeLirProgram(outline, decoding);
    }
    return std::make_unique<LlvmProgram>(source->module(), source, outline,
                                         identitiesInOrder(source->module()), decoding);
  };
}

Interpreter::Outcome Interpreter::run(const Call &call, Executor::Viewer viewer) {
  decoding_.shows = viewer != nullptr;
  std::unique_ptr<Executor> &executor = executors_[decoding_.shows ? 1 : 0];
  if (executor == nullptr) {
    std::unique_ptr<Program> program = make_(decoding_);
    if (!fitsWithin(*program, limits_.heapBytes)) {
      return std::unexpected(Rejection{Rejection::Kind::LimitExceeded,
                                       "the module's globals are larger than the limit"});
    }
    executor = std::make_unique<Executor>(std::move(program), limits_);
  }
  last_ = executor.get();
  if (decoding_.shows) {
    last_->setViewer(std::move(viewer));
  }
  last_->setStepLimit(limits_.steps);
  last_->chooser().startRound(round_);
  return last_->runAlone(call);
}

Interpreter::Outcome Interpreter::run(const Call &call, const Observer &observer) {
  if (!observer) {
    return run(call);
  }
  Known known;
  return run(call, [&](const Routine &routine, const Instruction &show, const Lane *lanes) {
    const FunctionId function{routine.number};
    const Value value{show.site};
    const ValueType shown = show.computation.operands[0];
    known.type = shown.isVoid() ? kVoid : last_->program().outline().body(function).type(value);
    known.lanes.assign(lanes, lanes + shown.size());
    observer(function, value, known);
  });
}

Interpreter::Outcome Interpreter::run(const Call &call, const LlvmObserver &observer) {
  if (!observer) {
    return run(call);
  }
  return run(call, [&](const Routine &, const Instruction &show, const Lane *first) {
    const llvm::Value *value = last_->program().llvmValueAt(show.site);
    if (value != nullptr) {
      const std::span lanes(first, show.computation.immediate);
      const auto text = [&] {
        return describeLanes(value->getType(), lanes, last_->world().memory);
      };
      observer({*value, lanes, std::ref(text)});
    }
  });
}

} // namespace lockstep::oracle
