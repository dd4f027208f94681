#include "fuzz/abilities/interview.h"

#include "backend/ir/op_table.h"
#include "backend/ir/try.h"
#include "fuzz/abilities/questions.h"
#include "fuzz/reduce/patience.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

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
constexpr unsigned kMostSplitFailures = 16;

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

/// Asks the questions of one round.
class Interviewer {
public:
  Interviewer(oracle::Prober &prober, const std::string &engine, const Abilities &earlier,
              Thoroughness thoroughness)
      : prober_(prober), engine_(engine), earlier_(earlier),
        isImpatient_(thoroughness == Thoroughness::FallBacks), awaitsHang_(!isImpatient_) {}

  Result<Abilities> askAboutAbilities() && {
    answers_.isHopeless = !LOCKSTEP_TRY(works());
    return answers_.isHopeless ? answers_ : answer(abilityQuestions(earlier_.cannot));
  }

  Result<Abilities> askAbout(std::span<const Op> ops) && {
    return answer(opQuestions(ops, earlier_.cannot));
  }

private:
  Result<Abilities> answer(std::vector<Question> questions) {
    LOCKSTEP_TRY(askInBatches(questions, kOpsPerBatch));
    answers_.cannot =
        profileWithout(questions, [](const Question &each) { return each.refusal.has_value(); });
    answers_.handsOn =
        profileWithout(questions, [](const Question &each) { return each.fellBack; });
    for (const Question &question : questions) {
      if (question.refusal) {
        answers_.refusals.emplace(question.ability ? nameOf(*question.ability)
                                                   : ir::nameOf(question.cell.op),
                                  question.refusal->substr(0, question.refusal->find('\n')));
      }
    }
    // A disk that filled up on the way looks like a compiler that refuses everything.
    if (!answers_.refusals.empty()) {
      LOCKSTEP_TRY(works());
    }
    return answers_;
  }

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

  bool isBroken(Type type) const {
    return llvm::is_contained(earlier_.brokenTypes, toString(type)) ||
           llvm::is_contained(answers_.brokenTypes, toString(type));
  }

  /// In the search for a hang only what is to be reported is waited out.
  Probe probeBatch(Questions questions, const oracle::Case &subject) {
    if (isImpatient_) {
      Probe probe = prober_.probe(
          subject, engine_, {.hangSeconds = patienceFor(FindingKind::CompilerHang, subject, 0)});
      const bool hangs = probe.status == Probe::Status::Failed && isHang(probe.disagreement.kind);
      if (!hangs || questions.size() > 1 || !awaitsHang_) {
        return probe;
      }
    }
    return prober_.probe(subject, engine_, {});
  }

  Result<void> ask(Questions questions) {
    // Every op on a type that cannot even be returned would fail for that reason.
    auto kept = questions.begin();
    for (Question &question : questions) {
      if (!isBroken(question.cell.type)) {
        std::swap(*kept++, question);
      }
    }
    questions = Questions(questions.begin(), kept);
    if (questions.empty()) {
      return {};
    }
    const generators::Batch batch = batchOf(questions);
    const Probe probe = probeBatch(questions, batch.subject);
    for (const auto [question, function] : llvm::zip_equal(questions, batch.functions)) {
      question.fellBack |= llvm::is_contained(probe.fellBack, function);
    }
    switch (probe.status) {
    case Probe::Status::Passed:
      return {};
    case Probe::Status::Rejected:
      return fail(fmt::format("a probe could not be judged: {}", probe.reason));
    case Probe::Status::Unsupported:
      if (questions.size() > 1) {
        return split(questions);
      }
      questions.front().refusal = probe.reason;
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
      if (rest.front().cell.op == Op::Ret) {
        noteBrokenType(rest.front());
        rest = rest.subspan(1);
      } else {
        noteFailure(rest.front().cell, rest.front().cell.make());
        takeOps(rest, 1);
      }
      return askInBatches(rest, kOpsPerBatch);
    }
    // A crash or a hang may hide a refusal.
    const bool hangs = disagreement.kind == FindingKind::CompilerHang;
    if (questions.size() > 1 && (hangs || disagreement.kind == FindingKind::CompilerCrash) &&
        ++splitFailures_ <= kMostSplitFailures) {
      return hangs && !isImpatient_ ? seekHang(questions, batch) : split(questions);
    }
    // Unless it was waited out, it may merely be slow.
    if (hangs && isImpatient_ && (questions.size() > 1 || !std::exchange(awaitsHang_, false))) {
      return {};
    }
    if (questions.size() == 1 && questions.front().cell.op == Op::Ret) {
      noteBrokenType(questions.front());
    } else {
      noteFailure(questions.front().cell, batch.subject, questions.size());
    }
    return {};
  }

