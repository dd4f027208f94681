#include "oracle/engines/llvm_release/race_loader.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/shared/in_process.h"
#include "oracle/machine/emulated/disassembler.h"
#include "oracle/machine/emulated/emulated_code.h"
#include "oracle/machine/stepped/stepped_code.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kTableSymbol = "lockstep_addresses";

using TableReader = llvm::function_ref<uint64_t(uint32_t position)>;

std::vector<uint64_t> addressesIn(TableReader table, std::span<const uint32_t> positions) {
  std::vector<uint64_t> addresses;
  for (const uint32_t position : positions) {
    addresses.push_back(table(position));
  }
  return addresses;
}

/// One case of a shared library, as if it had been compiled alone.
class LibraryCase final : public LoadedCode {
public:
  LibraryCase(std::shared_ptr<void> library, const uint64_t *whole, const Placement &placement)
      : library_(std::move(library)) {
    const auto table = [&](uint32_t position) { return whole[position]; };
    table_ = addressesIn(table, placement.globals);
    llvm::append_range(table_, addressesIn(table, placement.functions));
    symbols_[names_.addressTable] = table_.data();
    for (const uint32_t position : placement.entries) {
      names_.entries.push_back(std::to_string(position));
      symbols_[names_.entries.back()] = reinterpret_cast<void *>(whole[position]);
    }
  }

  const HarnessNames &names() const { return names_; }
  void *address(std::string_view name) const override { return symbols_.lookup(name); }
  std::span<const uint8_t> instructions(std::string_view /*name*/) const override { return {}; }
  std::vector<StageTime> stageTimes() const override { return {}; }

private:
  std::shared_ptr<void> library_;
  std::vector<uint64_t> table_;
  HarnessNames names_{std::string(kTableSymbol)};
  llvm::StringMap<void *> symbols_;
};

class LinkedProgram {
public:
  LinkedProgram(std::filesystem::path file, const LlvmRelease &release)
      : file_(std::move(file)), target_(release.target), cpu_(release.options.cpu),
        features_(release.options.features) {
    for (const std::string &argument : release.llcArguments) {
      const auto [option, value] = llvm::StringRef(argument).ltrim('-').split('=');
      if (option == "mattr") {
        features_.push_back(value.str());
      }
    }
  }

  Result<std::unique_ptr<RaceCode>> open(const Case &subject, const Placement &placement) {
    return target_->isHost() ? openInProcess(subject, placement) : openEmulated(subject, placement);
  }

private:
  Result<std::unique_ptr<RaceCode>> openInProcess(const Case &subject, const Placement &placement) {
    if (!library_) {
      // The driver's functions are not here, and no thread calls them.
      void *handle = dlopen(file_.c_str(), RTLD_LAZY | RTLD_LOCAL);
      if (handle == nullptr) {
        return fail("threads need a program that loads without its driver");
      }
      library_ = {handle, dlclose};
    }
    const auto *table =
        static_cast<const uint64_t *>(dlsym(library_.get(), std::string(kTableSymbol).c_str()));
    auto code = std::make_unique<LibraryCase>(library_, table, placement);
    const HarnessNames names = code->names();
    auto artifact = InProcessArtifact::create(subject, names, std::move(code));
    if (!artifact) {
      return fail(artifact.error().message);
    }
    return std::make_unique<SteppedCode>(std::unique_ptr<MachineCode>(*std::move(artifact)));
  }

  Result<std::unique_ptr<RaceCode>> openEmulated(const Case &subject, const Placement &placement) {
    const InstructionSet *set = findInstructionSet(target_->name);
    if (set == nullptr) {
      return fail(fmt::format("threads cannot be stepped on {}", target_->name));
    }
    if (!emulator_) {
      emulator_ = LOCKSTEP_TRY(EmulatedMachine::open(file_, *set));
    }
    const ProgramImage &image = emulator_->image();
    const uint32_t size = target_->pointerSize;
    const auto table = [&](uint32_t position) {
      const uint64_t place = image.addressOf(kTableSymbol) + position * kPtr.storeSize();
      return static_cast<uint64_t>(readBits(image.bytes(place, size), 0, size));
    };
    Addresses addresses{addressesIn(table, placement.globals),
                        addressesIn(table, placement.functions),
                        llvm::maxUIntN(size * kBitsPerByte)};
    // A case that was moved to the target may have other symbols after its own.
    addresses.globals.resize(subject.module.globalCount());
    addresses.functions.resize(subject.module.functionCount());
    if (llvm::any_of(addresses.functions, [](uint64_t address) { return address % 2 != 0; })) {
      return fail("threads cannot be followed through Thumb code");
    }
    return std::make_unique<EmulatedCode>(emulator_, subject.module, std::move(addresses),
                                          addressesIn(table, placement.entries),
                                          modelFor(subject, *set));
  }

  /// Code may rely on any feature that a function of an LLVM case asks for.
  ModelOfCpu modelFor(const Case &subject, const InstructionSet &set) const {
    std::string cpu = cpu_;
    std::vector<std::string> features = features_;
    if (subject.llvm) {
      for (const llvm::Function &function : subject.llvm->module()) {
        const llvm::StringRef ownCpu = function.getFnAttribute("target-cpu").getValueAsString();
        cpu = ownCpu.empty() ? cpu : ownCpu.str();
        features.push_back(function.getFnAttribute("target-features").getValueAsString().str());
      }
    }
    return Disassembler::of(set).modelOf(cpu, llvm::join(features, ","));
  }

  std::filesystem::path file_;
  const Target *target_;
  std::string cpu_;
  std::vector<std::string> features_;
  std::shared_ptr<void> library_;
  std::shared_ptr<EmulatedMachine> emulator_;
};

} // namespace

bool canStepThreads(const Target &target) {
  return target.isHost() || findInstructionSet(target.name) != nullptr;
}

RaceLoader raceLoaderFor(std::filesystem::path program, const LlvmRelease &release) {
  return [linked = std::make_shared<LinkedProgram>(std::move(program), release)](
             const Case &subject, const Placement &placement) {
    return linked->open(subject, placement);
  };
}

} // namespace lockstep::oracle
