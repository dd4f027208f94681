#pragma once

#include "generators/values/random.h"
#include "oracle/worker/case_source.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// Passes that have something to work on in the case, CPU features that the host has, and hidden
/// options: see `oracle/case/drawn.h`. An engine takes those that its spec asks for.
std::vector<std::string> drawFlags(const oracle::Case &subject, generators::Random &random);

/// The cases of another source, each with flags drawn for it unless it has its own. They are a pure
/// function of the case.
class DrawingSource final : public oracle::CaseSource {
public:
  /// So many generated cases in a row draw alike, since only those can be compiled together.
  DrawingSource(const CaseSource &source, uint64_t casesAlike)
      : source_(&source), casesAlike_(casesAlike) {}

  std::optional<uint64_t> size() const override { return source_->size(); }
  std::string nameOf(uint64_t position) const override { return source_->nameOf(position); }
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  const CaseSource *source_;
  uint64_t casesAlike_;
};

} // namespace lockstep::fuzz
