#include "fuzz/abilities/interview.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/questions.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace lockstep::fuzz {
namespace {

using oracle::FindingKind;
using oracle::Probe;
using Questions = std::span<Question>;

/// Enough to hide the cost of starting a compiler, and few enough to compile again cheaply.
constexpr size_t kOpsPerBatch = 12;
constexpr size_t kParts = 4;
/// A compiler that crashes on most things is not worth asking about each.
constexpr unsigned kMostSplitCrashes = 64;

generators::Batch batchOf(Questions questions) {
  std::vector<generators::Cell> cells;
  for (const Question &question : questions) {
    cells.push_back(question.cell);
  }
  return generators::combine(cells);
}

size_t countOps(Questions questions) {
  std::set<Op> ops;
  for (const Question &question : questions) {
    ops.insert(question.cell.op);
  }
  return ops.size();
}

/// Removes the questions of the first `count` ops, and returns them.
Questions takeOps(Questions &questions, size_t count) {
  auto end = questions.begin();
  for (; count > 0 && end != questions.end(); --count) {
    const Op op = end->cell.op;
    end = std::find_if(end, questions.end(),
                       [&](const Question &question) { return question.cell.op != op; });
  }
  const Questions taken(questions.begin(), end);
  questions = Questions(end, questions.end());
  return taken;
}

class Interviewer {
public:
  Interviewer(oracle::Prober &prober, const std::string &engine)
      : prober_(prober), engine_(engine) {}

  /// Whether the engine gets the plainest function right. It is an error if it refuses that.
  Result<bool> works() {
    const Question question = plainestQuestion();
    const oracle::Case subject = question.cell.make();
    const Probe probe = prober_.probe(subject, engine_, {});
    if (probe.status == Probe::Status::Failed) {
      noteFailure(question.cell, subject);
    } else if (probe.status != Probe::Status::Passed) {
      return fail(fmt::format("it refuses a function that returns its argument: {}", probe.reason));
    }
    return probe.status == Probe::Status::Passed;
  }

  Result<void> askInBatches(Questions questions, size_t opsPerBatch) {
    while (!questions.empty()) {
      LOCKSTEP_TRY(ask(takeOps(questions, opsPerBatch)));
    }
    return {};
  }

  std::vector<FailedProbe> takeFailures() { return std::move(failures_); }

private:
  Result<void> ask(Questions questions) {
    // Every op on a type that cannot even be returned would fail for that reason.
    auto kept = questions.begin();
    for (Question &question : questions) {
      if (!llvm::is_contained(brokenTypes_, question.cell.type)) {
        std::swap(*kept++, question);
      }
    }
    questions = Questions(questions.begin(), kept);
    if (questions.empty()) {
      return {};
    }
    const generators::Batch batch = batchOf(questions);
    const Probe probe = prober_.probe(batch.subject, engine_, {});
    switch (probe.status) {
    case Probe::Status::Passed:
      return {};
    case Probe::Status::Rejected:
      return fail(fmt::format("a probe could not be judged: {}", probe.reason));
    case Probe::Status::Unsupported:
      if (questions.size() > 1) {
        return split(questions);
      }
      questions.front().refused = true;
      return {};
    case Probe::Status::Failed:
      return followFailure(questions, batch, probe.disagreement);
    }
    std::unreachable();
  }

  /// The types of one op tend to share their fate, so halving those would save nothing.
  Result<void> split(Questions questions) {
    if (const size_t ops = countOps(questions); ops > 1) {
      return askInBatches(questions, (ops + kParts - 1) / kParts);
    }
    for (Question &question : questions) {
      LOCKSTEP_TRY(ask({&question, 1}));
    }
    return {};
  }

  Result<void> followFailure(Questions questions, const generators::Batch &batch,
                             const oracle::Disagreement &disagreement) {
    if (disagreement.call) {
      // All of it compiled. The calls before this one were right, and the later ops are untried.
      const FunctionId function = batch.subject.calls.at(*disagreement.call).function;
      const auto position = std::ranges::find(batch.functions, function) - batch.functions.begin();
      Questions rest = questions.subspan(position);
      noteFailure(rest.front().cell, rest.front().cell.make());
      if (rest.front().cell.op == Op::Ret) {
        brokenTypes_.push_back(rest.front().cell.type);
        rest = rest.subspan(1);
      } else {
        takeOps(rest, 1);
      }
      return askInBatches(rest, kOpsPerBatch);
    }
    // A crash may hide a refusal. So may a hang, but each one takes seconds.
    if (questions.size() > 1 && disagreement.kind == FindingKind::CompilerCrash &&
        ++splitCrashes_ <= kMostSplitCrashes) {
      return split(questions);
    }
    noteFailure(questions.front().cell, batch.subject, questions.size());
    return {};
  }

  void noteFailure(const generators::Cell &first, const oracle::Case &subject, size_t cells = 1) {
    if (failedOps_.insert(first.op).second) {
      const std::string others = cells > 1 ? fmt::format(" and {} more", cells - 1) : "";
      failures_.push_back({first.name() + others, oracle::formatCase(subject)});
    }
  }

  oracle::Prober &prober_;
  const std::string &engine_;
  std::set<Op> failedOps_;
  std::vector<Type> brokenTypes_;
  std::vector<FailedProbe> failures_;
  unsigned splitCrashes_ = 0;
};

} // namespace

Result<Abilities> interview(oracle::Prober &prober, const std::string &engine,
                            const oracle::Profile &excluded, Thoroughness thoroughness) {
  Interviewer interviewer(prober, engine);
  oracle::Profile cannot = excluded;
  const auto ask = [&](std::vector<Question> questions) -> Result<void> {
    LOCKSTEP_TRY(interviewer.askInBatches(questions, kOpsPerBatch));
    cannot.add(profileOfRefusals(questions));
    return {};
  };
  if (LOCKSTEP_TRY(interviewer.works())) {
    LOCKSTEP_TRY(ask(abilityQuestions(cannot)));
    if (thoroughness == Thoroughness::EveryOp) {
      LOCKSTEP_TRY(ask(opQuestions(cannot)));
    }
    // A disk that filled up on the way looks like a compiler that refuses everything.
    LOCKSTEP_TRY(interviewer.works());
  }
  return Abilities{std::move(cannot), interviewer.takeFailures()};
}

} // namespace lockstep::fuzz
