#include "generators/promise/promises.h"

#include "generators/promise/decorator.h"
#include "oracle/case/llvm_case.h"

#include <llvm/IR/Module.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

/// A function with fewer calls whose outcome is as before is decorated again, less boldly.
constexpr uint32_t kEnoughCalls = 3;

class Promiser {
public:
  Promiser(oracle::Case plain, const oracle::ReferenceLimits &limits, Random &random)
      : plain_(std::move(plain)), limits_(limits),
        answers_(oracle::answerDefinedCalls(plain_, limits)),
        sightings_(watchSomeCalls(plain_, limits, random)), plans_(sightings_.size()) {
    for (Plan &plan : plans_) {
      plan.seed = random.next();
    }
    for (const oracle::Call &call : plain_.calls) {
      ++plans_[call.function.index].calls;
    }
  }

  bool run(oracle::Case &subject, oracle::Answers &answers) {
    Result<oracle::Case> decorated = decorate();
    oracle::Answers kept;
    while (decorated) {
      kept = keepDefinedCalls(*decorated);
      if (!retreat()) {
        break;
      }
      decorated = decorate();
    }
    if (!decorated || decorated->calls.empty()) {
      return false;
    }
    subject = *std::move(decorated);
    subject.origin = plain_.origin;
    answers = std::move(kept);
    return true;
  }

private:
  struct Plan {
    uint64_t seed = 0;
    uint32_t boldness = Decorator::kMostBoldness;
    uint32_t calls = 0;
    uint32_t unchangedCalls = 0;
  };

  Result<oracle::Case> decorate() const {
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module = plain_.llvm->copyInto(context);
    // The zip ends with the plans, before the intrinsics that are declared on the way.
    for (const auto [function, sightings, plan] : llvm::zip(*module, sightings_, plans_)) {
      if (!function.isDeclaration()) {
        Decorator(function, sightings, plan.seed + plan.boldness, plan.boldness).run();
      }
    }
    return oracle::withModule(plain_, *module);
  }

  /// A function has many results. A call that makes poison of one may break a promise harmlessly in
  /// another, and only such calls show a promise that has outlived its reason.
  oracle::Answers keepDefinedCalls(oracle::Case &decorated) {
    for (Plan &plan : plans_) {
      plan.unchangedCalls = 0;
    }
    oracle::Answers kept;
    oracle::Reference reference(decorated, limits_);
    std::vector<oracle::Call> calls = std::exchange(decorated.calls, {});
    for (const auto [call, before] : llvm::zip_equal(calls, answers_.expectations)) {
      if (auto after = reference.run(call)) {
        plans_[call.function.index].unchangedCalls += *after == before ? 1 : 0;
        kept.expectations.push_back(*std::move(after));
        kept.steps += reference.steps();
        decorated.calls.push_back(std::move(call));
      }
    }
    return kept;
  }

  /// False if there is no need, or no way. Any function without calls may be the one to blame.
  bool retreat() {
    bool isStarved = false;
    bool changed = false;
    const auto calm = [&](Plan &plan) {
      changed = changed || plan.boldness > 0;
      plan.boldness -= plan.boldness > 0 ? 1 : 0;
    };
    for (Plan &plan : plans_) {
      if (plan.unchangedCalls < std::min(plan.calls, kEnoughCalls)) {
        isStarved = true;
        calm(plan);
      }
    }
    for (Plan &plan : plans_) {
      if (isStarved && plan.calls == 0) {
        calm(plan);
      }
    }
    return changed;
  }

  oracle::Case plain_;
  const oracle::ReferenceLimits &limits_;
  oracle::Answers answers_;
  std::vector<std::vector<Sighting>> sightings_;
  std::vector<Plan> plans_;
};

} // namespace

bool addPromises(oracle::Case &subject, oracle::Answers &answers,
                 const oracle::ReferenceLimits &limits, Random &random) {
  if (!canLift(subject)) {
    return false;
  }
  Result<oracle::Case> plain = subject.llvm ? subject : liftToLlvm(subject);
  return plain && Promiser(*std::move(plain), limits, random).run(subject, answers);
}

} // namespace lockstep::generators
