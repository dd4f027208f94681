#include "generators/llvm_mutate/fingerprint.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/xxhash.h>

namespace lockstep::generators {
namespace {

void dropLocalNames(llvm::Function &function) {
  for (llvm::Argument &argument : function.args()) {
    argument.setName("");
  }
  for (llvm::BasicBlock &block : function) {
    block.setName("");
    for (llvm::Instruction &instruction : block) {
      instruction.setName("");
    }
  }
}

/// Attributes and metadata are printed as numbers, which depend on the rest of the module.
void writeWithoutNumbers(llvm::StringRef line, llvm::raw_ostream &out) {
  while (!line.empty()) {
    const size_t length = std::min(line.find_first_of("#!"), line.size() - 1) + 1;
    out << line.take_front(length);
    line = line.drop_front(length).ltrim("0123456789");
  }
}

void writeMetadata(const llvm::Instruction &instruction, llvm::raw_ostream &out) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> attachments;
  instruction.getAllMetadataOtherThanDebugLoc(attachments);
  for (const llvm::MDNode *node : llvm::make_second_range(attachments)) {
    for (const llvm::MDOperand &operand : node->operands()) {
      if (const auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(operand)) {
        out << ' ' << number->getValue();
      }
    }
  }
}

/// Those of a function itself are left out: an engine adds its own there, such as the CPU.
void writeValueAttributes(const llvm::AttributeList &list, unsigned parameters,
                          llvm::raw_ostream &out) {
  out << list.getRetAttrs().getAsString();
  for (unsigned index = 0; index < parameters; ++index) {
    out << ',' << list.getParamAttrs(index).getAsString();
  }
}

uint64_t fingerprintOf(const llvm::Function &function, llvm::ModuleSlotTracker &slots) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << *function.getFunctionType() << function.getMemoryEffects() << function.doesNotThrow()
      << function.willReturn() << function.doesNotReturn();
  writeValueAttributes(function.getAttributes(), function.arg_size(), out);
  std::string line;
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    line.clear();
    llvm::raw_string_ostream lineOut(line);
    instruction.print(lineOut, slots);
    writeWithoutNumbers(line, out);
    writeMetadata(instruction, out);
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      out << call->getAttributes().getFnAttrs().getAsString();
    }
  }
  return llvm::xxh3_64bits(text);
}

} // namespace

llvm::StringMap<uint64_t> takeFingerprints(llvm::Module &module) {
  llvm::for_each(module, dropLocalNames);
  llvm::ModuleSlotTracker slots(&module);
  llvm::StringMap<uint64_t> fingerprints;
  for (const llvm::Function &function : module) {
    if (!function.isDeclaration()) {
      fingerprints[function.getName()] = fingerprintOf(function, slots);
    }
  }
  return fingerprints;
}

} // namespace lockstep::generators
