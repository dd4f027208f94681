#pragma once

#include "backend/ir/body.h"

#include <lockstep/module.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Pieces of WebAssembly's folded text. An integer below 32 bits lies zero-extended in an `i32`, and
// a pointer is an `i64`.
namespace lockstep::oracle::wasm {

/// `(head a b)`.
template <typename... Operands> std::string form(std::string_view head, const Operands &...each) {
  std::string text = "(";
  text += head;
  ((text += ' ', text += each), ...);
  return text + ')';
}

/// "i32", "v128".
std::string_view valueType(Type type);
/// `(i32.add a b)`, `(i16x8.add a b)`.
std::string instructionName(Type type, std::string_view name);
template <typename... Operands>
std::string typed(Type type, std::string_view name, const Operands &...each) {
  return form(instructionName(type, name), each...);
}

std::string constant(Type type, Bits bits);
std::string vectorConstant(Type type, std::span<const Bits> lanes);
/// Clears the bits above a narrow integer.
std::string masked(Type type, const std::string &x);
std::string signExtended(Type type, const std::string &x);

/// An instruction that only computes, with the text of its operands.
struct Computation {
  const ir::Body &body;
  Value value;
  std::vector<std::string> operands;

  Op op() const { return body.op(value); }
  Type type() const { return body.type(value); }
  Type operandType(size_t index = 0) const { return body.type(body.operand(value, index)); }
  const std::string &x() const { return operands[0]; }
  const std::string &y() const { return operands[1]; }
};

} // namespace lockstep::oracle::wasm
