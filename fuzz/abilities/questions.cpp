#include "fuzz/abilities/questions.h"

#include "backend/ir/op_table.h"
#include "generators/edit/walk.h"
#include "oracle/judge/check.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

namespace lockstep::fuzz {
namespace {

using generators::Cell;
using oracle::Ability;
using oracle::Avoidance;
using oracle::Profile;

constexpr size_t kCallsPerQuestion = 16;

/// It stands for all odd widths below 64. Unlike most of them, `bswap` takes it.
constexpr Type kOddType = Type::integer(48);
constexpr Type kUsualVector = Type::vector(kI32, 4);

constexpr std::array kAskedTypes = {
    // clang-format off
    kI1, kI8, kI16, kI32, kOddType, kI64, kI128, kF16, kF32, kF64, kPtr,
    kUsualVector, Type::vector(kI64, 2), Type::vector(kI1, 8), Type::vector(kF32, 4),
    Type::vector(kF64, 2),
    // clang-format on
};

struct AbilityCell {
  Ability ability;
  Op op;
  Type type;
  std::string_view form = "x";
};

constexpr auto kAbilityCells = std::to_array<AbilityCell>({
    {Ability::Vectors, Op::Ret, kUsualVector},
    {Ability::F16, Op::Ret, kF16},
    {Ability::F32, Op::Ret, kF32},
    {Ability::F64, Op::Ret, kF64},
    {Ability::WideIntegers, Op::Ret, kI128},
    {Ability::OddWidths, Op::Ret, kOddType},
    {Ability::MustTail, Op::Call, kI32, "musttail"},
    {Ability::Variadic, Op::VaStart, kI32},
    {Ability::ByValue, Op::Call, kI32, "byval-sret"},
    {Ability::TwoResults, Op::Call, kI32, "two-results"},
});

void keepSpreadCalls(oracle::Case &subject, size_t count) {
  // An odd stride, as the calls run through tables of even length.
  const size_t stride = (subject.calls.size() / count) | 1U;
  size_t position = 0;
  std::erase_if(subject.calls, [&](const oracle::Call &) { return position++ % stride != 0; });
}

Avoidance useIn(const Module &module, const Cell &cell) {
  for (const FunctionId function : ir::functionsOf(module)) {
    const ir::Body &body = module.body(function);
    const auto isOfType = [&](Value value) { return body.type(value) == cell.type; };
    for (const Value value : generators::instructionsOf(body)) {
      if (body.op(value) == cell.op &&
          (isOfType(value) || std::ranges::any_of(body.operands(value), isOfType))) {
        return oracle::avoidanceOf(body, cell.op, body.operands(value), body.resultTypes(value));
      }
    }
  }
  return {cell.op, 0, 0, cell.type.isVector()};
}

/// Nothing if it is excluded, or has no defined call.
std::optional<Question> questionOf(Cell cell, const Profile &cannot) {
  const auto subject = std::make_shared<oracle::Case>(cell.make());
  if (cannot.firstAvoidedIn(subject->module)) {
    return std::nullopt;
  }
  keepSpreadCalls(*subject, kCallsPerQuestion);
  oracle::answerDefinedCalls(*subject);
  if (subject->calls.empty()) {
    return std::nullopt;
  }
  const Avoidance use = useIn(subject->module, cell);
  cell.make = [subject] { return *subject; };
  return Question{.cell = std::move(cell), .use = use};
}

Cell cellOf(Op op, Type type, std::string_view form) {
  const std::vector<Cell> cells = generators::cellsFor(op, type);
  return *std::ranges::find(cells, form, &Cell::form);
}

/// One cell, or for a cast one for each result type, the widest first.
std::vector<Cell> plainCells(Op op, Type type) {
  std::vector<Cell> cells = generators::cellsFor(op, type);
  if (ir::isCast(op) && !cells.empty() && cells.front().form.starts_with("to-")) {
    std::erase_if(cells,
                  [](const Cell &cell) { return cell.form.substr(cell.form.find('.')) != ".x"; });
    std::ranges::reverse(cells);
    return cells;
  }
  // With a loaded operand, a narrow type gets a sample in place of all its values.
  if (!cells.empty() && cells.front().isLarge) {
    std::erase_if(cells,
                  [](const Cell &cell) { return cell.isLarge || !cell.form.ends_with('m'); });
  }
  cells.resize(std::min<size_t>(cells.size(), 1));
  return cells;
}

/// The asked width that answers for an integer of this one.
unsigned askedWidthFor(unsigned bits) {
  if (bits > kI64.bits()) {
    return kI128.bits();
  }
  return llvm::is_contained(kAskedTypes, Type::integer(bits)) ? bits : kOddType.bits();
}

/// What was refused of one op.
class OpAnswers {
public:
  void add(const Question &question, bool isRefused) {
    Widths &widths = question.use.vector ? vectors_ : scalars_;
    // Floats and integers share their widths in a profile. Better some refused cases than an op
    // that goes untested.
    widths.try_emplace(question.use.maxBits, true).first->second &= isRefused;
  }

