#include "terms.h"

#include <algorithm>
#include <bit>

namespace gccjit_plugin {
namespace {

unsigned containerBits(lockstep_type type) {
  return std::max(32U, std::bit_ceil(unsigned{type.bits}));
}

} // namespace

gcc_jit_type *Terms::typeOf(lockstep_type type, bool isSigned) const {
  if (type.lanes != 0 || (type.kind == LOCKSTEP_FLOAT && type.bits == 16)) {
    throw Unsupported(type.lanes != 0 ? "vectors" : "f16");
  }
  if (type.kind == LOCKSTEP_VOID) {
    return builtInType(GCC_JIT_TYPE_VOID);
  }
  if (type.kind == LOCKSTEP_FLOAT) {
    return builtInType(type.bits == 32 ? GCC_JIT_TYPE_FLOAT : GCC_JIT_TYPE_DOUBLE);
  }
  return gcc_jit_context_get_int_type(context, static_cast<int>(containerBits(type) / 8),
                                      isSigned ? 1 : 0);
}

Term Terms::constant(lockstep_type type, uint64_t low, uint64_t high) const {
  if (type.kind == LOCKSTEP_FLOAT) {
    return bitcast(constant({LOCKSTEP_INTEGER, type.bits, 0}, low), typeOf(type));
  }
  if (containerBits(type) <= kWord.bits) {
    return gcc_jit_context_new_rvalue_from_long(context, typeOf(type), static_cast<long>(low));
  }
  const Term upper = binary(GCC_JIT_BINARY_OP_LSHIFT, cast(constant(kWord, high), typeOf(type)),
                            constant(kWord, kWord.bits));
  return binary(GCC_JIT_BINARY_OP_BITWISE_OR, upper, constant(kWord, low));
}

Term Terms::ones(lockstep_type type) const {
  const unsigned __int128 mask =
      ~static_cast<unsigned __int128>(0) >> (kDoubleWord.bits - type.bits);
  return constant(type, static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> kWord.bits));
}

Term Terms::binary(gcc_jit_binary_op op, Term x, Term y) const {
  gcc_jit_type *type = gcc_jit_rvalue_get_type(x);
  return gcc_jit_context_new_binary_op(context, nullptr, op, type, x,
                                       gcc_jit_rvalue_get_type(y) == type ? y : cast(y, type));
}

Term Terms::callBuiltIn(const std::string &name, std::vector<Term> arguments) const {
  gcc_jit_function *function =
      gcc_jit_context_get_builtin_function(context, ("__builtin_" + name).c_str());
  const auto count = static_cast<int>(arguments.size());
  for (int index = 0; index < count; ++index) {
    gcc_jit_param *parameter = gcc_jit_function_get_param(function, index);
    arguments[index] =
        cast(arguments[index], gcc_jit_rvalue_get_type(gcc_jit_param_as_rvalue(parameter)));
  }
  return gcc_jit_context_new_call(context, nullptr, function, count, arguments.data());
}

Term Terms::wrap(Term x, lockstep_type type) const {
  return binary(GCC_JIT_BINARY_OP_BITWISE_AND, cast(x, typeOf(type)), ones(type));
}

Term Terms::withSign(Term x, lockstep_type type) const {
  const Term unused = constant(type, containerBits(type) - type.bits);
  const Term atTop = cast(binary(GCC_JIT_BINARY_OP_LSHIFT, x, unused), typeOf(type, true));
  return binary(GCC_JIT_BINARY_OP_RSHIFT, atTop, unused);
}

Term Terms::choose(Term condition, Term x, Term y) const {
  const Term difference = binary(GCC_JIT_BINARY_OP_BITWISE_XOR, x, y);
  return binary(GCC_JIT_BINARY_OP_BITWISE_XOR, y,
                binary(GCC_JIT_BINARY_OP_MULT, difference, condition));
}

} // namespace gccjit_plugin
