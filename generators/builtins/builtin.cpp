#include "generators/builtins/builtin.h"

#include <algorithm>

namespace lockstep::generators::builtins {

std::span<const Builtin> allBuiltins() {
  static const std::vector<Builtin> table = [] {
    std::vector<Builtin> all;
    for (const auto part : {elementwiseBuiltins, x86Builtins, powerPcScalarBuiltins,
                            powerPcVectorBuiltins, hlslBuiltins}) {
      const std::vector<Builtin> rows = part();
      all.insert(all.end(), rows.begin(), rows.end());
    }
    return all;
  }();
  return table;
}

const Builtin *findBuiltin(std::string_view name) {
  const auto found = std::ranges::find(allBuiltins(), name, &Builtin::name);
  return found == allBuiltins().end() ? nullptr : &*found;
}

std::vector<Form> sameTypes(std::span<const Type> types, size_t count) {
  std::vector<Form> forms;
  for (const Type type : types) {
    forms.push_back({type, std::vector(count, type)});
  }
  return forms;
}

std::vector<Type> vectorsOf(std::initializer_list<Type> elements,
                            std::initializer_list<unsigned> sizes) {
  std::vector<Type> types;
  for (const unsigned size : sizes) {
    for (const Type element : elements) {
      types.push_back(Type::vector(element, size / element.bits()));
    }
  }
  return types;
}

Bits shiftPairLeft(Bits high, Bits low, Bits count, unsigned width) {
  for (Bits left = count % width; left > 0; --left) {
    high = high << 1U | (low >> (width - 1) & 1U);
    low <<= 1U;
  }
  return high & ir::lowMask(width);
}

} // namespace lockstep::generators::builtins
