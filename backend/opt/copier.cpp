#include "backend/opt/copier.h"

namespace lockstep::opt {

bool isCopyable(const ir::Body &body, Value value) {
  using enum ir::Shape;
  switch (ir::shapeOf(body.op(value))) {
    // clang-format off
  case Slot: case Alloca: case StackSave: case PointerEffect: case Guard: case ExitCall: case Bind:
  case IndirectBr:
    return false;
  // clang-format on
  default:
    return body.details(value).tail != TailKind::Must;
  }
}

Value Copier::operator[](Value original) {
  if (original.index < copies_.size() && copies_[original.index]) {
    return copies_[original.index];
  }
  if (&source_ == &body_) {
    return original;
  }
  const Type type = source_.type(original);
  return source_.isConstant(original)
             ? body_.constant(type, source_.lanes(original))
             : body_.leaf(source_.op(original), type, source_.immediate(original));
}

void Copier::copy(Value original, Block block, Value position, std::span<const Block> targets) {
  operands_.clear();
  for (const Value operand : source_.operands(original)) {
    operands_.push_back((*this)[operand]);
  }
  const ir::ResultTypes types = source_.resultTypes(original);
  const Op op = source_.op(original);
  const Details details = source_.details(original);
  const auto place = [&](Value created) {
    body_.insert(block, position, created);
    return ValuePair{created, body_.second(created)};
  };
  ValuePair results;
  if (ir::info(op).isComputation()) {
    builder::Expression simple(op, operands_, details);
    const std::optional<ValuePair> known = simplifier_.simplify(simple, types);
    results =
        known ? *known : place(body_.create(simple.op, types, simple.inputs(), simple.details));
  } else {
    results = place(body_.create(op, types, operands_, details, targets));
  }
  map(original, results.first);
  if (!types.second.isVoid()) {
    map(source_.second(original), results.second);
  }
}

} // namespace lockstep::opt
