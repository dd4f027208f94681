#include "oracle/formats/import/body_importer.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "backend/ir/typing.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>

#include <algorithm>

namespace lockstep::oracle {

uint16_t accessAlignment(llvm::Align alignment) {
  return static_cast<uint16_t>(std::min<uint64_t>(alignment.value(), ir::kMaxAlignment));
}

Result<void> BodyImporter::run() {
  LOCKSTEP_TRY(bindArguments());
  ir::Body &body = builder_.module().body(builder_.function());
  for (const llvm::BasicBlock &block : function_) {
    const Block own = block.isEntryBlock() ? builder_.entryBlock() : builder_.createBlock();
    blocks_[&block] = own;
    if (block.hasName()) {
      body.setName(own, block.getName());
    }
  }

  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> reached;
  for (const auto *block : llvm::ReversePostOrderTraversal<const llvm::Function *>(&function_)) {
    reached.insert(block);
    LOCKSTEP_TRY(importBlock(*block));
  }
  for (const llvm::BasicBlock &block : function_) {
    if (!reached.contains(&block)) {
      LOCKSTEP_TRY(importBlock(block));
    }
  }
  for (const llvm::BasicBlock &block : function_) {
    for (const llvm::PHINode &phi : block.phis()) {
      LOCKSTEP_TRY(at(phi, [&] { return fillPhi(phi); }));
    }
  }
  const Result<void> finished = builder_.finish();
  return finished ? finished : std::unexpected(module_.locate(finished.error(), function_));
}

Result<void> BodyImporter::bindArguments() {
  unsigned position = 0;
  for (const llvm::Argument &argument : function_.args()) {
    Values values(LOCKSTEP_TRY(module_.parts(argument.getType())).size());
    std::ranges::generate(values, [&] { return builder_.argument(position++); });
    define(argument, values);
  }
  return {};
}

Result<void> BodyImporter::importBlock(const llvm::BasicBlock &block) {
  builder_.setBlock(blocks_[&block]);
  for (const llvm::Instruction &source : block) {
    LOCKSTEP_TRY(at(source, [&]() -> Result<void> {
      define(source, LOCKSTEP_TRY(instruction(source)));
      return {};
    }));
  }
  return {};
}

Result<void> BodyImporter::at(const llvm::Instruction &instruction,
                              llvm::function_ref<Result<void>()> step) {
  ir::Body &body = builder_.module().body(builder_.function());
  const uint32_t first = body.valueCount();
  const Result<void> result = step();
  if (const Error *error = result ? builder_.error() : &result.error()) {
    return std::unexpected(module_.locate(*error, instruction));
  }
  const uint32_t line = module_.lineOf(instruction);
  for (Value value{first}; line != 0 && value.index < body.valueCount(); ++value.index) {
    if (!body.isLeaf(value)) {
      body.setLine(value, line);
    }
  }
  return {};
}

Result<void> BodyImporter::fillPhi(const llvm::PHINode &phi) {
  const Values own = values_[&phi];
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> seen;
  for (const llvm::Use &use : phi.incoming_values()) {
    const llvm::BasicBlock *from = phi.getIncomingBlock(use);
    if (!seen.insert(from).second) {
      continue;
    }
    // A constant expression is computed at the end of the block that it comes from.
    builder_.setBlock(blocks_[from]);
    const Values incoming = LOCKSTEP_TRY(operand(*use));
    for (const auto [part, value] : llvm::zip(own, incoming)) {
      builder_.addIncoming(part, value, blocks_[from]);
    }
  }
  return {};
}

void BodyImporter::define(const llvm::Value &source, const Values &values) {
  values_[&source] = values;
  const ir::Body &body = builder_.module().body(builder_.function());
  if (source.hasName() && values.size() == 1 && values[0] && body.name(values[0]).empty()) {
    const Op op = body.op(values[0]);
    if (!body.isLeaf(values[0]) || op == Op::Argument || op == Op::Second) {
      builder_.setName(values[0], source.getName());
    }
  }
}

Result<BodyImporter::Values> BodyImporter::operand(const llvm::Value &value) {
  if (const auto *known = llvm::dyn_cast<llvm::Constant>(&value)) {
    return constant(*known);
  }
  if (const auto found = values_.find(&value); found != values_.end()) {
    return found->second;
  }
  // Only code that never runs can use a value before its definition.
  return constant(*llvm::PoisonValue::get(value.getType()));
}

Result<std::vector<BodyImporter::Values>> BodyImporter::operands(llvm::User::const_op_range uses) {
  std::vector<Values> result;
  for (const llvm::Use &use : uses) {
    if (!llvm::isa<llvm::BasicBlock>(use)) {
      result.push_back(LOCKSTEP_TRY(operand(*use)));
    }
  }
  return result;
}

Result<BodyImporter::Values> BodyImporter::constant(const llvm::Constant &constant) {
  const Parts parts = LOCKSTEP_TRY(module_.parts(constant.getType()));
  if (const auto *computed = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    return expression(*computed);
  }
  if (const auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
    const Address address = LOCKSTEP_TRY(module_.address(*symbol));
    return Values{address.global ? builder_.address(address.global)
                                 : builder_.address(address.function)};
  }
  if (const auto *label = llvm::dyn_cast<llvm::BlockAddress>(&constant)) {
    return Values{builder_.address(blocks_[label->getBasicBlock()])};
  }
  Values values;
  if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue()) {
    for (const Part &part : parts) {
      if (constant.isNullValue()) {
        values.push_back(builder_.constant(part.type, 0));
      } else {
        values.push_back(llvm::isa<llvm::PoisonValue>(constant) ? builder_.poison(part.type)
                                                                : builder_.undef(part.type));
      }
    }
    return values;
  }
  if (const std::optional<Bits> bits = patternOf(constant)) {
    return Values{builder_.constant(parts[0].type, *bits)};
  }
  if (!llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(constant)) {
    return notSupported("the constant " + spelled(constant));
  }
  if (constant.getType()->isVectorTy() && parts[0].type.isVector()) {
    return vectorConstant(constant);
  }
  for (unsigned i = 0; const llvm::Constant *member = constant.getAggregateElement(i); ++i) {
    values.append(LOCKSTEP_TRY(this->constant(*member)));
  }
  return values;
}

