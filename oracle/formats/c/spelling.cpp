#include "oracle/formats/c/spelling.h"

#include "backend/ir/bits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

namespace lockstep::oracle::c {
namespace {

std::string literal(Bits bits) {
  const auto low = static_cast<uint64_t>(bits);
  if (bits == low) {
    return fmt::format("{:#x}u", low);
  }
  return fmt::format("((u128){:#x}u << 64 | {:#x}u)", static_cast<uint64_t>(bits >> kWordBits),
                     low);
}

std::string identifier(std::string name) {
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

/// A number keeps a name apart from C's keywords, its library and every other name.
std::string numbered(std::string_view kind, uint32_t index, const std::string &name) {
  return fmt::format("{}{}_{}", kind, index, identifier(name));
}

} // namespace

bool isStandardWidth(unsigned bits) { return bits >= kBitsPerByte && std::has_single_bit(bits); }

unsigned containerBits(Type type) { return std::max(std::bit_ceil(type.bits()), kBitsPerByte); }

std::string symbolName(const Module &module, FunctionId id) {
  const std::string &name = module.function(id).name;
  return name == "main" || !module.isDefined(id) ? identifier(name)
                                                 : numbered("fn", id.index, name);
}

std::string symbolName(const Module &module, GlobalId id) {
  return numbered("g", id.index, module.global(id).name);
}

void Spelling::refuse(std::string_view what) {
  if (!refusal_) {
    refusal_ = fmt::format("this dialect of C cannot express {}", what);
  }
}

std::string Spelling::define(std::string name, std::string_view meaning,
                             std::string_view attributes) {
  if (defined_.insert(name).second) {
    const std::string suffix =
        attributes.empty() ? "" : fmt::format(" __attribute__(({}))", attributes);
    definitions_ += fmt::format("typedef {} {}{};\n", meaning, name, suffix);
  }
  return name;
}

bool Spelling::isBitInt(Type type) const {
  return dialect_.bitInt && type.bits() > 1 && !isStandardWidth(type.bits());
}

bool Spelling::isNativeVector(Type type) const {
  return dialect_.vectors && type.lanes() > 1 && std::has_single_bit(type.lanes()) &&
         isStandardWidth(type.bits()) && type.bits() <= kWordBits && type.element() != kF16;
}

std::string Spelling::integerType(Type type) {
  if (type.bits() > kWordBits && !dialect_.int128) {
    refuse(toString(type));
  }
  if (isBitInt(type)) {
    return define(fmt::format("u{}", type.bits()),
                  fmt::format("unsigned _BitInt({})", type.bits()));
  }
  return fmt::format("u{}", containerBits(type));
}

std::string Spelling::vectorType(Type type) {
  const std::string element = this->type(type.element());
  std::string name = fmt::format("{}x{}", toString(type.element()), type.lanes());
  if (isNativeVector(type)) {
    return define(std::move(name), element, fmt::format("vector_size({})", type.storeSize()));
  }
  return define(std::move(name), fmt::format("struct {{ {} lane[{}]; }}", element, type.lanes()));
}

std::string Spelling::type(Type type) {
  if (type.isVector()) {
    return vectorType(type);
  }
  if (type == kF16 && !dialect_.float16) {
    refuse("f16");
  }
  return type.isInteger() ? integerType(type) : toString(type);
}

std::string Spelling::signedType(Type type) {
  if (type.isVector()) {
    return define(fmt::format("s{}x{}", type.bits(), type.lanes()), signedType(type.element()),
                  fmt::format("vector_size({})", type.storeSize()));
  }
  if (isBitInt(type)) {
    return define(fmt::format("s{}", type.bits()), fmt::format("_BitInt({})", type.bits()));
  }
  return fmt::format("s{}", containerBits(type));
}

std::string Spelling::accessType(Type type, bool isAligned) {
  const std::string plain = this->type(type);
  return isAligned ? define("any_" + plain, plain, "may_alias")
                   : define("unaligned_" + plain, plain, "may_alias, aligned(1)");
}

std::string Spelling::parameterType(const Param &param) {
  if (param.passing != Passing::ByValue) {
    return type(param.type);
  }
  return define(fmt::format("bytes{}_{}", param.size, param.alignment),
                fmt::format("struct {{ _Alignas({}) u8 bytes[{}]; }}", param.alignment,
                            std::max(param.size, 1U)));
}

std::string Spelling::resultType(const Signature &signature) {
  if (signature.results.empty()) {
    return "void";
  }
  std::string first = type(signature.results.front().type);
  if (signature.results.size() == 1) {
    return first;
  }
  const std::string second = type(signature.results.back().type);
  return define(fmt::format("{}_and_{}", first, second),
                fmt::format("struct {{ {} first; {} second; }}", first, second));
}

std::string Spelling::parameters(const Signature &signature, std::string_view prefix) {
  std::vector<std::string> parts;
  for (const Param &param : signature.params) {
    const std::string name = prefix.empty() ? "" : fmt::format(" {}{}", prefix, parts.size());
    parts.push_back(parameterType(param) + name);
  }
  if (signature.variadic) {
    if (parts.empty()) {
      refuse("a variadic function with no named parameter");
    }
    parts.emplace_back("...");
  }
  return parts.empty() ? "void" : fmt::to_string(fmt::join(parts, ", "));
}

std::string Spelling::constant(Type type, Bits bits) {
  if (!type.isFloat()) {
    return fmt::format("(({}){})", this->type(type), literal(bits));
  }
  if (const auto single = std::bit_cast<float>(static_cast<uint32_t>(bits));
      type == kF32 && std::isnormal(single)) {
    return fmt::format("({:a}f)", single);
  }
  if (const auto wide = std::bit_cast<double>(static_cast<uint64_t>(bits));
      type == kF64 && std::isnormal(wide)) {
    return fmt::format("({:a})", wide);
  }
  return fromBits(type, literal(bits));
}

Term Spelling::lane(const Term &vector, std::string_view index) const {
  if (!vector.type.isVector()) {
    return vector;
  }
  return {fmt::format("{}{}[{}]", vector.text, isNativeVector(vector.type) ? "" : ".lane", index),
          vector.type.element()};
}

std::string Spelling::asUnsigned(const Term &integer) const {
  const bool isPromoted = !isBitInt(integer.type) && containerBits(integer.type) < kIntBits;
  return isPromoted ? "(u32)" + integer.text : integer.text;
}

std::string Spelling::asSigned(const Term &integer) {
  if (isExact(integer.type)) {
    return fmt::format("({}){}", signedType(integer.type), integer.text);
  }
  const unsigned width = std::max(containerBits(integer.type), kIntBits);
  return fmt::format("((s{0})({1} << {2}) >> {2})", width, asUnsigned(integer),
                     width - integer.type.bits());
}

std::string Spelling::wrap(Type type, std::string_view expression) {
  if (isExact(type)) {
    return fmt::format("({})({})", this->type(type), expression);
  }
  return fmt::format("({0})(({0})({1}) & {2})", this->type(type), expression,
                     literal(ir::lowMask(type.bits())));
}

Term Spelling::toBits(const Term &scalar) {
  if (scalar.type.isInteger()) {
    return scalar;
  }
  if (scalar.type.isPointer()) {
    return {"(u64)" + scalar.text, kI64};
  }
  return {fmt::format("{}_bits({})", type(scalar.type), scalar.text),
          Type::integer(scalar.type.bits())};
}

std::string Spelling::fromBits(Type type, std::string_view bits) {
  if (type.isInteger()) {
    return wrap(type, bits);
  }
  if (type.isPointer()) {
    return fmt::format("(ptr)(u64)({})", bits);
  }
  return fmt::format("{}_from({})", this->type(type), bits);
}

} // namespace lockstep::oracle::c
