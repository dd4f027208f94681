#pragma once

#include "oracle/machine/emulated/emulated_machine.h"
#include "oracle/machine/threads/schedules.h"

#include <memory>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// Races that are written in assembly, for trying the models themselves. The race `NAME` has its
/// memory at `NAME_memory` and its threads at `NAME_0` and so on. Each is called as `(in, out)`.
class AssembledThreads {
public:
  struct Shape {
    std::string name;
    uint32_t threads = 0;
    /// How many words of 8 bytes each thread writes to `out`.
    uint32_t resultWords = 0;
    uint32_t memoryBytes = 0;
  };

  /// Throws with the assembler's messages.
  AssembledThreads(std::string_view target, std::string_view assembly);

  /// Every outcome counts as right.
  Exploration explore(const Shape &shape, const std::string &features = "") const;

private:
  std::shared_ptr<EmulatedMachine> emulator_;
};

} // namespace lockstep::oracle
