#pragma once

#include "generators/idiom/mutations.h"
#include "generators/idiom/pattern.h"
#include "generators/writer/scribe.h"

#include <cstdint>
#include <vector>

namespace lockstep::generators::idiom {

/// The types of one kind that a function's patterns move between by their casts.
struct Ladder {
  /// Scalars, from narrow to wide.
  std::vector<Type> rungs;
  /// The one that a pattern starts from, if its casts leave room.
  int home = 0;
};

struct Setting {
  Ladder integers;
  Ladder floats;
  /// Any type with the lanes that every value has, or a scalar.
  Type shape = kI1;
  /// The chance, in percent, of each change at each node. With 0 a pattern is written as it stands.
  uint32_t mutation = 0;
  Twist twist = Twist::None;
  /// Those that have the right type stand for the first variables.
  std::vector<Value> inputs;
};

/// Writes a pattern at the setting's types, and gives its root. It gives no value, and leaves no
/// instruction, if the result would be ill-typed, or undefined on every anchor.
Value writeInstance(Scribe &scribe, const Pattern &pattern, const Setting &setting);

} // namespace lockstep::generators::idiom
