#pragma once

#include "oracle/machine/emulated/emulated_machine.h"
#include "oracle/machine/threads/global_map.h"

#include <memory>
#include <vector>

namespace lockstep::oracle {

/// A case within a program that an emulator holds.
class EmulatedCode final : public RaceCode {
public:
  /// `entries` has the address of the wrapper for each function that is called.
  EmulatedCode(std::shared_ptr<EmulatedMachine> emulator, const Module &module, Addresses addresses,
               std::vector<uint64_t> entries, ModelOfCpu model);

  const OrderingRules &rules() const override { return *model_.rules; }
  const Addresses &addresses() const override { return addresses_; }
  Bytes initialMemory() override;
  std::unique_ptr<Processor> start(const Call &call) override;

private:
  std::shared_ptr<EmulatedMachine> emulator_;
  const Module &module_;
  Addresses addresses_;
  std::vector<uint64_t> entries_;
  ModelOfCpu model_;
  GlobalMap globals_;
};

} // namespace lockstep::oracle
