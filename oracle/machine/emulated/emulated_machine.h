#pragma once

#include "oracle/machine/emulated/instruction_set.h"
#include "oracle/machine/emulated/program_image.h"

#include <lockstep/result.h>

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>

struct uc_context;

namespace lockstep::oracle {

/// One linked program in Unicorn, which runs an instruction at a time.
class EmulatedMachine : public Interface {
public:
  /// What one instruction did to memory.
  struct Touch {
    bool reads = false;
    bool writes = false;
    uint64_t address = UINT64_MAX;
    uint64_t end = 0;
    /// The size of its smallest access.
    uint32_t granule = UINT32_MAX;
    /// What it wrote over, in order.
    llvm::SmallVector<std::pair<uint64_t, uint8_t>, 16> overwritten;
    std::optional<Obstacle> obstacle;

    uint32_t size() const { return end == 0 ? 0 : static_cast<uint32_t>(end - address); }
  };

  static Result<std::shared_ptr<EmulatedMachine>> open(const std::filesystem::path &program,
                                                       const InstructionSet &set);
  ~EmulatedMachine() override;

  const InstructionSet &set() const { return set_; }
  const InstructionSet::Facts &facts() const { return facts_; }
  const ProgramImage &image() const { return image_; }
  uc_struct *engine() const { return engine_; }

  /// A function that is called with this return address has ended when it gets there.
  uint64_t exitAddress() const { return image_.stackBase(); }
  uint64_t programCounter() const;
  void setRegister(int name, uint64_t value);

  /// Null if LLVM knows no instruction there.
  const DecodedInstruction *decode(uint64_t address);
  Touch step();
  void undoWrites(const Touch &touch);

  /// All the registers, and the reservation. The bytes last until the next call.
  std::span<const uint8_t> saveRegisters();
  void restoreRegisters(std::span<const uint8_t> saved);
  void resetRegisters() { restoreRegisters(firstRegisters_); }

private:
  EmulatedMachine(ProgramImage image, const InstructionSet &set)
      : set_(set), facts_(set.facts()), image_(std::move(image)) {}

  Result<void> start();
  void noteAccess(bool writes, uint64_t address, uint32_t size);
  void correctLimit(const AtomicLimit &limit, uint64_t operand);

  const InstructionSet &set_;
  InstructionSet::Facts facts_;
  ProgramImage image_;
  uc_struct *engine_ = nullptr;
  uc_context *context_ = nullptr;
  size_t contextSize_ = 0;
  Bytes firstRegisters_;
  std::map<uint64_t, std::optional<DecodedInstruction>> decoded_;
  Touch touch_;
};

} // namespace lockstep::oracle
