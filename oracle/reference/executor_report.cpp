// What the executor tells of a run: its results, or why it has none.

#include "backend/ir/bits.h"
#include "oracle/reference/executor.h"
#include "oracle/reference/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace lockstep::oracle {
namespace {

std::string causeOf(const Fault &fault, const Memory &memory) {
  if (fault.kind == Fault::Kind::Poison) {
    return fmt::format("{} is poison, from {}", fault.text, describe(fault.doubt));
  }
  if (fault.kind == Fault::Kind::Unspecified) {
    return fmt::format("{} is unspecified: it depends on {}", fault.text, describe(fault.doubt));
  }
  if (fault.object != 0) {
    return fmt::format("{} (offset {} of {})", fault.text, fault.offset,
                       memory.describe(fault.object));
  }
  return std::string(fault.text);
}

std::string labelOf(const Module &module, const Instruction &instruction) {
  const ir::Body &body = module.body(instruction.function);
  const Value value = instruction.value;
  std::string label(ir::nameOf(body.op(value)));
  if (!body.name(value).empty()) {
    label = fmt::format("%{} = {}", body.name(value), label);
  }
  if (body.op(value) == Op::Call && body.op(body.operand(value, 0)) == Op::FunctionAddress) {
    label += " @" + module.function({body.immediate(body.operand(value, 0))}).name;
  }
  return label;
}

bool isCompared(const Lane &lane, Type type, const Memory &memory) {
  if (lane.object != 0) {
    return type.bits() == kPointerBits && memory.symbolOf(lane) &&
           Cell::holdsOffset(static_cast<int64_t>(lane.bits));
  }
  return !lane.poison && lane.unspecified != ir::lowMask(type.bits());
}

} // namespace

Rejection Executor::explain(const Fault &fault) const {
  Rejection rejection{.kind = fault.kind == Fault::Kind::Limit ? Rejection::Kind::LimitExceeded
                                                               : Rejection::Kind::Undefined};
  const std::string cause = causeOf(fault, world_.memory);
  if (current_ == nullptr) {
    rejection.message =
        fmt::format("on entry to @{}: {}", module_.function(routine_->function).name, cause);
    return rejection;
  }
  rejection.message = fmt::format("`{}` in @{}: {}", labelOf(module_, *current_),
                                  module_.function(current_->function).name, cause);
  rejection.line = module_.body(current_->function).line(current_->value);
  return rejection;
}

std::expected<void, Rejection> Executor::appendResults(Pattern &pattern, const Thread &thread) {
  current_ = thread.last;
  resultCells_.clear();
  const Lane *lanes = thread.results.data();
  for (const Param &param : module_.signature(current_->function).results) {
    const Type type = param.type;
    if (std::none_of(lanes, lanes + type.lanes(),
                     [&](const Lane &lane) { return isCompared(lane, type, memory()); })) {
      return std::unexpected(explain(inexact("the result", *lanes).error()));
    }
    const size_t start = resultCells_.size();
    resultCells_.resize(start + ir::unpackedSize(type));
    memory().storeUnpacked(&resultCells_[start], type, lanes);
    lanes += type.lanes();
  }
  appendCells(pattern, resultCells_, memory());
  return {};
}

} // namespace lockstep::oracle
