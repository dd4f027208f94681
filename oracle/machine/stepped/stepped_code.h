#pragma once

#include "oracle/engine/machine_code.h"
#include "oracle/machine/stepped/stepper.h"
#include "oracle/machine/threads/global_map.h"

#include <cstdint>
#include <map>
#include <memory>

namespace lockstep::oracle {

/// Code that lies in this process, whose threads the host steps itself.
class SteppedCode final : public RaceCode {
public:
  explicit SteppedCode(MachineCode &code);
  /// For code that nothing else holds.
  explicit SteppedCode(std::unique_ptr<MachineCode> code) : SteppedCode(*code) {
    owned_ = std::move(code);
  }

  const OrderingRules &rules() const override { return kX86Rules; }
  const Addresses &addresses() const override { return code_.addresses(); }
  Bytes initialMemory() override;
  std::unique_ptr<Processor> start(const Call &call) override;
  MachineCode *inProcess() override { return &code_; }

private:
  class HostProcessor;

  std::unique_ptr<MachineCode> owned_;
  MachineCode &code_;
  GlobalMap globals_;
  /// The processors share it, and it goes with the last of them.
  std::weak_ptr<TrapHandler> handler_;
  std::map<uint64_t, MachineInstruction> instructions_;
};

} // namespace lockstep::oracle
