#pragma once

#include "oracle/formats/c/spelling.h"

#include <lockstep/op.h>

#include <string>
#include <vector>

namespace lockstep::oracle::c {

/// An op on scalars, or on one lane of vectors.
struct ScalarOp {
  Op op{};
  Predicate predicate = Predicate::None;
  Term result;
  /// Where a second result goes.
  std::string second;
  std::vector<Term> operands;
};

/// A statement that assigns the results. Flags are dropped, as C has no poison.
std::string scalarStatement(Spelling &spelling, const ScalarOp &scalar);

/// For the ops that take or give a float.
std::string floatStatement(Spelling &spelling, const ScalarOp &scalar);

/// C's operator for an op or an integer predicate, or nothing.
std::string_view operatorOf(Op op);
std::string_view operatorOf(Predicate predicate);

} // namespace lockstep::oracle::c
