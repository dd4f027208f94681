#include "backend/opt/copier.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <optional>

// A function that ends by calling itself goes back to its start instead. It may first add something
// to the result, or multiply it: a total of all that is then carried round the loop.
namespace lockstep::opt {
namespace {

/// A call that is followed by nothing but the step, if there is one, and the way to a return.
struct Recursion {
  Value call;
  Value step;
};

class RecursionRemover {
public:
  explicit RecursionRemover(Unit &unit) : unit_(unit), body_(unit.body) {}

  void run() {
    for (const Block block : body_.layout()) {
      const std::optional<Recursion> found = recursionIn(block);
      if (found && (!found->step || !op_ || op_ == body_.op(found->step))) {
        recursions_.push_back(*found);
        op_ = found->step ? body_.op(found->step) : op_;
      }
    }
    if (recursions_.empty() || !canReuseFrame()) {
      return;
    }
    makeHeader();
    for (const Recursion &recursion : recursions_) {
      goBack(recursion);
    }
    unit_.forgetEdges();
    unit_.removeUnreachableBlocks();
    if (op_) {
      addTotalToResults();
    }
  }

private:
  bool callsItself(Value value) const {
    if (!value || body_.op(value) != Op::Call || body_.details(value).tail == TailKind::Never) {
      return false;
    }
    const Value callee = body_.operand(value, 0);
    return body_.op(callee) == Op::FunctionAddress &&
           body_.immediate(callee) == unit_.function.index &&
           body_.immediate(value) == unit_.module.function(unit_.function).signature.index;
  }

  /// Whether the block returns `result`, itself or through one that does nothing else.
  bool returns(Block block, Value result) const {
    Value end = body_.last(block);
    Value phi;
    if (body_.op(end) == Op::Br) {
      end = body_.first(body_.targets(end).front());
      if (body_.op(end) == Op::Phi) {
        phi = std::exchange(end, body_.next(end));
      }
    }
    if (body_.op(end) != Op::Ret || body_.operands(end).size() != 1) {
      return body_.op(end) == Op::Ret && body_.operands(end).empty();
    }
    const Value returned = body_.operand(end, 0);
    return (returned == phi ? body_.incoming(phi, block) : returned) == result;
  }

  std::optional<Recursion> recursionIn(Block block) const {
    const Value last = body_.previous(body_.last(block));
    if (callsItself(last) && returns(block, last)) {
      return Recursion{last};
    }
    if (!last || (body_.op(last) != Op::Add && body_.op(last) != Op::Mul)) {
      return std::nullopt;
    }
    const Value call = body_.previous(last);
    const bool usesItOnce = std::ranges::count(body_.operands(last), call) == 1;
    return usesItOnce && callsItself(call) && returns(block, last)
               ? std::optional(Recursion{call, last})
               : std::nullopt;
  }

  bool canReuseFrame() const {
    const Signature &signature = unit_.module.signature(unit_.function);
    const auto isDirect = [](const Param &param) { return param.passing == Passing::Direct; };
    if (signature.variadic || !std::ranges::all_of(signature.params, isDirect)) {
      return false;
    }
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        if (!isCopyable(body_, value)) {
          return false;
        }
      }
    }
    return true;
  }

  /// All the entry's instructions move there, and use phis in place of the arguments.
  void makeHeader() {
    const Block entry = body_.entry();
    header_ = body_.splitBefore(body_.first(entry));
    unit_.addJump(entry, header_);
    const Signature &signature = unit_.module.signature(unit_.function);
    ScratchVector<Value> arguments;
    ir::Replacements replacements(body_);
    for (const Param &param : signature.params) {
      arguments.push_back(body_.argument(arguments.size(), param.type));
      parameters_.push_back(unit_.addPhi(header_, param.type));
      replacements.replace(arguments.back(), parameters_.back());
    }
    replacements.apply();
    for (size_t index = 0; index < arguments.size(); ++index) {
      body_.addIncoming(parameters_[index], arguments[index], entry);
    }
    if (op_) {
      const Type type = signature.results.front().type;
      total_ = unit_.addPhi(header_, type);
      body_.addIncoming(total_, body_.constant(type, op_ == Op::Mul ? 1 : 0), entry);
    }
  }

  void goBack(const Recursion &recursion) {
    const auto [call, step] = recursion;
    const Block block = body_.blockOf(call);
    for (size_t index = 0; index < parameters_.size(); ++index) {
      body_.addIncoming(parameters_[index], body_.operand(call, 1 + index), block);
    }
    if (step) {
      // In another order the steps may overflow, so they lose their flags.
      const Value other = body_.operand(step, body_.operand(step, 0) == call ? 1 : 0);
      unit_.turnInto(step, *op_, {total_, other});
    }
    if (op_) {
      body_.addIncoming(total_, step ? step : total_, block);
    }
    for (const Block successor : body_.successors(block)) {
      body_.removeIncoming(successor, block);
    }
    body_.remove(call);
    body_.remove(body_.last(block));
    unit_.addJump(block, header_);
  }

  void addTotalToResults() {
    for (const Block block : body_.layout()) {
      if (const Value end = body_.last(block); body_.op(end) == Op::Ret) {
        const Value result =
            unit_.addBefore(end, *op_, body_.type(total_), {total_, body_.operand(end, 0)});
        body_.setOperand(end, 0, result);
      }
    }
  }

  Unit &unit_;
  ir::Body &body_;
  ScratchVector<Recursion> recursions_;
  /// Of the steps.
  std::optional<Op> op_;
  Block header_;
  ScratchVector<Value> parameters_;
  Value total_;
};

} // namespace

void removeTailRecursion(Unit &unit) {
  if (unit.hasBranches() && unit.mayHave({Op::Call})) {
    RecursionRemover(unit).run();
  }
}

} // namespace lockstep::opt
