#include "fuzz/finding/finding.h"

#include "backend/ir/body.h"
#include "fuzz/finding/files.h"
#include "oracle/case/case_file.h"
#include "oracle/engine/shell_word.h"

#include <fmt/format.h>

namespace lockstep::fuzz {

uint32_t Finding::instructions() const { return ir::instructionCount(subject.module); }

std::string Finding::failingCall() const {
  if (!disagreement.call || *disagreement.call >= subject.calls.size()) {
    return {};
  }
  return oracle::formatCall(subject.module, subject.calls[*disagreement.call]);
}

std::string Finding::title() const {
  const std::string culprit = blame.culprit.empty() ? "" : fmt::format(" ({})", blame.culprit);
  return fmt::format("{} in {}{}: {}", oracle::nameOf(disagreement.kind), disagreement.engine,
                     culprit, signature.summary());
}

std::string Finding::command() const {
  const bool namesEngine = disagreement.engine != oracle::kReferenceName;
  return fmt::format("lockstep run {}{}", kCaseFile,
                     namesEngine ? " -e " + oracle::shellWord(disagreement.engine) : "");
}

std::string idFor(const BugSignature &signature) {
  return fmt::format("{}-{}", oracle::nameOf(signature.kind), shortHash(signature.key()));
}

} // namespace lockstep::fuzz
