#pragma once

#include "generators/kernel/indexes.h"
#include "generators/writer/scribe.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::generators {

enum class Access : bool { Read, Write };

/// The arrays of one function, which are added as they are wanted. Each is a global, a part of one
/// that an argument chooses, or an argument that points into one. So two of them may be the same,
/// apart, or overlap on some inputs.
class Arrays {
public:
  Arrays(Scribe &scribe, Indexes &indexes);

  /// The address of `count` elements, at `index` in some array, or a small distance from there.
  Value place(Type element, const Index &index, Access access, uint32_t count = 1);
  /// Likewise in a new global that no other access meets, and whose size the compiler sees.
  Value placeInTable(Type element, const Index &index, uint32_t count = 1);
  /// One element that, for all that a compiler can see, may be in any array.
  Value placeBehindArgument(Type element);
  /// `pointer` moved by some elements, within its array.
  Value step(Value pointer, Type element, const Index &distance);
  Value step(Value pointer, Type element, int64_t distance);
  /// Elements that nothing writes. Some are 0, among them the two that are `count` or fewer away.
  Value terminated(Type element, uint32_t count);

private:
  struct Array {
    GlobalId global;
    Value pointer;
    Type element;
    /// The global has `slack` elements more, over which an argument ranges.
    uint32_t count = 0;
    uint32_t slack = 0;
    /// If the argument is a number of elements to add to `pointer`.
    std::optional<Index> offset;
  };

  Array choose(Type element, uint32_t count, Access access);
  Array addView(Array array);
  GlobalId addGlobal(Type element, uint32_t count);
  Value pointInto(GlobalId global, Type element, uint32_t slack);

  Scribe &scribe_;
  Indexes &indexes_;
  Random &random_;
  /// Chances in percent: that an array is an argument; that an access takes one that is there; that
  /// it is shifted.
  uint32_t arguments_;
  uint32_t sharing_;
  uint32_t shifts_;
  /// Whether arguments are offsets, which leave a compiler in no doubt of the global.
  bool takesOffsets_ = false;
  std::vector<Array> arrays_;
};

} // namespace lockstep::generators
