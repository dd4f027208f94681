#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::codegen::legalizer {
namespace {

/// The values that `passedPartsOf` describes.
ValueList toPassedParts(Rewriter &out, Value x, Extension extension) {
  const Type type = out.type(x);
  const Parts parts = passedPartsOf(type);
  if (type.isVector() && type.lanes() == 1) {
    return toPassedParts(out, lane(out, x, 0), extension);
  }
  ValueList passed;
  if (parts.type.isVector()) {
    const Value lanes = out.bitcast(x, type.withElement(parts.type.element()));
    for (unsigned index = 0; index < parts.count; ++index) {
      passed.push(subvector(out, lanes, index * parts.type.lanes(), parts.type));
    }
  } else if (type.isVector()) {
    passed = toWords(out, x);
  } else if (parts.count == 2) {
    passed = toWords(out, out.resize(x, kI128, extension));
  } else if (type == kF16) {
    passed.push(out.bitcast(out.cast(Op::ZExt, out.asInteger(x), kI32), kF32));
  } else {
    passed.push(out.resize(x, parts.type, extension));
  }
  return passed;
}

Value fromPassedParts(Rewriter &out, Type type, std::span<const Value> passed) {
  if (isLegal(type)) {
    return passed.front();
  }
  if (type.isVector() && type.lanes() == 1) {
    return gather(out, type, std::array{fromPassedParts(out, type.element(), passed)});
  }
  if (fillsRegisters(type)) {
    return out.compose(type, passed);
  }
  const Type partType = out.type(passed.front());
  if (partType.isVector()) {
    ValueList lanes;
    for (unsigned index = 0; index < type.lanes(); ++index) {
      const Value bits = lane(out, passed[index / partType.lanes()], index % partType.lanes());
      lanes.push(out.bitcast(bits, type.element()));
    }
    return gather(out, type, lanes);
  }
  if (type.isVector() || passed.size() == 2) {
    return fromWords(out, type, passed);
  }
  return out.bitcast(out.cast(Op::Trunc, out.asInteger(passed.front()), integersLike(type)), type);
}

/// Where result `index` lies when results go to memory. One past the last gives their size.
unsigned resultOffset(const Signature &signature, size_t index) {
  uint64_t offset = 0;
  for (const Param &result : std::span(signature.results).first(index)) {
    offset += ir::alignUp(result.type.storeSize(), kRegisterBytes);
  }
  return static_cast<unsigned>(offset);
}

Value ownResultMemory(Rewriter &out) { return out.body().argument(0, kPtr); }

/// Fills the rewriter's operand buffer with the operands of the legal call.
void arrangeOperands(Rewriter &out, const Convention &convention, Value callee, Value resultMemory,
                     std::span<const Value> arguments) {
  std::vector<Value> &operands = out.operandBuffer();
  operands.assign(1 + convention.legalParamCount, out.body().leaf(Op::Undef, kI64));
  operands[0] = callee;
  if (resultMemory) {
    operands[1] = resultMemory;
  }

  const std::vector<Param> &params = convention.original.params;
  auto place = convention.places.begin();
  for (size_t index = 0; index < params.size(); ++index) {
    const ValueList parts = toPassedParts(out, arguments[index], params[index].extension);
    for (const Value part : std::span<const Value>(parts)) {
      operands[1 + *place++] = part;
    }
  }

  std::optional<uint32_t> spare = convention.spareRegister;
  for (const Value extra : arguments.subspan(params.size())) {
    if (!spare || out.type(extra).isFloat()) {
      operands.push_back(extra);
      continue;
    }
    operands[1 + *spare] = out.type(extra).isPointer() ? out.cast(Op::PtrToInt, extra, kI64)
                                                       : out.cast(Op::ZExt, extra, kI64);
    spare.reset();
  }
}

Results receiveResults(Rewriter &out, const Signature &signature, Value resultMemory,
                       std::span<const Value> passed) {
  std::array<Value, 2> results;
  for (size_t index = 0; index < signature.results.size(); ++index) {
    const Type type = signature.results[index].type;
    if (resultMemory) {
      results[index] = out.load(type, resultMemory, resultOffset(signature, index), kScratchAccess);
      continue;
    }
    const unsigned count = passedPartsOf(type).count;
    results[index] = fromPassedParts(out, type, passed.first(count));
    passed = passed.subspan(count);
  }
  return {results[0], results[1]};
}

ir::ResultTypes resultTypesOf(const Signature &signature) {
  const std::vector<Param> &results = signature.results;
  return {results.empty() ? kVoid : results[0].type, results.size() < 2 ? kVoid : results[1].type};
}

} // namespace

