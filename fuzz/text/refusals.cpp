#include "fuzz/text/refusals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::fuzz {
namespace {

constexpr size_t kMostCauses = 64;

bool isInWord(char c) { return llvm::isAlnum(c) || llvm::StringRef("_.%@$").contains(c); }

/// A number, a value or a generated symbol, but no type such as `i128`.
bool variesWithCase(llvm::StringRef word) {
  const bool isNumbered =
      word.size() > 1 && word.front() == 'v' && llvm::all_of(word.drop_front(), llvm::isDigit);
  return llvm::isDigit(word.front()) || llvm::StringRef("%@$").contains(word.front()) ||
         word.starts_with("lockstep_") || isNumbered;
}

} // namespace

std::string causeOf(std::string_view refusal) {
  std::string cause;
  for (llvm::StringRef rest = llvm::StringRef(refusal).split('\n').first; !rest.empty();) {
    const llvm::StringRef word = rest.take_while(isInWord);
    const llvm::StringRef piece = word.empty() ? rest.take_front() : word;
    cause += !word.empty() && variesWithCase(word) ? "_" : piece;
    rest = rest.drop_front(piece.size());
  }
  return cause;
}

void countRefusal(std::map<std::string, uint64_t> &counts, std::string_view refusal,
                  uint64_t times) {
  std::string line(refusal.substr(0, refusal.find('\n')));
  if (!counts.contains(line)) {
    const std::string cause = causeOf(line);
    const auto same =
        llvm::find_if(counts, [&](const auto &entry) { return causeOf(entry.first) == cause; });
    if (same != counts.end()) {
      line = same->first;
    } else if (counts.size() >= kMostCauses) {
      line = "for rarer causes";
    }
  }
  counts[line] += times;
}

} // namespace lockstep::fuzz