  void addAvoidances(Op op, std::vector<Avoidance> &avoided) const {
    const bool isWhollyRefused =
        (scalars_.empty() || allRefused(scalars_)) && (vectors_.empty() || allRefused(vectors_));
    for (const bool vector : {false, true}) {
      if (isWhollyRefused || allRefused(vector ? vectors_ : scalars_)) {
        avoided.push_back({.op = op, .vector = vector});
        continue;
      }
      for (uint8_t bits = 1; bits <= kMaxIntegerBits; ++bits) {
        if (!isRefused(bits, vector)) {
          continue;
        }
        if (bits == 1 || !isRefused(bits - 1, vector)) {
          avoided.push_back({op, bits, bits, vector});
        }
        avoided.back().maxBits = bits;
      }
    }
  }

private:
  /// Whether everything that was asked at a width was refused.
  using Widths = std::map<unsigned, bool>;

  static bool allRefused(const Widths &widths) {
    return !widths.empty() && std::ranges::all_of(widths, &Widths::value_type::second);
  }

  bool isRefused(unsigned bits, bool vector) const {
    const unsigned asked = askedWidthFor(bits);
    if (vector && vectors_.empty()) {
      return false;
    }
    // Vectors are asked about at few widths, and mostly lack what their lanes lack.
    const Widths &widths = vector && vectors_.contains(asked) ? vectors_ : scalars_;
    return widths.contains(asked) && widths.at(asked);
  }

  Widths scalars_;
  Widths vectors_;
};

} // namespace

Question plainestQuestion() { return questionOf(cellOf(Op::Ret, kI32, "x"), {}).value(); }

std::vector<Question> abilityQuestions(const Profile &cannot) {
  std::vector<Question> questions;
  for (const auto &[ability, op, type, form] : kAbilityCells) {
    if (std::optional<Question> question = questionOf(cellOf(op, type, form), cannot)) {
      question->ability = ability;
      questions.push_back(*std::move(question));
    }
  }
  return questions;
}

std::vector<Question> opQuestions(std::span<const Op> ops, const Profile &cannot) {
  std::vector<Question> questions;
  for (const Op op : ops) {
    for (const Type type : kAskedTypes) {
      std::vector<Avoidance> asked;
      for (Cell &cell : plainCells(op, type)) {
        std::optional<Question> question = questionOf(std::move(cell), cannot);
        if (!question || llvm::is_contained(asked, question->use)) {
          continue;
        }
        const unsigned bits = question->use.maxBits;
        if (bits == 0 || bits == askedWidthFor(bits)) {
          asked.push_back(question->use);
          questions.push_back(*std::move(question));
        }
      }
    }
  }
  return questions;
}

Profile profileWithout(std::span<const Question> questions,
                       llvm::function_ref<bool(const Question &)> isOut) {
  Profile profile;
  std::map<Op, OpAnswers> ops;
  for (const Question &question : questions) {
    if (!question.ability) {
      ops[question.cell.op].add(question, isOut(question));
    } else if (isOut(question)) {
      profile.lacking.push_back(*question.ability);
    }
  }
  for (const auto &[op, answers] : ops) {
    answers.addAvoidances(op, profile.avoided);
  }
  return profile;
}

} // namespace lockstep::fuzz
