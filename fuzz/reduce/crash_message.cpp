#include "fuzz/reduce/crash_message.h"

#include "oracle/engine/crash_words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <utility>

namespace lockstep::fuzz {
namespace {

using llvm::StringRef;

constexpr size_t kLongestMessage = 300;
constexpr size_t kMostFrames = 3;

struct Rewrite {
  llvm::Regex pattern;
  llvm::StringRef replacement;
};

/// No replacement may match its own pattern.
const auto &rewrites() {
  static const auto table = std::to_array<Rewrite>({
      {llvm::Regex("\\(?[Ii]n function:? [^ :,]+\\)?"), ""},
      {llvm::Regex("[^ '\"(]*/"), ""},
      {llvm::Regex("[%@$](\"[^\"]*\"|[-A-Za-z0-9_.]+)(:[A-Za-z0-9_]+)?"), "_"},
      {llvm::Regex("<[0-9]+ x [a-z0-9]+>"), "T"},
      {llvm::Regex("[[:<:]]((v[0-9]+)?[ifsp][0-9]+|half|float|double|ptr)[[:>:]]"), "T"},
      {llvm::Regex("-?(0x[0-9A-Fa-f]+|[0-9]+)"), "N"},
      {llvm::Regex(" (nuw|nsw|exact|disjoint|nneg|samesign|inbounds)[[:>:]]"), ""},
      // What follows the op in a dumped instruction is its operands.
      {llvm::Regex("( = [A-Za-z_.:]+)[ <].*"), "\\1"},
      {llvm::Regex("[ \t][ \t]+"), " "},
  });
  return table;
}

/// Without the tool's name and how it ended, which differ between builds of one compiler.
std::string withoutEnding(StringRef line) {
  static const llvm::Regex ending("^([^ :]+: )?(SIG[A-Z]+|signal [0-9]+|exit status [0-9]+):? *");
  return ending.sub("", line);
}

/// The first line, unless only a later one tells of a crash. A line that ends in a colon goes on in
/// the next.
std::string tellingLine(StringRef log) {
  const std::string whole = withoutEnding(log.trim());
  const auto lines = llvm::to_vector(llvm::split(whole, '\n'));
  const auto *found = llvm::find_if(lines, oracle::tellsOfCrash);
  const StringRef line = (found == lines.end() ? lines.front() : *found).trim();
  if (!line.ends_with(":")) {
    return line.str();
  }
  // A command's headline is repeated in the log that follows it.
  const StringRef rest = StringRef(whole).substr(whole.rfind(line) + line.size());
  return (line + " " + rest.ltrim().split('\n').first).str();
}

/// Places in the case itself do not count: they are in `case.*`, or in C with a column.
std::vector<std::string> placesIn(StringRef text) {
  static const llvm::Regex place("([A-Za-z0-9_-]+\\.(rs|c|cc|cpp|cxx|h|hpp|def|inc|go|zig|ml|hs|py|"
                                 "java|js|ts|swift|d))(:|\"?, line )([0-9]+)(:[0-9])?");
  std::vector<std::string> places;
  llvm::SmallVector<StringRef> parts;
  while (places.size() < kMostFrames && place.match(text, &parts)) {
    const auto [file, extension, number] = std::tuple(parts[1], parts[2], parts[4]);
    const bool isInCase = file.starts_with("case.") || (extension == "c" && !parts.back().empty());
    if (std::string name = (file + ":" + number).str();
        !isInCase && !llvm::is_contained(places, name)) {
      places.push_back(std::move(name));
    }
    text = text.substr(parts.front().end() - text.begin());
  }
  return places;
}

} // namespace

std::string crashMessage(const oracle::Disagreement &disagreement) {
  if (disagreement.kind != oracle::FindingKind::CompilerCrash) {
    return {};
  }
  std::string text = tellingLine(disagreement.got).substr(0, kLongestMessage);
  for (const Rewrite &rewrite : rewrites()) {
    while (rewrite.pattern.match(text)) {
      text = rewrite.pattern.sub(rewrite.replacement, text);
    }
  }
  return StringRef(text).trim(" \t\r:").str();
}

std::string crashWords(const oracle::Disagreement &disagreement) {
  static const llvm::Regex mere("Running pass|PLEASE submit a bug report");
  // It differs from one run to the next.
  static const llvm::Regex address("0x[0-9a-f]{8,}:? ?");
  std::string words =
      disagreement.kind == oracle::FindingKind::CompilerCrash ? tellingLine(disagreement.got) : "";
  while (address.match(words)) {
    words = address.sub("", words);
  }
  return mere.match(words) ? "" : words;
}

std::string crashPlace(const oracle::Disagreement &disagreement) {
  if (disagreement.kind != oracle::FindingKind::CompilerCrash) {
    return {};
  }
  const std::string line = tellingLine(disagreement.got);
  // A compiler that misnames a symbol does so whatever the function computes.
  if (line.contains("undefined symbol") || line.contains("undefined reference to")) {
    return "the link";
  }
  const std::vector<std::string> stated = placesIn(line);
  return llvm::join(stated.empty() ? placesIn(disagreement.got) : stated, ", ");
}

bool leavesBrokenModule(const oracle::Disagreement &disagreement) {
  return disagreement.kind == oracle::FindingKind::CompilerCrash &&
         disagreement.got.contains("Broken module found");
}

bool failsAlike(const oracle::Disagreement &one, const oracle::Disagreement &other) {
  // Later passes carry broken IR along, and the verifier then complains of something else.
  return (leavesBrokenModule(one) && leavesBrokenModule(other)) ||
         (one.kind == other.kind && crashMessage(one) == crashMessage(other) &&
          crashPlace(one) == crashPlace(other));
}

} // namespace lockstep::fuzz
