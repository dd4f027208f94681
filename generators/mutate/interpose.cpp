#include "generators/mutate/interpose.h"

#include "backend/ir/typing.h"
#include "generators/edit/parameters.h"
#include "generators/mutate/recast.h"
#include "generators/mutate/uses.h"
#include "generators/values/patterns.h"
#include "generators/values/value_pool.h"
#include "generators/writer/shuffle_masks.h"

#include <array>

namespace lockstep::generators {
namespace {

constexpr uint32_t kBitcastOdds = 4;

/// Those that analyses look through. An op that is listed twice is twice as likely.
constexpr auto kOnIntegers = std::to_array<Op>(
    {Op::And,     Op::And,    Op::Or,    Op::Or,    Op::Xor,   Op::Add,     Op::Add,
     Op::Sub,     Op::Mul,    Op::Shl,   Op::LShr,  Op::AShr,  Op::UDiv,    Op::SDiv,
     Op::URem,    Op::SRem,   Op::SMin,  Op::SMax,  Op::UMin,  Op::UMax,    Op::Abs,
     Op::CtPop,   Op::Ctlz,   Op::Cttz,  Op::FShl,  Op::FShr,  Op::UAddSat, Op::USubSat,
     Op::SAddSat, Op::Select, Op::Trunc, Op::Trunc, Op::Freeze});
constexpr auto kOnFloats =
    std::to_array<Op>({Op::FNeg, Op::FAbs, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::CopySign,
                       Op::MinNum, Op::MaxNum, Op::Sqrt, Op::Floor, Op::Select, Op::Freeze});
constexpr auto kOnLanes = std::to_array<Op>({Op::Shuffle, Op::Shuffle, Op::InsertElement});
/// Between two bitcasts.
constexpr auto kOnBits = std::to_array<Op>({Op::And, Op::Or, Op::Xor, Op::Add, Op::Shl, Op::AShr});

class Interposer {
public:
  Interposer(oracle::Case &subject, const Use &use, Value value, Random &random)
      : subject_(subject), use_(use), value_(value), type_(use.body->type(value)), random_(random) {
  }

  Value write() {
    if (type_.isVector() && random_.oneIn(3)) {
      return write(random_.pick(kOnLanes));
    }
    if (const Type other = drawOtherView(); other != type_ && random_.oneIn(kBitcastOdds)) {
      Interposer between(subject_, use_, emit(Op::Bitcast, other, {value_}), random_);
      const bool movesLanes = other.isVector() && random_.oneIn(2);
      const Op op = movesLanes ? random_.pick(kOnLanes) : random_.pick(kOnBits);
      return emit(Op::Bitcast, type_, {between.write(op)});
    }
    return write(type_.isFloat() ? random_.pick(kOnFloats) : random_.pick(kOnIntegers));
  }

private:
  /// The same bits as integers, and for a vector mostly in other lanes.
  Type drawOtherView() const {
    return drawRecut(type_, random_).value_or(type_.withElement(Type::integer(type_.bits())));
  }

  Value write(Op op) {
    if (op == Op::Shuffle) {
      const Value other = random_.oneIn(2) ? value_ : partner(op);
      const std::vector<Bits> mask = drawShuffleMask(random_, type_.lanes(), type_.lanes());
      return emit(op, type_, {value_, other, use_.body->constant(type_.withElement(kI8), mask)});
    }
    if (op == Op::InsertElement) {
      const Value lane = use_.body->constant(kI32, random_.below(type_.lanes()));
      return emit(op, type_, {value_, argument(type_.element()), lane});
    }
    if (op == Op::Trunc) {
      const Type narrow = type_.withElement(Type::integer((type_.bits() + 1) / 2));
      return emit(random_.pick({Op::ZExt, Op::SExt}), type_, {emit(op, narrow, {value_})});
    }
    if (op == Op::Select) {
      return emit(op, type_, {argument(type_.withElement(kI1)), value_, partner(op)});
    }
    std::vector<Value> operands{value_};
    while (operands.size() < ir::operandCount(ir::shapeOf(op))) {
      operands.push_back(partner(op));
    }
    if (random_.oneIn(4)) {
      std::swap(operands.front(), operands.back());
    }
    return emit(op, type_, operands);
  }

  Value emit(Op op, Type type, const std::vector<Value> &operands) const {
    const Flags flags = random_.oneIn(4) ? static_cast<Flags>(random_.next()) : kNoFlags;
    const Value made = use_.body->create(
        op, {type}, operands, {.flags = static_cast<Flags>(flags & ir::info(op).allowedFlags)});
    use_.body->insertBefore(use_.user, made);
    return made;
  }

  Value argument(Type type) const {
    const oracle::Datum datum{type, std::vector<Bits>(type.lanes(), 1)};
    return addParameters(subject_, use_.function, {&datum, 1}).front();
  }

  Value partner(Op op) const {
    if (random_.oneIn(4)) {
      return argument(type_);
    }
    const bool isCount = op == Op::Shl || op == Op::LShr || op == Op::AShr;
    return use_.body->constant(type_, drawLanes(random_, type_, [&]() -> Bits {
                                 return isCount ? random_.below(type_.bits())
                                                : specialPattern(random_, type_);
                               }));
  }

  oracle::Case &subject_;
  const Use &use_;
  Value value_;
  Type type_;
  Random &random_;
};

} // namespace

void interpose(oracle::Case &subject, Random &random) {
  const std::vector<bool> changeable = findChangeableFunctions(subject.module);
  // Between two ops it is in the way of their rewrite, and beside an argument it may not be.
  const bool wantsResult = random.oneIn(2);
  const std::optional<Use> use = pickUse(subject, random, [&](const Use &each) {
    const ir::Body &body = *each.body;
    return changeable[each.function.index] && body.op(each.user) != Op::Phi &&
           !each.type().isPointer() && !body.isConstant(each.value()) &&
           !(wantsResult && body.isLeaf(each.value()));
  });
  if (use) {
    use->set(Interposer(subject, *use, use->value(), random).write());
  }
}

} // namespace lockstep::generators
