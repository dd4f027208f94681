#include "generators/inputs/chosen_inputs.h"

#include "backend/ir/try.h"
#include "generators/inputs/call_search.h"
#include "oracle/case/layout.h"
#include "oracle/case/llvm_case.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lockstep::generators {
namespace {

using oracle::Case;

/// What a call may take. It starts small, as every call pays for all memory, and as many inputs
/// make a loop run for ever.
struct Room {
  static constexpr uint64_t kGrowth = 8;
  static constexpr uint64_t kFirstArrayBytes = 512;
  static constexpr uint64_t kFirstSteps = 8192;
  static constexpr uint64_t kMostSteps = 1 << 20;

  uint64_t arrayBytes = kFirstArrayBytes;
  uint64_t steps = kFirstSteps;
};

/// The steps for each call that is wanted. A function that takes more gets fewer calls.
constexpr uint64_t kStepsForCall = 1024;
/// However long they are, so many calls are tried.
constexpr uint64_t kFewestCalls = 4;
/// Each call's outcome holds all memory, so this bounds their number too.
constexpr uint64_t kMostOutcomeBytes = 4 * oracle::kMebibyte;

struct Round {
  Case subject;
  /// One for each function.
  std::vector<FoundCalls> found;

  size_t reached() const {
    size_t sum = 0;
    for (const FoundCalls &each : found) {
      sum += each.reached;
    }
    return sum;
  }

  /// Among many mutants some always lack something, and the others need not wait for those.
  bool mostly(llvm::function_ref<bool(const FoundCalls &)> holds) const {
    return 2 * static_cast<size_t>(llvm::count_if(found, holds)) > found.size();
  }
};

class Chooser {
public:
  Chooser(const Case &subject, std::vector<std::string> names, const Effort &effort, Random &random)
      : subject_(subject), names_(std::move(names)), effort_(effort), random_(random) {
    std::vector<const llvm::Function *> functions;
    for (const std::string &name : names_) {
      functions.push_back(
          &oracle::functionAt(subject.llvm->module(), subject.module.findFunction(name)));
      contents_.remember(*functions.back());
    }
    shapes_ = inferShapes(functions);
  }

  Result<Round> bestRound() {
    Round best = LOCKSTEP_TRY(playRound());
    bool goesOn = makeRoom(best);
    for (unsigned played = 1; played < effort_.rounds && goesOn; ++played) {
      Round round = LOCKSTEP_TRY(playRound());
      goesOn = makeRoom(round);
      if (round.reached() > best.reached()) {
        best = std::move(round);
      }
    }
    return best;
  }

private:
  Result<Round> playRound() {
    Round round{subject_};
    if (!shapes_.empty()) {
      const std::unique_ptr<llvm::Module> module = llvm::CloneModule(subject_.llvm->module());
      buffers_ = addBuffers(*module, shapes_, room_.arrayBytes, contents_, random_);
      round.subject = LOCKSTEP_TRY(oracle::withModule(subject_, *module));
    }
    round.subject.calls.clear();
    oracle::Reference reference(round.subject, {.steps = room_.steps});
    uint64_t calls = 0;
    for (const std::string &name : names_) {
      if (calls * oracle::memorySize(round.subject.module) > effort_.outcomeBytes) {
        round.found.push_back({.rejection = {{oracle::Rejection::Kind::LimitExceeded,
                                              "the functions before it have taken all the room"}}});
        continue;
      }
      calls += round.found.emplace_back(search(round.subject, name, reference)).calls.size();
    }
    return round;
  }

