#include "oracle/machine/emulated/emulated_code.h"

#include "oracle/case/entries.h"
#include "oracle/case/layout.h"
#include "oracle/machine/emulated/emulated_processor.h"

#include <utility>

namespace lockstep::oracle {

EmulatedCode::EmulatedCode(std::shared_ptr<EmulatedMachine> emulator, const Module &module,
                           Addresses addresses, std::vector<uint64_t> entries, ModelOfCpu model)
    : emulator_(std::move(emulator)), module_(module), addresses_(std::move(addresses)),
      entries_(std::move(entries)), model_(model) {
  for (const GlobalExtent &extent : memoryLayout(module)) {
    globals_.add(addresses_.globals[extent.global.index], extent.size);
  }
}

Bytes EmulatedCode::initialMemory() {
  const ProgramImage &image = emulator_->image();
  Bytes memory(globals_.imageSize());
  for (uint32_t position = 0; position < memory.size(); ++position) {
    if (const uint64_t address = globals_.addressOf(position); image.holds(address, 1)) {
      memory[position] = image.bytes(address, 1).front();
    }
  }
  return memory;
}

std::unique_ptr<Processor> EmulatedCode::start(const Call &call) {
  Input input;
  writeInput(call, input);
  for (const Relocation &pointer : input.pointers) {
    writeBits(input.bytes, pointer.position, kPtr.storeSize(), addresses_.of(pointer.target));
  }
  const EmulatedProcessor::Start start{entries_[call.function.index], std::move(input.bytes),
                                       imageSize(resultTypes(module_, call.function))};
  return std::make_unique<EmulatedProcessor>(*emulator_, globals_, model_.pairsAreAtomic, start);
}

} // namespace lockstep::oracle
