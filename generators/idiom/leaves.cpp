#include "generators/idiom/leaves.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "generators/values/patterns.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators::idiom {

Leaves::Leaves(Scribe &scribe, std::vector<Value> inputs, uint32_t mutation)
    : scribe_(scribe), random_(scribe.random), inputs_(std::move(inputs)), mutation_(mutation),
      splats_(random_.oneIn(2)) {}

Value Leaves::get(const Node &leaf, Type type) {
  const auto bound = std::ranges::find_if(bindings_, [&](const Binding &binding) {
    return binding.word == leaf.word && scribe_.writer.typeOf(binding.value) == type;
  });
  // A mutation makes two uses of a name differ, or two names agree.
  if (bound != bindings_.end() && !mutates()) {
    return bound->value;
  }
  const Value other = bindings_.empty() || !mutates() ? Value{} : random_.pick(bindings_).value;
  const Value value = other && scribe_.writer.typeOf(other) == type ? other : make(leaf, type);
  bindings_.push_back({leaf.word, value});
  return value;
}

Value Leaves::variable(Type type) {
  for (Value &input : inputs_) {
    if (input && scribe_.writer.typeOf(input) == type) {
      return std::exchange(input, {});
    }
  }
  if (mutates()) {
    return scribe_.operands.constant(type);
  }
  const Value value = scribe_.operands.fresh(type);
  return value ? value : scribe_.operands.variable(type);
}

Bits Leaves::drawLane(const Node &leaf, Type type) {
  const unsigned width = type.bits();
  const Bits related = scribe_.operands.constants().draw(random_, type);
  const unsigned any = random_.below(width);
  const unsigned count = related < width && related != 0 ? static_cast<unsigned>(related)
                                                         : random_.pick({any, any, width - 1});
  switch (leaf.meanings.front().form) {
  case Form::Count:
  case Form::CountConstant:
    return count;
  case Form::PowerOfTwo:
    return Bits{1} << count;
  case Form::LowMask:
    return ir::lowMask(std::max(count, 1U));
  case Form::Width:
    return width;
  case Form::Least:
    return ir::signBit(width);
  case Form::Greatest:
    return ir::signBit(width) - 1;
  case Form::Number:
    return static_cast<Bits>(static_cast<int>(leaf.number));
  case Form::RepeatedByte:
    return ~Bits{0} / ir::lowMask(kBitsPerByte) * static_cast<unsigned>(leaf.number);
  case Form::FloatNumber:
    return ir::fromDouble(type.element(), leaf.number);
  default:
    return related;
  }
}

Value Leaves::make(const Node &leaf, Type type) {
  switch (leaf.meanings.front().form) {
  case Form::Integer:
  case Form::Float:
  case Form::Scalar:
    return variable(type);
  case Form::Condition:
    if (random_.oneIn(2) || type.isVector()) {
      const Type compared = type.withElement(scribe_.operands.anyType().element());
      return scribe_.expressions.comparison(variable(compared.isValid() ? compared : type));
    }
    return variable(type);
  case Form::Count:
    if (!random_.oneIn(8)) {
      return scribe_.operands.variableBelow(type, type.bits());
    }
    break;
  case Form::CountConstant:
    if (mutates()) {
      return scribe_.operands.variableBelow(type, type.bits());
    }
    break;
  default:
    if (mutates() && random_.oneIn(2)) {
      return variable(type);
    }
  }
  const bool misses = mutates();
  const auto draw = [&] {
    const Bits bits = drawLane(leaf, type) & ir::lowMask(type.bits());
    return misses && !random_.oneIn(4) ? relatedPattern(random_, type, bits) : bits;
  };
  return scribe_.operands.constant(type, splats_ ? std::vector<Bits>(type.lanes(), draw())
                                                 : drawLanes(random_, type, draw));
}

} // namespace lockstep::generators::idiom
