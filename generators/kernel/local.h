#pragma once

#include "generators/writer/scribe.h"

#include <cstdint>

namespace lockstep::generators {

/// How far an optimiser would have had to take a function.
enum class Form : uint8_t {
  /// As a single pass expects it: values in phis, loops rotated, arithmetic at its own width.
  Canonical,
  /// As a front end leaves it: variables in slots, loops tested at the top, integers promoted.
  Raw,
};

/// A variable that may be set in any block. Copies stand for the same variable.
class Local {
public:
  Local(Scribe &scribe, Form form, Value initial);

  Type type() const { return type_; }
  Value get() const;
  void set(Value value) const;

private:
  Scribe *scribe_;
  Type type_;
  /// One of these.
  Variable variable_;
  Value slot_;
};

} // namespace lockstep::generators
