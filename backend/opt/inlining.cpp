#include "backend/opt/copier.h"
#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>
#include <array>

// A call of a short function becomes that function's instructions. Small functions are optimised
// first, so their slots are gone by then, and simple branches have become selects.
namespace lockstep::opt {
namespace {

/// With the `ret`, and without branches. A call, with the moves around it, is hardly shorter.
constexpr uint32_t kLongestInlined = 12;
/// Within a loop more pays, if no call is left, and the callee may branch.
constexpr uint32_t kLongestInlinedInLoop = 40;
/// Each such call moves the rest of its block, which would be quadratic for many.
constexpr uint32_t kMostBranchingCallees = 16;

/// The address of a block means nothing in another function.
bool isPortable(const ir::Body &callee) {
  const auto isBlockAddress = [&](Value value) { return callee.op(value) == Op::BlockAddress; };
  bool returns = false;
  for (const Block block : callee.layout()) {
    for (const Value value : callee.instructions(block)) {
      if (!isCopyable(callee, value) ||
          std::ranges::any_of(callee.operands(value), isBlockAddress)) {
        return false;
      }
      returns |= callee.op(value) == Op::Ret;
    }
  }
  return returns;
}

bool isLeaf(const ir::Body &callee) {
  for (const Value value : ir::IdRange<Value>{callee.valueCount()}) {
    if (callee.op(value) == Op::Call && callee.blockOf(value)) {
      return false;
    }
  }
  return true;
}

class Inliner {
public:
  explicit Inliner(Unit &unit) : unit_(unit), body_(unit.body), replacements_(body_) {}

  void run() {
    ScratchVector<Value> calls;
    uint32_t branching = 0;
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        const ir::Body *callee = body_.op(value) == Op::Call ? calleeToInline(value) : nullptr;
        if (callee != nullptr &&
            (callee->layout().size() == 1 || ++branching <= kMostBranchingCallees)) {
          calls.push_back(value);
        }
      }
    }
    for (const Value call : calls) {
      expand(call);
    }
    replacements_.apply();
    if (branching != 0) {
      unit_.forgetEdges();
      unit_.removeUnreachableBlocks();
    }
  }

private:
  const ir::Body *calleeToInline(Value call) {
    const Value address = body_.operand(call, 0);
    if (body_.op(address) != Op::FunctionAddress || !isCopyable(body_, call)) {
      return nullptr;
    }
    const FunctionId id{body_.immediate(address)};
    const Function &function = unit_.module.function(id);
    const ir::Body &callee = unit_.module.body(id);
    if (id == unit_.function || function.noInline ||
        callee.instructionCount() > kLongestInlinedInLoop ||
        function.signature.index != body_.immediate(call)) {
      return nullptr;
    }
    const Signature &signature = unit_.module.signature(id);
    if (signature.variadic ||
        std::ranges::count(signature.params, Passing::ByValue, &Param::passing) != 0 ||
        !isPortable(callee)) {
      return nullptr;
    }
    if (callee.layout().size() == 1 && callee.instructionCount() <= kLongestInlined) {
      return &callee;
    }
    const bool pays =
        isLeaf(callee) && unit_.hasCycles() && unit_.loops().loopOf(body_.blockOf(call));
    return pays ? &callee : nullptr;
  }

  void expand(Value call) {
    const ir::Body &callee = unit_.module.body(FunctionId{body_.immediate(body_.operand(call, 0))});
    Copier copier(unit_, callee);
    for (const Value value : ir::IdRange<Value>{callee.valueCount()}) {
      if (callee.op(value) == Op::Argument) {
        copier.map(value, body_.operand(call, 1 + callee.immediate(value)));
      }
    }
    const Results results = callee.layout().size() == 1 ? copyStraight(call, callee, copier)
                                                        : copyBlocks(call, callee, copier);
    body_.remove(call);
    for (size_t index = 0; index < results.size() && results[index]; ++index) {
      replacements_.replace(index == 0 ? call : body_.second(call), results[index]);
    }
    unit_.mayHaveDeadCode = true;
  }

  using Results = std::array<Value, 2>;

  Results copyStraight(Value call, const ir::Body &callee, Copier &copier) const {
    Value value = callee.first(callee.entry());
    for (; callee.op(value) != Op::Ret; value = callee.next(value)) {
      copier.copy(value, body_.blockOf(call), call);
    }
    Results results;
    std::ranges::transform(callee.operands(value), results.begin(),
                           [&](Value result) { return copier[result]; });
    return results;
  }

  /// The callee's entry continues the caller's block, and each `ret` goes to the rest of that.
  Results copyBlocks(Value call, const ir::Body &callee, Copier &copier) {
    const ir::Cfg cfg(callee);
    blocks_.assign(callee.blockCount(), Block{});
    for (const Block block : cfg.reversePostOrder()) {
      blocks_[block.index] = block == callee.entry() ? body_.blockOf(call) : body_.createBlock();
    }
    const Block rest = body_.splitBefore(call);
    const ir::ResultTypes types = body_.resultTypes(call);
    const Results results{types.first.isVoid() ? Value{} : unit_.addPhi(rest, types.first),
                          types.second.isVoid() ? Value{} : unit_.addPhi(rest, types.second)};
    for (const Block block : cfg.reversePostOrder()) {
      copyBlock(callee, block, copier, rest, results);
    }
    for (const Block block : cfg.reversePostOrder()) {
      for (Value phi = callee.first(block); callee.op(phi) == Op::Phi; phi = callee.next(phi)) {
        for (size_t index = 0; index < callee.targets(phi).size(); ++index) {
          if (const Block from = blocks_[callee.targets(phi)[index].index]) {
            body_.addIncoming(copier[phi], copier[callee.operand(phi, index)], from);
          }
        }
      }
    }
    return results;
  }

  void copyBlock(const ir::Body &callee, Block block, Copier &copier, Block rest,
                 const Results &results) {
    const Block copy = blocks_[block.index];
    for (const Value value : callee.instructions(block)) {
      if (callee.op(value) == Op::Phi) {
        copier.map(value, unit_.addPhi(copy, callee.type(value)));
      } else if (callee.op(value) == Op::Ret) {
        for (size_t index = 0; index < callee.operands(value).size(); ++index) {
          body_.addIncoming(results[index], copier[callee.operand(value, index)], copy);
        }
        unit_.addJump(copy, rest);
      } else {
        targets_.clear();
        for (const Block target : callee.targets(value)) {
          targets_.push_back(blocks_[target.index]);
        }
        copier.copy(value, copy, {}, targets_);
      }
    }
  }

  Unit &unit_;
  ir::Body &body_;
  ir::Replacements replacements_;
  /// By the callee's blocks.
  ScratchVector<Block> blocks_;
  ScratchVector<Block> targets_;
};

} // namespace

void inlineCalls(Unit &unit) {
  if (unit.mayHave({Op::Call})) {
    Inliner(unit).run();
  }
}

} // namespace lockstep::opt
