#include "oracle/formats/llvm_downgrade.h"

#include "oracle/formats/llvm/op_mapping.h"
#include "oracle/formats/old_attributes.h"
#include "oracle/formats/old_intrinsics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <array>

namespace lockstep::oracle {
namespace {

constexpr unsigned kFirstWithMinimumFlags = 15;
/// Before it, to break `!range`, `!nonnull` or `!align` was undefined behaviour.
constexpr unsigned kFirstWithPoisonMetadata = 16;
constexpr unsigned kFirstWithRangesOfLanes = 17;
constexpr unsigned kFirstWithSplats = 18;
constexpr unsigned kFirstWithPointerFlags = 19;
constexpr unsigned kFirstWithMoreFastMath = 20;

struct NewWord {
  std::string_view word;
  unsigned since;
};

/// Typed pointers are old, but until 17 they could not stand beside the wrappers' opaque ones.
constexpr auto kNewWords = std::to_array<NewWord>({{"*", 17},
                                                   {"splat (", kFirstWithSplats},
                                                   {" nuw (", kFirstWithPointerFlags},
                                                   {" nusw ", kFirstWithPointerFlags},
                                                   {"errnomem", 21}});

bool dropNewFlags(llvm::Instruction &instruction, unsigned release) {
  if (auto *element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    const llvm::GEPNoWrapFlags old =
        element->isInBounds() ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none();
    const bool isNew = release < kFirstWithPointerFlags && element->getNoWrapFlags() != old;
    element->setNoWrapFlags(isNew ? old : element->getNoWrapFlags());
    return isNew;
  }
  if (llvm::isa<llvm::FPMathOperator>(instruction) && instruction.getFastMathFlags().any() &&
      release < kFirstWithMoreFastMath &&
      (instruction.isCast() || instruction.getType()->isStructTy())) {
    instruction.copyFastMathFlags(llvm::FastMathFlags());
    return true;
  }
  const std::optional<Op> op = kOpcodes.fromLlvm(instruction.getOpcode());
  const bool isNew = instruction.hasPoisonGeneratingFlags() &&
                     llvm::any_of(kOpsWithNewFlags, [&](const NewOp &flagged) {
                       return flagged.op == op && release < flagged.since;
                     });
  if (isNew) {
    instruction.dropPoisonGeneratingFlags();
  }
  return isNew;
}

bool dropHarsherMetadata(llvm::Instruction &instruction, unsigned release) {
  const bool isHarsher = release < kFirstWithPoisonMetadata &&
                         instruction.hasPoisonGeneratingMetadata() &&
                         !instruction.hasMetadata(llvm::LLVMContext::MD_noundef);
  if (isHarsher) {
    instruction.dropPoisonGeneratingMetadata();
  }
  return isHarsher;
}

bool dropRangeOfLanes(llvm::Instruction &instruction, unsigned release) {
  const bool isNew = release < kFirstWithRangesOfLanes && instruction.getType()->isVectorTy() &&
                     instruction.hasMetadata(llvm::LLVMContext::MD_range);
  if (isNew) {
    instruction.setMetadata(llvm::LLVMContext::MD_range, nullptr);
  }
  return isNew;
}

/// With a version of debug information, a reader aborts on a module that it would otherwise refuse,
/// and that looks like a crash.
bool dropModuleFlags(llvm::Module &module, unsigned release) {
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  const size_t before = flags.size();
  llvm::erase_if(flags, [&](const llvm::Module::ModuleFlagEntry &flag) {
    return release < kFirstWithMinimumFlags || flag.Key->getString() == "Debug Info Version";
  });
  if (flags.size() == before) {
    return false;
  }
  module.eraseNamedMetadata(module.getModuleFlagsMetadata());
  for (const auto &[behaviour, key, value] : flags) {
    module.addModuleFlag(behaviour, key->getString(), value);
  }
  return true;
}

/// A splat's type is the last vector type before it, whether or not it stands next to it.
void spellOutSplats(std::string &line) {
  constexpr std::string_view kOpening = " splat (";
  constexpr unsigned kDecimal = 10;
  for (size_t start = line.find(kOpening); start != std::string::npos;
       start = line.find(kOpening, start + 1)) {
    const llvm::StringRef before = llvm::StringRef(line).take_front(start);
    llvm::StringRef type = before.take_front(before.rfind(" x ")).rsplit('<').second;
    unsigned lanes = 0;
    if (type.consumeInteger(kDecimal, lanes)) {
      continue;
    }
    const size_t first = start + kOpening.size();
    const size_t end = line.find(')', first);
    const std::vector<std::string> elements(lanes, line.substr(first, end - first));
    line.replace(start, end + 1 - start, fmt::format(" <{}>", fmt::join(elements, ", ")));
  }
}

/// The flags of a constant expression, which cannot be changed in place.
void dropPointerFlags(std::string &line) {
  constexpr std::string_view kName = "getelementptr ";
  for (size_t start = line.find(kName); start != std::string::npos;
       start = line.find(kName, start + 1)) {
    llvm::StringRef rest = llvm::StringRef(line).drop_front(start + kName.size());
    rest.consume_front("inbounds ");
    const size_t kept = line.size() - rest.size();
    rest.consume_front("nusw ");
    rest.consume_front("nuw ");
    if (rest.starts_with("inrange(")) {
      rest = rest.split(") ").second;
    }
    line.erase(kept, line.size() - rest.size() - kept);
  }
}

} // namespace

bool downgrade(llvm::Module &module, unsigned release) {
  if (release >= LLVM_VERSION_MAJOR) {
    return false;
  }
  // Its fields change with every release.
  bool changed = llvm::StripDebugInfo(module);
  changed |= dropModuleFlags(module, release);
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      changed |= dropNewFlags(instruction, release);
      changed |= dropHarsherMetadata(instruction, release);
      changed |= dropRangeOfLanes(instruction, release);
    }
  }
  changed |= downgradeIntrinsics(module, release);
  changed |= downgradeAttributes(module, release);
  return changed;
}

std::string respellFor(std::string_view text, unsigned release) {
  std::string result;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).trim(), '\n')) {
    std::string own = spellOldAttributes(line);
    const bool isString = line.contains(" c\"");
    if (!isString && release < kFirstWithSplats) {
      spellOutSplats(own);
    }
    if (!isString && release < kFirstWithPointerFlags) {
      dropPointerFlags(own);
    }
    result += own + "\n";
  }
  return result;
}

bool mayBeTooNew(std::string_view text, unsigned release) {
  return release < LLVM_VERSION_MAJOR &&
         (mentionsNewAttribute(text, release) || llvm::any_of(
                                                     kNewWords,
                                                     [&](const NewWord &each) {
                                                       return release < each.since &&
                                                              text.contains(each.word);
                                                     }));
}

} // namespace lockstep::oracle
