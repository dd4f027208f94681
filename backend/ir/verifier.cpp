#include "backend/ir/verifier.h"

#include "backend/ir/try.h"
#include "backend/ir/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <string_view>
#include <vector>

// The checks on a module's symbols and signatures. Those on a function's body are in
// verify_body.cpp.
namespace lockstep {
namespace {

/// Names that LLVM reads as its own, or that cannot be a symbol there.
bool isReservedName(std::string_view name) {
  return name.empty() || name.starts_with("llvm.") || name.front() == '\1' ||
         name.find('\0') != std::string_view::npos;
}

bool isAlignment(uint16_t alignment) {
  return std::has_single_bit(alignment) && alignment <= ir::kMaxAlignment;
}

Result<void> verifyParam(const Param &param) {
  if (!param.type.isValue()) {
    return fail(fmt::format("a parameter or result cannot be {}", toString(param.type)));
  }
  if (param.extension != Extension::None && !(param.type.isInteger() && param.type.isScalar())) {
    return fail("only a scalar integer can be signext or zeroext");
  }
  if (param.passing == Passing::Direct) {
    if (param.size != 0 || param.alignment != 0) {
      return fail("only byval and sret have a size and an alignment");
    }
    return {};
  }
  if (param.type != kPtr || !isAlignment(param.alignment) || param.size > ir::kMaxSlotSize) {
    return fail("byval and sret need a pointer, a size and an alignment that is a power of two");
  }
  return {};
}

Result<void> verifyGlobal(const Module &module, const Global &global) {
  if (!isAlignment(global.alignment)) {
    return fail(fmt::format("the alignment must be a power of two up to {}", ir::kMaxAlignment));
  }
  if (!global.element.isValue()) {
    return fail(fmt::format("the element type cannot be {}", toString(global.element)));
  }
  if (global.declared && (!global.bytes.empty() || global.linkage != Linkage::External)) {
    return fail("a declared global is external, and has no bytes");
  }
  uint64_t free = 0;
  for (const auto &[position, target] : global.relocations) {
    const bool toGlobal = target.global.index < module.globalCount() && !target.function;
    const bool toFunction = target.function.index < module.functionCount() && !target.global;
    if (!toGlobal && !toFunction) {
      return fail("a relocation needs either a global or a function of this module");
    }
    const uint64_t end = uint64_t{position} + kPtr.storeSize();
    if (position < free || end > global.bytes.size()) {
      return fail("relocations must lie within the global, in order and apart");
    }
    free = end;
  }
  return {};
}

Result<void> verifyNames(const Module &module) {
  std::vector<std::string_view> names;
  names.reserve(module.functionCount() + module.globalCount());
  for (const FunctionId id : ir::functionsOf(module)) {
    names.push_back(module.function(id).name);
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    names.push_back(module.global(id).name);
  }
  if (const auto reserved = std::ranges::find_if(names, isReservedName); reserved != names.end()) {
    return fail(fmt::format("a function or global cannot be named {:?}", *reserved));
  }
  std::ranges::sort(names);
  if (const auto repeat = std::ranges::adjacent_find(names); repeat != names.end()) {
    return fail(fmt::format("@{} is defined twice", *repeat));
  }
  return {};
}

Result<void> verifyDeclaration(const Module &module, FunctionId id) {
  const Function &function = module.function(id);
  if (function.signature.index >= module.signatureCount()) {
    return fail("it has no signature of this module");
  }
  if (!module.isDefined(id) && function.linkage != Linkage::External) {
    return fail("it is not external, so it needs a body");
  }
  return ir::verifySignature(module.signature(id));
}

Result<void> within(std::string_view symbol, Result<void> result) {
  if (!result) {
    result.error().message = fmt::format("in @{}: {}", symbol, result.error().message);
  }
  return result;
}

} // namespace

Result<void> ir::verifySignature(const Signature &signature) {
  if (signature.results.size() > 2) {
    return fail("a function has at most two results");
  }
  for (const Param &result : signature.results) {
    LOCKSTEP_TRY(verifyParam(result));
    const bool extendedPair = signature.results.size() == 2 && result.extension != Extension::None;
    if (result.passing != Passing::Direct || extendedPair) {
      return fail("a result cannot be byval or sret, nor one of two signext or zeroext");
    }
  }
  for (const Param &param : signature.params) {
    LOCKSTEP_TRY(verifyParam(param));
    const bool first = &param == signature.params.data();
    if (param.passing == Passing::StructReturn && (!first || !signature.results.empty())) {
      return fail("sret is for the first parameter of a function without results");
    }
  }
  return {};
}

Result<void> verify(const Module &module) {
  if (module.pinnedRegisters() > kMaxPinnedRegisters) {
    return fail(fmt::format("a module pins at most {} registers", kMaxPinnedRegisters));
  }
  LOCKSTEP_TRY(verifyNames(module));
  for (const GlobalId id : ir::globalsOf(module)) {
    LOCKSTEP_TRY(within(module.global(id).name, verifyGlobal(module, module.global(id))));
  }
  for (const FunctionId id : ir::functionsOf(module)) {
    LOCKSTEP_TRY(within(module.function(id).name, verifyDeclaration(module, id)));
  }
  for (uint32_t index = 0; index < module.signatureCount(); ++index) {
    LOCKSTEP_TRY(ir::verifySignature(module.signature(SignatureId{index})));
  }
  for (const FunctionId id : ir::functionsOf(module)) {
    if (module.isDefined(id)) {
      LOCKSTEP_TRY(ir::verifyBody(module, id, ir::LoweredOps::Refuse));
    }
  }
  return {};
}

} // namespace lockstep
