#include "backend/codegen/regalloc/scan.h"

#include <algorithm>
#include <utility>

// The part of the scan that places the operands of one instruction.
namespace lockstep::codegen {
namespace {

/// Block arguments are left to the moves on the edge.
constexpr RoleSet kRegisterRoles =
    anyOf(Role::Use, Role::UseOrMemory, Role::Def, Role::TiedDef, Role::EarlyDef);

/// A use that any register of its class will serve.
bool isFreeUse(const Operand &operand) {
  return (operand.role == Role::Use || operand.role == Role::UseOrMemory) &&
         operand.fixed == kNoRegister;
}

bool isTied(std::span<const Operand> operands) {
  return !operands.empty() && operands.front().role == Role::TiedDef;
}

} // namespace

void Scan::allocateInstruction() {
  const Instruction &instruction = function_.instructions[position_];
  const OpcodeInfo &info = function_.info(instruction);
  const auto operands = function_.operandsAt(position_);
  if (*nextCall_ == position_) {
    ++nextCall_;
  }

  locked_ = 0;
  RegisterSet clobbered = info.has(kCalls) ? ~function_.target.preserved : 0;
  if (instruction.hasFixedOperand || clobbered != 0) {
    clobbered = placeFixed(operands, clobbered);
  }
  if (!instruction.has(kRegisterRoles) && clobbered == 0) {
    return;
  }
  if (info.has(kCommutes) && isFreeUse(operands[2])) {
    commute(operands);
  }
  placeUses(operands);
  if (instruction.has(anyOf(Role::TiedDef, Role::EarlyDef))) {
    placeEarlyResults(operands, clobbered);
  }
  const RegisterSet freed = releaseUses(operands);
  for (const Register reg : RegistersIn{clobbered & registers_.occupied}) {
    evict(reg);
  }
  if (instruction.resultCount == 1 && isDef(operands[0].role)) {
    placeSoleResult(operands[0], freed);
  } else if (instruction.resultCount != 0) {
    placeResults(operands, freed);
  }
}

/// Copies values to the registers that the instruction insists on, and moves others out of its
/// way, all at once. Returns the registers that it destroys.
RegisterSet Scan::placeFixed(std::span<Operand> operands, RegisterSet clobbered) {
  RegisterSet overwrittenEarly = 0;
  for (Operand &operand : operands) {
    if (operand.fixed == kNoRegister) {
      continue;
    }
    const RegisterSet reg = only(operand.fixed);
    operand.assigned = operand.fixed;
    usedRegisters_ |= reg;
    locked_ |= operand.role == Role::Def ? 0 : reg;
    if (isDef(operand.role)) {
      clobbered |= reg;
      overwrittenEarly |= operand.role == Role::EarlyDef ? reg : 0;
    } else if (state(operand.vreg()).current != operand.fixed) {
      overwrittenEarly |= reg;
      moves_.add(Location::in(operand.fixed), locate(operand.vreg()));
    }
  }

  for (const Register reg : RegistersIn{registers_.occupied & (overwrittenEarly | clobbered)}) {
    const VReg value = registers_.holder[reg];
    const auto readsIt = [&](const Operand &use) { return isFreeUse(use) && use.vreg() == value; };
    const bool early = contains(overwrittenEarly, reg);
    if (survives(value) || (early && std::ranges::any_of(operands, readsIt))) {
      vacate(reg, locked_ | clobbered);
    } else if (early) {
      release(reg);
    }
  }
  for (const Move &move : moves_.resolve()) {
    addEdit(position_, Phase::ForOperands, move);
  }
  return clobbered;
}

void Scan::vacate(Register reg, RegisterSet blocked) {
  const VReg value = registers_.holder[reg];
  const RegisterSet free = classOf(value) & ~registers_.occupied & ~blocked;
  const bool seldomRuns = function_.blocks[block_].weight == kColdWeight;
  if (free == 0 || seldomRuns || function_.info(value).isConstant()) {
    evict(reg);
    return;
  }
  const Register refuge = chooseFree(value, free);
  moves_.add(Location::in(refuge), Location::in(reg));
  release(reg);
  assign(refuge, value);
}

/// Ties the result to the operand that ends here, which saves a copy.
void Scan::commute(std::span<Operand> operands) {
  const VReg left = operands[1].vreg();
  const VReg right = operands[2].vreg();
  if (state(right).current == kNoRegister || survives(right)) {
    return;
  }
  if (state(left).current == kNoRegister || survives(left) ||
      state(right).current == preferredFor(operands[0].vreg())) {
    std::swap(operands[1].index, operands[2].index);
  }
}

void Scan::placeUses(std::span<Operand> operands) {
  bool allPlaced = true;
  for (Operand &operand : operands) {
    if (!isFreeUse(operand)) {
      continue;
    }
    operand.assigned = state(operand.vreg()).current;
    if (operand.assigned == kNoRegister) {
      allPlaced = false;
    } else {
      locked_ |= only(operand.assigned);
    }
  }
  if (allPlaced) {
    return;
  }

  bool accessesMemory = function_.instructions[position_].memory.base != Base::None;
  // A tied operand that is at home is loaded straight into the result's register.
  for (Operand &operand : operands.subspan(isTied(operands) ? 2 : 0)) {
    if (!isFreeUse(operand) || operand.assigned != kNoRegister) {
      continue;
    }
    const VReg value = operand.vreg();
    if (state(value).current == kNoRegister) {
      if (!accessesMemory && readsFromHome(operand)) {
        accessesMemory = true;
        state(value).needsSlot = true;
        continue;
      }
      const Register reg = take(value, locked_);
      addEdit(position_, Phase::ForOperands, {Location::in(reg), Location::homeOf(value)});
      assign(reg, value);
      locked_ |= only(reg);
    }
    operand.assigned = state(value).current;
  }
}

/// A load of its own pays only if a register is free and the block uses the value again.
bool Scan::readsFromHome(const Operand &operand) {
  const VReg value = operand.vreg();
  const VRegInfo &info = function_.info(value);
  if (operand.role != Role::UseOrMemory || !info.isInMemory() ||
      info.size < function_.instructions[position_].size) {
    return false;
  }
  return (classOf(value) & ~registers_.occupied & ~locked_) == 0 ||
         nextUse(value) > function_.blocks[block_].last;
}

void Scan::placeEarlyResults(std::span<Operand> operands, RegisterSet clobbered) {
  if (isTied(operands)) {
    const VReg source = operands[1].vreg();
    Register reg = state(source).current;
    if (reg == kNoRegister || survives(source)) {
      locked_ |= reg != kNoRegister ? only(reg) : 0;
      reg = take(operands[0].vreg(), locked_ | clobbered);
      addEdit(position_, Phase::ForOperands, {Location::in(reg), locate(source)});
    }
    operands[0].assigned = reg;
    operands[1].assigned = reg;
    locked_ |= only(reg);
  }
  for (Operand &operand : operands) {
    if (operand.role == Role::EarlyDef && operand.fixed == kNoRegister) {
      operand.assigned = take(operand.vreg(), locked_ | clobbered);
      locked_ |= only(operand.assigned);
    }
  }
}

/// Block arguments keep their registers, for the moves on the edge.
RegisterSet Scan::releaseUses(std::span<const Operand> operands) {
  RegisterSet freed = 0;
  for (const Operand &operand : operands) {
    if (operand.role != Role::Use && operand.role != Role::UseOrMemory) {
      continue;
    }
    const Register reg = state(operand.vreg()).current;
    if (reg != kNoRegister && !survives(operand.vreg())) {
      release(reg);
      freed |= only(reg);
    }
  }
  return freed;
}

void Scan::placeSoleResult(Operand &result, RegisterSet freed) {
  define(result, result.assigned != kNoRegister ? result.assigned : take(result.vreg(), 0, freed));
  if (!survives(result.vreg())) {
    release(result.assigned);
  }
}

void Scan::placeResults(std::span<Operand> operands, RegisterSet freed) {
  RegisterSet written = 0;
  for (Operand &operand : operands) {
    if (isDef(operand.role) && operand.assigned != kNoRegister) {
      define(operand, operand.assigned);
      written |= only(operand.assigned);
    }
  }
  for (Operand &operand : operands) {
    if (isDef(operand.role) && operand.assigned == kNoRegister) {
      define(operand, take(operand.vreg(), written, freed));
      written |= only(operand.assigned);
    }
  }
  for (const Register reg : RegistersIn{written}) {
    if (!survives(registers_.holder[reg])) {
      release(reg);
    }
  }
}

} // namespace lockstep::codegen
