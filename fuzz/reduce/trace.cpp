#include "fuzz/reduce/trace.h"

#include <array>
#include <tuple>

namespace lockstep::fuzz {
namespace {

void copyAtEntry(ir::Body &body, Value leaf) {
  const Value copy = body.create(Op::Copy, {body.type(leaf)}, std::array{leaf});
  body.insert(body.entry(), body.first(body.entry()), copy);
}

/// The reference reports only instructions, so this adds a `copy` of each argument, and one of each
/// symbol's address, by which its objects get their names. Old values keep their ids.
Module exposeLeaves(Module module, std::span<const oracle::Call> calls) {
  for (const FunctionId function : ir::functionsOf(module)) {
    ir::Body &body = module.body(function);
    for (const Value value : ir::IdRange<Value>{body.valueCount()}) {
      if (body.op(value) == Op::Argument) {
        copyAtEntry(body, value);
      }
    }
  }
  if (!calls.empty()) {
    ir::Body &body = module.body(calls.front().function);
    for (const GlobalId global : ir::globalsOf(module)) {
      copyAtEntry(body, body.leaf(Op::GlobalAddress, kPtr, global.index));
    }
    for (const FunctionId function : ir::functionsOf(module)) {
      copyAtEntry(body, body.leaf(Op::FunctionAddress, kPtr, function.index));
    }
  }
  return module;
}

} // namespace

Trace::Trace(const Module &module, std::span<const oracle::Call> calls,
             const oracle::ReferenceLimits &limits, const Visitor &visitor)
    : module_(module) {
  for (const FunctionId function : ir::functionsOf(module)) {
    records_.emplace_back(module.body(function).valueCount());
  }
  const Module exposed = exposeLeaves(module, calls);
  const auto observe = [&](FunctionId function, Value value, const oracle::Known &known) {
    const ir::Body &body = exposed.body(function);
    if (value.index < records_[function.index].size()) {
      note({function, value}, known);
      if (visitor && !body.isLeaf(value)) {
        visitor(*this, {function, value});
      }
      return;
    }
    const Value leaf = body.operand(value, 0);
    const uint32_t object = known.lanes.front().object;
    if (body.op(leaf) == Op::Argument) {
      records_[function.index][leaf.index].known = known;
    } else if (body.op(leaf) == Op::GlobalAddress) {
      objects_[object] = {.global = GlobalId{body.immediate(leaf)}};
    } else {
      objects_[object] = {.function = FunctionId{body.immediate(leaf)}};
    }
  };
  oracle::Reference reference(exposed, limits);
  for (const oracle::Call &call : calls) {
    branch_ = {};
    // A call that is cut short has still shown its values up to there.
    std::ignore = reference.run(call, observe);
  }
}

void Trace::note(Site site, const oracle::Known &known) {
  const ir::Body &body = module_.body(site.function);
  Record &noted = records_[site.function.index][site.value.index];
  if (!noted.known && !body.isLeaf(site.value)) {
    order_.push_back(site);
  }
  noted.known = known;
  // A call is reported when it returns, so what runs first in a callee tells nothing yet.
  if (branch_.value && branch_.function == site.function) {
    records_[site.function.index][branch_.value.index].taken =
        body.blockOf(body.definition(site.value));
    branch_ = {};
  }
  if (body.op(site.value) != Op::Phi && !body.targets(site.value).empty()) {
    branch_ = site;
  }
}

std::optional<oracle::Datum> Trace::datum(Site value) const {
  const ir::Body &body = module_.body(value.function);
  const Type type = body.type(value.value);
  const Op op = body.op(value.value);
  if (op == Op::FunctionAddress || op == Op::BlockAddress) {
    return std::nullopt;
  }
  oracle::Datum datum{type, std::vector<Bits>(type.lanes())};
  if (op == Op::Constant) {
    datum.lanes.assign(body.lanes(value.value).begin(), body.lanes(value.value).end());
  } else if (op == Op::GlobalAddress) {
    datum.base = GlobalId{body.immediate(value.value)};
  } else if (const auto &known = record(value).known; known && !known->lanes.empty()) {
    // A musttail call has no lanes: its frame is gone before there is a result.
    for (size_t lane = 0; lane < known->lanes.size(); ++lane) {
      datum.lanes[lane] = known->lanes[lane].bits;
    }
    const uint32_t object = known->lanes.front().object;
    if (type.isPointer() && object != 0) {
      const auto found = objects_.find(object);
      if (found == objects_.end() || !found->second.global) {
        return std::nullopt;
      }
      datum.base = found->second.global;
    }
  }
  if (type.isPointer() && !datum.base && datum.lanes.front() != 0) {
    return std::nullopt;
  }
  return datum;
}

FunctionId Trace::pointee(Site value) const {
  const ir::Body &body = module_.body(value.function);
  if (body.op(value.value) == Op::FunctionAddress) {
    return FunctionId{body.immediate(value.value)};
  }
  const auto &known = record(value).known;
  if (!known || !known->type.isPointer()) {
    return {};
  }
  const auto found = objects_.find(known->lanes.front().object);
  return found == objects_.end() ? FunctionId{} : found->second.function;
}

} // namespace lockstep::fuzz
