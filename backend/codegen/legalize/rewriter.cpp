#include "backend/codegen/legalize/rewriter.h"

#include "backend/codegen/legalize/lower.h"
#include "backend/codegen/legalize/selected.h"
#include "backend/ir/float_bits.h"
#include "backend/ir/typing.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::codegen::legalizer {
namespace {

Details accessAt(const Details &access, unsigned offset) {
  const unsigned alignment = 1U << std::countr_zero(access.alignment | offset);
  return {.flags = static_cast<Flags>(access.flags & kVolatile),
          .alignment = static_cast<uint16_t>(alignment)};
}

} // namespace

std::span<const Value> Instruction::usedOperands() const {
  return {operands.begin(), std::ranges::find(operands, Value{})};
}

const Convention &Context::convention(SignatureId signature) {
  const auto [entry, isNew] = conventions_.try_emplace(signature.index);
  if (isNew) {
    entry->second = target_.calls.describe(module_, signature);
  }
  return entry->second;
}

SignatureId Context::exitHandlerSignature() {
  if (!exitHandler_) {
    exitHandler_ = module_.addSignature(ir::exitHandlerSignature());
  }
  return exitHandler_;
}

Rewriter::Rewriter(Context &context, FunctionId function, SignatureId originalSignature)
    : context_(context), body_(context.module().body(function)), signature_(originalSignature),
      originalBlocks_(body_.layout().size()) {}

Value Rewriter::floating(Type type, double everyLane) {
  return constant(type, ir::fromDouble(type.element(), everyLane));
}

bool Rewriter::hasLegalTypes(const Instruction &instruction) const {
  const auto legal = [&](Value operand) { return !operand || isLegal(type(operand)); };
  return isLegal(instruction.types.first) && isLegal(instruction.types.second) &&
         legal(instruction.x()) && legal(instruction.y()) &&
         (instruction.op == Op::Shuffle || legal(instruction.z()));
}

Results Rewriter::emit(const Instruction &instruction) {
  if (const Value known = simplify(*this, instruction)) {
    return known;
  }
  if (hasLegalTypes(instruction)) {
    const Value value = body_.create(instruction.op, instruction.types, instruction.usedOperands(),
                                     instruction.details);
    if (isSelected(body_, value, context_.target())) {
      keep(value);
      return {value, body_.second(value)};
    }
  }
  return lower(*this, instruction);
}

bool Rewriter::wouldKeep(const Instruction &instruction) {
  const Value probe = body_.create(instruction.op, instruction.types, instruction.usedOperands(),
                                   instruction.details);
  return isSelected(body_, probe, context_.target());
}

Results Rewriter::overflow(Op op, Value x, Value y) {
  return emit({op, {type(x), type(x).withElement(kI1)}, {x, y}});
}

Value Rewriter::compare(Predicate predicate, Value x, Value y) {
  const Op op = type(x).isFloat() ? Op::FCmp : Op::ICmp;
  return emit({op, {type(x).withElement(kI1)}, {x, y}, {.predicate = predicate}}).first;
}

Value Rewriter::resize(Value x, Type to, Extension extension) {
  if (to.bits() <= type(x).bits()) {
    return cast(Op::Trunc, x, to);
  }
  if (extension == Extension::None && !isLegal(type(x))) {
    return resize(part(x, 0), to, extension);
  }
  return cast(extension == Extension::Sign ? Op::SExt : Op::ZExt, x, to);
}

Value Rewriter::addOffset(Value pointer, Value bytes) {
  if (isConstant(bytes, 0)) {
    return pointer;
  }
  return emit({Op::PtrAdd, {kPtr}, {pointer, bytes}, {.immediate = 1}}).first;
}

Value Rewriter::load(Type type, Value pointer, unsigned offset, const Details &access) {
  const Value address = addOffset(pointer, constant(kI64, offset));
  return emit({Op::Load, {type}, {address}, accessAt(access, offset)}).first;
}

void Rewriter::store(Value x, Value pointer, unsigned offset, const Details &access) {
  const Value address = addOffset(pointer, constant(kI64, offset));
  emit({Op::Store, {}, {x, address}, accessAt(access, offset)});
}

Value Rewriter::place(Op op, ir::ResultTypes types, std::span<const Value> operands,
                      const Details &details, std::span<const Block> targets) {
  const Value value = body_.create(op, types, operands, details, targets);
  keep(value);
  return value;
}

