#include "backend/ir/bits.h"
#include "oracle/machine/emulated/instruction_set.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/Regex.h>
#include <unicorn/unicorn.h>

namespace lockstep::oracle {
namespace {

class AArch64 final : public InstructionSet {
public:
  Facts facts() const override {
    return {.architecture = UC_ARCH_ARM64,
            .mode = UC_MODE_ARM,
            .cpu = UC_CPU_ARM64_MAX,
            .wordSize = sizeof(uint64_t),
            .programCounter = UC_ARM64_REG_PC,
            .stackPointer = UC_ARM64_REG_SP,
            .returnAddress = UC_ARM64_REG_LR,
            .arguments = {UC_ARM64_REG_X0, UC_ARM64_REG_X1},
            .triple = "aarch64-unknown-linux-gnu",
            .features = "+all"};
  }

  ModelOfCpu modelOf(const llvm::MCSubtargetInfo &cpu) const override {
    return {&kAArch64Rules, cpu.checkFeatures("+lse2")};
  }

  void classify(llvm::StringRef mnemonic, llvm::StringRef operands,
                DecodedInstruction &decoded) const override {
    MachineInstruction &instruction = decoded.instruction;
    if (mnemonic == "dmb" || mnemonic == "dsb") {
      instruction.barrier = pairsOf(mnemonic, operands);
    } else if (mnemonic == "isb") {
      instruction.kind = Kind::Refetch;
    } else if (mnemonic == "clrex") {
      instruction.kind = Kind::ClearLink;
    } else if (llvm::is_contained({"csel", "csinc", "csinv", "csneg", "fcsel", "cset", "csetm",
                                   "cinc", "cinv", "cneg"},
                                  mnemonic)) {
      classifySelect(decoded);
    } else if ((mnemonic == "ldp" || mnemonic == "stp") && operands.starts_with('x')) {
      decoded.extent = DecodedInstruction::Extent::WholeIfPairsAre;
    } else {
      classifyOrderedAccess(mnemonic, decoded);
      classifyUpdate(mnemonic, decoded);
    }
  }

  bool conditionHolds(uc_struct *engine, uint32_t encoding) const override {
    constexpr unsigned kConditionShift = 12;
    constexpr unsigned kFlagsShift = 28;
    constexpr unsigned kAlways = 7;
    uint64_t flags = 0;
    uc_reg_read(engine, UC_ARM64_REG_NZCV, &flags);
    const auto flag = [&](unsigned bit) { return (flags >> (kFlagsShift + bit) & 1U) != 0; };
    const bool negative = flag(3);
    const bool zero = flag(2);
    const bool carry = flag(1);
    const bool overflow = flag(0);
    const std::array tests{zero,
                           carry,
                           negative,
                           overflow,
                           carry && !zero,
                           negative == overflow,
                           !zero && negative == overflow};
    // The lowest bit of a condition inverts its test.
    const unsigned test = encoding >> (kConditionShift + 1) & kAlways;
    return test == kAlways || tests[test] != ((encoding >> kConditionShift & 1U) != 0);
  }

  AccessBytes expectedBy(uc_struct *engine, uint32_t encoding, uint32_t size) const override {
    constexpr unsigned kSingleBit = 23;
    const unsigned first = encoding >> kOperandShift & kZeroRegister;
    const unsigned count = (encoding >> kSingleBit & 1U) != 0 ? 1 : 2;
    AccessBytes bytes;
    for (unsigned number = first; number < first + count; ++number) {
      const uint64_t value = valueOfRegister(engine, number);
      for (unsigned byte = 0; byte < size / count; ++byte) {
        bytes.push_back(static_cast<uint8_t>(value >> (byte * kBitsPerByte)));
      }
    }
    return bytes;
  }

private:
  using Kind = MachineInstruction::Kind;
  using Groups = llvm::SmallVector<llvm::StringRef>;

