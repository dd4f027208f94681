#include "backend/x64/machine/machine.h"

#include "backend/x64/cpu.h"
#include "backend/x64/encode/encode.h"
#include "backend/x64/registers.h"
#include "backend/x64/select/select.h"
#include "backend/x64/sysv/system_v.h"

#include <elf.h>
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <utility>

namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr uint8_t kReturnAddressColumn = 16;
constexpr auto kEntryRules = std::to_array<FrameRule>({
    {0, FrameRule::Kind::FrameAddress, dwarfNumberOf(Rsp), kQword},
    {0, FrameRule::Kind::Saved, kReturnAddressColumn, kQword},
});

constexpr Platform kPlatform{.entryFrame = {dwarfNumberOf(Rsp), kReturnAddressColumn, kEntryRules},
                             .trapByte = kBreakpoint,
                             .elfMachine = EM_X86_64,
                             .pointerRelocation = R_X86_64_64,
                             .distanceRelocation = R_X86_64_PC32};

int32_t fieldOf(const ModuleCode &code, const Reference &reference) {
  int32_t field = 0;
  std::memcpy(&field, &code.bytes()[reference.position], sizeof field);
  return field;
}

} // namespace

X64Machine::X64Machine(Cpu cpu)
    : Machine(SystemV::get()), cpu_(cpu == Cpu::Host ? hostCpu() : cpu) {}

Result<void> X64Machine::checkRunsHere() const {
  // Newer instructions need not trap on an older processor: `lzcnt` runs as `bsr`.
  if (cpu_ != Cpu::Baseline && cpu_ > hostCpu()) {
    return fail(fmt::format("this machine does not run x86-64-v{}", std::to_underlying(cpu_) + 1));
  }
  return {};
}

bool X64Machine::selects(const ir::Body &body, Value instruction) const {
  return canSelect(body, instruction, cpu_);
}

const Platform &X64Machine::platform() const { return kPlatform; }

Result<MachineFunction> X64Machine::select(const Module &module, FunctionId function,
                                           const Symbols &symbols) const {
  return selectInstructions(module, function, symbols, cpu_);
}

Result<Extent> X64Machine::encode(const MachineFunction &function, const Allocation &allocation,
                                  ModuleCode &code) const {
  return encodeFunction(function, allocation, code);
}

void X64Machine::resolve(ModuleCode &code, const Reference &reference, int64_t distance) const {
  const auto field = static_cast<int32_t>(fieldOf(code, reference) + distance);
  std::memcpy(&code.bytes()[reference.position], &field, sizeof field);
}

ElfRelocation X64Machine::relocation(const ModuleCode &code, const Reference &reference) const {
  const int64_t addend = int64_t{fieldOf(code, reference)} + reference.position;
  switch (reference.kind) {
  case Reference::Kind::Function:
    return {R_X86_64_PLT32, addend};
  case Reference::Kind::Import:
    return {R_X86_64_GOTPCREL, addend};
  default:
    return {R_X86_64_PC32, addend};
  }
}

} // namespace lockstep::x64
