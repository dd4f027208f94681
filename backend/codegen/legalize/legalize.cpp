#include "backend/codegen/legalize/legalize.h"

#include "backend/codegen/legalize/lower.h"
#include "backend/codegen/legalize/selected.h"
#include "backend/ir/cfg.h"
#include "backend/ir/layout_order.h"

#include <algorithm>
#include <span>
#include <vector>

namespace lockstep::codegen {
namespace legalizer {
namespace {

/// Empties each block and fills it again, keeping the instructions that are selected. Blocks go in
/// reverse post-order, so only phis can use a value that has not been rewritten yet.
class FunctionWalk {
public:
  FunctionWalk(Context &context, FunctionId function, SignatureId originalSignature)
      : out_(context, function, originalSignature), body_(out_.body()),
        signatureChanges_(context.module().function(function).signature != originalSignature),
        replacements_(body_.valueCount()), lastBlocks_(body_.blockCount()) {}

  void run() {
    const ir::Cfg cfg(body_);
    for (const Block block : cfg.reversePostOrder()) {
      rewriteBlock(block);
    }
    for (const Value phi : phis_) {
      completePhi(phi);
    }
    out_.layOutBlocks();
  }

private:
  void rewriteBlock(Block block) {
    pending_.clear();
    for (const Value instruction : body_.instructions(block)) {
      pending_.push_back(instruction);
      body_.remove(instruction);
    }
    out_.moveTo(block);
    if (block == body_.entry() && signatureChanges_) {
      replaceArguments();
    }
    for (const Value instruction : pending_) {
      // A tail call brings its own `ret`.
      if (!body_.terminator(out_.block())) {
        rewrite(instruction);
      }
    }
    lastBlocks_[block.index] = out_.block();
  }

  /// The old leaves are retired first, as a new one may have the same index and type.
  void replaceArguments() {
    ScratchVector<Value> retired;
    for (const Value value : ir::IdRange<Value>{body_.valueCount()}) {
      if (body_.op(value) == Op::Argument) {
        body_.setOp(value, Op::Poison);
        retired.push_back(value);
      }
    }
    const std::vector<Value> arguments = receiveArguments(out_);
    for (const Value old : retired) {
      replacements_[old.index] = arguments[body_.immediate(old)];
    }
  }

  Value current(Value original) const {
    const Value replacement = replacements_[original.index];
    return replacement ? replacement : original;
  }

  /// Rules use an operand many times, and each use must see the same value.
  Value fixed(Value value) {
    const Op op = body_.op(value);
    return op == Op::Undef || op == Op::Poison ? body_.constant(body_.type(value), 0) : value;
  }

  void rewrite(Value instruction) {
    if (body_.op(instruction) == Op::Phi) {
      startPhi(instruction);
      return;
    }
    for (size_t index = 0; index < body_.operands(instruction).size(); ++index) {
      body_.setOperand(instruction, index, current(body_.operand(instruction, index)));
    }
    if (isSelected(body_, instruction, out_.context().target())) {
      out_.keep(instruction);
      if (body_.op(instruction) == Op::VaStart && signatureChanges_) {
        out_.context().target().calls.finishVaStart(out_, body_.operand(instruction, 0));
      }
      return;
    }

    operands_.clear();
    for (size_t index = 0; index < body_.operands(instruction).size(); ++index) {
      operands_.push_back(fixed(body_.operand(instruction, index)));
    }
    const Results results = lowerOriginal(instruction);
    replacements_[instruction.index] = results.first;
    if (const Value second = body_.second(instruction)) {
      replacements_[second.index] = results.second;
    }
  }

  Results lowerOriginal(Value instruction) {
    const Op op = body_.op(instruction);
    const Details details = body_.details(instruction);
    const std::span<const Value> operands = operands_;
    switch (op) {
    case Op::Call:
      return lowerCall(out_, operands[0], operands.subspan(1), details);
    case Op::ExitCall:
      return lowerExitCall(out_, operands, details.immediate);
    case Op::Guard:
    case Op::GuardNot:
      lowerGuard(out_, op, operands, details.immediate);
      return {};
    case Op::Switch:
      lowerSwitch(out_, instruction, operands);
      return {};
    case Op::Ret:
      lowerReturn(out_, operands);
      return {};
    default: {
      Instruction copy{.op = op, .types = body_.resultTypes(instruction), .details = details};
      std::ranges::copy(operands, copy.operands.begin());
      return lower(out_, copy);
    }
    }
  }

  void startPhi(Value phi) {
    phis_.push_back(phi);
    if (isLegal(body_.type(phi))) {
      out_.keep(phi);
    } else {
      replacements_[phi.index] = out_.phi(body_.type(phi));
    }
  }

  void completePhi(Value phi) {
    const Value composite = replacements_[phi.index];
    for (size_t index = 0; index < body_.operands(phi).size(); ++index) {
      const Value incoming = current(body_.operand(phi, index));
      const Block from = lastBlocks_[body_.targets(phi)[index].index];
      if (composite) {
        out_.moveTo(from, body_.terminator(from));
        out_.addIncoming(composite, fixed(incoming), from);
      } else {
        body_.setOperand(phi, index, incoming);
        body_.setTarget(phi, index, from);
      }
    }
  }

  Rewriter out_;
  ir::Body &body_;
  bool signatureChanges_;
  ScratchVector<Value> replacements_;
  /// For each original block, the one that now holds its terminator.
  ScratchVector<Block> lastBlocks_;
  ScratchVector<Value> phis_;
  ScratchVector<Value> pending_;
  ScratchVector<Value> operands_;
};

void legalizeFunction(Context &context, FunctionId function) {
  const ScratchScope scope;
  Module &module = context.module();
  const SignatureId signature = module.function(function).signature;
  const bool hasLegalSignature = isLegal(module.signature(signature));
  if (!hasLegalSignature) {
    module.function(function).signature = context.convention(signature).legal;
  }
  if (!module.isDefined(function)) {
    return;
  }
  ir::Body &body = module.body(function);
  if (!ir::isLaidOutForwards(body)) {
    ir::removeUnreachableBlocks(body);
  }
  if (!hasLegalSignature || !isAllSelected(body, context.target())) {
    FunctionWalk(context, function, signature).run();
  }
}

} // namespace
} // namespace legalizer

void legalize(Module &module, const Legality &target) {
  legalizer::Context context(module, target);
  for (const FunctionId function : ir::functionsOf(module)) {
    legalizer::legalizeFunction(context, function);
  }
}

} // namespace lockstep::codegen
