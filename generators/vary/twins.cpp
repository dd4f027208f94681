#include "generators/edit/walk.h"
#include "generators/values/patterns.h"
#include "generators/vary/falsehood.h"
#include "generators/vary/vary.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

// Compilers merge instructions that are alike: they sink and hoist them, pull them through phis and
// selects, and take one for the other. They are wrong if what is left has a flag, an alignment or
// an operand of the one that was not meant to count.
namespace lockstep::generators {
namespace {

constexpr uint32_t kMostTwinned = 3;
constexpr uint16_t kBoldAlignment = 64;

bool isAccess(Op op) {
  using enum ir::Shape;
  return llvm::is_contained({Load, Store, MemCopy, MemSet}, ir::shapeOf(op));
}

class Twinner {
public:
  Twinner(ir::Body &body, Random &random, const Falsehood &falsehood)
      : body_(body), random_(random), falsehood_(falsehood) {}

  bool run(Value first) {
    const bool branches = !random_.oneIn(3) && canSplitBefore(body_, first);
    Value next = first;
    for (uint32_t left = random_.between(1, kMostTwinned); left > 0 && fits(next, branches);
         --left) {
      originals_.push_back(std::exchange(next, body_.next(next)));
    }
    if (originals_.empty()) {
      return false;
    }
    if (!branches) {
      joinBySelects(next);
    } else if (random_.oneIn(4)) {
      joinByLoop(next);
    } else {
      joinByArms(next);
    }
    return true;
  }

private:
  /// A twin that is run must do no more than give poison.
  bool fits(Value instruction, bool isNeverRun) const {
    const ir::OpInfo &info = ir::info(body_.op(instruction));
    const bool mayHarm = isAccess(info.op) || info.has(ir::kMayTrap);
    return (info.isComputation() || isAccess(info.op)) && (isNeverRun || !mayHarm);
  }

  void changeConstant(Value twin) {
    const auto position = random_.below(body_.operands(twin).size());
    const Value old = body_.operand(twin, position);
    const Type type = body_.type(old);
    if (body_.isConstant(old) && !type.isPointer() && !mustBeConstant(body_, twin, position)) {
      const Bits bits = random_.oneIn(2) ? relatedPattern(random_, type, body_.bits(old))
                                         : smallPattern(random_, type);
      body_.setOperand(twin, position, body_.constant(type, bits));
    }
  }

  void swapOperands(Value twin) {
    if (body_.operands(twin).size() < 2) {
      return;
    }
    const Value first = body_.operand(twin, 0);
    const Value second = body_.operand(twin, 1);
    if (body_.type(first) == body_.type(second)) {
      body_.setOperand(twin, 0, second);
      body_.setOperand(twin, 1, first);
    }
  }

  void embolden(Value twin) {
    Details details = body_.details(twin);
    const ir::OpInfo &info = ir::info(body_.op(twin));
    if (info.isComputation()) {
      details.flags |= random_.oneIn(2) ? info.allowedFlags
                                        : info.allowedFlags & static_cast<Flags>(random_.next());
    } else if (info.op == Op::Load || info.op == Op::Store) {
      details.alignment = random_.oneIn(2) ? kBoldAlignment : details.alignment;
    }
    body_.setDetails(twin, details);
  }

  /// Puts the twins before `position`, or at the end of the block.
  void writeTwins(Block block, Value position) {
    for (const Value original : originals_) {
      std::vector<Value> operands;
      for (const Value operand : body_.operands(original)) {
        operands.push_back(twins_.contains(operand) ? twins_.at(operand) : operand);
      }
      const Details details = body_.details(original);
      const Value twin =
          body_.create(body_.op(original), body_.resultTypes(original), operands, details);
      body_.insert(block, position, twin);
      embolden(twin);
      if (random_.oneIn(2)) {
        changeConstant(twin);
      } else if (random_.oneIn(4)) {
        swapOperands(twin);
      }
      for (const auto [theirs, its] :
           llvm::zip(resultsOf(body_, original), resultsOf(body_, twin))) {
        twins_[theirs] = its;
      }
    }
  }

