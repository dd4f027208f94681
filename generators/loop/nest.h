#pragma once

#include "generators/kernel/kernel.h"
#include "generators/loop/counting.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators::loop {

class Nest;

/// Writes one part's share of a loop's body.
using Round = std::function<void(Nest &nest)>;

/// One loop, perhaps with others inside. Its body is put together from parts. A part is set up
/// before the loop, where it declares what it carries from trip to trip, and gives a `Round`.
class Nest {
public:
  /// `limits` has the most trips of this loop and of each one inside it.
  Nest(Kernel &kernel, std::span<const uint32_t> limits, Nest *outer = nullptr);

  /// `inherited` were set up further out. What the loop computes is left in scope.
  void write(std::vector<Round> inherited = {});

  // For setting up.
  /// A variable whose last value is a result of the loop.
  Local carry(Value initial);
  /// Lets formulas read it.
  void share(const Local &local) { shared_.push_back(local); }
  void wishForTrips(uint32_t trips) { wished_ = trips; }
  /// How often a round can run while this loop does.
  uint32_t mostRounds() const;

  // For rounds.
  /// The counter if it makes a good index, and otherwise the number of the trip.
  Index position();
  /// The position, or something made of it. In subscripts.cpp.
  Index subscript();
  Value address(Type element, Access access);
  Value element(Type type) { return kernel.builder.load(type, address(type, Access::Read)); }
  void store(Value value);
  /// Mostly an element, and otherwise the counter or something carried. It may have another type.
  Value input(Type type);
  Value formula(Type type);
  Value condition();
  /// This loop, or one around it.
  Nest &anyEnclosing();
  Block exit();
  /// Ends the current block by going on to the next trip.
  void writeContinue();

  Kernel &kernel;
  /// Whether it keeps to what vectorisers take: one serial part, or a counter that they cannot
  /// follow, would stop them.
  const bool isRegular = !kernel.random.oneIn(3);

private:
  /// Where the counter is tested.
  enum class Test : uint8_t {
    AtTop,
    /// Before the loop, and at its bottom.
    Guarded,
    AtBottom,
    /// At the bottom, but with the value that it had during the trip.
    Late,
  };

  std::vector<Round> setUpParts(std::vector<Round> inherited);
  void setUpCounter();
  void enter();
  void branchWhile(Value counter, Block again);
  void writeLatch();
  void publishResults();
  Index disturb(const Index &index);
  Index rowMajor(const Index &index);
  Value invariantCondition();
  Value positionCondition();

  Builder &builder_;
  Random &random_;
  std::span<const uint32_t> limits_;
  Nest *outer_;
  Test test_;
  /// The chance in percent that a subscript is not the position.
  uint32_t irregularity_;
  uint32_t wished_ = 0;

  Counting counting_;
  std::optional<Local> counter_;
  std::optional<Local> trip_;
  std::vector<Local> carried_;
  std::vector<Local> shared_;
  Block before_;
  Block header_;
  Block latch_;
  Block exit_;
};

} // namespace lockstep::generators::loop