  FoundCalls search(const Case &subject, const std::string &name, oracle::Reference &reference) {
    const FunctionId id = subject.module.findFunction(name);
    const llvm::Function &function = oracle::functionAt(subject.llvm->module(), id);
    NumberPool pool;
    pool.remember(function);
    // What is there beside a single function is what it calls.
    if (names_.size() == 1) {
      llvm::for_each(*function.getParent(),
                     [&](const llvm::Function &each) { pool.remember(each); });
    }
    RowDrawer drawer(function, subject.module, buffers_, pool, random_);
    CallSearch search(subject, id, reference, drawer, random_);

    const uint64_t bytes = std::min(kMostOutcomeBytes, effort_.outcomeBytes / names_.size());
    const uint64_t affordable =
        std::max(kFewestCalls, bytes / (oracle::memorySize(subject.module) + 1));
    const auto stepsFor = [&](uint64_t calls) {
      return std::max(calls * kStepsForCall, kFewestCalls * room_.steps);
    };
    if (const auto count = drawer.countAll(std::min(effort_.exhaustiveUpTo, affordable))) {
      return std::move(search).tryAll(*count, stepsFor(*count));
    }
    const auto wanted = static_cast<uint32_t>(std::min<uint64_t>(effort_.calls, affordable));
    return std::move(search).trySome(wanted, stepsFor(wanted));
  }

  /// False if another round would do no better.
  bool makeRoom(const Round &round) {
    const bool needsSteps = round.mostly(std::mem_fn(&FoundCalls::needsSteps));
    // An address that is out of bounds may be poison before anything is read from it.
    const bool needsMemory = !shapes_.empty() && round.mostly([](const FoundCalls &found) {
      return found.needsMemory ||
             (found.calls.empty() && found.rejection->kind == oracle::Rejection::Kind::Undefined);
    });
    if (needsMemory) {
      room_.arrayBytes *= Room::kGrowth;
    }
    if (needsMemory && round.mostly(std::mem_fn(&FoundCalls::needsMemory)) &&
        llvm::none_of(shapes_, std::mem_fn(&Shape::stride))) {
      // The code indexes them in a way that was not seen.
      for (Shape &shape : shapes_) {
        shape.stride = std::max<uint64_t>(shape.high, 1);
      }
      room_.arrayBytes = Room::kFirstArrayBytes;
    }
    // A loop over more memory takes more steps too.
    if (needsSteps || needsMemory) {
      room_.steps = std::min(room_.steps * Room::kGrowth, Room::kMostSteps);
    }
    return needsSteps || needsMemory;
  }

  const Case &subject_;
  std::vector<std::string> names_;
  const Effort &effort_;
  Random &random_;
  NumberPool contents_;
  std::vector<Shape> shapes_;
  Room room_;
  std::vector<Buffer> buffers_;
};

} // namespace

std::string reasonForSkipping(const oracle::Rejection &rejection) {
  using enum oracle::Rejection::Kind;
  if (rejection.kind == Unsupported) {
    return "the reference cannot run it: " + rejection.message;
  }
  return (rejection.kind == Undefined ? "no input that was tried gives a defined call: "
                                      : "every input that was tried goes over a limit: ") +
         rejection.message;
}

Result<ChosenInputs> chooseInputs(const Case &subject, std::span<const std::string> names,
                                  const Effort &effort, Random &random) {
  ChosenInputs chosen;
  std::vector<std::string> callable;
  for (const std::string &name : names) {
    if (subject.module.isDefined(subject.module.findFunction(name))) {
      callable.push_back(name);
    } else {
      chosen.skipped.push_back({name, "it takes or gives a type that a call cannot state"});
      chosen.isExhaustive = false;
    }
  }
  Round round = LOCKSTEP_TRY(Chooser(subject, callable, effort, random).bestRound());
  chosen.subject = std::move(round.subject);
  for (auto [name, found] : llvm::zip(callable, round.found)) {
    if (found.calls.empty()) {
      chosen.skipped.push_back({name, reasonForSkipping(*found.rejection)});
    }
    chosen.isExhaustive &= found.isExhaustive;
    chosen.answers.steps += found.steps;
    std::ranges::move(found.calls, std::back_inserter(chosen.subject.calls));
    std::ranges::move(found.expectations, std::back_inserter(chosen.answers.expectations));
  }
  return chosen;
}

} // namespace lockstep::generators
