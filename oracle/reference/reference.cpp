#include "oracle/reference/reference.h"

#include "oracle/reference/interpreter.h"
#include "oracle/reference/llvm/shown_lanes.h"
#include "oracle/reference/program/lir_program.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// Whether the call is one that a user made for its result, or states some of it.
bool asksForResult(const Call &call) {
  if (!call.stated) {
    return call.line != 0;
  }
  const std::optional<Pattern> &results = call.stated->results;
  return results && (!results->nans.empty() || !results->pointers.empty() ||
                     std::ranges::count(results->compared, 0) == 0);
}

} // namespace

llvm::Constant *constantOf(llvm::Type *type, std::span<const Lane> lanes) {
  return takeConstant(type, lanes);
}

Reference::Reference(const Module &module, ReferenceLimits limits)
    : interpreter_(std::make_unique<Interpreter>(
          [&module](const Decoding &decoding) { return makeLirProgram(module, decoding); },
          Decoding{}, limits)) {}

Reference::Reference(const Case &subject, ReferenceLimits limits, OppositeZeros zeros,
                     uint32_t vscale)
    : interpreter_(
          std::make_unique<Interpreter>(programOf(subject),
                                        Decoding{.ordersZeros = zeros == OppositeZeros::Ordered,
                                                 .vscale = vscale != 0 ? vscale : kVscale},
                                        limits)),
      isLlvm_(subject.llvm != nullptr) {}

Reference::Reference(Reference &&other) noexcept = default;
Reference &Reference::operator=(Reference &&other) noexcept = default;
Reference::~Reference() = default;

void Reference::checkResult(const Call &call, std::expected<Expectation, Rejection> &outcome) {
  if (outcome && (!isLlvm_ || asksForResult(call))) {
    if (std::optional<Rejection> rejection = interpreter_->executor()->findUncomparedResult()) {
      outcome = std::unexpected(*std::move(rejection));
    }
  }
}

std::expected<Expectation, Rejection> Reference::run(const Call &call) {
  auto outcome = interpreter_->run(call);
  checkResult(call, outcome);
  return outcome;
}

std::expected<Expectation, Rejection> Reference::run(const Call &call, const Observer &observer) {
  auto outcome = interpreter_->run(call, isLlvm_ ? Observer() : observer);
  checkResult(call, outcome);
  return outcome;
}

std::expected<Expectation, Rejection> Reference::run(const Call &call,
                                                     const LlvmObserver &observer) {
  auto outcome = interpreter_->run(call, observer);
  checkResult(call, outcome);
  return outcome;
}

uint64_t Reference::steps() const {
  const Executor *executor = interpreter_->executor();
  return executor == nullptr ? 0 : executor->world().steps;
}

} // namespace lockstep::oracle
