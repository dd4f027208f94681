#pragma once

#include "oracle/formats/c/c_text.h"

#include <lockstep/module.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace lockstep::oracle::c {

inline constexpr unsigned kIntBits = 32;
inline constexpr unsigned kWordBits = 64;

/// An expression that has no effect and needs no parentheses, so that it may be repeated anywhere.
struct Term {
  std::string text;
  Type type;
};

/// Whether C has a plain type of this width.
bool isStandardWidth(unsigned bits);
/// The narrowest plain width that holds the type.
unsigned containerBits(Type type);

/// Spells types and constants, and gathers the definitions that they need.
///
/// An integer is unsigned, and unless it is a `_BitInt` its container's spare bits are zero. A
/// vector that the dialect lacks is a structure of lanes.
class Spelling {
public:
  explicit Spelling(const CDialect &dialect) : dialect_(dialect) {}

  const CDialect &dialect() const { return dialect_; }
  uint32_t storeSize(Type type) const {
    return type.isPointer() && dialect_.narrowPointers ? sizeof(uint32_t) : type.storeSize();
  }
  const std::string &definitions() const { return definitions_; }
  /// Writing goes on, and the first refusal is its result.
  void refuse(std::string_view what);
  const std::optional<std::string> &refusal() const { return refusal_; }

  std::string type(Type type);
  /// For a scalar integer or a native vector of integers.
  std::string signedType(Type type);
  /// A type through which any memory may be accessed. Needs the GNU dialect.
  std::string accessType(Type type, bool isAligned);
  std::string parameterType(const Param &param);
  std::string resultType(const Signature &signature);
  /// What stands between a function's parentheses, with names if there is a prefix for them.
  std::string parameters(const Signature &signature, std::string_view prefix = {});

  /// Whether a C type has exactly this integer's width.
  bool isExact(Type type) const { return isStandardWidth(type.bits()) || isBitInt(type); }
  bool isNativeVector(Type type) const;

  std::string constant(Type type, Bits bits);
  /// A scalar is its own every lane.
  Term lane(const Term &vector, std::string_view index) const;
  /// In a type that is not promoted to `int`, where it could overflow.
  std::string asUnsigned(const Term &integer) const;
  std::string asSigned(const Term &integer);
  /// Any integer expression, reduced to the width of `type`.
  std::string wrap(Type type, std::string_view expression);
  /// The bits of any scalar as an integer, and back.
  Term toBits(const Term &scalar);
  std::string fromBits(Type type, std::string_view bits);

private:
  bool isBitInt(Type type) const;
  std::string integerType(Type type);
  std::string vectorType(Type type);
  std::string define(std::string name, std::string_view meaning, std::string_view attributes = {});

  CDialect dialect_;
  std::set<std::string> defined_;
  std::string definitions_;
  std::optional<std::string> refusal_;
};

/// The C identifier of a symbol.
std::string symbolName(const Module &module, FunctionId id);
std::string symbolName(const Module &module, GlobalId id);

} // namespace lockstep::oracle::c
