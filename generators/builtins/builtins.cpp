#include "generators/builtins/builtins.h"

#include "generators/values/input_rows.h"
#include "generators/values/patterns.h"
#include "generators/values/random.h"
#include "generators/values/value_pool.h"
#include "oracle/case/field.h"

#include <fmt/format.h>

#include <utility>

namespace lockstep::generators {
namespace {

bool isConstant(const BuiltinCall &call, size_t operand) {
  return operand < call.constants.size() && call.constants[operand];
}

Result<FunctionId> addFunction(Module &module, const BuiltinCall &call, std::string name) {
  const std::vector<Type> &types = call.form.operands;
  Signature signature{.results = {call.form.result}};
  for (size_t index = 0; index < types.size(); ++index) {
    if (!isConstant(call, index)) {
      signature.params.emplace_back(types[index]);
    }
  }
  Builder builder(module, module.addFunction(std::move(name), signature),
                  BuilderOptions::verbatim());
  std::vector<Value> operands;
  operands.reserve(types.size());
  unsigned parameter = 0;
  for (size_t index = 0; index < types.size(); ++index) {
    operands.push_back(isConstant(call, index)
                           ? builder.constant(types[index], call.constants[index]->lanes)
                           : builder.argument(parameter++));
  }
  builder.ret(call.builtin->lower({builder, call.form.result, operands, call.immediate}));
  const Result<void> built = builder.finish();
  return built ? Result<FunctionId>(builder.function()) : std::unexpected(built.error());
}

/// Nothing if no lane is specified.
std::optional<oracle::Pattern> meaningOf(const BuiltinCall &call,
                                         std::span<const oracle::Datum> arguments) {
  std::vector<oracle::Datum> operands;
  operands.reserve(call.form.operands.size());
  size_t parameter = 0;
  for (size_t index = 0; index < call.form.operands.size(); ++index) {
    operands.push_back(isConstant(call, index) ? *call.constants[index] : arguments[parameter++]);
  }
  const Type element = call.form.result.element();
  std::vector<oracle::Field> lanes(call.form.result.lanes(), {.type = element});
  bool specified = false;
  for (unsigned lane = 0; lane < lanes.size(); ++lane) {
    const builtins::Meaning meaning =
        call.builtin->define({call.form.result, operands, call.immediate, lane});
    specified = specified || meaning;
    if (meaning && element.isFloat() && ir::isNanBits(element, *meaning)) {
      lanes[lane].anyNan = true;
    } else if (meaning) {
      lanes[lane].compared = ir::lowMask(element.bits());
      lanes[lane].bits = *meaning & lanes[lane].compared;
    }
  }
  oracle::Pattern pattern;
  oracle::appendValue(pattern, lanes);
  return specified ? std::optional(pattern) : std::nullopt;
}

BuiltinCall drawCall(Random &random) {
  const std::span<const builtins::Builtin> all = builtins::allBuiltins();
  const builtins::Builtin &builtin = all[random.below(all.size())];
  BuiltinCall call{&builtin, random.pick(builtin.forms), random.below(builtin.immediates)};
  const size_t count = call.form.operands.size();
  const size_t opaque = random.below(count);
  call.constants.resize(count);
  for (size_t index = 0; index < count; ++index) {
    const Type type = call.form.operands[index];
    if (index != opaque && random.oneIn(3)) {
      call.constants[index] = {
          type, drawLanes(random, type, [&] { return specialPattern(random, type); })};
    }
  }
  return call;
}

} // namespace

void addBuiltinCall(Candidate &candidate, Random &random, const BuiltinCall &call,
                    std::string name) {
  oracle::Case &subject = candidate.subject;
  const Result<FunctionId> function = addFunction(subject.module, call, std::move(name));
  if (!function) {
    candidate.fault = function.error().message;
    subject.calls.clear();
  }
  if (!candidate.fault.empty()) {
    return;
  }
  oracle::Reference reference(subject.module, kGeneratedLimits);
  for (oracle::Call &row : inputRows(random, subject.module, reference, {.function = *function})) {
    if (std::optional<oracle::Pattern> results = meaningOf(call, row.arguments)) {
      row.stated = {.results = std::move(results)};
      candidate.anchors.push_back(static_cast<uint32_t>(subject.calls.size()));
      subject.calls.push_back(std::move(row));
    }
  }
}

Candidate makeBuiltinsCase(Random &random, const Profile & /*profile*/) {
  Candidate candidate;
  for (unsigned left = random.between(2, 4); left > 0; --left) {
    const BuiltinCall call = drawCall(random);
    addBuiltinCall(candidate, random, call, fmt::format("{}.{}", call.builtin->name, left));
  }
  return candidate;
}

} // namespace lockstep::generators
