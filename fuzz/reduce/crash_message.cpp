#include "fuzz/reduce/crash_message.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <utility>

namespace lockstep::fuzz {
namespace {

constexpr size_t kLongestMessage = 300;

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

bool isBareSignal(llvm::StringRef message) {
  static const llvm::Regex signal("^([A-Za-z_.-]+:? ){0,5}(SIG[A-Z]+|signal N|status N)[^:]*$");
  return signal.match(message);
}

} // namespace

std::string crashMessage(const oracle::Disagreement &disagreement) {
  if (disagreement.kind != oracle::FindingKind::CompilerCrash) {
    return {};
  }
  const llvm::StringRef line = llvm::StringRef(disagreement.got).trim().split('\n').first;
  std::string text = line.take_front(kLongestMessage).str();
  for (const Rewrite &rewrite : rewrites()) {
    while (rewrite.pattern.match(text)) {
      text = rewrite.pattern.sub(rewrite.replacement, text);
    }
  }
  const llvm::StringRef message = llvm::StringRef(text).trim(" \t\r:");
  return isBareSignal(message) ? std::string() : message.str();
}

bool failsAlike(const oracle::Disagreement &one, const oracle::Disagreement &other) {
  return one.kind == other.kind && crashMessage(one) == crashMessage(other);
}

} // namespace lockstep::fuzz
