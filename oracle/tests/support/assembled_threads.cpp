#include "oracle/tests/support/assembled_threads.h"

#include "oracle/machine/emulated/disassembler.h"
#include "oracle/machine/emulated/emulated_code.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

#include <stdexcept>

namespace lockstep::oracle {

AssembledThreads::AssembledThreads(std::string_view target, std::string_view assembly) {
  const InstructionSet &set = *findInstructionSet(target);
  const ScratchFolder folder;
  folder.write("threads.s", assembly);
  if (folder.run(fmt::format("llvm-mc-{0} -triple={1} -mattr={2} -filetype=obj threads.s -o "
                             "threads.o && ld.lld-{0} -e 0 threads.o -o threads",
                             LLVM_VERSION_MAJOR, set.facts().triple, set.facts().features)) != 0) {
    throw std::runtime_error(folder.output());
  }
  emulator_ = EmulatedMachine::open(folder / "threads", set).value();
}

Exploration AssembledThreads::explore(const Shape &shape, const std::string &features) const {
  const ProgramImage &image = emulator_->image();
  Module module;
  module.addGlobal({.name = "memory", .bytes = Bytes(shape.memoryBytes)});
  Addresses addresses{{image.addressOf(shape.name + "_memory")}};
  std::vector<Call> calls;
  for (uint32_t thread = 0; thread < shape.threads; ++thread) {
    const std::string name = fmt::format("{}_{}", shape.name, thread);
    calls.push_back({module.addFunction(name, {std::vector<Param>(shape.resultWords, kI64)})});
    addresses.functions.push_back(image.addressOf(name));
  }
  EmulatedCode code(emulator_, module, addresses, addresses.functions,
                    Disassembler::of(emulator_->set()).modelOf("", features));
  return exploreSchedules(module, code, calls, [](const Outcome &) { return true; }, [] {});
}

} // namespace lockstep::oracle
