// The instructions that give a value and touch no memory.

#include "backend/ir/try.h"
#include "oracle/reference/llvm/function_decoder.h"
#include "oracle/reference/llvm/intrinsics.h"
#include "oracle/reference/llvm/operations.h"
#include "oracle/reference/llvm/promises.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace lockstep::oracle {

FunctionDecoder::Decoded<>
FunctionDecoder::decodeInstruction(const llvm::Instruction &instruction) {
  using llvm::cast;
  llvm::Type *type = instruction.getType();
  switch (instruction.getOpcode()) {
  case llvm::Instruction::PHI: {
    const Place own = phis_[cast<llvm::PHINode>(&instruction)] =
        out_.reserve(types_.laneCount(type));
    return withMathFlags(own, instruction, mathOf(instruction) & ~kRewriteFlags);
  }
  case llvm::Instruction::Select:
    return decodeSelect(cast<llvm::SelectInst>(instruction));
  case llvm::Instruction::Freeze:
    return mapLeaves(places_.lookup(instruction.getOperand(0)), type,
                     [&](Operand leaf) { return out_.apply(Operation::Freeze, {leaf}); });
  case llvm::Instruction::ShuffleVector:
    return decodeShuffle(cast<llvm::ShuffleVectorInst>(instruction));
  case llvm::Instruction::GetElementPtr:
    return decodeAddress(cast<llvm::GetElementPtrInst>(instruction));
  case llvm::Instruction::ExtractValue:
    return places_.lookup(instruction.getOperand(0)) +
           lanesBefore(instruction.getOperand(0)->getType(),
                       cast<llvm::ExtractValueInst>(instruction).getIndices());
  case llvm::Instruction::InsertValue:
    return decodeInsertValue(cast<llvm::InsertValueInst>(instruction));
  case llvm::Instruction::Alloca:
    return decodeAlloca(cast<llvm::AllocaInst>(instruction));
  case llvm::Instruction::Load:
  case llvm::Instruction::Store:
  case llvm::Instruction::AtomicRMW:
  case llvm::Instruction::AtomicCmpXchg:
  case llvm::Instruction::Fence:
    return decodeAccess(instruction);
  case llvm::Instruction::Call:
  case llvm::Instruction::Invoke:
    return decodeCall(cast<llvm::CallBase>(instruction));
  case llvm::Instruction::VAArg:
    if (!hasKnownLists(*function_.getParent()) || !type->isSingleValueType()) {
      return std::unexpected("va_arg of this type, or on this target");
    }
    return out_
        .emit({.op = Operation::VaArg, .result = *types_.simple(type)},
              {operandOf(*instruction.getOperand(0))})
        .place;
  default:
    return decodeComputation(instruction);
  }
}

MathFlags FunctionDecoder::mathOf(const llvm::Instruction &instruction) const {
  return mathFlagsOf(instruction) |
         (llvm::isa<llvm::FPMathOperator>(instruction) ? functionMath_ : 0);
}

/// For the instructions that have fast-math flags and do no arithmetic of their own.
Place FunctionDecoder::withMathFlags(Place place, const llvm::Instruction &instruction,
                                     MathFlags flags) {
  if (flags == 0) {
    return place;
  }
  return mapLeaves(place, instruction.getType(),
                   [&](Operand leaf) { return out_.apply(Operation::Copy, {leaf}, flags); });
}

FunctionDecoder::Decoded<>
FunctionDecoder::decodeComputation(const llvm::Instruction &instruction) {
  const std::optional<Operation> op = operationOfOpcode(instruction.getOpcode());
  if (!op) {
    return std::unexpected(std::string("the instruction ") + instruction.getOpcodeName());
  }
  Operands operands;
  for (const llvm::Value *operand : instruction.operand_values()) {
    operands.push_back(operandOf(*operand));
  }
  const bool takesIndex = *op == Operation::ExtractElement || *op == Operation::InsertElement;
  if (takesIndex && operands.back().type.isWide()) {
    return std::unexpected("a lane index of more than 128 bits");
  }
  const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction);
  const Operand result =
      out_.emit({.op = *op,
                 .predicate = comparison != nullptr ? predicateOf(comparison->getPredicate())
                                                    : Predicate::None,
                 .flags = flagsOf(instruction),
                 .math = mathOf(instruction),
                 .result = *types_.simple(instruction.getType())},
                operands);
  ValuePromise promise;
  addPromises(promise, instruction);
  return out_.check(result, promise).place;
}

