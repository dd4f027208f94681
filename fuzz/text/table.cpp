#include "fuzz/text/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {

bool Table::isLeft(size_t column) const {
  return alignment_[std::min(column, alignment_.size() - 1)] == '<';
}

std::string Table::text(std::string_view indent, std::string_view gap) const {
  std::vector<size_t> widths;
  for (const Row &row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (size_t index = 0; index < rows_.size(); ++index) {
    std::string line;
    for (size_t column = 0; column < rows_[index].size(); ++column) {
      const std::string &cell = rows_[index][column];
      const std::string padding(widths[column] - cell.size(), ' ');
      line += column == 0 ? indent : gap;
      line += isLeft(column) ? cell + padding : padding + cell;
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line.empty() ? "" : line + "\n";
    text += notes_.contains(index) ? notes_.at(index) : "";
  }
  return text;
}

std::string Table::markdown() const {
  std::string text;
  for (const Row &row : rows_) {
    for (const std::string &cell : row) {
      text += fmt::format("| {} ", cell);
    }
    text += "|\n";
    if (&row == &rows_.front()) {
      for (size_t column = 0; column < row.size(); ++column) {
        text += isLeft(column) ? "|---" : "|--:";
      }
      text += "|\n";
    }
  }
  return text;
}

} // namespace lockstep::fuzz
