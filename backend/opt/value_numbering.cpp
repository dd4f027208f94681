#include "backend/builder/simplifier.h"
#include "backend/ir/computation_table.h"
#include "backend/ir/replacements.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

// Does with the whole CFG in view what the builder did as it went: folds, applies the rules, and
// reuses an equal computation that dominates.
namespace lockstep::opt {
namespace {

class ValueNumbering {
public:
  explicit ValueNumbering(Unit &unit)
      : unit_(unit), body_(unit.body), options_{.gate = unit.gate}, simplifier_(body_, options_),
        replacements_(body_), computed_(body_) {}

  void run() {
    for (const Block block : unit_.reversePostOrder()) {
      for (const Value value : body_.instructions(block)) {
        if (body_.op(value) == Op::Phi) {
          visitPhi(value);
        } else if (ir::info(body_.op(value)).isComputation()) {
          visitComputation(value);
        }
      }
    }
    unit_.mayHaveDeadCode = unit_.mayHaveDeadCode || !replacements_.empty();
    replacements_.apply();
  }

private:
  void visitPhi(Value phi) {
    const Value sole = replacements_.soleInput(phi);
    if (sole && sole != phi) {
      replacements_.replace(phi, sole);
    }
  }

  void visitComputation(Value value) {
    replacements_.update(value);
    const Value second = body_.second(value);
    const ir::ResultTypes types{body_.type(value), second ? body_.type(second) : kVoid};
    builder::Expression expression(body_.op(value), body_.operands(value), body_.details(value));
    if (const std::optional<ValuePair> known = simplifier_.simplify(expression, types)) {
      replace(value, *known);
      return;
    }
    const ir::Draft draft = expression.draft(types.first);
    if (expression.isRewritten) {
      body_.setOp(value, expression.op);
      body_.setDetails(value, expression.details);
      body_.setOperands(value, expression.inputs());
      unit_.mayHaveDeadCode = true;
    }
    Value &entry = computed_.entry(draft, types.first);
    if (entry && isWorthReusing(entry, value)) {
      replace(value, {entry, body_.second(entry)});
    } else {
      entry = value;
    }
  }

  bool isWorthReusing(Value earlier, Value value) {
    const Block above = body_.blockOf(earlier);
    const Block below = body_.blockOf(value);
    // Comparing again is cheaper than keeping the answer in a register and testing that.
    return above == below ||
           (body_.op(value) != Op::ICmp && unit_.dominators().dominates(above, below));
  }

  void replace(Value value, ValuePair by) {
    if (const Value second = body_.second(value)) {
      replacements_.replace(second, by.second);
    }
    replacements_.replace(value, by.first);
  }

  Unit &unit_;
  ir::Body &body_;
  BuilderOptions options_;
  builder::Simplifier simplifier_;
  ir::Replacements replacements_;
  ir::ComputationTable computed_;
};

} // namespace

void numberValues(Unit &unit) { ValueNumbering(unit).run(); }

} // namespace lockstep::opt
