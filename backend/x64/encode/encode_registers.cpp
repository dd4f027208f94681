#include "backend/x64/encode/encoder.h"

#include <utility>

// Moves and arithmetic on whole registers, which are half of all code. They are spelled out here,
// as Xbyak spends four times as long on finding out what kind its operands are.
namespace lockstep::x64 {
namespace {

constexpr uint8_t kRex = 0x40;
constexpr uint8_t kRexWide = 8;
constexpr uint8_t kRexReg = 4;
constexpr uint8_t kRexRm = 1;
constexpr uint8_t kModeRegisters = 0xc0;
constexpr unsigned kFieldBits = 3;
constexpr unsigned kFieldMask = 7;

constexpr uint8_t kMoveOpcode = 0x89;
/// Takes the operation in the field of the other register.
constexpr uint8_t kWithByteOpcode = 0x83;

} // namespace

void Encoder::encodeBetween(uint8_t opcode, unsigned size, Register rm, Register reg) {
  const int rex =
      (size == kQword ? kRexWide : 0) | (reg >= R8 ? kRexReg : 0) | (rm >= R8 ? kRexRm : 0);
  if (rex != 0) {
    db(kRex | rex);
  }
  db(opcode);
  db(static_cast<int>(kModeRegisters | (reg & kFieldMask) << kFieldBits | (rm & kFieldMask)));
}

void Encoder::moveRegister(Register to, Register from) {
  encodeBetween(kMoveOpcode, kQword, to, from);
}

/// With operand 0 on the left. False, with nothing written, if the form is another.
bool Encoder::encodeOnRegisters(Arithmetic operation, size_t source) {
  const Register left = operands_[0].assigned;
  const Register right = operands_[source].assigned;
  const unsigned size = instruction_->size;
  const uint8_t number = std::to_underlying(operation);
  if (size < kDword || left == codegen::kNoRegister) {
    return false;
  }
  if (right != codegen::kNoRegister) {
    encodeBetween(static_cast<uint8_t>(number << kFieldBits | 1U), size, left, right);
    return true;
  }
  if (isImmediate(source) && std::in_range<int8_t>(instruction_->immediate)) {
    encodeBetween(kWithByteOpcode, size, left, number);
    db(immediateByte());
    return true;
  }
  return false;
}

bool Encoder::encodeOnRegisters() {
  switch (static_cast<Opcode>(instruction_->opcode)) {
  case Opcode::Sum:
    return operands_[0].assigned == operands_[1].assigned && encodeOnRegisters(Arithmetic::Add, 2);
  case Opcode::Add:
    return encodeOnRegisters(Arithmetic::Add, 2);
  case Opcode::Or:
    return encodeOnRegisters(Arithmetic::Or, 2);
  case Opcode::And:
    return encodeOnRegisters(Arithmetic::And, 2);
  case Opcode::Sub:
    return encodeOnRegisters(Arithmetic::Sub, 2);
  case Opcode::Xor:
    return encodeOnRegisters(Arithmetic::Xor, 2);
  case Opcode::Compare:
    return encodeOnRegisters(Arithmetic::Compare, 1);
  default:
    return false;
  }
}

} // namespace lockstep::x64
