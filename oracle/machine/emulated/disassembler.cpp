#include "oracle/machine/emulated/disassembler.h"

#include "oracle/case/layout.h"
#include "oracle/system/linked_release.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <map>
#include <mutex>

namespace lockstep::oracle {
namespace {

const llvm::Target *findLlvmTarget(const std::string &triple) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllDisassemblers();
  });
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(linkedTriple(triple), error);
  if (target == nullptr) {
    llvm::report_fatal_error(error.c_str());
  }
  return target;
}

/// The words of an address, which stands in brackets on every architecture here.
llvm::SmallVector<llvm::StringRef> wordsOfAddress(llvm::StringRef operands) {
  llvm::SmallVector<llvm::StringRef> words;
  if (const size_t open = operands.find_last_of("[("); open != llvm::StringRef::npos) {
    llvm::SplitString(operands.substr(open), words, "[](), !");
  }
  return words;
}

} // namespace

Disassembler &Disassembler::of(const InstructionSet &set) {
  thread_local std::map<const InstructionSet *, Disassembler> made;
  return made.try_emplace(&set, set).first->second;
}

Disassembler::Disassembler(const InstructionSet &set)
    : set_(set), triple_(set.facts().triple), target_(findLlvmTarget(triple_)),
      registers_(target_->createMCRegInfo(linkedTriple(triple_))),
      assembly_(target_->createMCAsmInfo(*registers_, linkedTriple(triple_), {})),
      subtarget_(target_->createMCSubtargetInfo(linkedTriple(triple_), "", set.facts().features)),
      instructions_(target_->createMCInstrInfo()),
      context_(std::make_unique<llvm::MCContext>(llvm::Triple(triple_), assembly_.get(),
                                                 registers_.get(), subtarget_.get())),
      disassembler_(target_->createMCDisassembler(*subtarget_, *context_)),
      printer_(target_->createMCInstPrinter(llvm::Triple(triple_), 0, *assembly_, *instructions_,
                                            *registers_)) {}

Disassembler::~Disassembler() = default;

ModelOfCpu Disassembler::modelOf(const std::string &cpu, const std::string &features) const {
  std::vector<llvm::StringRef> known;
  for (const llvm::StringRef feature : llvm::split(features, ',')) {
    if (llvm::any_of(subtarget_->getAllProcessorFeatures(),
                     [&](const auto &each) { return feature.substr(1) == each.Key; })) {
      known.push_back(feature);
    }
  }
  const std::unique_ptr<llvm::MCSubtargetInfo> own(target_->createMCSubtargetInfo(
      linkedTriple(triple_), subtarget_->isCPUStringValid(cpu) ? cpu : "", llvm::join(known, ",")));
  return set_.modelOf(*own);
}

std::string Disassembler::nameOf(llvm::MCRegister name) const {
  std::string text;
  // A tuple has no name in assembly.
  if (name.isValid() && !llvm::StringRef(registers_->getName(name)).contains('_')) {
    llvm::raw_string_ostream stream(text);
    printer_->printRegName(stream, name);
  }
  return text;
}

MachineInstruction::Registers Disassembler::unitsOf(llvm::MCRegister name) const {
  MachineInstruction::Registers units;
  if (name.isValid() && !registers_->isConstant(name)) {
    for (const auto unit : registers_->regunits(name)) {
      units.push_back(static_cast<uint32_t>(unit));
    }
  }
  return units;
}

void Disassembler::addRegisters(const llvm::MCInst &raw, llvm::StringRef operands,
                                DecodedInstruction &decoded) const {
  MachineInstruction &instruction = decoded.instruction;
  const llvm::MCInstrDesc &description = instructions_->get(raw.getOpcode());
  llvm::SmallVector<llvm::StringRef> address = wordsOfAddress(operands);
  std::optional<unsigned> movedBase;
  // From the last, as a register may be both what is stored and where.
  for (unsigned index = raw.getNumOperands(); index-- != 0;) {
    if (!raw.getOperand(index).isReg()) {
      continue;
    }
    const llvm::MCRegister name = raw.getOperand(index).getReg();
    const MachineInstruction::Registers units = unitsOf(name);
    if (index < description.getNumDefs()) {
      (index == movedBase ? instruction.addressOutputs : instruction.outputs).append(units);
    } else if (auto *word = llvm::find(address, nameOf(name)); word != address.end()) {
      address.erase(word);
      instruction.addressInputs.append(units);
      if (const int tied = description.getOperandConstraint(index, llvm::MCOI::TIED_TO);
          tied >= 0) {
        movedBase = tied;
      }
    } else {
      instruction.inputs.append(units);
      decoded.operands.insert(decoded.operands.begin(), units);
    }
  }
  for (const llvm::MCPhysReg name : description.implicit_uses()) {
    decoded.implicitInputs.append(unitsOf(name));
  }
  instruction.inputs.append(decoded.implicitInputs);
  for (const llvm::MCPhysReg name : description.implicit_defs()) {
    instruction.outputs.append(unitsOf(name));
  }
  if (description.isBranch() || description.isCall()) {
    instruction.kind = MachineInstruction::Kind::Branch;
  }
}

std::optional<DecodedInstruction> Disassembler::decode(std::span<const uint8_t> bytes,
                                                       uint64_t address) {
  llvm::MCInst raw;
  uint64_t size = 0;
  if (disassembler_->getInstruction(raw, size, {bytes.data(), bytes.size()}, address,
                                    llvm::nulls()) == llvm::MCDisassembler::Fail) {
    return std::nullopt;
  }
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  printer_->printInst(&raw, address, "", *subtarget_, stream);
  const auto [mnemonic, rest] = llvm::getToken(printed);
  // The printer may add a comment.
  const llvm::StringRef operands = rest.split("//").first.trim();

  DecodedInstruction decoded{
      .instruction = {.address = address,
                      .size = static_cast<uint32_t>(size),
                      .text = (mnemonic + (operands.empty() ? "" : " ") + operands).str()},
      .encoding = static_cast<uint32_t>(readBits(bytes, 0, static_cast<uint32_t>(size)))};
  addRegisters(raw, operands, decoded);
  set_.classify(mnemonic, operands, decoded);
  return decoded;
}

} // namespace lockstep::oracle
