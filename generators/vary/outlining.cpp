#include "backend/ir/bits.h"
#include "generators/edit/body_copy.h"
#include "generators/edit/walk.h"
#include "generators/vary/vary.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr uint32_t kMaxMoved = 8;

/// Whether it means the same in another function's frame.
bool isMovable(const ir::Body &body, Value instruction) {
  using enum ir::Shape;
  const ir::OpInfo &info = ir::info(body.op(instruction));
  const auto isLabel = [&](Value operand) { return body.op(operand) == Op::BlockAddress; };
  const bool accesses = llvm::is_contained({Load, Store, StoreTrunc, MemCopy, MemSet}, info.shape);
  return (info.isComputation() || accesses) && llvm::none_of(body.operands(instruction), isLabel);
}

class Outliner {
public:
  Outliner(Module &module, FunctionId function, Random &random)
      : module_(module), body_(module.body(function)), random_(random), uses_(countUses(body_)) {}

  bool run() {
    Value next = random_.pick(instructionsOf(body_));
    for (uint32_t left = random_.between(1, kMaxMoved); left > 0 && isMovable(body_, next);
         --left) {
      moved_.push_back(std::exchange(next, body_.next(next)));
    }
    while (!moved_.empty() && neededLater().size() > 1) {
      moved_.pop_back();
    }
    if (moved_.empty()) {
      return false;
    }
    const std::vector<Value> results = neededLater();
    chooseInputs();
    replaceByCall(define(results), results);
    return true;
  }

private:
  struct Input {
    Value value;
    bool byReference = false;
  };

  std::vector<Value> neededLater() const {
    std::vector<Value> needed;
    for (const Value instruction : moved_) {
      for (const Value result : resultsOf(body_, instruction)) {
        size_t usesInside = 0;
        for (const Value user : moved_) {
          usesInside += llvm::count(body_.operands(user), result);
        }
        if (usesInside < uses_[result.index]) {
          needed.push_back(result);
        }
      }
    }
    return needed;
  }

  void chooseInputs() {
    std::vector<Value> seen;
    for (const Value instruction : moved_) {
      for (const Value operand : body_.operands(instruction)) {
        if (llvm::is_contained(moved_, body_.definition(operand)) ||
            llvm::is_contained(seen, operand)) {
          continue;
        }
        seen.push_back(operand);
        const bool canStay = body_.isLeaf(operand) && body_.op(operand) != Op::Argument &&
                             body_.op(operand) != Op::Second;
        // A shuffle's mask must stay a constant.
        if (!canStay || (body_.type(operand).isScalar() && random_.oneIn(2))) {
          inputs_.push_back({operand, random_.oneIn(4)});
        }
      }
    }
  }

  FunctionId define(const std::vector<Value> &results) {
    Signature signature;
    for (const Value result : results) {
      signature.results.emplace_back(body_.type(result));
    }
    for (const Input &input : inputs_) {
      signature.params.emplace_back(input.byReference ? kPtr : body_.type(input.value));
    }
    const FunctionId function =
        module_.addFunction({.name = fmt::format("outlined{}", module_.functionCount()),
                             .signature = module_.addSignature(signature),
                             .linkage = random_.oneIn(4) ? Linkage::External : Linkage::Internal,
                             .noInline = !random_.oneIn(4)});
    ir::Body &target = module_.body(function);
    const Block entry = target.createBlock();
    BodyCopy copy(body_, target);
    for (uint32_t position = 0; position < inputs_.size(); ++position) {
      const auto [value, byReference] = inputs_[position];
      Value received = target.argument(position, signature.params[position].type);
      if (byReference) {
        received = target.create(Op::Load, {body_.type(value)}, {{received}}, accessOf(value));
        target.append(entry, received);
      }
      copy.bind(value, received);
    }
    for (const Value instruction : moved_) {
      copy.copyInstruction(instruction, entry);
    }
    std::vector<Value> returned = results;
    llvm::transform(returned, returned.begin(),
                    [&](Value result) { return copy.valueFor(result); });
    target.append(entry, target.create(Op::Ret, {}, returned));
    return function;
  }

  Details accessOf(Value value) const {
    return {.alignment = ir::naturalAlignment(body_.type(value))};
  }

  Value putInSlot(Value value) {
    Details details = accessOf(value);
    details.immediate = details.alignment;
    const Value slot = body_.create(Op::Slot, {kPtr}, {}, details);
    body_.insert(body_.entry(), body_.first(body_.entry()), slot);
    body_.insertBefore(moved_.front(),
                       body_.create(Op::Store, {}, {{value, slot}}, accessOf(value)));
    return slot;
  }

  void replaceByCall(FunctionId callee, const std::vector<Value> &results) {
    std::vector<Value> operands = {body_.leaf(Op::FunctionAddress, kPtr, callee.index)};
    for (const auto [value, byReference] : inputs_) {
      operands.push_back(byReference ? putInSlot(value) : value);
    }
    const Value call =
        body_.create(Op::Call, {results.empty() ? kVoid : body_.type(results[0])}, operands,
                     {.immediate = module_.function(callee).signature.index});
    body_.insertBefore(moved_.front(), call);
    for (const Value instruction : moved_) {
      body_.remove(instruction);
    }
    std::vector<Value> replacements(body_.valueCount());
    for (const Value result : results) {
      replacements[result.index] = call;
    }
    body_.replaceUses(replacements);
  }

  Module &module_;
  ir::Body &body_;
  Random &random_;
  std::vector<uint32_t> uses_;
  std::vector<Value> moved_;
  std::vector<Input> inputs_;
};

} // namespace

bool outlineInstructions(Module &module, FunctionId function, Random &random) {
  return Outliner(module, function, random).run();
}

} // namespace lockstep::generators
