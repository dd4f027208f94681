#pragma once

#include "backend/ir/op_table.h"
#include "generators/conform/sweep.h"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::generators::conform {

/// What a cell's pointers point to: `@in`, which is full of bytes that are not zero.
Global inputGlobal();
/// `@out`, for results that are too many to return.
Global outputGlobal(size_t size);

/// The cells of one op and type, as they are collected.
class CellList {
public:
  /// A letter that follows `$` in a template, and its text.
  using Filling = std::pair<char, std::string>;

  CellList(Op op, Type type) : op_(op), type_(type) {}

  Op op() const { return op_; }
  Type type() const { return type_; }

  void add(std::string form, std::function<oracle::Case()> make, bool isLarge = false) {
    cells_.push_back({op_, type_, std::move(form), std::move(make), isLarge});
  }
  /// From `.lir` text that defines `@f`, which is called with boundary values and with `@in` for
  /// each pointer. It may use `@in`, `@out` and the exit handler. After the fillings, `$T` stands
  /// for the type, `$C` for a constant of it and `$O` for the op.
  void addTemplate(std::string form, std::string_view text,
                   std::initializer_list<Filling> fillings = {});

  std::vector<Cell> take() && { return std::move(cells_); }

private:
  Op op_;
  Type type_;
  std::vector<Cell> cells_;
};

/// Each knows the shapes that `cellsFor` sends it.
void addComputationCells(CellList &cells);
void addMemoryCells(CellList &cells);
void addStackCells(CellList &cells);
void addAtomicCells(CellList &cells);
void addCallCells(CellList &cells);
void addControlCells(CellList &cells);

/// Ops that take no value of their own are tried with one of this type passing through.
inline constexpr Type kCarrierType = kI32;

constexpr bool isScalarInteger(Type type) { return type.isScalar() && type.isInteger(); }

} // namespace lockstep::generators::conform
