#pragma once

#include <llvm/ADT/SmallVector.h>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace lockstep::oracle {

/// Events of one execution, as bits.
using EventSet = uint64_t;
inline constexpr size_t kMaxEvents = 64;

inline EventSet eventBit(size_t event) { return EventSet{1} << event; }

template <typename Visit> void forEachEvent(EventSet events, const Visit &visit) {
  for (; events != 0; events &= events - 1) {
    visit(static_cast<size_t>(std::countr_zero(events)));
  }
}

/// Pairs of events. Each row holds those that its event leads to.
class Relation {
public:
  explicit Relation(size_t events) : rows_(events) {}

  EventSet &operator[](size_t from) { return rows_[from]; }
  EventSet operator[](size_t from) const { return rows_[from]; }
  bool has(size_t from, size_t to) const { return (rows_[from] & eventBit(to)) != 0; }

  /// All that any of these leads to.
  EventSet imageOf(EventSet events) const {
    EventSet image = 0;
    forEachEvent(events, [&](size_t from) { image |= rows_[from]; });
    return image;
  }

  void makeTransitive() {
    for (size_t middle = 0; middle < rows_.size(); ++middle) {
      for (EventSet &row : rows_) {
        row |= (row & eventBit(middle)) != 0 ? rows_[middle] : 0;
      }
    }
  }

  /// Of a transitive one.
  bool hasCycle() const {
    for (size_t event = 0; event < rows_.size(); ++event) {
      if (has(event, event)) {
        return true;
      }
    }
    return false;
  }

private:
  llvm::SmallVector<EventSet, 16> rows_;
};

} // namespace lockstep::oracle
