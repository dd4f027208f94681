#include "backend/codegen/legalize/lower.h"

#include <array>

namespace lockstep::codegen::legalizer {
namespace {

/// Adds the integer `x` to the words that it overlaps when it starts at bit `start`.
void deposit(Rewriter &out, ValueList &words, Value x, unsigned start) {
  const unsigned end = start + out.type(x).bits();
  for (unsigned word = start / kWordBits; word * kWordBits < end; ++word) {
    const unsigned wordStart = word * kWordBits;
    const Value bits =
        wordStart <= start
            ? out.apply(Op::Shl, out.resize(x, kI64, Extension::Zero), start - wordStart)
            : out.resize(out.apply(Op::LShr, x, wordStart - start), kI64, Extension::Zero);
    words[word] = out.apply(Op::Or, words[word], bits);
  }
}

/// The integer that starts at bit `start` of the words.
Value withdraw(Rewriter &out, std::span<const Value> words, Type type, unsigned start) {
  const unsigned first = start / kWordBits;
  const Value lowest = out.apply(Op::LShr, words[first], start % kWordBits);
  Value result = out.resize(lowest, type, Extension::Zero);
  for (unsigned word = first + 1; word * kWordBits < start + type.bits(); ++word) {
    const Value bits = out.resize(words[word], type, Extension::Zero);
    result = out.apply(Op::Or, result, out.apply(Op::Shl, bits, word * kWordBits - start));
  }
  return result;
}

} // namespace

ValueList toWords(Rewriter &out, Value x) {
  const Type type = out.type(x);
  const unsigned count = divideRoundingUp(type.totalBits(), kWordBits);
  ValueList words;
  if (fillsRegisters(type)) {
    const Value wordVector = out.bitcast(x, Type::vector(kI64, count));
    while (words.size() < count) {
      words.push(lane(out, wordVector, words.size()));
    }
    return words;
  }
  while (words.size() < count) {
    words.push(out.constant(kI64, 0));
  }
  for (unsigned index = 0; index < type.lanes(); ++index) {
    deposit(out, words, out.asInteger(lane(out, x, index)), index * type.bits());
  }
  return words;
}

Value fromWords(Rewriter &out, Type type, std::span<const Value> words) {
  if (fillsRegisters(type)) {
    return out.bitcast(gather(out, Type::vector(kI64, words.size()), words), type);
  }
  ValueList lanes;
  for (unsigned index = 0; index < type.lanes(); ++index) {
    const Value bits = withdraw(out, words, Type::integer(type.bits()), index * type.bits());
    lanes.push(out.bitcast(bits, type.element()));
  }
  return gather(out, type, lanes);
}

Value lowerBitcast(Rewriter &out, Value x, Type to) {
  const Type from = out.type(x);
  if (from == to) {
    return x;
  }
  if (from == kF16 && to == kI16) {
    return out.part(x, 0);
  }
  if (from == kI16 && to == kF16) {
    return out.compose(to, std::array{x});
  }

  ValueList parts;
  if (fillsRegisters(from) && fillsRegisters(to)) {
    for (unsigned index = 0; index < partsOf(from).count; ++index) {
      parts.push(out.bitcast(out.part(x, index), registerOf(to)));
    }
    return out.compose(to, parts);
  }
  if (from.lanes() == to.lanes()) {
    for (unsigned index = 0; index < from.lanes(); ++index) {
      parts.push(out.bitcast(lane(out, x, index), to.element()));
    }
    return gather(out, to, parts);
  }
  return fromWords(out, to, toWords(out, x));
}

} // namespace lockstep::codegen::legalizer
