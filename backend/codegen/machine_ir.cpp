#include "backend/codegen/machine_ir.h"

#include <numeric>

namespace lockstep::codegen {

Label MachineFunction::addLabel() {
  labels_.emplace_back();
  return Label{static_cast<uint32_t>(labels_.size() - 1)};
}

Instruction &MachineFunction::append(uint16_t opcode, unsigned size,
                                     std::span<const Argument> arguments, VReg result) {
  Instruction &instruction = instructions.emplace_back();
  instruction.opcode = opcode;
  instruction.size = static_cast<uint8_t>(size);
  instruction.firstOperand = static_cast<uint32_t>(operands.size());

  const MachineAddress *address = nullptr;
  const OperandRole *listed = target.opcodes[opcode].roles.data();
  if (result) {
    appendOperand({result.index, listed->role, listed->fixed});
    ++listed;
  }
  for (const Argument &argument : arguments) {
    if (argument.kind == Role::None) {
      appendOperand({argument.index, listed->role, listed->fixed});
    } else {
      appendOperand({argument.index, argument.kind});
    }
    if (argument.kind == Role::Address) {
      address = &argument.address;
    } else if (argument.kind == Role::Immediate) {
      instruction.immediate = argument.immediate;
    }
    ++listed;
  }
  if (address != nullptr) {
    instruction.memory = address->memory;
    for (const VReg reg : {address->base, address->index}) {
      if (reg) {
        appendOperand({reg.index, Role::Use});
      }
    }
  }
  return instruction;
}

void MachineFunction::appendOperand(const Operand &operand) {
  // Field by field: copying a whole operand that was just written so stalls the processor.
  Operand &added = operands.emplace_back();
  added.index = operand.index;
  added.role = operand.role;
  added.fixed = operand.fixed;
  added.assigned = operand.assigned;
  Instruction &instruction = instructions.back();
  ++instruction.operandCount;
  instruction.resultCount += isDef(operand.role) ? 1 : 0;
  instruction.roles |= anyOf(operand.role);
  instruction.hasFixedOperand |= operand.fixed != kNoRegister;
}

void MachineFunction::appendLabel(uint16_t opcode, Label label, Weight weight, bool outOfLine) {
  labels_[label.index] = {0, weight, outOfLine};
  append(opcode, 0, {}).immediate = label.index;
}

void MachineFunction::findBlocks() {
  blocks.reserve(labels_.size());
  for (uint32_t position = 0; position < instructions.size(); ++position) {
    const Instruction &instruction = instructions[position];
    if (info(instruction).has(kStartsBlock)) {
      LabelInfo &label = labels_[instruction.immediate];
      label.block = blockCount();
      blocks.push_back({position, position, label.weight, label.outOfLine});
    }
    blocks.back().last = position;
  }
  findEdges();
}

void MachineFunction::findEdges() {
  successors_.starts.reserve(blocks.size() + 1);
  successors_.ends.reserve(blocks.size() * 2);
  predecessors_.starts.assign(blocks.size() + 1, 0);
  successors_.starts.push_back(0);
  for (const MachineBlock &block : blocks) {
    for (const Operand &operand : operandsAt(block.last)) {
      if (operand.role == Role::Successor) {
        const uint32_t successor = blockOf(Label{operand.index});
        successors_.ends.push_back(successor);
        ++predecessors_.starts[successor];
      }
    }
    successors_.starts.push_back(static_cast<uint32_t>(successors_.ends.size()));
  }

  // Each start is first the end of its list, and counts down as the list is filled.
  ScratchVector<uint32_t> &starts = predecessors_.starts;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  predecessors_.ends.resize(successors_.ends.size());
  for (uint32_t block = blockCount(); block-- > 0;) {
    for (const uint32_t successor : successors(block)) {
      predecessors_.ends[--starts[successor]] = block;
    }
  }
}

} // namespace lockstep::codegen
