#pragma once

#include "generators/affine/ast.h"

#include <lockstep/builder.h>
#include <lockstep/result.h>

#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators::affine {

/// Lowers one kernel, unfolded.
class Lowering {
public:
  explicit Lowering(const Kernel &kernel) : kernel_(kernel) {}
  Lowering(const Lowering &) = delete;
  Lowering(Lowering &&) = delete;
  Lowering &operator=(const Lowering &) = delete;
  Lowering &operator=(Lowering &&) = delete;
  virtual ~Lowering() = default;

  /// The kernel is the module's first function, and its arrays are the first globals.
  Result<Module> lower();

protected:
  Builder &builder() { return *builder_; }
  /// Add, sub or mul on equal types, tracked as the kernel says.
  Value arithmetic(Op op, Value x, Value y);

  /// Of equal types.
  virtual Value floorQuotient(Value dividend, Value divisor);
  /// Whether the left side of `AndThen` settles it.
  virtual Value settlesAndThen(Value left) { return builder().bitNot(left); }

private:
  void addArray(const Array &array);
  void lower(std::span<const Statement> statements);
  void lowerIf(const Statement &statement);
  void lowerFor(const Statement &loop);

  Value lower(const Expression &expression);
  std::vector<Value> lowerAlike(std::span<const Expression> parts, unsigned leastBits);
  Value lowerExtreme(const Expression &expression);
  Value lowerDivision(const Expression &expression);
  Value lowerComparison(const Expression &expression);
  Value lowerShortCircuit(const Expression &expression);
  Value lowerTruth(const Expression &expression);
  Value lowerAddress(const Expression &access, bool traced);
  void trace(const Array &array, std::span<const Value> subscripts);
  Value resize(Value x, Type type) { return builder().resize(x, type, Extension::Sign); }

  const Kernel &kernel_;
  Module module_;
  std::optional<Builder> builder_;
  std::vector<Value> identifiers_;
  Variable overflowed_;
  bool requested_ = false;
};

} // namespace lockstep::generators::affine
