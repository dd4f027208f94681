#include "generators/lanes/lane_copier.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr uint32_t kEveryOtherLane = 0xaaaa;

/// Ops that are defined for the same operands.
const std::array<std::vector<Op>, 8> kFamilies = {{
    {Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor},
    {Op::SMin, Op::SMax, Op::UMin, Op::UMax},
    {Op::Shl, Op::LShr, Op::AShr},
    {Op::UDiv, Op::URem},
    {Op::SDiv, Op::SRem},
    {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv},
    {Op::ZExt, Op::SExt},
    {Op::SIToFP, Op::UIToFP},
}};

Op drawRelative(Random &random, Op op) {
  if (op == Op::Shl && random.oneIn(2)) {
    return random.pick({Op::Mul, Op::Add});
  }
  for (const std::vector<Op> &family : kFamilies) {
    if (llvm::is_contained(family, op)) {
      return random.pick(family);
    }
  }
  return op;
}

uint32_t drawOddLanes(Random &random, unsigned width) {
  const uint32_t one = 1U << random.below(width);
  const auto any = static_cast<uint32_t>(random.next());
  return random.pick({0U, 0U, one, one, one, kEveryOtherLane, any});
}

} // namespace

LaneCopier::LaneCopier(Kernel &kernel, Type type, unsigned width)
    : kernel_(kernel), writer_(kernel.scribe.writer), body_(writer_.body()), random_(kernel.random),
      type_(type), oddLanes_(drawOddLanes(random_, width)), oddSeed_(random_.next()),
      constantsVary_(random_.oneIn(2)) {}

void LaneCopier::pin(Value value) {
  if (isOwn_[value] && !llvm::is_contained(modelInputs_, value) && pinned_.insert(value).second) {
    for (const Value operand : body_.operands(value)) {
      pin(operand);
    }
  }
}

bool LaneCopier::study(Value value) {
  if (const auto known = isOwn_.find(value); known != isOwn_.end()) {
    return known->second;
  }
  const ir::OpInfo &info = ir::info(body_.op(value));
  bool isOwn = false;
  if (info.isComputation() || info.op == Op::Second) {
    for (const Value operand : body_.operands(value)) {
      isOwn = study(operand) || isOwn;
    }
  }
  if (isShift(info.op) || info.has(ir::kMayTrap)) {
    pin(body_.operand(value, 1));
  }
  return isOwn_[value] = isOwn;
}

void LaneCopier::writeModel(std::span<const Value> inputs) {
  modelInputs_.assign(inputs.begin(), inputs.end());
  for (const Value input : inputs) {
    // What is known of one lane's input must not save a guard that the others need.
    if (!body_.isConstant(input)) {
      writer_.doubt(input);
      isOwn_[input] = true;
    }
  }
  model_ = kernel_.formula(inputs, type_);
  study(model_);
}

/// A second operand that changes nothing lets a vectoriser take the op for any other.
Value LaneCopier::neutralFor(Op op, Value like) {
  const Bits ones = op == Op::And ? ~Bits{0} : 1;
  const bool wantsOnes = op == Op::Mul || op == Op::And || ir::info(op).has(ir::kMayTrap);
  return kernel_.builder.constant(body_.type(like), wantsOnes ? ones : 0);
}

Value LaneCopier::copyConstant(const Instruction &user, size_t position) {
  const Type type = body_.type(user.operands[position]);
  if (position == 1 && isShift(user.op)) {
    return kernel_.builder.integer(type, random_.below(type.bits()));
  }
  if (position == 1 && ir::info(user.op).has(ir::kMayTrap)) {
    const bool roomy = type.bits() >= kBitsPerByte;
    return roomy ? kernel_.builder.integer(type, random_.between(1, 16)) : user.operands[1];
  }
  return random_.oneIn(8) ? neutralFor(user.op, user.operands[position])
                          : kernel_.operands.constant(type);
}

/// With another op, predicate, flag or order of operands, or with no op at all.
Value LaneCopier::deviate(Instruction instruction) {
  Random random(oddSeed_ + 1);
  auto &operands = instruction.operands;
  const bool isBinary = operands.size() == 2 && ir::shapeOf(instruction.op) != ir::Shape::Ldexp;
  const bool isGuarded = isShift(instruction.op) || ir::info(instruction.op).has(ir::kMayTrap);
  const bool keepsType = body_.type(operands[0]) == instruction.type && !body_.second(deviant_);
  if (keepsType && random.oneIn(4)) {
    return operands[0];
  }
  if (isBinary && !isGuarded && random.oneIn(4)) {
    std::swap(operands[0], operands[1]);
  } else if (instruction.details.predicate != Predicate::None) {
    instruction.details = {.predicate = drawPredicate(random, body_.type(operands[0]))};
  } else if (random.oneIn(4)) {
    const bool hasFlags = instruction.details.flags != kNoFlags;
    instruction.details.flags = hasFlags ? kNoFlags : drawFlags(random, instruction.op);
  } else {
    instruction.op = drawRelative(random, instruction.op);
    instruction.details.flags &= ir::info(instruction.op).allowedFlags;
    if (isBinary && body_.isConstant(operands[1]) && random.oneIn(3)) {
      operands[1] = neutralFor(instruction.op, operands[1]);
    }
  }
  return writer_.emit(instruction);
}

Value LaneCopier::copy(Value value) {
  if (const auto known = copies_.find(value); known != copies_.end()) {
    return known->second;
  }
  if (!isOwn_[value]) {
    return value;
  }
  if (body_.op(value) == Op::Second) {
    return body_.second(copy(body_.definition(value)));
  }
  Instruction instruction{body_.op(value), {}, body_.details(value), body_.type(value)};
  instruction.operands.assign(body_.operands(value).begin(), body_.operands(value).end());
  const bool varies = constantsVary_ && !pinned_.contains(value) && !instruction.type.isVector();
  for (size_t position = 0; position < instruction.operands.size(); ++position) {
    Value &operand = instruction.operands[position];
    operand =
        varies && body_.isConstant(operand) ? copyConstant(instruction, position) : copy(operand);
  }
  // A flag must be checked in the end, even where a lane has only constants.
  if (instruction.details.flags != kNoFlags || value == deviant_) {
    writer_.owner().noteGuessedFlag();
  }
  return copies_[value] = value == deviant_ ? deviate(instruction) : writer_.emit(instruction);
}

Value LaneCopier::write(unsigned lane, std::span<const Value> inputs) {
  if (!model_) {
    writeModel(inputs);
    return model_;
  }
  copies_.clear();
  for (size_t position = 0; position < inputs.size(); ++position) {
    if (isOwn_[modelInputs_[position]]) {
      copies_.emplace(modelInputs_[position], inputs[position]);
    }
  }
  std::vector<Value> free;
  for (const auto &[value, isOwn] : isOwn_) {
    if (isOwn && !pinned_.contains(value) && !copies_.contains(value)) {
      free.push_back(value);
    }
  }
  const bool isOdd = (oddLanes_ >> lane & 1U) != 0 && !free.empty();
  deviant_ = isOdd ? Random(oddSeed_).pick(free) : Value{};
  return copy(model_);
}

} // namespace lockstep::generators
