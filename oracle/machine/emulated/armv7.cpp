#include "oracle/machine/emulated/instruction_set.h"

#include <unicorn/unicorn.h>

namespace lockstep::oracle {
namespace {

/// It is not multi-copy atomic, so only its exclusive accesses are told apart.
class ArmV7 final : public InstructionSet {
public:
  Facts facts() const override {
    return {.architecture = UC_ARCH_ARM,
            .mode = UC_MODE_ARM,
            .cpu = UC_CPU_ARM_MAX,
            .wordSize = sizeof(uint32_t),
            .programCounter = UC_ARM_REG_PC,
            .stackPointer = UC_ARM_REG_SP,
            .returnAddress = UC_ARM_REG_LR,
            .arguments = {UC_ARM_REG_R0, UC_ARM_REG_R1},
            .triple = "armv8a-unknown-linux-gnueabihf",
            .features = "+neon,+fp-armv8"};
  }

  ModelOfCpu modelOf(const llvm::MCSubtargetInfo & /*cpu*/) const override {
    return {&kInOrderRules};
  }

  void prepare(uc_struct *engine) const override {
    constexpr uint32_t kFloatsAllowed = 0xf0'0000;
    constexpr uint32_t kFloatsOn = 0x4000'0000;
    uc_reg_write(engine, UC_ARM_REG_C1_C0_2, &kFloatsAllowed);
    uc_reg_write(engine, UC_ARM_REG_FPEXC, &kFloatsOn);
  }

  void classify(llvm::StringRef mnemonic, llvm::StringRef /*operands*/,
                DecodedInstruction &decoded) const override {
    using enum MachineInstruction::Kind;
    if (mnemonic.starts_with("ldrex") || mnemonic.starts_with("ldaex")) {
      decoded.instruction.kind = LoadLinked;
      decoded.extent = DecodedInstruction::Extent::Whole;
    } else if (mnemonic.starts_with("strex") || mnemonic.starts_with("stlex")) {
      decoded.instruction.kind = StoreConditional;
    } else if (mnemonic == "clrex") {
      decoded.instruction.kind = ClearLink;
    }
  }
};

} // namespace

const InstructionSet &armv7InstructionSet() {
  static const ArmV7 set;
  return set;
}

} // namespace lockstep::oracle
