#include "fuzz/text/listings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lockstep::fuzz {
namespace {

constexpr size_t kContextLines = 3;
/// To align them takes the square of this.
constexpr size_t kMostAlignedLines = 2000;

std::string withoutLines(llvm::StringRef text, const llvm::Regex &unwanted) {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    kept += unwanted.match(line) ? "" : line.str() + "\n";
  }
  const llvm::StringRef trimmed = llvm::StringRef(kept).trim('\n');
  return trimmed.empty() ? "" : trimmed.str() + "\n";
}

std::string marked(char mark, llvm::ArrayRef<llvm::StringRef> lines) {
  std::string text;
  for (const llvm::StringRef line : lines) {
    text += mark + line.str() + "\n";
  }
  return text;
}

/// Lines that both have, in the longest order that they share, are not marked.
std::string aligned(llvm::ArrayRef<llvm::StringRef> lost, llvm::ArrayRef<llvm::StringRef> gained) {
  const size_t rows = std::min(lost.size(), kMostAlignedLines);
  const size_t columns = std::min(gained.size(), kMostAlignedLines);
  // How many lines they share from each pair of places on.
  std::vector shared(rows + 1, std::vector<uint16_t>(columns + 1));
  for (size_t row = rows; row-- > 0;) {
    for (size_t column = columns; column-- > 0;) {
      shared[row][column] = lost[row] == gained[column]
                                ? shared[row + 1][column + 1] + 1
                                : std::max(shared[row + 1][column], shared[row][column + 1]);
    }
  }
  std::string text;
  size_t row = 0;
  size_t column = 0;
  while (row < rows && column < columns) {
    if (lost[row] == gained[column]) {
      text += marked(' ', lost[row++]);
      ++column;
    } else if (shared[row + 1][column] >= shared[row][column + 1]) {
      text += marked('-', lost[row++]);
    } else {
      text += marked('+', gained[column++]);
    }
  }
  return text + marked('-', lost.drop_front(row)) + marked('+', gained.drop_front(column));
}

} // namespace

std::string withoutFileNames(std::string_view module) {
  static const llvm::Regex unwanted("^(; ModuleID|source_filename|; Function Attrs)");
  return withoutLines(module, unwanted);
}

std::string withoutAssemblyNoise(std::string_view assembly) {
  static const llvm::Regex unwanted(
      "^[[:space:]]*($|#|//|@|\\.(cfi_|p2align|type|size|file|text|globl|section|attribute|set|"
      "option|abi|eabi_|Lfunc_|L[^ ]*\\$local))");
  return withoutLines(assembly, unwanted);
}

std::string differenceBetween(std::string_view before, std::string_view after) {
  const auto oldLines = llvm::to_vector(llvm::split(llvm::StringRef(before).rtrim(), '\n'));
  const auto newLines = llvm::to_vector(llvm::split(llvm::StringRef(after).rtrim(), '\n'));
  const size_t start = std::ranges::mismatch(oldLines, newLines).in1 - oldLines.begin();
  llvm::ArrayRef<llvm::StringRef> lost = llvm::ArrayRef(oldLines).drop_front(start);
  llvm::ArrayRef<llvm::StringRef> gained = llvm::ArrayRef(newLines).drop_front(start);
  while (!lost.empty() && !gained.empty() && lost.back() == gained.back()) {
    lost = lost.drop_back();
    gained = gained.drop_back();
  }
  const llvm::ArrayRef<llvm::StringRef> all = oldLines;
  return marked(' ', all.take_front(start).take_back(kContextLines)) + aligned(lost, gained) +
         marked(' ', all.drop_front(start + lost.size()).take_front(kContextLines));
}

} // namespace lockstep::fuzz
