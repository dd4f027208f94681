#include "oracle/machine/emulated/emulated_machine.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/machine/emulated/disassembler.h"

#include <fmt/format.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/STLExtras.h>
#include <unicorn/unicorn.h>

#include <algorithm>
#include <cstring>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kLongestInstruction = 4;

Result<void> checkUnicorn(uc_err error) {
  if (error != UC_ERR_OK) {
    return fail(fmt::format("cannot start the emulator: {}", uc_strerror(error)));
  }
  return {};
}

} // namespace

Result<std::shared_ptr<EmulatedMachine>> EmulatedMachine::open(const std::filesystem::path &program,
                                                               const InstructionSet &set) {
  ProgramImage image = LOCKSTEP_TRY(ProgramImage::load(program));
  std::shared_ptr<EmulatedMachine> emulator(new EmulatedMachine(std::move(image), set));
  LOCKSTEP_TRY(emulator->start());
  return emulator;
}

Result<void> EmulatedMachine::start() {
  LOCKSTEP_TRY(checkUnicorn(uc_open(static_cast<uc_arch>(facts_.architecture),
                                    static_cast<uc_mode>(facts_.mode), &engine_)));
  if (facts_.cpu) {
    LOCKSTEP_TRY(checkUnicorn(uc_ctl_set_cpu_model(engine_, *facts_.cpu)));
  }
  const uint64_t size = image_.end() - image_.base();
  LOCKSTEP_TRY(checkUnicorn(uc_mem_map_ptr(engine_, image_.base(), size, UC_PROT_ALL,
                                           image_.bytes(image_.base(), size).data())));
  const uc_cb_hookmem_t onAccess = [](uc_engine *, uc_mem_type type, uint64_t address, int bytes,
                                      int64_t, void *self) {
    static_cast<EmulatedMachine *>(self)->noteAccess(type == UC_MEM_WRITE, address,
                                                     static_cast<uint32_t>(bytes));
  };
  uc_hook hook = 0;
  LOCKSTEP_TRY(checkUnicorn(uc_hook_add(engine_, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE,
                                        reinterpret_cast<void *>(onAccess), this, 1, 0)));
  set_.prepare(engine_);
  LOCKSTEP_TRY(checkUnicorn(uc_context_alloc(engine_, &context_)));
  contextSize_ = uc_context_size(engine_);
  const std::span<const uint8_t> registers = saveRegisters();
  firstRegisters_.assign(registers.begin(), registers.end());
  return {};
}

EmulatedMachine::~EmulatedMachine() {
  if (context_ != nullptr) {
    uc_context_free(context_);
  }
  if (engine_ != nullptr) {
    uc_close(engine_);
  }
}

// The host is little-endian, so a narrower register takes the first bytes of either value.
uint64_t EmulatedMachine::programCounter() const {
  uint64_t value = 0;
  uc_reg_read(engine_, facts_.programCounter, &value);
  return value;
}

void EmulatedMachine::setRegister(int name, uint64_t value) { uc_reg_write(engine_, name, &value); }

const DecodedInstruction *EmulatedMachine::decode(uint64_t address) {
  const auto [entry, isNew] = decoded_.try_emplace(address);
  std::optional<DecodedInstruction> &decoded = entry->second;
  if (isNew && image_.holds(address, kLongestInstruction)) {
    const std::span<uint8_t> bytes = image_.bytes(address, kLongestInstruction);
    decoded = Disassembler::of(set_).decode(bytes, address);
    if (decoded && decoded->standIn) {
      writeBits(bytes, 0, kLongestInstruction, *decoded->standIn);
      uc_ctl_remove_cache(engine_, address, address + kLongestInstruction);
    }
  }
  return decoded ? &*decoded : nullptr;
}

void EmulatedMachine::noteAccess(bool writes, uint64_t address, uint32_t size) {
  if (!image_.holds(address, size)) {
    return;
  }
  (writes ? touch_.writes : touch_.reads) = true;
  touch_.address = std::min(touch_.address, address);
  touch_.end = std::max(touch_.end, address + size);
  touch_.granule = std::min(touch_.granule, size);
  for (uint64_t byte = address; writes && byte != address + size; ++byte) {
    touch_.overwritten.emplace_back(byte, image_.bytes(byte, 1).front());
  }
}

EmulatedMachine::Touch EmulatedMachine::step() {
  const DecodedInstruction *decoded = decode(programCounter());
  const std::optional<AtomicLimit> limit = decoded != nullptr ? decoded->limit : std::nullopt;
  uint64_t operand = 0;
  if (limit && limit->operand) {
    uc_reg_read(engine_, *limit->operand, &operand);
  }
  const uc_err error = uc_emu_start(engine_, programCounter(), exitAddress(), 0, 1);
  if (error == UC_ERR_READ_UNMAPPED || error == UC_ERR_WRITE_UNMAPPED ||
      error == UC_ERR_FETCH_UNMAPPED) {
    touch_.obstacle = {"uses an address outside the program", true};
  } else if (error != UC_ERR_OK) {
    touch_.obstacle = {"is beyond the emulator"};
  } else if (limit) {
    correctLimit(*limit, operand);
  }
  return std::exchange(touch_, {});
}

void EmulatedMachine::correctLimit(const AtomicLimit &limit, uint64_t operand) {
  undoWrites(touch_);
  const std::span<uint8_t> cell = image_.bytes(touch_.address, touch_.size());
  const unsigned bits = touch_.size() * kBitsPerByte;
  const llvm::APInt held(bits, static_cast<uint64_t>(readBits(cell, 0, touch_.size())));
  const llvm::APInt brought(bits, operand & llvm::maxUIntN(bits));
  if ((limit.isSigned ? brought.sgt(held) : brought.ugt(held)) == limit.keepsGreater) {
    writeBits(cell, 0, touch_.size(), operand);
  }
}

void EmulatedMachine::undoWrites(const Touch &touch) {
  for (const auto &[address, byte] : llvm::reverse(touch.overwritten)) {
    image_.bytes(address, 1).front() = byte;
  }
}

std::span<const uint8_t> EmulatedMachine::saveRegisters() {
  uc_context_save(engine_, context_);
  return {reinterpret_cast<const uint8_t *>(context_), contextSize_};
}

void EmulatedMachine::restoreRegisters(std::span<const uint8_t> saved) {
  std::memmove(context_, saved.data(), contextSize_);
  uc_context_restore(engine_, context_);
}

} // namespace lockstep::oracle
