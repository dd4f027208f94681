#include "oracle/engines/shared/in_process.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/machine/trampoline.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

std::expected<const void *, Failure> findSymbol(const LoadedCode &code, std::string_view name) {
  if (const void *address = code.address(name)) {
    return address;
  }
  return std::unexpected(
      Failure{Failure::Kind::CompilerCrash, fmt::format("the compiled code lacks @{}", name)});
}

} // namespace

std::expected<std::unique_ptr<InProcessArtifact>, Failure>
InProcessArtifact::create(const Case &subject, const Harness &harness,
                          std::unique_ptr<LoadedCode> code) {
  std::unique_ptr<InProcessArtifact> artifact(new InProcessArtifact(subject, std::move(code)));
  const LoadedCode &loaded = artifact->code();
  const Module &module = subject.module;

  const std::string &tableName = harness.module.global(harness.addressTable).name;
  const auto *table = static_cast<const uint64_t *>(LOCKSTEP_TRY(findSymbol(loaded, tableName)));
  const uint64_t *functions = table + module.globalCount();
  artifact->addresses_ = {{table, functions}, {functions, functions + module.functionCount()}};

  // Looking a name up may be slow, and most functions share their wrapper with others.
  std::vector<const void *> wrappers(harness.module.functionCount());
  for (const FunctionId entry : harness.entries) {
    if (entry && wrappers[entry.index] == nullptr) {
      wrappers[entry.index] = LOCKSTEP_TRY(findSymbol(loaded, harness.module.function(entry).name));
    }
    artifact->entries_.push_back(entry ? wrappers[entry.index] : nullptr);
  }
  for (const GlobalExtent &extent : memoryLayout(module)) {
    artifact->globals_.emplace_back(reinterpret_cast<uint8_t *>(table[extent.global.index]),
                                    extent.size);
  }
  artifact->readMemory(artifact->initialMemory_);
  return artifact;
}

std::expected<void, Failure> InProcessArtifact::run(std::span<const Call> calls, const Sink &sink) {
  runOnLargeStack([&] {
    Invocation invocation;
    Outcome outcome;
    for (size_t index = 0; index < calls.size(); ++index) {
      prepare(calls[index], invocation);
      resetGlobals();
      outcome.output.clear();
      outcome.exits.clear();
      {
        const HostRecording recording(outcome);
        outcome.conventionFault = callEntry(invocation.entry, invocation.input.bytes.data(),
                                            invocation.results.data(), module_.pinnedRegisters());
      }
      outcome.results.swap(invocation.results);
      readMemory(outcome.memory);
      if (!sink(index, outcome)) {
        return;
      }
    }
  });
  return {};
}

void InProcessArtifact::prepare(const Call &call, Invocation &invocation) const {
  invocation.entry = entries_[call.function.index];
  writeInput(call, invocation.input);
  for (const Relocation &pointer : invocation.input.pointers) {
    writeBits(invocation.input.bytes, pointer.position, kPtr.storeSize(),
              addresses_.of(pointer.target));
  }
  size_t size = 0;
  for (const Param &result : module_.signature(call.function).results) {
    size += ir::unpackedSize(result.type);
  }
  invocation.results.assign(size, 0);
}

void InProcessArtifact::resetGlobals() {
  const uint8_t *initial = initialMemory_.data();
  for (const std::span<uint8_t> global : globals_) {
    std::copy_n(initial, global.size(), global.data());
    initial += global.size();
  }
}

void InProcessArtifact::readMemory(Bytes &image) const {
  image.clear();
  for (const std::span<uint8_t> global : globals_) {
    image.insert(image.end(), global.data(), global.data() + global.size());
  }
}

std::expected<std::unique_ptr<Artifact>, Failure>
InProcessEngine::compile(const Case &subject, const CompileRequest &request) {
  const Harness harness = addEntries(subject);
  auto code = LOCKSTEP_TRY(load(harness.module, resolveHostFunction, request));
  return InProcessArtifact::create(subject, harness, std::move(code));
}

} // namespace lockstep::oracle
