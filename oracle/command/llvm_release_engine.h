#pragma once

#include "oracle/command/command_engine.h"
#include "oracle/command/llvm_release.h"
#include "oracle/engine/registry.h"

#include <optional>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The `opt` and `llc` of an installed release, or of someone's own build.
class LlvmReleaseEngine final : public CommandEngine {
public:
  LlvmReleaseEngine(LlvmRelease release, Toolchain toolchain, EngineInfo info)
      : CommandEngine(std::move(toolchain), std::move(info)), release_(std::move(release)) {}

  std::vector<ReproFile> reproduce(const ReproRequest &request) const override;
  /// Of the case's `DrivenModule`. Nothing if it does not compile.
  std::optional<std::string> assemblyOf(const Case &subject) const;

private:
  std::expected<bool, Failure> build(const std::filesystem::path &work,
                                     const CompileRequest &request) const override;
  std::expected<std::string, Failure> optimize(const std::filesystem::path &work,
                                               const CompileRequest &request) const;

  LlvmRelease release_;
};

/// `llvm-N`.
EngineKind llvmReleaseKind();

} // namespace lockstep::oracle
