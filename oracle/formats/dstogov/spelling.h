#pragma once

#include <lockstep/module.h>

#include <string>
#include <string_view>

namespace lockstep::oracle::dstogov {

/// There, signedness belongs to the type.
struct SignedType {
  Type type;
  bool isUnsigned = false;

  bool operator==(const SignedType &) const = default;
};

/// Only integers of 8 bits and more differ by their sign.
SignedType withSign(Type type, bool isUnsigned);
SignedType typeOf(const Param &param);
/// "uint8_t", "void".
std::string_view nameOf(SignedType type);
std::string literal(SignedType type, Bits bits);
/// "(int32_t, ...): double".
std::string prototype(const Signature &signature);

/// With their `@`.
std::string symbolName(const Module &module, FunctionId id);
std::string symbolName(const Module &module, GlobalId id);

/// The number of a pinned register on x86-64.
constexpr unsigned machineRegister(unsigned pinned) {
  constexpr unsigned kHighest = 15;
  return kHighest - pinned;
}

} // namespace lockstep::oracle::dstogov
