#include "oracle/engines/llvm/false_promise.h"

#include "oracle/engines/shared/interpreted_artifact.h"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

using llvm::StringRef;

constexpr size_t kMostPromisesTried = 64;

bool isRight(const Case &subject, std::string_view optimized) {
  Result<ReadModule> read = readLlvm(optimized, Lines::Unknown);
  if (!read) {
    return false;
  }
  const std::unique_ptr<Artifact> artifact = InterpretedArtifact::create(subject, *std::move(read));
  return std::ranges::all_of(subject.calls, [&](const Call &call) {
    return call.stated &&
           artifact->callJudge()->judge(call, *call.stated).kind == CallJudge::Ruling::Kind::Right;
  });
}

/// `before` and `after` are the rest of the promise's line.
std::string patternFor(StringRef before, StringRef promise, StringRef after) {
  static const llvm::Regex opcode("^ *(%[^ ]+ = )?(tail )?([a-z]+)");
  static const llvm::Regex number("^( [a-z]+)* (i[0-9]+|half|float|double|<[^>]+>) ");
  llvm::SmallVector<StringRef> parts;
  const StringRef op = opcode.match(before, &parts) ? parts.back() : "";
  // Metadata is numbered anew each time.
  const StringRef word = promise.ltrim(", ").split(" !").first;
  std::string pattern = fmt::format("{}.* {}", op.str(), llvm::Regex::escape(word));
  // Releases choose different types to index by.
  if (op != "getelementptr" && number.match(after, &parts)) {
    pattern += fmt::format("( [a-z]+)* {} ", parts.back().str());
  }
  return pattern;
}

} // namespace

std::optional<std::string> findFalsePromise(const Case &subject, const std::string &optimized) {
  static const llvm::Regex promise(
      " (nuw|nsw|nusw|exact|disjoint|nneg|samesign|inbounds|nnan|ninf|nsz|nonnull|noundef|noalias|"
      "returned)[[:>:]]| (range|nofpclass|dereferenceable)\\([^)]*\\)|, ![a-z_.]+ ![0-9]+");
  const StringRef text = optimized;
  llvm::SmallVector<StringRef> found;
  size_t end = 0;
  for (size_t tried = 0; tried < kMostPromisesTried && promise.match(text.substr(end), &found);
       ++tried) {
    const size_t start = found.front().begin() - text.begin();
    end = start + found.front().size();
    if (isRight(subject, optimized.substr(0, start) + optimized.substr(end))) {
      return patternFor(text.take_front(start).rsplit('\n').second, found.front(),
                        text.substr(end).split('\n').first);
    }
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
