// Passes leave a `freeze` wherever they have moved or doubled a use. Every analysis and every
// selector has to look through it, or stop at it, and is wrong if it takes it for a plain op.
#include "backend/ir/body.h"
#include "generators/edit/walk.h"
#include "generators/vary/vary.h"

namespace lockstep::generators {

bool freezeOperands(Module &module, FunctionId function, Random &random) {
  ir::Body &body = module.body(function);
  const uint32_t rarity = random.pick({3U, 8U});
  bool changed = false;
  for (const Value user : instructionsOf(body)) {
    if (!ir::info(body.op(user)).isComputation() || !random.oneIn(rarity)) {
      continue;
    }
    const uint32_t position = random.below(body.operands(user).size());
    const Value operand = body.operand(user, position);
    if (!body.isLeaf(operand) && !body.type(operand).isPointer()) {
      const Value frozen = body.create(Op::Freeze, {body.type(operand)}, {{operand}});
      body.insertBefore(user, frozen);
      body.setOperand(user, position, frozen);
      changed = true;
    }
  }
  return changed;
}

} // namespace lockstep::generators
