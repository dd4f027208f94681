#include "generators/mutate/recast.h"

#include "generators/edit/compact.h"
#include "generators/edit/parameters.h"
#include "generators/edit/retype.h"
#include "generators/mutate/uses.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr std::array kUsualWidths = {8U, 16U, 32U, 64U};

/// Whether it has one result, each lane of which comes from the same lane of numbers.
bool isLanewise(const ir::Body &body, Value value) {
  const Op op = body.op(value);
  const auto fits = [&](Value operand) {
    const Type type = body.type(operand);
    return !type.isPointer() && type.lanes() == body.type(value).lanes();
  };
  return ir::info(op).isComputation() && op != Op::Shuffle && op != Op::Bitcast &&
         !body.second(value) && !body.type(value).isPointer() &&
         llvm::all_of(body.operands(value), fits);
}

/// Writes a retyped copy of an operand's expression before its user.
class Recaster {
public:
  Recaster(oracle::Case &subject, const Use &use, const Retyping &retyping, Random &random)
      : subject_(subject), use_(use), body_(*use.body), retyping_(retyping), random_(random),
        carry_(random.pick({Carry::Unsigned, Carry::LowBits, Carry::Landmark})) {}

  Value write() { return convert(copy(use_.value()), use_.type()); }

private:
  Value emit(Op op, Type type, const std::vector<Value> &operands, Details details = {}) {
    const Value made = body_.create(op, {type}, operands, details);
    body_.insertBefore(use_.user, made);
    return made;
  }

  Value convert(Value value, Type to) {
    const Type from = body_.type(value);
    if (from.lanes() != to.lanes()) {
      return emit(Op::Bitcast, to, {value});
    }
    const Op extension = random_.pick({Op::ZExt, Op::SExt});
    return emit(from.bits() > to.bits() ? Op::Trunc : extension, to, {value});
  }

  /// A new argument has bits that the old one lacks.
  Value copyLeaf(Value leaf) {
    const Type type = body_.type(leaf);
    const Type wanted = retyping_.apply(type);
    if (body_.isConstant(leaf)) {
      const auto lanes = body_.lanes(leaf);
      return body_.constant(wanted,
                            retyping_.apply({type, {lanes.begin(), lanes.end()}}, carry_).lanes);
    }
    if (wanted == type) {
      return leaf;
    }
    const bool converts = wanted.lanes() == type.lanes() || wanted.totalBits() == type.totalBits();
    if (converts && random_.oneIn(3)) {
      return convert(leaf, wanted);
    }
    const oracle::Datum ones{wanted, std::vector<Bits>(wanted.lanes(), 1)};
    return addParameters(subject_, use_.function, {&ones, 1}).front();
  }

  Value copyInstruction(Value value) {
    std::vector<Value> operands(body_.operands(value).begin(), body_.operands(value).end());
    for (Value &operand : operands) {
      operand = copy(operand);
    }
    return emit(body_.op(value), retyping_.apply(body_.type(value)), operands,
                body_.details(value));
  }

  Value copy(Value value) {
    if (!copies_.contains(value)) {
      const Value made = isLanewise(body_, value) ? copyInstruction(value) : copyLeaf(value);
      copies_.emplace(value, made);
    }
    return copies_.at(value);
  }

  oracle::Case &subject_;
  const Use &use_;
  ir::Body &body_;
  const Retyping &retyping_;
  Random &random_;
  Carry carry_;
  std::map<Value, Value> copies_;
};

Retyping drawRetyping(Type type, Random &random) {
  if (const std::optional<Type> recut = drawRecut(type, random); recut && !random.oneIn(3)) {
    return {type.element(), recut->element(), type.lanes(), recut->lanes()};
  }
  const unsigned usual = random.pick(kUsualWidths);
  const unsigned bits = random.pick({2 * type.bits(), 2 * type.bits(), type.bits() / 2, usual});
  return {type.element(), Type::integer(std::min(bits, unsigned{kMaxIntegerBits}))};
}

} // namespace

std::optional<Type> drawRecut(Type type, Random &random) {
  const unsigned bits = random.pick(kUsualWidths);
  const Type recut = Type::vector(Type::integer(bits), type.totalBits() / bits);
  const bool fits = type.isVector() && llvm::is_contained(kUsualWidths, type.bits()) &&
                    type.totalBits() % bits == 0 && type.totalBits() > bits && recut.isValid();
  return fits ? std::optional(recut) : std::nullopt;
}

void recast(oracle::Case &subject, Random &random) {
  const std::vector<bool> changeable = findChangeableFunctions(subject.module);
  const std::optional<Use> use = pickUse(subject, random, [&](const Use &each) {
    return changeable[each.function.index] && each.body->op(each.user) != Op::Phi &&
           each.type().isInteger() && each.type().bits() > 1 &&
           isLanewise(*each.body, each.value());
  });
  if (!use) {
    return;
  }
  const Retyping retyping = drawRetyping(use->type(), random);
  if (retyping.apply(use->type()) != use->type()) {
    use->set(Recaster(subject, *use, retyping, random).write());
    removeDeadCode(*use->body);
  }
}

} // namespace lockstep::generators
