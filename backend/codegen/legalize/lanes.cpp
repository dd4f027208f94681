#include "backend/codegen/legalize/lower.h"

#include <algorithm>
#include <array>

namespace lockstep::codegen::legalizer {
namespace {

/// Constant lanes cost no instruction.
Value gatherRegister(Rewriter &out, Type type, std::span<const Value> lanes) {
  std::array<Bits, kRegisterBytes> known{};
  for (size_t index = 0; index < lanes.size(); ++index) {
    known[index] = out.isConstant(lanes[index]) ? out.body().bits(lanes[index]) : 0;
  }
  Value vector = out.body().constant(type, std::span(known).first(lanes.size()));
  for (size_t index = 0; index < lanes.size(); ++index) {
    if (!out.isConstant(lanes[index])) {
      const std::array operands{vector, lanes[index], out.constant(kI32, index)};
      vector = out.place(Op::InsertElement, {type}, operands);
    }
  }
  if (!out.isConstant(vector)) {
    out.noteParts(vector, lanes);
  }
  return vector;
}

ValueList registersOf(Rewriter &out, Value x) {
  ValueList registers;
  for (unsigned index = 0; index < partsOf(out.type(x)).count; ++index) {
    registers.push(registerAt(out, x, index));
  }
  return registers;
}

/// Copies `vector` to the scratch memory and points to one of its lanes. An index out of range
/// gives poison, not undefined behaviour, so it is clamped.
Value spillForLane(Rewriter &out, Value vector, Value index) {
  const Type type = out.type(vector);
  const Value memory = out.scratch(type.storeSize());
  out.store(vector, memory, 0, kScratchAccess);
  const Value clamped = out.apply(Op::UMin, index, type.lanes() - 1);
  const Details scale{.immediate = type.element().storeSize()};
  return out.emit({Op::PtrAdd, {kPtr}, {memory, clamped}, scale}).first;
}

Details laneAccess(Type vector) {
  return {.alignment = static_cast<uint16_t>(vector.element().storeSize())};
}

/// The lane that a constant index names. Any will do for one out of range.
unsigned fixedLane(Rewriter &out, Value vector, Value index) {
  return static_cast<unsigned>(out.body().bits(index) % out.type(vector).lanes());
}

Value insertInRegisters(Rewriter &out, Value vector, Value x, Value index) {
  const Type type = out.type(vector);
  if (!out.isConstant(index)) {
    out.store(x, spillForLane(out, vector, index), 0, laneAccess(type));
    return out.load(type, out.scratch(type.storeSize()), 0, kScratchAccess);
  }
  const Type piece = registerOf(type);
  const unsigned position = fixedLane(out, vector, index);
  ValueList registers = registersOf(out, vector);
  Value &changed = registers[position / piece.lanes()];
  const std::array operands{changed, x, out.constant(kI32, position % piece.lanes())};
  changed = out.place(Op::InsertElement, {piece}, operands);
  return joinRegisters(out, type, registers);
}

/// A shuffle, with the lanes of both operands numbered in one run.
class Shuffle {
public:
  Shuffle(Rewriter &out, const Instruction &instruction)
      : out_(out), instruction_(instruction), sourceLanes_(out.type(instruction.x()).lanes()) {
    std::ranges::transform(out.body().lanes(instruction.z()), picks_.begin(),
                           [](Bits pick) { return static_cast<uint8_t>(pick); });
  }

  Value run() {
    const Type type = instruction_.type();
    const Type source = out_.type(instruction_.x());
    if (!fillsRegisters(type) || !fillsRegisters(source) || (isLegal(type) && isLegal(source))) {
      return byLanes(type, 0);
    }
    const Parts parts = partsOf(type);
    ValueList registers;
    for (unsigned index = 0; index < parts.count; ++index) {
      registers.push(byRegisters(parts.type, index * parts.type.lanes()));
    }
    return joinRegisters(out_, type, registers);
  }

private:
  Value sourceOf(unsigned pick) const {
    return pick < sourceLanes_ ? instruction_.x() : instruction_.y();
  }

  Value byLanes(Type type, unsigned first) {
    ValueList lanes;
    for (const unsigned pick : std::span(picks_).subspan(first, type.lanes())) {
      lanes.push(pick == kPoisonLane ? out_.constant(type.element(), 0)
                                     : lane(out_, sourceOf(pick), pick % sourceLanes_));
    }
    return gather(out_, type, lanes);
  }

