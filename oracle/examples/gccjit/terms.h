#pragma once

#include <lockstep/plugin.h>

#include <libgccjit.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

// An integer is kept zero-extended in an unsigned type of 32, 64 or 128 bits, and so is a pointer.
namespace gccjit_plugin {

using Term = gcc_jit_rvalue *;

struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr lockstep_type kBit{LOCKSTEP_INTEGER, 1, 0};
inline constexpr lockstep_type kWord{LOCKSTEP_INTEGER, 64, 0};
inline constexpr lockstep_type kDoubleWord{LOCKSTEP_INTEGER, 128, 0};

/// Makes expressions.
class Terms {
public:
  explicit Terms(gcc_jit_context *context) : context(context) {}

  gcc_jit_type *builtInType(gcc_jit_types type) const {
    return gcc_jit_context_get_type(context, type);
  }
  gcc_jit_type *typeOf(lockstep_type type, bool isSigned = false) const;

  Term constant(lockstep_type type, uint64_t low, uint64_t high = 0) const;
  Term ones(lockstep_type type) const;
  Term cast(Term x, gcc_jit_type *to) const {
    return gcc_jit_context_new_cast(context, nullptr, x, to);
  }
  Term bitcast(Term x, gcc_jit_type *to) const {
    return gcc_jit_context_new_bitcast(context, nullptr, x, to);
  }
  Term binary(gcc_jit_binary_op op, Term x, Term y) const;
  Term compare(gcc_jit_comparison op, Term x, Term y) const {
    return gcc_jit_context_new_comparison(context, nullptr, op, x, y);
  }
  /// Calls one of GCC's builtins, with each argument converted as it needs.
  Term callBuiltIn(const std::string &name, std::vector<Term> arguments) const;

  /// Any integer or truth value as `type`.
  Term wrap(Term x, lockstep_type type) const;
  /// An integer of `type`, sign-extended in the signed kind of its container.
  Term withSign(Term x, lockstep_type type) const;
  /// Of integers. libgccjit has no conditional expression.
  Term choose(Term condition, Term x, Term y) const;

  gcc_jit_context *context;
};

struct Computed {
  Term first = nullptr;
  Term second = nullptr;
};

/// The ops that need no statement, for operands that are locals or constants.
Computed compute(const Terms &terms, const lockstep_value &instruction,
                 const std::vector<Term> &operands);

} // namespace gccjit_plugin