  /// Makes all that comes after the originals use `merge(original, twin)` in their place.
  void mergeResults(llvm::function_ref<Value(Value, Value)> merge) {
    std::vector<Value> users = instructionsOf(body_);
    std::erase_if(users, [&](Value user) { return llvm::is_contained(originals_, user); });
    for (const auto [original, twin] : twins_) {
      Value merged;
      for (const Value user : users) {
        for (size_t position = 0; position < body_.operands(user).size(); ++position) {
          if (body_.operand(user, position) == original) {
            merged = merged ? merged : merge(original, twin);
            body_.setOperand(user, position, merged);
          }
        }
      }
    }
  }

  /// The twins come first, so that they are what is kept of two that are taken for equal.
  void joinBySelects(Value next) {
    writeTwins(body_.blockOf(next), originals_.front());
    const Value never = falsehood_.create(body_);
    body_.insertBefore(next, never);
    mergeResults([&](Value original, Value twin) {
      const Value select =
          body_.create(Op::Select, {body_.type(original)}, {{never, twin, original}});
      body_.insertBefore(next, select);
      return select;
    });
  }

  void branch(Block from, Block to) {
    body_.append(from, body_.create(Op::Br, {}, {}, {}, {{to}}));
  }

  void branchOnFalsehood(Block from, Block untaken, Block taken) {
    const Value never = falsehood_.create(body_);
    body_.append(from, never);
    body_.append(from, body_.create(Op::CondBr, {}, {{never}}, {}, {{untaken, taken}}));
  }

  void joinByArms(Value next) {
    const Block head = body_.blockOf(next);
    const Block tail = body_.splitBefore(next);
    const Block taken = body_.splitBefore(originals_.front());
    const Block untaken = body_.createBlock();
    branchOnFalsehood(head, untaken, taken);
    writeTwins(untaken, {});
    branch(untaken, tail);
    branch(taken, tail);
    // A compiler often takes the first operand of a phi for its model.
    const bool twinLeads = random_.oneIn(2);
    mergeResults([&](Value original, Value twin) {
      const Value phi = body_.create(Op::Phi, {body_.type(original)}, {});
      body_.addIncoming(phi, twinLeads ? twin : original, twinLeads ? untaken : taken);
      body_.addIncoming(phi, twinLeads ? original : twin, twinLeads ? taken : untaken);
      body_.insert(tail, body_.first(tail), phi);
      return phi;
    });
  }

  /// The originals become a loop that never repeats. An operand of the first is then a recurrence,
  /// whose next value is a result of theirs or of their twins.
  void joinByLoop(Value next) {
    const Value first = originals_.front();
    const Block head = body_.blockOf(next);
    const Block tail = body_.splitBefore(next);
    const Block header = body_.splitBefore(first);
    const Block latch = body_.createBlock();
    branch(head, header);
    branchOnFalsehood(header, latch, tail);
    const auto position = random_.below(body_.operands(first).size());
    const Value start = body_.operand(first, position);
    Value phi;
    if (!mustBeConstant(body_, first, position)) {
      phi = body_.create(Op::Phi, {body_.type(start)}, {{start}}, {}, {{head}});
      body_.insertBefore(first, phi);
      body_.setOperand(first, position, phi);
    }
    writeTwins(latch, {});
    branch(latch, header);
    if (phi) {
      body_.addIncoming(phi, drawSuccessorOf(phi), latch);
    }
  }

  Value drawSuccessorOf(Value phi) {
    const Type type = body_.type(phi);
    std::vector<Value> choices = {
        type.isPointer() ? phi : body_.constant(type, specialPattern(random_, type))};
    for (const auto [original, twin] : twins_) {
      if (body_.type(original) == type) {
        choices.insert(choices.end(), {original, twin});
      }
    }
    return random_.pick(choices);
  }

  ir::Body &body_;
  Random &random_;
  Falsehood falsehood_;
  /// Neighbours in one block.
  std::vector<Value> originals_;
  /// By each of their results.
  std::map<Value, Value> twins_;
};

} // namespace

bool addTwins(oracle::Case &subject, FunctionId function, Random &random) {
  ir::Body &body = subject.module.body(function);
  const std::optional<Falsehood> falsehood = drawFalsehood(subject, function, random);
  const Value first = random.pick(instructionsOf(body));
  return falsehood && Twinner(body, random, *falsehood).run(first);
}

} // namespace lockstep::generators
