#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// Rows of text, of which the first is the heading.
class Table {
public:
  using Row = std::vector<std::string>;

  /// `alignment` has `<` or `>` for each column, and its last holds for any further ones.
  Table(std::string_view alignment, std::vector<Row> rows)
      : alignment_(alignment), rows_(std::move(rows)) {}

  void add(Row row) { rows_.push_back(std::move(row)); }
  /// Whole lines that stand under the last row in `text`.
  void addNote(std::string_view lines) { notes_[rows_.size() - 1] += lines; }

  /// In columns, for a terminal. A row with nothing in it is left out.
  std::string text(std::string_view indent = "", std::string_view gap = "  ") const;
  /// Cells are Markdown already.
  std::string markdown() const;

private:
  bool isLeft(size_t column) const;

  std::string_view alignment_;
  std::vector<Row> rows_;
  std::map<size_t, std::string> notes_;
};

} // namespace lockstep::fuzz
