#include "fuzz/triage/lit_test.h"

#include "oracle/case/directives.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::fuzz {
namespace {

using llvm::StringRef;
using OutputLines = std::vector<StringRef>;

constexpr std::string_view kLineBreak = "{{[[:space:]]+}}";

/// FileCheck would take doubled braces and brackets for its own.
std::string literalPattern(StringRef line) {
  std::string pattern;
  for (const char letter : line) {
    const bool isSpecial =
        letter == '{' || letter == '}' || (letter == '[' && pattern.ends_with('['));
    pattern += isSpecial ? fmt::format("{{{{[{}]}}}}", letter) : std::string(1, letter);
  }
  return pattern;
}

OutputLines linesOf(StringRef output) {
  OutputLines lines;
  for (const StringRef line : llvm::split(output, '\n')) {
    if (!line.trim().empty()) {
      lines.push_back(line.trim());
    }
  }
  return lines;
}

/// From the first symbol to the last function, or to the end if they refer to what follows.
OutputLines codeInModule(StringRef output) {
  OutputLines lines = linesOf(output);
  lines.erase(lines.begin(), llvm::find_if(lines, [](StringRef line) {
                return line.starts_with("define") || line.starts_with("@");
              }));
  const auto end = llvm::find(llvm::reverse(lines), "}").base();
  const auto refersOn = [](StringRef line) {
    return (line.starts_with("define") && line.contains(" #")) || line.contains(" !");
  };
  if (std::none_of(lines.begin(), end, refersOn)) {
    lines.erase(end, lines.end());
  }
  return lines;
}

/// From the first label to the end of the last function.
OutputLines codeInAssembly(StringRef output) {
  OutputLines lines = linesOf(output.substr(0, output.rfind("func_end")).rsplit('\n').first);
  lines.erase(lines.begin(),
              llvm::find_if(lines, [](StringRef line) { return line.ends_with(":"); }));
  return lines;
}

std::string checksAgainst(OutputLines wrong) {
  std::string label;
  if (wrong.front().consume_front("define ")) {
    label = "define";
  } else if (wrong.size() > 1 && wrong.front().ends_with(":") && !wrong.front().contains("CPI")) {
    label = literalPattern(wrong.front());
    wrong.erase(wrong.begin());
  }
  return fmt::format("; This is the wrong code. With the fix, check for the right code instead.\n"
                     "{}; CHECK-NOT: {}\n",
                     label.empty() ? "" : "; CHECK-LABEL: " + label + "\n",
                     fmt::join(llvm::map_range(wrong, literalPattern), kLineBreak));
}

} // namespace

std::string litTestFor(const Finding &finding) {
  const Exhibits &exhibits = *finding.exhibits;
  const Witness &witness = *finding.witness;
  const bool isOpt = witness.half == oracle::CompilerHalf::Optimizer;
  Flags flags = exhibits.flags;
  if (!isOpt) {
    flags.emplace_back(kPlainAssemblyFlag);
  }
  const OutputLines wrong =
      isOpt ? codeInModule(exhibits.plainOutput) : codeInAssembly(exhibits.plainOutput);
  const bool compilerFails = witness.disagreement.kind == oracle::FindingKind::CompilerCrash;
  const std::string anyCode = fmt::format("; CHECK: {}\n", isOpt ? "define" : "{{.+}}:");
  return fmt::format("; RUN: {} < %s {} | FileCheck %s\n\n; {}\n\n{}\n{}", isOpt ? "opt" : "llc",
                     fmt::join(llvm::map_range(flags, oracle::shellWord), " "), finding.title,
                     compilerFails || wrong.empty() ? anyCode : checksAgainst(wrong),
                     oracle::withoutDirectives(exhibits.input));
}

} // namespace lockstep::fuzz