  static constexpr unsigned kZeroRegister = 31;
  /// Of what an update brings, or a compare-and-swap expects.
  static constexpr unsigned kOperandShift = 16;

  /// In Unicorn's numbers.
  static std::optional<int> registerNumbered(unsigned number) {
    constexpr unsigned kFramePointer = 29;
    if (number == kZeroRegister) {
      return std::nullopt;
    }
    return number < kFramePointer ? UC_ARM64_REG_X0 + number
                                  : UC_ARM64_REG_X29 + (number - kFramePointer);
  }

  static uint64_t valueOfRegister(uc_struct *engine, unsigned number) {
    uint64_t value = 0;
    if (const std::optional<int> name = registerNumbered(number)) {
      uc_reg_read(engine, *name, &value);
    }
    return value;
  }

  static AccessPairs pairsOf(llvm::StringRef mnemonic, llvm::StringRef option) {
    // Other processors are outside the non-shareable domain.
    if (option.starts_with("nsh")) {
      return 0;
    }
    if (option.ends_with("ld")) {
      return kReadThenAny;
    }
    if (option.ends_with("st")) {
      return mnemonic == "dsb" ? kWriteThenAny : kWriteThenWrite;
    }
    return kAllPairs;
  }

  /// The result comes from one operand, and the flags only pick it.
  static void classifySelect(DecodedInstruction &decoded) {
    decoded.instruction.conditions = decoded.implicitInputs;
    decoded.otherwise = decoded.instruction;
    decoded.instruction.inputs = decoded.operands.at(0);
    decoded.otherwise->inputs = decoded.operands.at(1);
  }

  static void classifyOrderedAccess(llvm::StringRef mnemonic, DecodedInstruction &decoded) {
    static const llvm::Regex load("^ld(a|ap|apu)?(x)?(r|p)s?[bhw]?$");
    static const llvm::Regex store("^st(l|lu)?(x)?(r|p)[bh]?$");
    MachineInstruction &instruction = decoded.instruction;
    if (Groups groups; mnemonic.starts_with("ld") && load.match(mnemonic, &groups)) {
      if (!groups[1].empty()) {
        instruction.acquire = groups[1] == "a" ? Acquire::Strong : Acquire::Weak;
      }
      instruction.kind = groups[2].empty() ? Kind::Ordinary : Kind::LoadLinked;
    } else if (mnemonic.starts_with("st") && store.match(mnemonic, &groups)) {
      instruction.releases = !groups[1].empty();
      instruction.kind = groups[2].empty() ? Kind::Ordinary : Kind::StoreConditional;
    }
  }

  static void classifyUpdate(llvm::StringRef mnemonic, DecodedInstruction &decoded) {
    static const llvm::Regex update("^(swp|casp?|(ld|st)(add|clr|eor|set|[su]m..))(a?)(l?)[bh]?$");
    Groups groups;
    if (!update.match(mnemonic, &groups)) {
      return;
    }
    MachineInstruction &instruction = decoded.instruction;
    instruction.kind = groups[1] == "swp" ? Kind::Swap : Kind::Update;
    if (groups[1].starts_with("cas")) {
      instruction.kind = Kind::CompareAndSwap;
      instruction.conditions = decoded.operands.at(0);
      instruction.inputs = decoded.operands.at(1);
    }
    if (groups[3].contains('m')) {
      decoded.limit = {groups[3].starts_with('s'), groups[3].ends_with("max"),
                       registerNumbered(decoded.encoding >> kOperandShift & kZeroRegister)};
    }
    // With the zero register for its result, it does not acquire either.
    instruction.discardsRead = instruction.outputs.empty();
    const bool acquires = !groups[4].empty() && !instruction.discardsRead;
    instruction.acquire = acquires ? Acquire::Strong : Acquire::None;
    instruction.releases = !groups.back().empty();
  }
};

} // namespace

const InstructionSet &aarch64InstructionSet() {
  static const AArch64 set;
  return set;
}

} // namespace lockstep::oracle
