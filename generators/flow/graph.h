#pragma once

#include "generators/kernel/kernel.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators {

/// The few neighbouring numbers that the variables of a graph mostly hold.
struct States {
  static constexpr uint32_t kCount = 4;
  static States draw(Random &random);

  Type type;
  int64_t first = 0;
};

/// A function's body as a few blocks that set flags and states, and branch on them. Jump threading,
/// range propagation and the folds of phis act where the way into a block decides the way out. So
/// the numbers are few and small, and most of what is tested has just been set.
class Graph {
public:
  struct Shape {
    uint32_t leastBlocks = 3;
    uint32_t mostBlocks = 3;
    /// In percent: that a branch may lead back.
    uint32_t backChance = 0;
  };
  using Statement = llvm::function_ref<void()>;

  /// Declares the variables. In a function that others call they start as its parameters.
  Graph(Kernel &kernel, States states, Shape shape);

  /// Leaves the last block as the current one. Most statements are `extra`, if there is one.
  void write(Statement extra = nullptr);
  /// Of a subject: observes the path and some variables, and leaves a number in scope.
  void publishResults();

  Type type() const { return states_.type; }
  Value state();
  Value number() { return random_.pick(numbers_).get(); }
  Value numberOrState() { return random_.oneIn(3) ? number() : state(); }
  /// One that is a state on most inputs, and that nothing in the function tells more of.
  Value given();
  Value flag(unsigned depth);
  /// Makes an integer of any type count, as the value of a variable or as a part of the path.
  void take(Value value);
  /// Depends on the blocks that were passed, and on what they took.
  Value path() const { return path_->get(); }

private:
  Value compare(Value x, Value y);
  Value nextOf(const Local &variable);
  void setSomeVariable();
  void mark(Value term);
  void writeStatements(Statement extra);
  void burnFuel();
  void leave(uint32_t index, Value selector);
  void switchAmong(Value selector, std::span<const Block> targets);

  Kernel &kernel_;
  Builder &builder_ = kernel_.builder;
  Random &random_ = kernel_.random;
  const States states_;
  const Shape shape_;
  const uint32_t markChance_;
  /// Without fuel a block can be a loop by itself, and only the states decide when it ends.
  const bool burnsFuel_;
  std::vector<Local> numbers_;
  std::vector<Local> flags_;
  /// Computed in the entry block.
  std::vector<Value> fixedFlags_;
  /// A hash of the blocks that were passed, and the jumps back that are left.
  std::optional<Local> path_;
  std::optional<Local> fuel_;
  uint32_t marks_ = 0;
  /// The last one returns.
  std::vector<Block> blocks_;
};

} // namespace lockstep::generators
