#include "oracle/machine/emulated/instruction_set.h"

namespace lockstep::oracle {

// Unicorn 2.0 has no LoongArch and no little-endian PowerPC, and on MIPS it lacks the 64-bit
// instructions.
const InstructionSet *findInstructionSet(std::string_view target) {
  if (target == "aarch64") {
    return &aarch64InstructionSet();
  }
  if (target == "riscv64") {
    return &riscv64InstructionSet();
  }
  return target == "armv7" ? &armv7InstructionSet() : nullptr;
}

} // namespace lockstep::oracle
