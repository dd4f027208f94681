#pragma once

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "oracle/case/case.h"

#include <lockstep/builder.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// Clang's portable builtins. Each has a lowering onto the builder, and apart from it a definition
// of one lane of its result in plain C++. PowerPC's are as on a little-endian machine.
namespace lockstep::generators::builtins {

/// One way to call a builtin.
struct Form {
  Type result;
  std::vector<Type> operands;
};

/// What a lowering is given.
struct Use {
  Builder &b;
  Type result;
  std::span<const Value> operands;
  unsigned immediate = 0;

  Value operator[](size_t index) const { return operands[index]; }
  Type type(size_t index = 0) const { return b.typeOf(operands[index]); }
  /// Constants of the first operand's type.
  Value integer(int64_t number) const { return b.integer(type(), number); }
  Value floating(double number) const { return b.floating(type(), number); }
  Value lane(Value vector, unsigned index) const {
    return b.extractElement(vector, b.integer(kI32, index));
  }
  /// The address of a copy, for a builtin that takes a pointer to these bytes.
  Value inMemory(size_t index) const {
    const Value slot = b.slot(type(index));
    b.store(operands[index], slot);
    return slot;
  }
};

/// What a definition is given. Unless a lane is named, operands are read at the result's lane, and
/// a scalar is the same in every lane.
struct Inputs {
  Type result;
  std::span<const oracle::Datum> operands;
  unsigned immediate = 0;
  unsigned lane = 0;

  Type type(size_t index = 0) const { return operands[index].type; }
  unsigned width() const { return type().bits(); }

  Bits bits(size_t index, unsigned at) const {
    return operands[index].lanes[type(index).isVector() ? at : 0];
  }
  Bits bits(size_t index) const { return bits(index, lane); }
  ir::SignedBits number(size_t index) const {
    return ir::asSigned(bits(index), type(index).bits());
  }
  double real(size_t index, unsigned at) const {
    return ir::toDouble(type(index), bits(index, at));
  }
  double real(size_t index) const { return real(index, lane); }

  /// As the result's type holds it.
  Bits pattern(double number) const { return ir::fromDouble(result, number); }
  double rounded(double number) const { return ir::toDouble(result, pattern(number)); }
};

/// One lane, truncated to its width. Any NaN stands for all; nothing means that it is unspecified.
using Meaning = std::optional<Bits>;

struct Builtin {
  std::string_view name;
  std::vector<Form> forms;
  Value (*lower)(const Use &use) = nullptr;
  Meaning (*define)(const Inputs &in) = nullptr;
  /// It is called with a constant below this.
  unsigned immediates = 1;
};

std::span<const Builtin> allBuiltins();
const Builtin *findBuiltin(std::string_view name);

// The parts of that table.
std::vector<Builtin> elementwiseBuiltins();
std::vector<Builtin> x86Builtins();
std::vector<Builtin> powerPcScalarBuiltins();
std::vector<Builtin> powerPcVectorBuiltins();
std::vector<Builtin> hlslBuiltins();

/// For each type, the form whose result and `count` operands all have it.
std::vector<Form> sameTypes(std::span<const Type> types, size_t count);
inline std::vector<Form> sameTypes(std::initializer_list<Type> types, size_t count) {
  return sameTypes(std::span(types), count);
}
/// Vectors of each element type, in each total size in bits.
std::vector<Type> vectorsOf(std::initializer_list<Type> elements,
                            std::initializer_list<unsigned> sizes);

/// For definitions: the high half of `high` followed by `low`, shifted left bit by bit.
Bits shiftPairLeft(Bits high, Bits low, Bits count, unsigned width);

} // namespace lockstep::generators::builtins
