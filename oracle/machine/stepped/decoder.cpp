#include "oracle/machine/stepped/decoder.h"

#include "backend/ir/bits.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <span>

namespace lockstep::oracle {
namespace {

/// In the order of their numbers in the encoding.
constexpr std::array kGeneralRegisters{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                       REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                       REG_R12, REG_R13, REG_R14, REG_R15};

constexpr std::array kAlignedMoves{ZYDIS_MNEMONIC_MOVAPS,    ZYDIS_MNEMONIC_MOVAPD,
                                   ZYDIS_MNEMONIC_MOVDQA,    ZYDIS_MNEMONIC_VMOVAPS,
                                   ZYDIS_MNEMONIC_VMOVAPD,   ZYDIS_MNEMONIC_VMOVDQA,
                                   ZYDIS_MNEMONIC_VMOVDQA32, ZYDIS_MNEMONIC_VMOVDQA64};

struct Decoded {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

/// It reads no further than the instruction goes.
bool decode(uint64_t address, Decoded &decoded) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, reinterpret_cast<const void *>(address),
                                             ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded.instruction,
                                             decoded.operands.data()));
}

uint64_t valueOf(ZydisRegister name, const Decoded &decoded, const mcontext_t &registers) {
  if (name == ZYDIS_REGISTER_NONE) {
    return 0;
  }
  if (name == ZYDIS_REGISTER_RIP) {
    return static_cast<uint64_t>(registers.gregs[REG_RIP]) + decoded.instruction.length;
  }
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  const auto number = static_cast<size_t>(whole - ZYDIS_REGISTER_RAX);
  return static_cast<uint64_t>(registers.gregs[kGeneralRegisters.at(number)]);
}

/// A bit test with its bit number in a register reaches beyond the word that it names.
uint64_t bitTestOffset(const Decoded &decoded, const mcontext_t &registers) {
  const ZydisDecodedOperand &bit = decoded.operands[1];
  if (decoded.instruction.meta.category != ZYDIS_CATEGORY_BITBYTE ||
      decoded.instruction.operand_count_visible != 2 || bit.type != ZYDIS_OPERAND_TYPE_REGISTER) {
    return 0;
  }
  const ir::SignedBits number = ir::asSigned(valueOf(bit.reg.value, decoded, registers), bit.size);
  return static_cast<uint64_t>((number & -ir::SignedBits{bit.size}) / kBitsPerByte);
}

bool isMasked(const ZydisDecodedInstruction &instruction) {
  constexpr std::array kMaskedMoves{ZYDIS_MNEMONIC_VMASKMOVPS, ZYDIS_MNEMONIC_VMASKMOVPD,
                                    ZYDIS_MNEMONIC_VPMASKMOVD, ZYDIS_MNEMONIC_VPMASKMOVQ};
  return instruction.avx.mask.mode > ZYDIS_MASK_MODE_DISABLED ||
         std::ranges::count(kMaskedMoves, instruction.mnemonic) != 0;
}

} // namespace

std::optional<MemoryEffect> decodeMemoryEffect(const mcontext_t &registers) {
  Decoded decoded;
  if (!decode(static_cast<uint64_t>(registers.gregs[REG_RIP]), decoded)) {
    return MemoryEffect{}; // Running it shows what is wrong.
  }
  const ZydisDecodedInstruction &instruction = decoded.instruction;
  MemoryEffect effect{.locked = (instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
                                instruction.mnemonic == ZYDIS_MNEMONIC_XCHG,
                      .fences = instruction.mnemonic == ZYDIS_MNEMONIC_MFENCE,
                      .isAlignedMove =
                          std::ranges::count(kAlignedMoves, instruction.mnemonic) != 0};
  const bool repeatsNever =
      (instruction.attributes & ZYDIS_ATTRIB_HAS_REP) != 0 && registers.gregs[REG_RCX] == 0;
  if (repeatsNever || instruction.meta.category == ZYDIS_CATEGORY_WIDENOP) {
    return effect;
  }
  for (const ZydisDecodedOperand &operand :
       std::span(decoded.operands).first(instruction.operand_count)) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
        operand.mem.segment == ZYDIS_REGISTER_FS) {
      continue;
    }
    const bool writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    if (operand.mem.type != ZYDIS_MEMOP_TYPE_MEM || (writes && isMasked(instruction))) {
      return std::nullopt;
    }
    const uint64_t address = valueOf(operand.mem.base, decoded, registers) +
                             valueOf(operand.mem.index, decoded, registers) * operand.mem.scale +
                             static_cast<uint64_t>(operand.mem.disp.value) +
                             bitTestOffset(decoded, registers);
    effect.operands.push_back({address, operand.size / kBitsPerByte,
                               (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0, writes});
  }
  return effect;
}

Disassembly disassemble(uint64_t address) {
  Decoded decoded;
  if (!decode(address, decoded)) {
    return {"(invalid)", 1};
  }
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  std::array<char, 128> text{};
  ZydisFormatterFormatInstruction(&formatter, &decoded.instruction, decoded.operands.data(),
                                  decoded.instruction.operand_count_visible, text.data(),
                                  text.size(), ZYDIS_RUNTIME_ADDRESS_NONE, nullptr);
  return {text.data(), decoded.instruction.length};
}

} // namespace lockstep::oracle
