#pragma once

#include "oracle/case/target.h"
#include "oracle/engine/engine.h"
#include "oracle/engine/engine_spec.h"
#include "oracle/engines/command/engine_file.h"
#include "oracle/engines/llvm/llvm_options.h"

#include <lockstep/result.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

inline constexpr unsigned kOldestLlvm = 13;
inline constexpr std::string_view kLlvmReleaseOptionsHelp =
    "O0..O3, noopt, passes=NAME|[PIPELINE]|random, vary, isel=dag|fast|global, cpu=, attr=, "
    "nocheck, "
    "interpret, bin=DIR, opt-arg=, llc-arg=, target=NAME";

/// What a spec of `llvm-N` asks for. Its commands depend on too much for an engine file to hold
/// them, so they are put together here, with an engine file's placeholders.
struct LlvmRelease {
  unsigned number = 0;
  LlvmOptions options;
  const Target *target = nullptr;
  /// Of another target than the host: all that its CPU and `attr=` imply.
  std::set<std::string> features;
  /// Holds `opt` and `llc`. If empty, `opt-N` and `llc-N` are found on the path.
  std::string folder;
  /// Whether the release has no `llc`, so that its `clang` stands in for both.
  bool hasOnlyClang = false;
  std::vector<std::string> optArguments;
  std::vector<std::string> llcArguments;
  /// For an `opt` that does not derive it from the triple.
  std::string dataLayout;

  bool optimizes() const {
    return !options.passes.empty() || !optArguments.empty() || options.interprets;
  }
  /// With the flags that were drawn for the case. An LLVM case keeps its own data layout and, under
  /// `interpret`, its own triple.
  LlvmRelease forCase(const Case *subject) const;
  /// Without input and output files.
  std::vector<std::string> optFlags() const;
  Command optCommand() const;
  /// `type` is `obj` or `asm`, and the output is `{work}/case.TYPE`.
  Command llcCommand(bool afterOpt, std::string_view type = "obj") const;
  /// Of `{work}/stubs.ll`, by the plainest way, to `{work}/stubs.obj`.
  Command stubsCommand() const;
  /// Of C, for a target with no C library.
  Command compileCCommand(const std::string &source, const std::string &object) const;
  Command linkCommand() const;
  /// Whether LLVM claims that the code's floats follow IEEE 754.
  bool hasExactFloats() const {
    return target->exactFloatsNeed.empty() ||
           features.contains(std::string(target->exactFloatsNeed));
  }
  /// Whether a half goes to library functions in the registers in which those expect it.
  bool passesHalfAsRuntime() const {
    return target->halfSince == 0 || (number >= target->halfSince && hasExactFloats());
  }
  EngineFile engineFile() const;
  /// For a program with its own `main`: stock commands.
  EngineFile reproFile(const ReproRequest &request, const Command &run) const;
};

/// The N of `llvm-N`, or 0 for any other name.
unsigned llvmReleaseNamed(std::string_view name);
Result<LlvmRelease> parseLlvmRelease(const EngineSpec &spec);

/// What code for a target needs besides `opt` and `llc`, by placeholder.
std::map<std::string, EngineFile::Tool> toolsFor(const Target &target);

/// Those whose `llc-N` or `clang-N` is on the path.
std::vector<unsigned> installedLlvmReleases();

} // namespace lockstep::oracle
