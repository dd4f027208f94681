#pragma once

#include "backend/codegen/legalize/convention.h"
#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/legalize/runtime.h"
#include "backend/codegen/legalize/types.h"
#include "backend/ir/body.h"

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace lockstep::codegen::legalizer {

/// The lanes or parts of one value, without an allocation.
class ValueList {
public:
  void push(Value value) { values_[size_++] = value; }
  unsigned size() const { return size_; }
  Value operator[](size_t index) const { return values_[index]; }
  Value &operator[](size_t index) { return values_[index]; }
  // NOLINTNEXTLINE(*-explicit-constructor): it stands wherever a span of values is taken.
  operator std::span<const Value>() const { return {values_.data(), size_}; }

private:
  std::array<Value, kMaxLanes> values_;
  unsigned size_ = 0;
};

/// An instruction with a fixed number of operands, held apart from any body.
struct Instruction {
  Op op{};
  ir::ResultTypes types;
  /// The unused ones hold no value.
  std::array<Value, 3> operands;
  Details details;

  Type type() const { return types.first; }
  Value x() const { return operands[0]; }
  Value y() const { return operands[1]; }
  Value z() const { return operands[2]; }
  std::span<const Value> usedOperands() const;
};

struct Results {
  Results() = default;
  // NOLINTNEXTLINE(*-explicit-constructor): most instructions have one result.
  Results(Value first, Value second = {}) : first(first), second(second) {}

  Value first;
  Value second;
};

/// What the functions of a module share while they are rewritten.
class Context {
public:
  Context(Module &module, const Legality &target) : module_(module), target_(target) {}

  Module &module() { return module_; }
  const Legality &target() const { return target_; }
  /// The reference stays valid.
  const Convention &convention(SignatureId signature);
  SignatureId exitHandlerSignature();

  struct Declaration {
    FunctionId function;
    /// As the helper is called, before legalisation.
    SignatureId signature;
  };
  Declaration &declaration(Helper helper) { return helpers_[static_cast<size_t>(helper)]; }

private:
  Module &module_;
  const Legality &target_;
  std::unordered_map<uint32_t, Convention> conventions_;
  std::array<Declaration, kHelperCount> helpers_;
  SignatureId exitHandler_;
};

/// Adds legal code to one function.
///
/// `emit` takes an instruction of any type. What cannot be selected is lowered at once, by emitting
/// simpler instructions, which are lowered in their turn. So each rule takes one small step: a
/// <3 x i100> add becomes three of i100, each of those one of i128, and each of those some of i64.
///
/// A value of an illegal type is a constant or a *composite*: a name, in no block, for its parts.
class Rewriter {
public:
  Rewriter(Context &context, FunctionId function, SignatureId originalSignature);

  Context &context() { return context_; }
  ir::Body &body() { return body_; }
  /// Of the function that is being rewritten.
  const Convention &ownConvention() { return context_.convention(signature_); }

  Type type(Value value) const { return body_.type(value); }
  bool isConstant(Value value) const { return body_.isConstant(value); }
  bool isConstant(Value scalar, Bits bits) const {
    return isConstant(scalar) && body_.bits(scalar) == bits;
  }
  Value constant(Type type, Bits everyLane) { return body_.constant(type, everyLane); }
  Value floating(Type type, double everyLane);

  // Emitting anything. Poison flags are there only if they are passed on.
  Results emit(const Instruction &instruction);
  Value apply(Op op, Value x) { return emit({op, {type(x)}, {x}}).first; }
  Value apply(Op op, Value x, Value y) { return emit({op, {type(x)}, {x, y}}).first; }
  Value apply(Op op, Value x, Bits y) { return apply(op, x, constant(type(x), y)); }
  Value apply(Op op, Value x, Value y, Value z) { return emit({op, {type(x)}, {x, y, z}}).first; }
  Results overflow(Op op, Value x, Value y);
  Value compare(Predicate predicate, Value x, Value y);
  Value compare(Predicate predicate, Value x, Bits y) {
    return compare(predicate, x, constant(type(x), y));
  }
  Value select(Value condition, Value x, Value y) {
    return emit({Op::Select, {type(x)}, {condition, x, y}}).first;
  }
  /// `x` itself if it has that type already.
  Value cast(Op op, Value x, Type to) { return type(x) == to ? x : emit({op, {to}, {x}}).first; }
  Value bitcast(Value x, Type to) { return cast(Op::Bitcast, x, to); }
  Value asInteger(Value x) { return bitcast(x, integersLike(type(x))); }
  /// Between scalar integers. With no extension, the new bits are unspecified.
  Value resize(Value x, Type to, Extension extension);
  Value addOffset(Value pointer, Value bytes);
  /// `access` holds the flags, and the alignment of `pointer`.
  Value load(Type type, Value pointer, unsigned offset, const Details &access);
  void store(Value x, Value pointer, unsigned offset, const Details &access);

  /// Whether `emit` would keep an instruction of legal types as it is.
  bool wouldKeep(const Instruction &instruction);

  // Adding instructions as they are.
  Value place(Op op, ir::ResultTypes types, std::span<const Value> operands,
              const Details &details = {}, std::span<const Block> targets = {});
  /// No value if the target does not select it.
  Value placeIfTargetSelects(Op op, ir::ResultTypes types, std::span<const Value> operands,
                             const Details &details);
  /// For an instruction that exists already.
  void keep(Value instruction);

  // Composites.
  Value compose(Type type, std::span<const Value> parts);
  /// Notes what a value was made from. A legal vector may have its lanes noted.
  void noteParts(Value value, std::span<const Value> parts);
  /// Empty if there are none. Composing invalidates the span.
  std::span<const Value> notedParts(Value value) const;
  /// One of `partsOf` the illegal type of `x`.
  Value part(Value x, unsigned index);

  // Blocks.
  Block block() const { return block_; }
  /// Goes on at the end of `block`, or before `position` in it.
  void moveTo(Block block, Value position = {});
  /// To be laid out after the current block.
  Block createFollowingBlock();
  /// To be laid out at the end of the function.
  Block createColdBlock();
  void branch(Block target);
  void branch(Value condition, Block ifTrue, Block ifFalse, uint32_t weights = 0);
  /// An empty phi of any type.
  Value phi(Type type);
  /// May emit code, so the current block must be `from`, or come before it.
  void addIncoming(Value phi, Value x, Block from);
  void layOutBlocks();

  /// Stack memory, aligned to 16, that all the lowerings of the function share. Each must be done
  /// with it before the next begins.
  Value scratch(uint32_t size);
  /// Room for the operands of one instruction at a time, when they may be many.
  std::vector<Value> &operandBuffer() { return operandBuffer_; }

private:
  struct Slice {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  bool hasLegalTypes(const Instruction &instruction) const;
  Value constantPart(Value constant, unsigned index);

  Context &context_;
  ir::Body &body_;
  SignatureId signature_;
  Block block_;
  Value position_;
  std::vector<Slice> slices_;
  std::vector<Value> parts_;
  std::vector<Value> operandBuffer_;
  size_t originalBlocks_;
  std::vector<Block> following_;
  std::vector<Block> coldBlocks_;
  Value scratch_;
};

/// For accesses to `Rewriter::scratch`.
inline constexpr Details kScratchAccess{.alignment = kRegisterBytes};

} // namespace lockstep::codegen::legalizer
