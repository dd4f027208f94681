#pragma once

#include "backend/ir/bits.h"
#include "backend/opt/counted_loop.h"

namespace lockstep::opt {

/// A loop in front of a counted one, which does several of its rounds for each test while that many
/// are left. The counted loop stays and does the rest, so all that is used after it is still
/// defined where it was.
class FrontLoop {
public:
  FrontLoop(Unit &unit, const CountedLoop &loop, unsigned rounds);

  bool isPossible() const;

  struct Parts {
    /// The header, which goes to `rounds` or else to the counted loop.
    Block test;
    /// Holds only its jump.
    Block rounds;
    /// One for each of the counted loop's. The caller adds what they take from `rounds`.
    ScratchVector<Value> phis;
  };

  /// `isAllowed`, if given, stands before the loop. Where it is false the front loop does nothing.
  Parts build(Value isAllowed = {});

private:
  bool isSigned() const { return ir::isSigned(loop_.predicate); }
  Predicate strictOrder() const;
  bool approachesBound() const;
  Value limitBefore(Value position, Value isAllowed);

  Unit &unit_;
  ir::Body &body_;
  const CountedLoop &loop_;
  Type type_;
  ir::SignedBits step_;
  /// From the counter to what the last of the rounds would test.
  ir::SignedBits reach_;
};

} // namespace lockstep::opt