  /// Reports one hang, as each takes long to reduce and those of a batch are mostly one bug.
  Result<void> seekHang(Questions questions, const generators::Batch &batch) {
    const llvm::SaveAndRestore impatience(isImpatient_, true);
    const llvm::SaveAndRestore waiting(awaitsHang_, true);
    const generators::Cell first = questions.front().cell;
    LOCKSTEP_TRY(split(questions));
    if (awaitsHang_) {
      noteFailure(first, batch.subject, questions.size());
    }
    return {};
  }

  void noteBrokenType(const Question &question) {
    answers_.failures.push_back({question.cell.name(), oracle::formatCase(question.cell.make())});
    answers_.brokenTypes.push_back(toString(question.cell.type));
    if (question.ability) {
      answers_.broken.lacking.push_back(*question.ability);
    }
  }

  void noteFailure(const generators::Cell &first, const oracle::Case &subject, size_t cells = 1) {
    if (failedOps_.insert(first.op).second) {
      const std::string others = cells > 1 ? fmt::format(" and {} more", cells - 1) : "";
      answers_.failures.push_back({first.name() + others, oracle::formatCase(subject)});
    }
  }

  oracle::Prober &prober_;
  const std::string &engine_;
  const Abilities &earlier_;
  bool isImpatient_;
  /// Whether a single question that seems to hang is to be waited out.
  bool awaitsHang_;
  Abilities answers_;
  std::set<Op> failedOps_;
  unsigned splitFailures_ = 0;
};

/// The ops of each round. The first round has none, as it asks about abilities.
std::vector<std::vector<Op>> roundsOf(Thoroughness thoroughness) {
  std::vector<std::vector<Op>> rounds(1);
  if (thoroughness == Thoroughness::Abilities) {
    return rounds;
  }
  rounds.push_back({Op::Ret});
  rounds.emplace_back();
  for (const Op op : generators::sweptOps()) {
    if (op != Op::Ret) {
      (rounds.back().size() < kOpsPerBatch ? rounds.back() : rounds.emplace_back()).push_back(op);
    }
  }
  return rounds;
}

} // namespace

void Abilities::add(Abilities other) {
  cannot.add(other.cannot);
  handsOn.add(other.handsOn);
  broken.add(other.broken);
  refusals.merge(other.refusals);
  llvm::append_range(failures, other.failures);
  llvm::append_range(brokenTypes, other.brokenTypes);
  isHopeless |= other.isHopeless;
}

Result<Abilities> interview(oracle::Prober &prober, const std::string &engine,
                            const oracle::Profile &excluded, Thoroughness thoroughness,
                            const RoundKeeper &keeper) {
  const std::vector<std::vector<Op>> rounds = roundsOf(thoroughness);
  Abilities all{excluded};
  for (size_t number = 0; number < rounds.size() && !all.isHopeless; ++number) {
    const auto ask = [&] {
      Interviewer interviewer(prober, engine, all, thoroughness);
      return number == 0 ? std::move(interviewer).askAboutAbilities()
                         : std::move(interviewer).askAbout(rounds[number]);
    };
    std::optional<Abilities> answers;
    if (keeper) {
      answers = LOCKSTEP_TRY(keeper({number, rounds.size(), ask}));
    } else {
      answers = LOCKSTEP_TRY(ask());
    }
    if (!answers) {
      break;
    }
    all.add(*std::move(answers));
  }
  return thoroughness == Thoroughness::FallBacks ? Abilities{.handsOn = all.handsOn} : all;
}

} // namespace lockstep::fuzz
