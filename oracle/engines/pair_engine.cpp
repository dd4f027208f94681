#include "oracle/engines/pair_engine.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/engines/shared/in_process.h"
#include "oracle/engines/shared/step_counter.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/machine/call_checker.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace lockstep::oracle {
namespace {

std::unexpected<Failure> unsupported(std::string message) {
  return std::unexpected(Failure{Failure::Kind::Unsupported, std::move(message)});
}

bool isCallee(const Case &subject, FunctionId function) {
  return std::ranges::find(subject.callees, function) != subject.callees.end();
}

/// Whether a callee needs something that only the other engine has.
bool reachesOutside(const Case &subject, const ir::Body &body) {
  const auto isOutside = [&](Value operand) {
    const FunctionId function{body.immediate(operand)};
    return body.op(operand) == Op::GlobalAddress ||
           (body.op(operand) == Op::FunctionAddress && subject.module.isDefined(function) &&
            !isCallee(subject, function));
  };
  for (const Block block : body.layout()) {
    for (const Value instruction : body.instructions(block)) {
      if (std::ranges::any_of(body.operands(instruction), isOutside)) {
        return true;
      }
    }
  }
  return false;
}

std::expected<void, Failure> checkSeparable(const Case &subject) {
  if (subject.callees.empty()) {
    return unsupported("the case names no callees for the second engine of a pair");
  }
  if (subject.module.pinnedRegisters() != 0) {
    return unsupported("pinned registers are not shared between engines");
  }
  for (const FunctionId callee : subject.callees) {
    if (reachesOutside(subject, subject.module.body(callee))) {
      return unsupported(fmt::format("the callee @{} uses a global or a function that is no callee",
                                     subject.module.function(callee).name));
    }
  }
  return {};
}

void makeDeclaration(Module &module, FunctionId id) {
  module.body(id) = ir::Body();
  module.function(id).linkage = Linkage::External;
  module.function(id).dsoLocal = false;
}

Module calleesOnly(const Case &subject) {
  Module module = subject.module;
  for (const FunctionId function : ir::functionsOf(module)) {
    if (isCallee(subject, function)) {
      module.function(function).linkage = Linkage::External;
    } else if (module.isDefined(function)) {
      makeDeclaration(module, function);
    }
  }
  return module;
}

/// The callers' functions are still declared, though no callee uses them.
void *resolveForCallees(std::string_view name) {
  void *host = resolveHostFunction(name);
  return host != nullptr ? host : reinterpret_cast<void *>(&std::abort);
}

class PairArtifact final : public Artifact {
public:
  PairArtifact(const Case &subject, std::unique_ptr<LoadedCode> callees,
               std::unique_ptr<CallChecker> checker, std::unique_ptr<Artifact> callers)
      : subject_(subject), callees_(std::move(callees)), checker_(std::move(checker)),
        callers_(std::move(callers)) {}

  std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) override {
    return callers_->run(calls, [&](size_t call, const Outcome &outcome) {
      const std::optional<CallChecker::Fault> fault = checker_->takeFault();
      if (!fault) {
        return sink(call, outcome);
      }
      Outcome faulty = outcome;
      faulty.conventionFault =
          fmt::format("{} in a call of @{}", fault->what,
                      subject_.module.function(subject_.callees[fault->callee]).name);
      return sink(call, faulty);
    });
  }

  const Addresses &addresses() const override { return callers_->addresses(); }
  bool fellBackOn(FunctionId function) const override {
    return callers_->fellBackOn(function) ||
           callees_->fellBackOn(subject_.module.function(function).name);
  }

private:
  const Case &subject_;
  std::unique_ptr<LoadedCode> callees_;
  std::unique_ptr<CallChecker> checker_;
  std::unique_ptr<Artifact> callers_;
};

EngineInfo describePair(const EngineInfo &first, const EngineInfo &second) {
  const auto both = [&](std::string EngineInfo::*field, std::string_view separator) {
    return first.*field == second.*field
               ? first.*field
               : fmt::format("{}{}{}", first.*field, separator, second.*field);
  };
  return {.spec = first.spec + "+" + second.spec,
          .family = both(&EngineInfo::family, "+"),
          .version = both(&EngineInfo::version, " calling "),
          .machine = both(&EngineInfo::machine, " calling "),
          .codeGenerator = both(&EngineInfo::codeGenerator, " calling "),
          // If each is right alone, they disagree about the convention.
          .variants = {first.spec, second.spec}};
}

class PairEngine final : public Engine {
public:
  PairEngine(std::unique_ptr<Engine> callers, std::unique_ptr<Engine> callees)
      : info_(describePair(callers->info(), callees->info())), callers_(std::move(callers)),
        callees_(std::move(callees)) {}

  const EngineInfo &info() const override { return info_; }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) override {
    Harness harness = LOCKSTEP_TRY(harnessOf(subject));
    const Case split = LOCKSTEP_TRY(orUnsupported(importCase(subject)));
    LOCKSTEP_TRY(checkSeparable(split));
    StepCounter steps(request);
    auto callees = LOCKSTEP_TRY(
        callees_->codeLoader()->load(calleesOnly(split), resolveForCallees, steps.remainder()));

    std::vector<void *> targets;
    for (const FunctionId callee : subject.callees) {
      const std::string &name = subject.module.function(callee).name;
      // An import leaves out what no call reaches.
      if (const FunctionId own = harness.module.findFunction(name)) {
        makeDeclaration(harness.module, own);
      }
      targets.push_back(callees->address(name));
    }
    auto checker = std::make_unique<CallChecker>(targets);
    const auto resolve = [&subject, thunks = checker.get()](std::string_view name) {
      const auto callee = std::ranges::find(subject.callees, subject.module.findFunction(name));
      return callee != subject.callees.end()
                 ? thunks->thunk(static_cast<size_t>(callee - subject.callees.begin()))
                 : resolveHostFunction(name);
    };
    auto code =
        LOCKSTEP_TRY(callers_->codeLoader()->load(harness.module, resolve, steps.remainder()));
    auto callers =
        LOCKSTEP_TRY(InProcessArtifact::create(subject, namesOf(harness), std::move(code)));
    return std::make_unique<PairArtifact>(subject, std::move(callees), std::move(checker),
                                          std::move(callers));
  }

private:
  EngineInfo info_;
  std::unique_ptr<Engine> callers_;
  std::unique_ptr<Engine> callees_;
};

} // namespace

Result<std::unique_ptr<Engine>> makePairEngine(std::unique_ptr<Engine> callers,
                                               std::unique_ptr<Engine> callees) {
  for (Engine *engine : {callers.get(), callees.get()}) {
    if (engine->codeLoader() == nullptr) {
      return fail(fmt::format("'{}' cannot be half of a pair, which takes two single engines that "
                              "run in process",
                              engine->info().spec));
    }
  }
  return std::make_unique<PairEngine>(std::move(callers), std::move(callees));
}

} // namespace lockstep::oracle
