#pragma once

#include "generators/idiom/pattern.h"
#include "generators/writer/scribe.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace lockstep::generators::idiom {

/// Gives the variables and constants of one instance their values. A name at one type is one value.
class Leaves {
public:
  /// See `Setting` for the inputs.
  Leaves(Scribe &scribe, std::vector<Value> inputs, uint32_t mutation);

  Value get(const Node &leaf, Type type);

private:
  struct Binding {
    std::string_view word;
    Value value;
  };

  Value make(const Node &leaf, Type type);
  Value variable(Type type);
  Bits drawLane(const Node &leaf, Type type);
  bool mutates() { return random_.percent(mutation_); }

  Scribe &scribe_;
  Random &random_;
  std::vector<Value> inputs_;
  uint32_t mutation_;
  /// Most rules for vectors match only splats.
  bool splats_;
  std::vector<Binding> bindings_;
};

} // namespace lockstep::generators::idiom