Place FunctionDecoder::decodeSelect(const llvm::SelectInst &select) {
  Operand condition = operandOf(*select.getCondition());
  const Operands others = leavesOf(*select.getFalseValue());
  if (others.size() > 1) {
    condition = out_.settled(condition);
  }
  const Operand *other = others.begin();
  const Place chosen =
      mapLeaves(places_.lookup(select.getTrueValue()), select.getType(),
                [&](Operand leaf) { return out_.select(condition, leaf, *other++); });
  return withMathFlags(chosen, select, mathOf(select) & ~kRewriteFlags);
}

Place FunctionDecoder::decodeShuffle(const llvm::ShuffleVectorInst &shuffle) {
  const ValueType type = *types_.simple(shuffle.getType());
  const llvm::ArrayRef<int> mask = shuffle.getShuffleMask();
  const std::array sources{operandOf(*shuffle.getOperand(0)), operandOf(*shuffle.getOperand(1))};
  const unsigned count = sources[0].type.lanes();
  const auto elementAt = [&](unsigned lane) {
    // The mask of a scalable vector is the same in every lane.
    const int index = mask[lane % mask.size()];
    return index < 0 ? out_.poison(type.element()) : sources[index / count].element(index % count);
  };
  return out_.eachLane(type, elementAt).place;
}

/// Each index is a step of its own, which must keep to the flags.
Place FunctionDecoder::decodeAddress(const llvm::GetElementPtrInst &address) {
  const Flags flags = flagsOf(address);
  const auto addressAt = [&](unsigned lane) {
    Operand pointer = operandOf(*address.getPointerOperand()).element(lane);
    for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
      const auto *constant = llvm::dyn_cast<llvm::Constant>(step.getOperand());
      if (constant != nullptr && constant->isNullValue()) {
        continue;
      }
      if (llvm::StructType *record = step.getStructTypeOrNull()) {
        const uint64_t bytes = types_.offsetOf(record, constant->getUniqueInteger().getZExtValue());
        pointer = out_.offset(pointer, out_.number(types_.index(), bytes), 1, flags);
      } else {
        pointer =
            out_.offset(pointer, operandOf(*step.getOperand()).element(lane),
                        types_.fixed(step.getSequentialElementStride(types_.layout())), flags);
      }
    }
    return pointer;
  };
  return out_.eachLane(*types_.simple(address.getType()), addressAt).place;
}

unsigned FunctionDecoder::lanesBefore(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices) {
  unsigned lanes = 0;
  for (const unsigned index : indices) {
    for (unsigned member = 0; member < index; ++member) {
      lanes += types_.laneCount(llvm::ExtractValueInst::getIndexedType(aggregate, member));
    }
    aggregate = llvm::ExtractValueInst::getIndexedType(aggregate, index);
  }
  return lanes;
}

Place FunctionDecoder::decodeInsertValue(const llvm::InsertValueInst &insert) {
  const Place whole = places_.lookup(insert.getAggregateOperand());
  const Place start = whole + lanesBefore(insert.getType(), insert.getIndices());
  const llvm::Value &member = *insert.getInsertedValueOperand();
  const unsigned size = types_.laneCount(member.getType());
  return mapLeaves(whole, insert.getType(), [&](Operand leaf) {
    const unsigned within = leaf.place - start;
    return within < size ? Operand{places_.lookup(&member) + within, leaf.type} : leaf;
  });
}

} // namespace lockstep::oracle
