#include "generators/edit/walk.h"
#include "generators/values/patterns.h"
#include "generators/vary/falsehood.h"
#include "generators/vary/vary.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <vector>

// A compiler may conclude that such a path is never taken, and nothing else. It is wrong if it
// runs the path's instructions early, or carries what they imply over to the other paths.
namespace lockstep::generators {
namespace {

class UntakenPath {
public:
  UntakenPath(ir::Body &body, Random &random, Value next)
      : body_(body), random_(random), next_(next), head_(body.blockOf(next)) {}

  void write(const Falsehood &falsehood) {
    const Value argument = body_.argument(falsehood.parameter, falsehood.type);
    const Block tail = body_.splitBefore(next_);
    gatherValues(argument);
    path_ = body_.createBlock();
    const Value never = falsehood.create(body_);
    body_.append(head_, never);
    body_.append(head_, body_.create(Op::CondBr, {}, {{never}}, {}, {{path_, tail}}));
    Value made;
    for (uint32_t count = random_.between(1, 2); count > 0; --count) {
      made = random_.oneIn(3) ? divideBadly() : accessBadly();
    }
    if (random_.oneIn(4)) {
      append(path_, Op::Unreachable, kVoid, {});
      return;
    }
    body_.append(path_, body_.create(Op::Br, {}, {}, {}, {{tail}}));
    passOn(made, tail);
  }

private:
  Value append(Block block, Op op, Type type, const std::vector<Value> &operands,
               const Details &details = {}) {
    const Value value = body_.create(op, {type}, operands, details);
    body_.append(block, value);
    return value;
  }

  /// What the entry block and the instructions just before use and make is sure to be there.
  void gatherValues(Value argument) {
    numbers_ = {argument};
    pointers_ = {body_.constant(kPtr, 0)};
    const auto note = [&](Value value) {
      const Type type = body_.type(value);
      if (type.isPointer() && body_.op(value) != Op::FunctionAddress &&
          body_.op(value) != Op::BlockAddress) {
        pointers_.push_back(value);
      } else if (type.isInteger() && type.isScalar() && !body_.isLeaf(value)) {
        numbers_.push_back(value);
      }
    };
    for (const Block block : {body_.entry(), head_}) {
      for (const Value instruction : body_.instructions(block)) {
        note(instruction);
        if (body_.op(instruction) != Op::Phi) {
          llvm::for_each(body_.operands(instruction), note);
        }
      }
    }
  }

  Value divideBadly() {
    const Value x = random_.pick(numbers_);
    const Type type = body_.type(x);
    const Op op = random_.pick({Op::UDiv, Op::SDiv, Op::URem, Op::SRem});
    // Dividing by a value tells a compiler that it is not 0, but only here.
    return random_.oneIn(4)
               ? append(path_, op, type, {x, body_.constant(type, 0)})
               : append(path_, op, type, {body_.constant(type, specialPattern(random_, type)), x});
  }

  /// With no regard for the size or the alignment of what is there.
  Value accessBadly() {
    Value pointer = random_.pick(pointers_);
    if (random_.oneIn(3)) {
      const Value distance = body_.constant(kI64, smallPattern(random_, kI64));
      pointer = append(path_, Op::PtrAdd, kPtr, {pointer, distance},
                       {.flags = kInBounds, .immediate = 1});
    }
    const Type type = random_.pick({kI8, kI16, kI32, kI64, kI64});
    const Details access{.alignment = random_.oneIn(4) ? uint16_t{64} : ir::naturalAlignment(type)};
    const Value loaded = append(path_, Op::Load, type, {pointer}, access);
    if (!random_.oneIn(3)) {
      const Value changed = append(path_, Op::Add, type, {loaded, body_.constant(type, 1)});
      append(path_, Op::Store, kVoid, {changed, pointer}, access);
    }
    return loaded;
  }

  /// Gives the next instruction an operand that would be poison, or `made`, after the path.
  void passOn(Value made, Block tail) {
    const Op op = body_.op(next_);
    if (!ir::info(op).isComputation() &&
        !llvm::is_contained({Op::Load, Op::Store, Op::CondBr}, op)) {
      return;
    }
    const uint32_t position = random_.below(body_.operands(next_).size());
    const Value usual = body_.operand(next_, position);
    const Type type = body_.type(usual);
    if (mustBeConstant(body_, next_, position)) {
      return;
    }
    const Value other = body_.type(made) == type
                            ? made
                            : body_.leaf(random_.oneIn(4) ? Op::Undef : Op::Poison, type);
    const Value phi = body_.create(Op::Phi, {type}, {{usual, other}}, {}, {{head_, path_}});
    body_.insert(tail, next_, phi);
    body_.setOperand(next_, position, phi);
  }

  ir::Body &body_;
  Random &random_;
  Value next_;
  Block head_;
  Block path_;
  std::vector<Value> numbers_;
  std::vector<Value> pointers_;
};

} // namespace

bool addUntakenPath(oracle::Case &subject, FunctionId function, Random &random) {
  ir::Body &body = subject.module.body(function);
  const std::optional<Falsehood> falsehood = drawFalsehood(subject, function, random);
  const Value next = random.pick(instructionsOf(body));
  if (!falsehood || !canSplitBefore(body, next)) {
    return false;
  }
  UntakenPath(body, random, next).write(*falsehood);
  return true;
}

} // namespace lockstep::generators
