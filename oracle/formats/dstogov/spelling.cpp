#include "oracle/formats/dstogov/spelling.h"

#include "backend/codegen/legalize/legalize.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "oracle/case/entries.h"
#include "oracle/formats/lowered/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

namespace lockstep::oracle::dstogov {

SignedType withSign(Type type, bool isUnsigned) {
  return {type, isUnsigned && type.isInteger() && type != kI1};
}

SignedType typeOf(const Param &param) {
  return withSign(param.type, param.extension == Extension::Zero);
}

std::string_view nameOf(SignedType type) {
  constexpr auto kSigned =
      std::to_array<std::string_view>({"int8_t", "int16_t", "int32_t", "int64_t"});
  constexpr auto kUnsigned =
      std::to_array<std::string_view>({"uint8_t", "uint16_t", "uint32_t", "uint64_t"});
  if (type.type.isVoid() || type.type == kI1) {
    return type.type.isVoid() ? "void" : "bool";
  }
  if (type.type.isFloat()) {
    return type.type == kF32 ? "float" : "double";
  }
  if (type.type.isPointer()) {
    return "uintptr_t";
  }
  return (type.isUnsigned ? kUnsigned : kSigned).at(std::countr_zero(type.type.storeSize()));
}

std::string literal(SignedType type, Bits bits) {
  if (type.type.isFloat()) {
    // In hexadecimal it is the bit pattern.
    const double number = ir::toDouble(type.type, bits);
    return std::isfinite(number) ? fmt::to_string(number) : fmt::format("{:#x}", bits);
  }
  const bool isSigned = type.type.isInteger() && type.type != kI1 && !type.isUnsigned;
  return isSigned ? fmt::to_string(ir::asSigned(bits, type.type.bits())) : fmt::to_string(bits);
}

std::string prototype(const Signature &signature) {
  std::vector<std::string_view> params;
  params.reserve(signature.params.size() + 1);
  for (const Param &param : signature.params) {
    params.push_back(nameOf(typeOf(param)));
  }
  if (signature.variadic) {
    params.emplace_back("...");
  }
  const Param result = signature.results.empty() ? Param() : signature.results.front();
  return fmt::format("({}): {}", fmt::join(params, ", "), nameOf(typeOf(result)));
}

std::string symbolName(const Module &module, FunctionId id) {
  if (module.isDefined(id)) {
    return "@" + plainName(module, id);
  }
  // With no driver, the maths functions are the C library's.
  llvm::StringRef name = codegen::runtimeLinkName(module.function(id).name);
  name.consume_front(kHarnessPrefix);
  return "@" + name.str();
}

std::string symbolName(const Module &module, GlobalId id) { return "@" + plainName(module, id); }

} // namespace lockstep::oracle::dstogov
