#include "fuzz/refine/counterexample.h"

#include "oracle/case/case_file.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

#include <deque>

namespace lockstep::fuzz {
namespace {

/// Of a long run, only so many lines are shown at its start and again at its end.
constexpr size_t kLinesAtEachEnd = 60;

std::string operandText(const llvm::Value &value, bool withType) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out, withType);
  return text;
}

/// What one side did, a line for each value and effect.
class Listing {
public:
  void add(const oracle::Observed &seen) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(&seen.value);
    if (instruction != nullptr && instruction == &instruction->getParent()->front() &&
        !instruction->getParent()->isEntryBlock()) {
      keep({instruction->getParent()});
    }
    if (!seen.value.getType()->isVoidTy()) {
      keep({&seen.value, seen.text()});
    } else if (instruction != nullptr && instruction->mayHaveSideEffects()) {
      keep({&seen.value});
    }
  }

  std::string text() const {
    std::string text;
    for (size_t index = 0; index < lines_.size(); ++index) {
      if (index == kLinesAtEachEnd && dropped_ != 0) {
        text += fmt::format("  ... {} more ...\n", dropped_);
      }
      text += format(lines_[index]);
    }
    return text;
  }

private:
  /// Naming a value is slow, so it waits until the line is shown.
  struct Line {
    const llvm::Value *value = nullptr;
    std::string lanes;
  };

  static std::string format(const Line &line) {
    if (llvm::isa<llvm::BasicBlock>(line.value)) {
      return fmt::format(" {}:\n", operandText(*line.value, false).substr(1));
    }
    return line.value->getType()->isVoidTy()
               ? oracle::spelled(*line.value) + "\n"
               : fmt::format("  {} = {}\n", operandText(*line.value, true), line.lanes);
  }

  void keep(Line line) {
    if (lines_.size() == 2 * kLinesAtEachEnd) {
      lines_.erase(lines_.begin() + kLinesAtEachEnd);
      ++dropped_;
    }
    lines_.push_back(std::move(line));
  }

  std::deque<Line> lines_;
  uint64_t dropped_ = 0;
};

} // namespace

std::string showCounterexample(const RewritePair &pair, const Module &outline,
                               oracle::Refinement &refinement, const oracle::Call &call) {
  Listing source;
  Listing target;
  const oracle::Difference difference =
      refinement
          .judge(
              call, [&](const oracle::Observed &seen) { source.add(seen); },
              [&](const oracle::Observed &seen) { target.add(seen); })
          .difference;
  return fmt::format("Call: {}\n\nIn {}:\n{}\nIn {}:\n{}\nexpected: {}\ngot:      {}\n",
                     oracle::formatCall(outline, call), pair.sourceTitle, source.text(),
                     pair.targetTitle, target.text(), difference.expected, difference.got);
}

} // namespace lockstep::fuzz
