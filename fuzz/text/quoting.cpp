#include "fuzz/text/quoting.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace lockstep::fuzz {
namespace {

std::string replaceAll(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char letter : text) {
    result += letter == from ? to : std::string_view(&letter, 1);
  }
  return result;
}

/// Backticks, more of them than stand together anywhere in the text.
std::string fenceFor(std::string_view text, size_t shortest) {
  std::string fence(shortest, '`');
  while (text.contains(fence)) {
    fence += '`';
  }
  return fence;
}

} // namespace

std::string inlineCode(std::string_view text) {
  const std::string line = replaceAll(replaceAll(printable(text), '\n', " "), '|', "\\|");
  const std::string fence = fenceFor(line, 1);
  const std::string_view padding = line.contains('`') ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, padding, line);
}

std::string codeBlock(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fenceFor(text, 3), language, printable(text),
                     text.ends_with('\n') ? "" : "\n");
}

std::string markdownText(std::string_view text) {
  std::string escaped;
  const std::string line = replaceAll(printable(text), '\n', " ");
  for (size_t index = 0; index < line.size(); ++index) {
    const char letter = line[index];
    const char next = line[index + 1];
    // Titles are full of `<4 x i32>` and `[X86]`, which start neither a tag nor a link.
    const bool isMarkup = std::string_view("\\`*&~$").contains(letter) ||
                          (letter == '<' && !llvm::isDigit(next)) ||
                          (letter == ']' && next == '(') ||
                          (letter == '_' && (index == 0 || !llvm::isAlnum(line[index - 1])));
    escaped += isMarkup ? std::string{'\\', letter} : std::string(1, letter);
  }
  return escaped;
}

std::string xmlText(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(printable(text), stream);
  return escaped;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter :
       llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text)) {
    if (llvm::isPrint(letter) || !llvm::isASCII(letter) || letter == '\n' || letter == '\t') {
      result += letter;
    } else {
      result += fmt::format("\\{:02X}", static_cast<int>(letter));
    }
  }
  // U+FFFE and U+FFFF are valid UTF-8, but XML has no way to hold them.
  for (const auto &[bytes, name] :
       {std::pair{"\xEF\xBF\xBE", "\\uFFFE"}, {"\xEF\xBF\xBF", "\\uFFFF"}}) {
    result = llvm::join(llvm::to_vector(llvm::split(result, bytes)), name);
  }
  return result;
}

} // namespace lockstep::fuzz
