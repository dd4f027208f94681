#pragma once

#include "generators/kernel/kernel.h"

#include <functional>
#include <span>
#include <vector>

namespace lockstep::generators {

/// Scalars of one type that play the same part in their lanes. Each is written when it is first
/// asked for, so the order of asking is the order of the code.
struct Row {
  Type type;
  std::function<Value(unsigned lane)> at;
};

/// Makes rows of one width from each other, and uses them up. It must outlive its rows.
class Rows {
public:
  /// Rows in memory start at element `origin` of their arrays, or close to it.
  Rows(Kernel &kernel, unsigned width, Index origin);

  /// A row that is `depth` formulas away from its sources.
  Row draw(Type type, unsigned depth);
  /// Stores, reduces or packs it. A single value that comes of it is left in scope.
  void consume(const Row &row);
  void store(const Row &row);
  /// Combines each lane with a local.
  void accumulate(const Row &row, std::span<const Local> totals);

private:
  Row remember(Type type, std::function<Value(unsigned lane)> write);
  void writeAll(const Row &row) const;
  std::vector<unsigned> drawOrder();

  // In row_sources.cpp.
  Row source(Type type);
  std::vector<unsigned> drawOffsets();
  Row loaded(Type type);
  Row strided(Type type);
  Row gathered(Type type);
  Row extracted(Type type);
  Row unpacked(Type type);
  Row scattered(Type type);
  Row shuffled(const Row &first, const Row &second);
  Row spliced(const Row &first, const Row &second);
  Row computed(Type type, unsigned depth);
  Row merged(Type type, unsigned depth);

  // In row_sinks.cpp.
  Value combine(std::vector<Value> terms, llvm::function_ref<Value(Value, Value)> join);
  Value reduce(const Row &row);
  Value test(const Row &row);
  Value insert(const Row &row, Type vector);
  Value pack(const Row &row);

  Kernel &kernel_;
  Builder &builder_;
  Random &random_;
  unsigned width_;
  Index origin_;
  /// Whether all lanes of a row are written before any of the next.
  bool inStep_;
  /// Those that may be used again.
  std::vector<Row> earlier_;
};

} // namespace lockstep::generators
