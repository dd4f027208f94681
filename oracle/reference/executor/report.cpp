// What the executor tells of a run: its results, or why it has none.

#include "backend/ir/bits.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/memory/pattern.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

std::string causeOf(const Fault &fault, const Memory &memory) {
  if (fault.kind == Fault::Kind::Poison) {
    return fmt::format("{} is poison, from {}", fault.text, describe(fault.doubt));
  }
  if (fault.kind == Fault::Kind::Unspecified) {
    return fmt::format("{} is unspecified: it depends on {}", fault.text, describe(fault.doubt));
  }
  if (fault.kind == Fault::Kind::Unsupported) {
    return fmt::format("the reference does not support {}", fault.text);
  }
  if (fault.object != 0) {
    return fmt::format("{} (offset {} of {})", fault.text,
                       static_cast<int64_t>(ir::asSigned(fault.offset, memory.model().addressBits)),
                       memory.describe(fault.object));
  }
  return std::string(fault.text);
}

Rejection::Kind rejectionKindOf(Fault::Kind kind) {
  if (kind == Fault::Kind::Limit || kind == Fault::Kind::Endless) {
    return Rejection::Kind::LimitExceeded;
  }
  return kind == Fault::Kind::Unsupported ? Rejection::Kind::Unsupported
                                          : Rejection::Kind::Undefined;
}

bool isCompared(const Lane &lane, Type type, const Memory &memory) {
  if (lane.object != 0) {
    return type.bits() == kPointerBits && memory.addressIn(lane);
  }
  return !lane.poison && lane.unspecified != ir::lowMask(type.bits());
}

} // namespace

Rejection Executor::explain(const Fault &fault) const {
  const Memory &memory = world_.memory;
  Rejection rejection{.kind = rejectionKindOf(fault.kind),
                      .endless = fault.kind == Fault::Kind::Endless};
  std::string cause = causeOf(fault, memory);
  if (rejection.kind == Rejection::Kind::Undefined && thread_->watches.isSpeculating()) {
    cause += ", in a function that is speculatable";
    // No pass adds that attribute, so it is the source that has broken its promise.
    rejection.kind = chooses() ? Rejection::Kind::Unsupported : rejection.kind;
  }
  if (const Symbol *symbol = memory.symbolAt(fault.object); fault.size != 0 && symbol != nullptr) {
    const ir::SignedBits offset = ir::asSigned(fault.offset, memory.model().addressBits);
    rejection.outside = {symbol->id.global, static_cast<int64_t>(offset), fault.size};
    rejection.outside = symbol->id.global ? rejection.outside : std::nullopt;
  }
  if (current_ == nullptr) {
    rejection.message = fmt::format("on entry to @{}: {}", routine_->name, cause);
    return rejection;
  }
  rejection.message = fmt::format("`{}` in @{}: {}", program_->label(*routine_, current_->site),
                                  routine_->name, cause);
  rejection.line = program_->line(*routine_, current_->site);
  return rejection;
}

void Executor::appendResults(Pattern &pattern, const Thread &thread) const {
  oracle::appendResults(pattern, program_->outline().signature(thread.function).results,
                        thread.results.data(), world_.memory);
}

std::optional<Rejection> Executor::findUncomparedResult(const Thread &thread) {
  const Lane *lanes = thread.results.data();
  for (const Param &param : program_->outline().signature(thread.function).results) {
    const Type type = param.type;
    if (std::none_of(lanes, lanes + type.lanes(),
                     [&](const Lane &lane) { return isCompared(lane, type, memory()); })) {
      // The thread of a race that ran last may be gone.
      thread_ = &alone_;
      current_ = thread.last;
      routine_ = thread.lastRoutine;
      return explain(inexact("the result", *lanes).error());
    }
    lanes += type.lanes();
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