std::vector<Value> receiveArguments(Rewriter &out) {
  const Convention &convention = out.ownConvention();
  std::vector<Value> arguments;
  auto place = convention.places.begin();
  for (const Param &param : convention.original.params) {
    const Parts parts = passedPartsOf(param.type);
    ValueList passed;
    while (passed.size() < parts.count) {
      passed.push(out.body().argument(*place++, parts.type));
    }
    arguments.push_back(fromPassedParts(out, param.type, passed));
  }
  return arguments;
}

Results lowerCall(Rewriter &out, Value callee, std::span<const Value> arguments, Details details) {
  const Convention &convention = out.context().convention(SignatureId{details.immediate});
  const Signature &signature = convention.original;
  const bool mustBeTail = details.tail == TailKind::Must;
  Value resultMemory;
  if (convention.returnsInMemory && mustBeTail) {
    resultMemory = ownResultMemory(out);
  } else if (convention.returnsInMemory) {
    resultMemory = out.scratch(resultOffset(signature, signature.results.size()));
    details.tail = TailKind::None;
  }
  arrangeOperands(out, convention, callee, resultMemory, arguments);

  details.immediate = convention.legal.index;
  const Signature &legal = out.context().module().signature(convention.legal);
  const Value call = out.place(Op::Call, resultTypesOf(legal), out.operandBuffer(), details);
  const std::array both{call, out.body().second(call)};
  const auto passed = std::span(both).first(legal.results.size());
  if (mustBeTail) {
    out.place(Op::Ret, {}, passed);
    return {};
  }
  return receiveResults(out, signature, resultMemory, passed);
}

void lowerReturn(Rewriter &out, std::span<const Value> results) {
  const Convention &convention = out.ownConvention();
  const Signature &signature = convention.original;
  ValueList passed;
  for (size_t index = 0; index < results.size(); ++index) {
    if (convention.returnsInMemory) {
      const unsigned offset = resultOffset(signature, index);
      out.store(results[index], ownResultMemory(out), offset, {.alignment = kWordBytes});
      continue;
    }
    const ValueList parts = toPassedParts(out, results[index], signature.results[index].extension);
    for (const Value part : std::span<const Value>(parts)) {
      passed.push(part);
    }
  }
  if (convention.returnsInMemory) {
    passed.push(ownResultMemory(out));
  }
  out.place(Op::Ret, {}, passed);
}

Results callHelper(Rewriter &out, Helper helper, ir::ResultTypes types,
                   std::initializer_list<Value> arguments) {
  Context &context = out.context();
  Context::Declaration &declaration = context.declaration(helper);
  if (!declaration.function) {
    Signature signature;
    for (const Type type : {types.first, types.second}) {
      if (!type.isVoid()) {
        signature.results.emplace_back(type);
      }
    }
    for (const Value argument : arguments) {
      signature.params.emplace_back(out.type(argument));
    }
    declaration.signature = context.module().addSignature(signature);
    declaration.function = context.module().addFunction(
        {.name = std::string(nameOf(helper)),
         .signature = context.convention(declaration.signature).legal});
  }
  const Value callee = out.body().leaf(Op::FunctionAddress, kPtr, declaration.function.index);
  return lowerCall(out, callee, arguments, {.immediate = declaration.signature.index});
}

} // namespace lockstep::codegen::legalizer
