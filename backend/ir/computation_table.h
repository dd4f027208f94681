#pragma once

#include "backend/ir/body.h"
#include "backend/ir/equality.h"
#include "backend/ir/value_table.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace lockstep::ir {

/// Finds an equal computation, for CSE and value numbering.
///
/// A computation is filed under its newest operand. That was usually made a moment ago and has few
/// users, so most searches hash nothing and stay in the cache. The rest go to a hash table.
class ComputationTable {
public:
  explicit ComputationTable(const Body &body) : body_(body), users_(body.valueCount()) {}

  /// The entry for the draft, or else a new one that holds no value and must be filled at once.
  Value &entry(const Draft &draft, Type result) {
    uint32_t newest = 0;
    for (const Value operand : draft.operands) {
      newest = std::max(newest, operand.index);
    }
    if (newest >= users_.size()) {
      grow();
    }
    for (Value &user : users_[newest]) {
      if (!user || computesSame(body_, user, draft, result)) {
        return user;
      }
    }
    return overflowEntry(draft, result);
  }

private:
  static constexpr size_t kGrowthStep = 56;

  [[gnu::noinline]] void grow() { users_.resize(body_.valueCount() + kGrowthStep); }
  [[gnu::noinline]] Value &overflowEntry(const Draft &draft, Type result) {
    return overflow_.entry(hashOf(draft, result), [&](Value earlier) {
      return computesSame(body_, earlier, draft, result);
    });
  }

  const Body &body_;
  std::vector<std::array<Value, 4>> users_;
  ValueTable overflow_;
};

} // namespace lockstep::ir
