#include "oracle/engines/shared/in_process.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/machine/trampoline.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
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

HarnessNames namesOf(const Harness &harness) {
  const Module &module = harness.module;
  HarnessNames names{.addressTable = module.global(harness.addressTable).name,
                     .pinnedRegisters = module.pinnedRegisters()};
  for (const FunctionId entry : harness.entries) {
    names.entries.push_back(entry ? module.function(entry).name : "");
  }
  return names;
}

std::expected<Harness, Failure> harnessOf(const Case &subject) {
  return subject.llvm ? orUnsupported(importHarness(subject)) : addEntries(subject);
}

std::expected<std::unique_ptr<InProcessArtifact>, Failure>
InProcessArtifact::create(const Case &subject, const HarnessNames &names,
                          std::unique_ptr<LoadedCode> code) {
  std::unique_ptr<InProcessArtifact> artifact(new InProcessArtifact(subject, std::move(code)));
  const LoadedCode &loaded = artifact->code();
  const Module &module = subject.module;

  artifact->pinnedRegisters_ = names.pinnedRegisters;
  const auto *table =
      static_cast<const uint64_t *>(LOCKSTEP_TRY(findSymbol(loaded, names.addressTable)));
  const uint64_t *functions = table + module.globalCount();
  artifact->addresses_ = {{table, functions}, {functions, functions + module.functionCount()}};

  // Looking a name up may be slow, and most functions share their wrapper with others.
  std::map<std::string_view, const void *> wrappers = {{"", nullptr}};
  for (const std::string &name : names.entries) {
    if (!wrappers.contains(name)) {
      wrappers[name] = LOCKSTEP_TRY(findSymbol(loaded, name));
    }
    artifact->entries_.push_back(wrappers[name]);
  }
  for (const GlobalExtent &extent : memoryLayout(module)) {
    auto *global = reinterpret_cast<uint8_t *>(table[extent.global.index]);
    artifact->globals_.emplace_back(
        global != nullptr ? global : artifact->unseen_.emplace_back(extent.size).data(),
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
                                            invocation.results.data(), pinnedRegisters_);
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
  const Harness harness = LOCKSTEP_TRY(harnessOf(subject));
  auto code = LOCKSTEP_TRY(load(harness.module, resolveHostFunction, request));
  return InProcessArtifact::create(subject, namesOf(harness), std::move(code));
}

} // namespace lockstep::oracle
