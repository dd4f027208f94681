#pragma once

#include "oracle/command/toolchain.h"
#include "oracle/engine/engine.h"

#include <expected>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// A compiler that runs as other processes, as an engine file says.
class CommandEngine : public Engine {
public:
  CommandEngine(Toolchain toolchain, EngineInfo info)
      : toolchain_(std::move(toolchain)), info_(std::move(info)) {}
  CommandEngine(const CommandEngine &) = delete;
  CommandEngine(CommandEngine &&) = delete;
  CommandEngine &operator=(const CommandEngine &) = delete;
  CommandEngine &operator=(CommandEngine &&) = delete;
  ~CommandEngine() override { WorkFolder::removeAbandoned(); }

  const EngineInfo &info() const override { return info_; }
  const Toolchain &toolchain() const { return toolchain_; }
  std::expected<std::unique_ptr<Artifact>, Failure> compile(const Case &subject,
                                                            const CompileRequest &request) override;
  std::vector<ReproFile> reproduce(const ReproRequest &request) const override;

protected:
  /// Runs the `compile` commands, and says whether the compiler fell back.
  virtual std::expected<bool, Failure> build(const std::filesystem::path &work,
                                             const CompileRequest &request) const;
  /// What the command printed, but for the lines that `takeLine` took.
  std::expected<std::string, Failure>
  runStep(const Command &command, const std::filesystem::path &work,
          const std::function<bool(std::string_view)> &takeLine = {}) const;
  /// A new folder with the module in it as `{source}`.
  Result<WorkFolder> writeSource(const Module &module) const;

private:
  Toolchain toolchain_;
  EngineInfo info_;
};

} // namespace lockstep::oracle
