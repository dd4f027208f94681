#pragma once

#include "oracle/engine/bundler.h"
#include "oracle/engine/watchable.h"
#include "oracle/engines/command/command_artifact.h"
#include "oracle/engines/command/driver_process.h"
#include "oracle/engines/command/toolchain.h"

#include <expected>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// A compiler that runs as other processes, as an engine file says.
class CommandEngine : public Engine, public Bundler {
public:
  CommandEngine(Toolchain toolchain, EngineInfo info)
      : toolchain_(std::move(toolchain)), info_(std::move(info)) {
    info_.runsInProcess = false;
    const Dialect &dialect = toolchain_.file().dialect;
    info_.destination = destinationOf(*dialect.target, llvmDialectOf(dialect).release);
  }
  ~CommandEngine() override { WorkFolder::removeAbandoned(); }

  const EngineInfo &info() const override { return info_; }
  const Toolchain &toolchain() const { return toolchain_; }
  std::expected<std::unique_ptr<Artifact>, Failure> compile(const Case &subject,
                                                            const CompileRequest &request) override;
  std::vector<ReproFile> reproduce(const ReproRequest &request) const override;

  std::optional<Outsider> outsider() const override {
    return Outsider{toolchain_.fingerprint() + info_.version, toolchain_.file().cannot};
  }

  Bundler *bundler() override { return this; }
  bool bundles(const Case &subject) const override { return !subject.llvm && !refusalOf(subject); }
  std::expected<void, Failure> prepare(Bundle cases, double cpuSeconds) override;
  double secondsPerInstruction() const override;
  void forgetPrepared() override { prepared_.clear(); }

protected:
  Toolchain &ownToolchain() { return toolchain_; }

  /// One source on its way through the `compile` commands.
  struct Build {
    WorkFolder work;
    ProcessLimits limits;
    CompileRequest request;
    /// The functions for which the compiler fell back to another code generator.
    std::set<std::string> fellBack;
    /// The case, if it is one LLVM case.
    const Case *asWritten = nullptr;
    /// The first of the cases, all of which have the same drawn flags if the engine takes any.
    const Case *first = nullptr;
    std::string stubs;
  };

  /// What is known without starting the compiler.
  virtual std::optional<Failure> refusalOf(const Case &subject) const;
  /// With the text in a new folder as `{source}`.
  std::expected<Build, Failure> beginBuild(Result<std::string> source,
                                           const CompileRequest &request) const;
  /// As a `Venue` has it.
  std::expected<std::shared_ptr<const Case>, Failure> movedFormOf(const Case &subject) const;
  /// Of cases that are moved already if they are LLVM modules.
  Result<DrivenSource> write(Bundle cases) const;
  /// The ways in which the code of this case, and of those in its bundle, must be right.
  virtual Result<std::vector<Launch>> launchesFor(const Case &subject) const;
  /// For a case whose right outcomes are stated as they are on the target.
  virtual std::vector<ReproFile> reproduceOnTarget(const ReproRequest &request) const;
  virtual bool moves(const Case &subject) const;
  virtual Result<DrivenSource> writeLlvmCase(const Case &subject) const;
  virtual std::expected<void, Failure> runSteps(Build &build);
  /// Empty unless the engine knows what its commands have made.
  virtual RaceLoader raceLoader(const Build & /*build*/) const { return {}; }
  std::expected<void, Failure> runStep(const Command &command, const Build &build,
                                       const LineTaker &takeLine = {});
  /// `tools` are the first words of the commands that get breakpoints.
  void setWatcher(ToolWatcher *watcher, std::set<std::string> tools);

private:
  using Artifacts = std::vector<std::unique_ptr<Artifact>>;

  std::expected<Artifacts, Failure> compileTogether(Bundle cases, const CompileRequest &request,
                                                    double cpuSeconds);

  Toolchain toolchain_;
  EngineInfo info_;
  ToolWatcher *watcher_ = nullptr;
  std::set<std::string> watchedTools_;
  std::map<const Case *, std::unique_ptr<Artifact>> prepared_;
};

} // namespace lockstep::oracle
