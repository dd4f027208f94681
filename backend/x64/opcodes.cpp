#include "backend/x64/opcodes.h"

#include <array>

namespace lockstep::x64 {
namespace {

using namespace codegen;
using Roles = std::array<OperandRole, kMaxListedOperands>;

constexpr OperandRole kDef{Role::Def};
constexpr OperandRole kTied{Role::TiedDef};
constexpr OperandRole kUse{Role::Use};
constexpr OperandRole kSource{Role::UseOrMemory};
constexpr OperandRole kAddress{Role::Address};

constexpr OperandRole def(Register reg) { return {Role::Def, reg}; }
constexpr OperandRole early(Register reg) { return {Role::EarlyDef, reg}; }
constexpr OperandRole use(Register reg) { return {Role::Use, reg}; }

constexpr Roles rolesOf(Form form) {
  switch (form) {
  case Form::Variable:
    return {};
  case Form::Produce:
    return {kDef};
  case Form::Consume:
    return {kUse};
  case Form::Convert:
  case Form::Extract:
    return {kDef, kUse};
  case Form::Map:
  case Form::SseMap:
  case Form::SseMapWith:
    return {kDef, kSource};
  case Form::Modify:
    return {kTied, kUse};
  case Form::Binary:
  case Form::Sse:
  case Form::SseWith:
    return {kTied, kUse, kSource};
  case Form::Blend:
  case Form::Insert:
  case Form::SseMerge:
  case Form::SseShift:
    return {kTied, kUse, kUse};
  case Form::Combine:
    return {kDef, kUse, kUse};
  case Form::Compare:
    return {kSource, kSource};
  case Form::Update:
    return {kUse, kUse};
  case Form::Shift:
    return {kTied, kUse, use(Rcx)};
  case Form::DoubleShift:
    return {kTied, kUse, kUse, use(Rcx)};
  case Form::Product:
    return {def(Rax), def(Rdx), use(Rax), kSource};
  case Form::Divide:
    return {def(Rax), early(Rdx), use(Rax), kSource};
  case Form::Fetch:
    return {early(Rax), kAddress, kUse};
  case Form::CmpXchg:
    return {def(Rax), kAddress, use(Rax), kUse};
  case Form::CmpXchgPair:
    return {def(Rax), def(Rdx), kAddress, use(Rax), use(Rdx), use(Rbx), use(Rcx)};
  case Form::CopyBytes:
    return {def(Rdi), def(Rsi), def(Rcx), use(Rdi), use(Rsi), use(Rcx)};
  case Form::SseCompare:
    return {kUse, kSource};
  case Form::Avx:
    return {kDef, kUse, kSource};
  case Form::AvxFused:
    return {kTied, kUse, kUse, kSource};
  }
  return {};
}

constexpr OpcodeInfo describe(std::string_view name, Form form, OpcodeTraits traits) {
  const OpcodeTraits result = form >= Form::Insert ? kVectorResult : kPlain;
  return {name, rolesOf(form), static_cast<OpcodeTraits>(traits | result)};
}

#define X64_SEQUENCE X64_OP
constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
#define X64_OP(enumerator, mnemonic, form, traits, level) describe(#mnemonic, Form::form, traits),
#include "backend/x64/opcodes.def"
#undef X64_OP
});

constexpr auto kLevels = std::to_array<Cpu>({
#define X64_OP(enumerator, mnemonic, form, traits, level) Cpu::level,
#include "backend/x64/opcodes.def"
#undef X64_OP
});
#undef X64_SEQUENCE

} // namespace

Cpu levelOf(Opcode opcode) { return kLevels[std::to_underlying(opcode)]; }

Target describeTarget(unsigned pinnedRegisters) {
  RegisterSet general = kGeneralRegisters & ~only(Rsp) & ~only(R11);
  for (unsigned number = 0; number < pinnedRegisters; ++number) {
    general &= ~only(pinnedRegister(number));
  }
  return {.opcodes = kOpcodes,
          .allocatable = {general, kVectorRegisters & ~only(Xmm15)},
          .scratch = {R11, Xmm15},
          .preserved = kPreservedRegisters};
}

} // namespace lockstep::x64
