#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/command/engine_file.h"
#include "oracle/formats/harness/junk.h"
#include "oracle/system/folders.h"

#include <lockstep/result.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// Stands in for the C library on a target that has none.
inline constexpr std::string_view kFreestandingFile = "freestanding.c";
/// Gives such a program its system calls under node.
inline constexpr std::string_view kWasmRunnerFile = "run_wasm.js";

/// Aligns the globals of a JIT.
inline constexpr std::string_view kAlignedMallocFile = "aligned_malloc.c";

/// Of the program that a tool names, if it is there. A path with a slash starts from `folder`.
std::optional<std::string> findProgram(const std::string &program,
                                       const std::filesystem::path &folder);

/// An engine file whose options are chosen, whose tools are found and whose setup has run.
class Toolchain {
public:
  /// A missing tool is named with its package.
  static Result<Toolchain> create(EngineFile file);

  const EngineFile &file() const { return file_; }
  /// Changes with the commands, the options and the tools' executables.
  const std::string &fingerprint() const { return fingerprint_; }
  const std::string &version() const { return version_; }
  /// The sources that the setup finds in `{cache}`, by name.
  std::map<std::string_view, std::string> runtimeFiles() const;

  const JunkFreeTypes &junkFree() const { return junkFree_; }
  void keepFromJunk(JunkFreeTypes types) { junkFree_ = std::move(types); }

  /// A new folder that holds `{source}`.
  Result<WorkFolder> workOn(std::string_view source) const;
  /// Fills in the placeholders.
  Command expand(const Command &command, const std::filesystem::path &work) const;
  /// Changes with a command, and with the files that it names.
  std::string keyOf(const Command &command) const;
  /// What a command prints. It is an error if the command fails.
  Result<std::string> outputOf(const Command &command, const std::filesystem::path &work) const;
  /// What a command prints when it is given `source`. It runs only if the cache has no answer.
  Result<std::string> cachedOutput(const Command &command, std::string_view source = {}) const;

  /// If the text holds one of the file's `refusals`.
  std::optional<Failure> refusalIn(std::string_view text, const std::filesystem::path &work) const;
  /// If it is this machine that has failed a command, and not the compiler.
  static std::optional<Failure> machineFailure(const Completion &completion,
                                               const std::filesystem::path &work);
  /// Tells a refusal from a crash, a hang and a failure of the machine.
  Failure compileFailure(const Command &command, const Completion &completion,
                         const std::filesystem::path &work) const;
  /// How it ended and its most telling line, and then the start of what it printed.
  std::string describe(const Completion &completion, const std::filesystem::path &work) const;

private:
  explicit Toolchain(EngineFile file) : file_(std::move(file)) {}

  Result<void> findTools();
  Result<void> runSetup();
  Result<void> checkDialect();
  Result<void> findVersion();

  EngineFile file_;
  /// Of the placeholders that are the same for every case.
  std::map<std::string, std::string> values_;
  std::string fingerprint_;
  std::string version_;
  JunkFreeTypes junkFree_;
};

} // namespace lockstep::oracle
