#pragma once

#include "oracle/case/case.h"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The conformance sweep: every op of the table, on every type that it takes, in every form.
namespace lockstep::generators {

namespace builtins {
struct Builtin;
} // namespace builtins

/// One function that uses one op on one type in one way, with its calls.
struct Cell {
  Op op{};
  /// Of the op's main operand, or of the value that passes through it.
  Type type;
  /// One word, which no other cell of this op and type has: "slt.xc", "add.seq_cst.unused".
  std::string form;
  /// The calls are all of one function. Some may be undefined; for a few cells, all are.
  std::function<oracle::Case()> make;
  /// Whether it has tens of thousands of calls, and so is best run on its own.
  bool isLarge = false;
  /// Set if the cell is of a builtin. Its op is then `call`, and its type that of one lane.
  std::string_view builtin;

  /// Its row in a scorecard.
  std::string_view row() const;
  /// "icmp i32 slt.xc".
  std::string name() const;
};

/// Every op that a case may contain.
std::vector<Op> sweptOps();
/// The default types: each common one, and a few that need padding or splitting.
std::span<const Type> sweptTypes();

/// Any type will do. There are no cells if the op does not take it; the plainest comes first.
std::vector<Cell> cellsFor(Op op, Type type);
std::vector<Cell> cellsFor(const builtins::Builtin &builtin, Type type);

/// Several cells as one case.
struct Batch {
  oracle::Case subject;
  /// The function that is called, for each cell.
  std::vector<FunctionId> functions;
};

Batch combine(std::span<const Cell> cells);

} // namespace lockstep::generators
