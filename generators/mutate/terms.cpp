#include "generators/mutate/terms.h"

#include "backend/ir/body.h"
#include "generators/edit/walk.h"
#include "generators/values/patterns.h"
#include "generators/values/value_pool.h"

#include <map>
#include <vector>

namespace lockstep::generators {
namespace {

/// Up to here, any value is about as special as any other.
constexpr unsigned kFewBits = 5;

class Redrawer {
public:
  Redrawer(ir::Body &body, Random &random) : body_(body), random_(random) {
    for (const Value value : ir::IdRange<Value>{body.valueCount()}) {
      if (body.isConstant(value)) {
        pool_.remember(body.type(value), body.lanes(value));
      }
    }
  }

  void redraw(Value instruction) {
    const ir::OpInfo &info = ir::info(body_.op(instruction));
    if (!info.isComputation() || body_.type(instruction).isPointer()) {
      return;
    }
    if (info.allowedFlags != kNoFlags && random_.oneIn(2)) {
      Details details = body_.details(instruction);
      details.flags = info.allowedFlags & static_cast<Flags>(random_.next());
      body_.setDetails(instruction, details);
    }
    for (size_t index = 0; index < body_.operands(instruction).size(); ++index) {
      const Value operand = body_.operand(instruction, index);
      if (body_.isConstant(operand) && !body_.type(operand).isPointer() &&
          !mustBeConstant(body_, instruction, index)) {
        body_.setOperand(instruction, index, successorOf(operand, limitOf(instruction, index)));
      }
    }
  }

private:
  /// What a shift count or a lane's number must stay below, or 0.
  unsigned limitOf(Value user, size_t index) const {
    const Type first = body_.type(body_.operand(user, 0));
    if (index + 1 != body_.operands(user).size()) {
      return 0;
    }
    switch (body_.op(user)) {
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return first.bits();
    case Op::ExtractElement:
    case Op::InsertElement:
      return first.lanes();
    default:
      return 0;
    }
  }

  /// Constants that were equal mostly stay so.
  Value successorOf(Value constant, unsigned limit) {
    Value &successor = successors_[{constant.index, limit}];
    if (!successor || random_.oneIn(8)) {
      successor = random_.oneIn(2) ? constant : draw(body_.type(constant), limit);
    }
    return successor;
  }

  Value draw(Type type, unsigned limit) {
    const std::vector<Bits> lanes = drawLanes(random_, type, [&]() -> Bits {
      if (limit != 0) {
        return random_.oneIn(4) ? limit - 1 : random_.below(limit);
      }
      return type.bits() <= kFewBits ? uniformPattern(random_, type) : pool_.draw(random_, type);
    });
    pool_.remember(type, lanes);
    return body_.constant(type, lanes);
  }

  ir::Body &body_;
  Random &random_;
  ValuePool pool_;
  std::map<std::pair<uint32_t, unsigned>, Value> successors_;
};

} // namespace

void redrawTerms(oracle::Case &subject, Random &random) {
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    ir::Body &body = subject.module.body(function);
    Redrawer redrawer(body, random);
    for (const Value instruction : instructionsOf(body)) {
      redrawer.redraw(instruction);
    }
  }
}

} // namespace lockstep::generators
