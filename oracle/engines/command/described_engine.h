#pragma once

#include "oracle/engine/described_compiler.h"
#include "oracle/engines/command/command_engine.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The engine of a file's author: with the file's steps for blame, and its way to measure.
class DescribedEngine final : public CommandEngine, public DescribedCompiler {
public:
  /// The compiler with only some of its work switched on.
  struct Step {
    std::string name;
    EngineFile file;
    /// Made when it is first needed.
    std::unique_ptr<DescribedEngine> engine;
  };

  /// The first of the steps is the one that cannot be left out, and the last is this engine.
  DescribedEngine(Toolchain toolchain, EngineInfo info, std::vector<Step> steps)
      : CommandEngine(std::move(toolchain), std::move(info)), steps_(std::move(steps)) {}

  std::expected<std::unique_ptr<Artifact>, Failure> compile(const Case &subject,
                                                            const CompileRequest &request) override;
  bool bundles(const Case &subject) const override;
  DescribedCompiler *described() override { return this; }

  std::string_view formatName() const override { return toolchain().file().format->name; }
  Profile unwritable() const override;
  void keepFromJunk(JunkFreeTypes types) override { ownToolchain().keepFromJunk(std::move(types)); }
  bool measuresItself() const override { return toolchain().file().measure.has_value(); }
  std::expected<OwnFigures, Failure> measure(const Module &module) override;

private:
  std::optional<Failure> refusalOf(const Case &subject) const override;
  std::vector<ReproFile> reproduceOnTarget(const ReproRequest &request) const override;
  std::expected<OwnFigures, Failure> figuresOf(std::span<const Command> commands,
                                               const Module &module) const;

  std::vector<Step> steps_;
  /// What the compiler says of a module with no code.
  std::optional<uint64_t> bytesOfNothing_;
};

} // namespace lockstep::oracle