  /// One register of the result is a legal shuffle if it draws on at most two.
  Value byRegisters(Type type, unsigned first) {
    const unsigned count = type.lanes();
    std::array<Value, 2> sources;
    std::array<Bits, kRegisterBytes> picks{};
    bool isIdentity = true;
    for (unsigned index = 0; index < count; ++index) {
      const unsigned pick = picks_[first + index];
      if (pick == kPoisonLane) {
        picks[index] = kPoisonLane;
        continue;
      }
      const Value source = registerAt(out_, sourceOf(pick), pick % sourceLanes_ / count);
      const unsigned side = !sources[0] || sources[0] == source ? 0 : 1;
      if (sources[side] && sources[side] != source) {
        return byLanes(type, first);
      }
      sources[side] = source;
      picks[index] = side * count + pick % count;
      isIdentity = isIdentity && picks[index] == index;
    }
    if (isIdentity) {
      return sources[0] ? sources[0] : out_.constant(type, 0);
    }
    const Value mask = out_.body().constant(type.withElement(kI8), std::span(picks).first(count));
    return out_.apply(Op::Shuffle, sources[0], sources[1] ? sources[1] : sources[0], mask);
  }

  Rewriter &out_;
  const Instruction &instruction_;
  unsigned sourceLanes_;
  std::array<uint8_t, kMaxLanes> picks_{};
};

} // namespace

Value lane(Rewriter &out, Value x, unsigned index) {
  const Type type = out.type(x);
  if (!type.isVector()) {
    return x;
  }
  if (out.isConstant(x)) {
    return out.constant(type.element(), out.body().lanes(x)[index]);
  }
  if (!fillsRegisters(type)) {
    return out.part(x, index);
  }
  if (!isLegal(type)) {
    const unsigned count = registerOf(type).lanes();
    return lane(out, out.part(x, index / count), index % count);
  }
  if (const auto gathered = out.notedParts(x); !gathered.empty()) {
    return gathered[index];
  }
  return out.place(Op::ExtractElement, {type.element()}, std::array{x, out.constant(kI32, index)});
}

Value gather(Rewriter &out, Type type, std::span<const Value> lanes) {
  if (!type.isVector()) {
    return lanes.front();
  }
  if (!fillsRegisters(type)) {
    return out.compose(type, lanes);
  }
  const Type piece = registerOf(type);
  ValueList registers;
  for (size_t first = 0; first < lanes.size(); first += piece.lanes()) {
    registers.push(gatherRegister(out, piece, lanes.subspan(first, piece.lanes())));
  }
  return joinRegisters(out, type, registers);
}

Value registerAt(Rewriter &out, Value x, unsigned index) {
  return isLegal(out.type(x)) ? x : out.part(x, index);
}

Value joinRegisters(Rewriter &out, Type type, std::span<const Value> registers) {
  return isLegal(type) ? registers.front() : out.compose(type, registers);
}

Value subvector(Rewriter &out, Value x, unsigned first, Type to) {
  const Type from = out.type(x);
  if (fillsRegisters(from) && isLegal(to) && first % to.lanes() == 0) {
    return registerAt(out, x, first / to.lanes());
  }
  ValueList lanes;
  for (unsigned index = first; index < first + to.lanes(); ++index) {
    lanes.push(index < from.lanes() ? lane(out, x, index) : out.constant(to.element(), 0));
  }
  return gather(out, to, lanes);
}

Value lowerSplat(Rewriter &out, const Instruction &instruction) {
  const Type type = instruction.type();
  const bool repeatsRegister = fillsRegisters(type) && !isLegal(type);
  const Value repeated =
      repeatsRegister ? out.cast(Op::Splat, instruction.x(), registerOf(type)) : instruction.x();
  ValueList parts;
  while (parts.size() < type.lanes() / out.type(repeated).lanes()) {
    parts.push(repeated);
  }
  return repeatsRegister ? out.compose(type, parts) : gather(out, type, parts);
}

Value lowerExtract(Rewriter &out, const Instruction &instruction) {
  const Value vector = instruction.x();
  const Type type = out.type(vector);
  const Value index = out.resize(instruction.y(), kI64, Extension::Zero);
  if (out.isConstant(index)) {
    return lane(out, vector, fixedLane(out, vector, index));
  }
  if (hasMachineWidth(type)) {
    return out.load(type.element(), spillForLane(out, vector, index), 0, laneAccess(type));
  }
  Value result = lane(out, vector, 0);
  for (unsigned position = 1; position < type.lanes(); ++position) {
    const Value candidate = lane(out, vector, position);
    result = out.select(out.compare(Predicate::Eq, index, position), candidate, result);
  }
  return result;
}

Value lowerInsert(Rewriter &out, const Instruction &instruction) {
  const Value vector = instruction.x();
  const Type type = instruction.type();
  const Value index = out.resize(instruction.z(), kI64, Extension::Zero);
  if (fillsRegisters(type)) {
    return insertInRegisters(out, vector, instruction.y(), index);
  }
  ValueList lanes;
  for (unsigned position = 0; position < type.lanes(); ++position) {
    const Value old = lane(out, vector, position);
    lanes.push(out.select(out.compare(Predicate::Eq, index, position), instruction.y(), old));
  }
  return gather(out, type, lanes);
}

Value lowerShuffle(Rewriter &out, const Instruction &instruction) {
  return Shuffle(out, instruction).run();
}

} // namespace lockstep::codegen::legalizer
