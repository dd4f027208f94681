#include "oracle/tests/support/reference_runs.h"

#include "oracle/case/case_file.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace lockstep::oracle {

std::string referenceAnswer(std::string_view text, const ReferenceLimits &limits) {
  const Result<Case> subject = parseCase(text);
  if (!subject) {
    return fmt::format("line {}: {}", subject.error().line, subject.error().message);
  }
  const Call &call = subject->calls.front();
  const auto expectation = Reference(subject->module, limits).run(call);
  if (!expectation) {
    const bool isLimit = expectation.error().kind == Rejection::Kind::LimitExceeded;
    return (isLimit ? "limit: " : "undefined: ") + expectation.error().message;
  }
  const std::string stated =
      formatExpectation(subject->module, resultTypes(subject->module, call.function), *expectation);
  llvm::StringRef answer = stated;
  answer.consume_front("== ");
  answer.consume_back(", nothing else");
  return answer.str();
}

std::string referenceValue(std::string_view type, std::string_view instructions,
                           std::string_view rest) {
  const std::string text = fmt::format("{0}\ndefine {1} @main() {{\nentry:\n{2}\nret {1} %r\n}}\n",
                                       rest, type, instructions);
  Module declarations;
  for (const HostFunction &function : hostFunctions()) {
    if (text.contains(fmt::format("@{}", function.name))) {
      declareHostFunction(declarations, function.name);
    }
  }
  return referenceAnswer(text + toString(declarations));
}

} // namespace lockstep::oracle