Value Rewriter::placeIfTargetSelects(Op op, ir::ResultTypes types, std::span<const Value> operands,
                                     const Details &details) {
  const Value value = body_.create(op, types, operands, details);
  if (!context_.target().selects(body_, value)) {
    return {};
  }
  keep(value);
  return value;
}

void Rewriter::keep(Value instruction) {
  // A guard or a loop may have ended the entry block before its last slot.
  if (body_.op(instruction) == Op::Slot && block_ != body_.entry()) {
    body_.insertBefore(body_.last(body_.entry()), instruction);
    return;
  }
  body_.insert(block_, position_, instruction);
}

Value Rewriter::compose(Type type, std::span<const Value> parts) {
  const Value composite = body_.create(Op::Copy, {type}, {});
  noteParts(composite, parts);
  return composite;
}

void Rewriter::noteParts(Value value, std::span<const Value> parts) {
  if (value.index >= slices_.size()) {
    slices_.resize(size_t{body_.valueCount()} * 2);
  }
  slices_[value.index] = {static_cast<uint32_t>(parts_.size()),
                          static_cast<uint32_t>(parts.size())};
  parts_.insert(parts_.end(), parts.begin(), parts.end());
}

std::span<const Value> Rewriter::notedParts(Value value) const {
  const Slice slice = value.index < slices_.size() ? slices_[value.index] : Slice{};
  return {parts_.data() + slice.first, slice.count};
}

Value Rewriter::constantPart(Value constant, unsigned index) {
  const Type partType = partsOf(type(constant)).type;
  if (!type(constant).isVector()) {
    return body_.constant(partType, body_.bits(constant) >> (index * kWordBits));
  }
  std::array<Bits, kRegisterBytes> lanes{};
  const unsigned count = partType.lanes();
  std::ranges::copy(body_.lanes(constant).subspan(index * count, count), lanes.begin());
  return body_.constant(partType, std::span(lanes).first(count));
}

Value Rewriter::part(Value x, unsigned index) {
  if (isConstant(x)) {
    return constantPart(x, index);
  }
  return isInRegisters(*this, x) ? maskLane(*this, x, index) : notedParts(x)[index];
}

void Rewriter::moveTo(Block block, Value position) {
  block_ = block;
  position_ = position;
}

Block Rewriter::createFollowingBlock() {
  const Block created = body_.createBlock();
  following_.resize(body_.blockCount());
  following_[created.index] = std::exchange(following_[block_.index], created);
  return created;
}

Block Rewriter::createColdBlock() { return coldBlocks_.emplace_back(body_.createBlock()); }

void Rewriter::branch(Block target) { place(Op::Br, {}, {}, {}, std::array{target}); }

void Rewriter::branch(Value condition, Block ifTrue, Block ifFalse, uint32_t weights) {
  place(Op::CondBr, {}, std::array{condition}, {.immediate = weights}, std::array{ifTrue, ifFalse});
}

Value Rewriter::phi(Type type) {
  if (isLegal(type)) {
    return place(Op::Phi, {type}, {});
  }
  const Parts parts = partsOf(type);
  ValueList phis;
  for (unsigned index = 0; index < parts.count; ++index) {
    phis.push(phi(parts.type));
  }
  return compose(type, phis);
}

void Rewriter::addIncoming(Value phi, Value x, Block from) {
  if (isLegal(type(phi))) {
    body_.addIncoming(phi, x, from);
    return;
  }
  for (unsigned index = 0; index < partsOf(type(phi)).count; ++index) {
    addIncoming(part(phi, index), part(x, index), from);
  }
}

void Rewriter::layOutBlocks() {
  if (body_.layout().size() == originalBlocks_) {
    return;
  }
  following_.resize(body_.blockCount());
  std::vector<Block> layout;
  layout.reserve(body_.layout().size());
  for (const Block original : body_.layout().first(originalBlocks_)) {
    for (Block block = original; block; block = following_[block.index]) {
      layout.push_back(block);
    }
  }
  layout.insert(layout.end(), coldBlocks_.begin(), coldBlocks_.end());
  body_.setLayout(std::move(layout));
}

Value Rewriter::scratch(uint32_t size) {
  if (!scratch_) {
    scratch_ = body_.create(Op::Slot, {kPtr}, {}, kScratchAccess);
    body_.insert(body_.entry(), body_.first(body_.entry()), scratch_);
  }
  Details details = body_.details(scratch_);
  details.immediate = std::max(details.immediate, size);
  body_.setDetails(scratch_, details);
  return scratch_;
}

} // namespace lockstep::codegen::legalizer
