#include "oracle/machine/threads/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace lockstep::oracle {

std::string formatColumns(std::span<const Column> columns, std::string_view ending) {
  size_t height = 0;
  for (const Column &column : columns) {
    height = std::max(height, column.size());
  }
  std::vector<std::vector<std::string>> rows(height);
  for (const Column &column : columns) {
    size_t width = 0;
    for (const std::string &cell : column) {
      width = std::max(width, cell.size());
    }
    for (size_t row = 0; row < height; ++row) {
      rows[row].push_back(fmt::format("{:{}}", row < column.size() ? column[row] : "", width));
    }
  }
  std::string text;
  for (const std::vector<std::string> &row : rows) {
    const std::string line = fmt::format("{}{}", fmt::join(row, " | "), ending);
    text += llvm::StringRef(line).rtrim().str() + "\n";
  }
  return text;
}

} // namespace lockstep::oracle
