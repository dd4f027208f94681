#pragma once

#include "oracle/case/llvm_reader.h"
#include "oracle/engine/assembly_writer.h"
#include "oracle/engine/engine_kind.h"
#include "oracle/engine/stock_tools.h"
#include "oracle/engines/command/command_engine.h"
#include "oracle/engines/llvm_release/emulator.h"
#include "oracle/engines/llvm_release/llvm_release.h"

#include <string>
#include <vector>

namespace lockstep::oracle {

/// The `opt` and `llc` of an installed release, or of someone's own build.
class LlvmReleaseEngine final : public CommandEngine,
                                public AssemblyWriter,
                                public Watchable,
                                public StockTools {
public:
  LlvmReleaseEngine(LlvmRelease release, Toolchain toolchain, EngineInfo info, Emulator emulator);

  std::expected<std::unique_ptr<Artifact>, Failure> compile(const Case &subject,
                                                            const CompileRequest &request) override;
  std::optional<Outsider> outsider() const override;
  std::string listing(const Case &subject) override;
  std::string emulatorFaultIn(const Case &subject) override;
  bool bundles(const Case &subject) const override;
  double secondsPerInstruction() const override;

  /// A module alone does not say what was drawn for it.
  AssemblyWriter *assemblyWriter() override {
    const bool draws = release_.options.drawsPasses || release_.options.varies;
    return draws || release_.hasOnlyClang ? nullptr : this;
  }
  std::expected<std::string, Failure> assemblyOf(const Module &module, double cpuSeconds) override;

  Watchable *watchable() override { return this; }
  Result<std::vector<CompilerFile>> compilerFiles() const override;
  void watchTools(ToolWatcher *watcher) override { setWatcher(watcher, {"{opt}", "{llc}"}); }

  const StockTools *stockTools() const override { return release_.hasOnlyClang ? nullptr : this; }
  StockCommand commandFor(const Case &subject, CompilerHalf half) const override;
  LlvmDialect dialect() const override { return llvmDialectOf(toolchain().file().dialect); }
  std::string serverLibrary() const override;

private:
  std::optional<Failure> refusalOf(const Case &subject) const override;
  Result<std::vector<Launch>> launchesFor(const Case &subject) const override;
  std::vector<ReproFile> reproduceOnTarget(const ReproRequest &request) const override;
  /// The float types, if LLVM does not claim that they follow IEEE 754 here.
  Profile inexactFloats() const;
  bool moves(const Case &subject) const override;
  std::expected<std::string, Failure> compileToListing(const Case &subject);
  Result<DrivenSource> writeLlvmCase(const Case &subject) const override;
  std::expected<void, Failure> runSteps(Build &build) override;
  RaceLoader raceLoader(const Build &build) const override;
  std::expected<void, Failure> optimize(const Build &build);
  /// Of the case and its address table.
  std::expected<ReadModule, Failure> optimized(const Case &subject, const CompileRequest &request);
  std::expected<void, Failure> runTool(const Command &command, const Build &build,
                                       const LineTaker &takeLine = {});
  /// Applies the build's request, if that is for this half.
  std::expected<void, Failure> runHalf(CompilerHalf half, Command command, const Build &build,
                                       const LineTaker &takeLine = {});

  LlvmRelease release_;
  /// It has no name and no faults for the host.
  Emulator emulator_;
  /// What those faults would make hang.
  Profile hangs_;
};

/// `llvm-N`.
EngineKind llvmReleaseKind();

} // namespace lockstep::oracle
