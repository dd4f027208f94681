#pragma once

#include <Zydis/Zydis.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace lockstep::samples {

inline std::vector<ZydisDisassembledInstruction> disassemble(std::span<const uint8_t> bytes) {
  std::vector<ZydisDisassembledInstruction> instructions;
  for (size_t offset = 0; offset < bytes.size(); offset += instructions.back().info.length) {
    if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, offset, &bytes[offset],
                                            bytes.size() - offset, &instructions.emplace_back()))) {
      throw std::runtime_error("the code holds bytes that are no instruction");
    }
  }
  return instructions;
}

/// The mnemonics with spaces between them, without padding. A lock prefix counts as one.
inline std::string mnemonics(std::span<const uint8_t> bytes) {
  std::string text;
  for (const ZydisDisassembledInstruction &instruction : disassemble(bytes)) {
    if (instruction.info.mnemonic != ZYDIS_MNEMONIC_NOP) {
      text += text.empty() ? "" : " ";
      text += (instruction.info.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ? "lock " : "";
      text += ZydisMnemonicGetString(instruction.info.mnemonic);
    }
  }
  return text;
}

} // namespace lockstep::samples
