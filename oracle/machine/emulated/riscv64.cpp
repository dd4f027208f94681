#include "oracle/machine/emulated/instruction_set.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <unicorn/unicorn.h>

namespace lockstep::oracle {
namespace {

class RiscV64 final : public InstructionSet {
public:
  Facts facts() const override {
    return {.architecture = UC_ARCH_RISCV,
            .mode = UC_MODE_RISCV64,
            .wordSize = sizeof(uint64_t),
            .programCounter = UC_RISCV_REG_PC,
            .stackPointer = UC_RISCV_REG_SP,
            .returnAddress = UC_RISCV_REG_RA,
            .arguments = {UC_RISCV_REG_A0, UC_RISCV_REG_A1},
            .triple = "riscv64-unknown-linux-gnu",
            .features = LLVM_VERSION_MAJOR >= kFirstWithZalasr
                            ? "+m,+a,+f,+d,+c,+zifencei,+zalasr"
                            : "+m,+a,+f,+d,+c,+zifencei,+experimental-zalasr"};
  }

  ModelOfCpu modelOf(const llvm::MCSubtargetInfo &cpu) const override {
    return {cpu.checkFeatures("+ztso") ? &kRiscVTsoRules : &kRiscVRules};
  }

  void prepare(uc_struct *engine) const override {
    constexpr uint64_t kFloatsOn = 0x6000;
    uc_reg_write(engine, UC_RISCV_REG_MSTATUS, &kFloatsOn);
  }

  void classify(llvm::StringRef mnemonic, llvm::StringRef operands,
                DecodedInstruction &decoded) const override {
    using enum MachineInstruction::Kind;
    MachineInstruction &instruction = decoded.instruction;
    if (mnemonic == "fence.tso") {
      instruction.barrier = kPairsOfTso;
    } else if (mnemonic == "fence") {
      instruction.barrier = operands.empty() ? kAllPairs : pairsOf(operands);
    } else if (mnemonic == "jr" || mnemonic == "jalr") {
      instruction.kind = Branch;
      instruction.inputs.append(instruction.addressInputs);
    } else if (mnemonic.starts_with("amo")) {
      instruction.kind = mnemonic.starts_with("amoswap") ? Swap : Update;
      decoded.limit = limitOf(mnemonic, decoded.encoding);
    } else if (mnemonic.starts_with("lr.")) {
      instruction.kind = LoadLinked;
    } else if (mnemonic.starts_with("sc.")) {
      instruction.kind = StoreConditional;
    }
    const bool acquires = mnemonic.ends_with(".aq") || mnemonic.ends_with(".aqrl");
    const bool releases = mnemonic.ends_with(".rl") || mnemonic.ends_with(".aqrl");
    // The manual promises nothing of `lr.rl` and `sc.aq`.
    const bool isMute =
        acquires != releases && instruction.kind == (acquires ? StoreConditional : LoadLinked);
    instruction.acquire = acquires && !isMute ? Acquire::Strong : Acquire::None;
    instruction.releases = releases && !isMute;
    if ((acquires || releases) && instruction.kind == Ordinary) {
      decoded.standIn = plainAccessFor(decoded.encoding, mnemonic.starts_with('s'));
    }
  }

private:
  static constexpr unsigned kFirstWithZalasr = 22;

  static std::optional<AtomicLimit> limitOf(llvm::StringRef mnemonic, uint32_t encoding) {
    constexpr unsigned kOperandShift = 20;
    constexpr unsigned kRegisterMask = 31;
    if (!mnemonic.starts_with("amom")) {
      return std::nullopt;
    }
    return AtomicLimit{!mnemonic.contains("u."), mnemonic.starts_with("amomax"),
                       UC_RISCV_REG_X0 + (encoding >> kOperandShift & kRegisterMask)};
  }

  static AccessPairs pairsOf(llvm::StringRef operands) {
    const auto [earlier, later] = operands.split(',');
    const auto pair = [&](char first, char second, AccessPairs bit) {
      return earlier.contains(first) && later.contains(second) ? bit : 0;
    };
    return pair('r', 'r', kReadThenRead) | pair('r', 'w', kReadThenWrite) |
           pair('w', 'r', kWriteThenRead) | pair('w', 'w', kWriteThenWrite);
  }

  /// Zalasr's loads and stores keep their registers and width where plain ones do.
  static uint32_t plainAccessFor(uint32_t encoding, bool stores) {
    constexpr uint32_t kLoad = 0x03;
    constexpr uint32_t kStore = 0x23;
    constexpr uint32_t kFieldsOfLoad = 0x000f'ff80;
    constexpr uint32_t kFieldsOfStore = 0x01ff'f000;
    return stores ? kStore | (encoding & kFieldsOfStore) : kLoad | (encoding & kFieldsOfLoad);
  }
};

} // namespace

const InstructionSet &riscv64InstructionSet() {
  static const RiscV64 set;
  return set;
}

} // namespace lockstep::oracle
