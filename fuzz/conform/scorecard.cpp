#include "fuzz/conform/scorecard.h"

#include "backend/ir/op_table.h"
#include "fuzz/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace lockstep::fuzz {
namespace {

constexpr size_t kMostRowsUnfolded = 24;
constexpr std::string_view kLegend =
    "ok: every cell passes   X: some fail   u: some are unsupported   U: all are\n";

/// The cells of one op and type.
struct Square {
  unsigned cells = 0;
  unsigned failed = 0;
  unsigned unsupported = 0;

  void add(Mark mark) {
    ++cells;
    failed += mark == Mark::Fail ? 1 : 0;
    unsupported += mark == Mark::Unsupported ? 1 : 0;
  }
  bool passes() const { return failed + unsupported == 0; }
  std::string_view sign() const {
    if (cells == 0 || passes()) {
      return cells == 0 ? "" : "ok";
    }
    if (failed != 0) {
      return "X";
    }
    return unsupported == cells ? "U" : "u";
  }
};

class Grid {
public:
  Grid(std::span<const generators::Cell> cells, const EngineScores &engine) {
    // By builtin, so that ops come first, in the order of their table.
    std::map<std::pair<std::string_view, Op>, Row> rows;
    for (size_t index = 0; index < cells.size(); ++index) {
      const Mark mark = engine.scores[index].mark;
      if (mark != Mark::NotRun) {
        Row &row = rows[{cells[index].builtin, cells[index].op}];
        row.label = cells[index].row();
        row.squares[columnOf(cells[index].type)].add(mark);
      }
    }
    Row others;
    for (auto &[key, row] : rows) {
      const auto passes = [](const auto &entry) { return entry.second.passes(); };
      if (rows.size() > kMostRowsUnfolded && std::ranges::all_of(row.squares, passes)) {
        others.squares.merge(row.squares);
      } else {
        rows_.push_back(std::move(row));
      }
    }
    if (const size_t folded = rows.size() - rows_.size(); folded != 0) {
      others.label = fmt::format("{} {}", folded, rows_.empty() ? "ops" : "more");
      rows_.push_back(std::move(others));
    }
  }

  std::string format() const {
    Table::Row lanes(1);
    Table::Row elements(1);
    for (const Type type : types_) {
      lanes.push_back(type.isVector() ? fmt::format("{}x", type.lanes()) : "");
      elements.push_back(toString(type.element()));
    }
    Table table("<>", {lanes, elements});
    for (const Row &row : rows_) {
      Table::Row signs(types_.size() + 1);
      signs.front() = row.label;
      for (const auto &[column, square] : row.squares) {
        signs[column + 1] = square.sign();
      }
      table.add(std::move(signs));
    }
    return table.text("", " ");
  }

private:
  struct Row {
    std::string label;
    /// By column.
    std::map<size_t, Square> squares;
  };

  size_t columnOf(Type type) {
    const auto column = static_cast<size_t>(std::ranges::find(types_, type) - types_.begin());
    if (column == types_.size()) {
      types_.push_back(type);
    }
    return column;
  }

  std::vector<Type> types_;
  std::vector<Row> rows_;
};

} // namespace

uint64_t EngineScores::count(Mark mark) const {
  return std::ranges::count(scores, mark, &Score::mark);
}

std::string formatScorecard(const Scorecard &scorecard) {
  std::string text;
  for (const EngineScores &engine : scorecard.engines) {
    text += fmt::format("{}: {} pass, {} fail, {} unsupported\n{}\n", engine.spec,
                        engine.count(Mark::Pass), engine.count(Mark::Fail),
                        engine.count(Mark::Unsupported), Grid(scorecard.cells, engine).format());
  }
  return text.append(kLegend);
}

} // namespace lockstep::fuzz