/// Our constants hold only numbers, so any other lane, such as poison, is inserted afterwards.
Result<BodyImporter::Values> BodyImporter::vectorConstant(const llvm::Constant &constant) {
  const Type type = LOCKSTEP_TRY(ModuleImporter::type(constant.getType()));
  llvm::SmallVector<Bits> lanes;
  for (unsigned i = 0; i < type.lanes(); ++i) {
    lanes.push_back(patternOf(*constant.getAggregateElement(i)).value_or(0));
  }
  Value result = builder_.constant(type, lanes);
  for (unsigned i = 0; i < type.lanes(); ++i) {
    if (const llvm::Constant &lane = *constant.getAggregateElement(i); !patternOf(lane)) {
      const Values inserted = LOCKSTEP_TRY(this->constant(lane));
      result = builder_.insertElement(result, inserted[0], builder_.integer(kI32, i));
    }
  }
  return Values{result};
}

Result<BodyImporter::Values> BodyImporter::expression(const llvm::ConstantExpr &expression) {
  constexpr unsigned kMaxDepth = 64;
  if (expressionDepth_ == kMaxDepth) {
    return notSupported(fmt::format("a constant expression more than {} deep", kMaxDepth));
  }
  const llvm::unique_value unfolded(expression.getAsInstruction());
  ++expressionDepth_;
  Result<Values> values = instruction(llvm::cast<llvm::Instruction>(*unfolded));
  --expressionDepth_;
  return values;
}

/// Our indices have at most 64 bits. More make no address, and no lane that exists.
Value BodyImporter::index(Value value) {
  return builder_.typeOf(value).bits() > kPointerBits ? builder_.trunc(value, kI64) : value;
}

/// One lane of a vector, of pointers or not. A scalar stands for every lane.
Value BodyImporter::lane(const Values &values, bool isVector, unsigned lane) {
  if (builder_.typeOf(values[0]).isVector()) {
    return builder_.extractElement(values[0], builder_.integer(kI32, lane));
  }
  return values[isVector ? lane : 0];
}

BodyImporter::Values BodyImporter::resultsOf(Value instruction, size_t count) {
  if (count < 2) {
    return Values(count, instruction);
  }
  const ValuePair pair = builder_.results(instruction);
  return {pair.first, pair.second};
}

} // namespace lockstep::oracle
