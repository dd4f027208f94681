#include "fuzz/tests/support/local_prober.h"

#include "generators/edit/walk.h"
#include "oracle/case/case_file.h"
#include "oracle/tests/support/faulty_engines.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace lockstep::fuzz {

using Status = oracle::Probe::Status;

LocalProber::LocalProber(Fault fault)
    : fault_(std::move(fault)), registry_(oracle::faultyRegistry()) {}

oracle::Engine *LocalProber::engine(const std::string &spec) {
  std::unique_ptr<oracle::Engine> &engine = engines_[spec];
  if (!engine) {
    engine = registry_.create(spec).value_or(nullptr);
  }
  return engine.get();
}

oracle::Probe LocalProber::probe(const oracle::Case &subject, const std::string &engine,
                                 const oracle::ProbeOptions &options) {
  ++probes_;
  if (const Result<void> valid = verify(subject.module); !valid) {
    throw std::logic_error("probed an invalid case: " + valid.error().message);
  }
  const auto answers = oracle::answer(subject, options.limits);
  if (!answers) {
    return {.status = Status::Rejected, .reason = answers.error().rejection.message};
  }
  oracle::Case seen = subject;
  for (const auto [function, instruction] : generators::instructionsOf(seen.module)) {
    ir::Body &body = seen.module.body(function);
    if (auto failure = fault_ ? fault_(body, instruction, options) : std::nullopt) {
      failure->engine = engine;
      return {.status = Status::Failed, .disagreement = *failure};
    }
  }
  const std::array engines = {this->engine(engine)};
  if (engines.front() == nullptr) {
    return {.status = Status::Unsupported, .reason = "no such engine"};
  }
  oracle::Probe probe;
  const auto onStep = [&](std::string_view step) { probe.steps.emplace_back(step); };
  const oracle::EngineVerdict verdict =
      oracle::check(seen, *answers, engines, {options.stepLimit, onStep}).engines.front();
  if (verdict.unsupported) {
    probe.status = Status::Unsupported;
    probe.reason = *verdict.unsupported;
  } else if (!verdict.disagreements.empty()) {
    probe.status = Status::Failed;
    probe.disagreement = verdict.disagreements.front();
  }
  return probe;
}

LocalProber::Fault confusing(Op op, Op with, std::function<bool(const ir::Body &, Value)> applies) {
  return [=, applies = std::move(applies)](ir::Body &body, Value instruction,
                                           const oracle::ProbeOptions &) {
    if (body.op(instruction) == op && applies(body, instruction)) {
      body.setOp(instruction, with);
      body.setDetails(instruction, {});
    }
    return std::nullopt;
  };
}

oracle::Case caseFrom(std::string_view text) {
  Result<oracle::Case> parsed = oracle::parseCase(text);
  if (!parsed) {
    throw std::invalid_argument(
        fmt::format("line {}: {}", parsed.error().line, parsed.error().message));
  }
  return std::move(*parsed);
}

} // namespace lockstep::fuzz
