#pragma once

#include "oracle/machine/emulated/emulated_machine.h"
#include "oracle/machine/threads/global_map.h"

#include <cstdint>

namespace lockstep::oracle {

/// A thread in an emulator. It leaves all memory but its stack as it found it.
class EmulatedProcessor final : public Processor {
public:
  /// The call `entry(in, out)`.
  struct Start {
    uint64_t entry = 0;
    Bytes input;
    uint32_t resultSize = 0;
  };

  EmulatedProcessor(EmulatedMachine &emulator, const GlobalMap &globals, bool pairsAreAtomic,
                    const Start &start);

  bool hasEnded() const override { return nextAddress() == emulator_.exitAddress(); }
  Bytes results() const override;
  uint64_t nextAddress() const override { return emulator_.programCounter(); }

  Next stepAlone() override;
  std::optional<AccessBytes> stepShared(const SharedAccess &access, const AccessBytes &read,
                                        bool fails) override;

  Bytes save() const override;
  void restore(const Bytes &saved) override;
  std::string key() const override;

private:
  /// What the emulator does not know of the thread.
  struct Notes {
    /// Nothing below this has been written on the stack.
    uint64_t lowestWritten = 0;
    /// Of the last load-linked, if it is still of use.
    uint64_t linkedSize = 0;
    std::array<uint8_t, 16> linkedBytes{};
  };

  std::span<uint8_t> usedStack() const;
  Next finishAlone(const MachineInstruction &instruction, const EmulatedMachine::Touch &touch);
  uint32_t granuleOf(const DecodedInstruction &decoded, const EmulatedMachine::Touch &touch) const;

  EmulatedMachine &emulator_;
  const GlobalMap &globals_;
  bool pairsAreAtomic_;
  uint64_t results_;
  uint32_t resultSize_;
  Notes notes_;
};

} // namespace lockstep::oracle
