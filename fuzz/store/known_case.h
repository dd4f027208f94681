#pragma once

#include "oracle/case/case.h"
#include "oracle/engine/engine.h"

#include <lockstep/result.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// The case of a known finding, and where it is wrong. In a file, comments say so:
///
///     ; known: llvm:O2,noopt,isel=global
///     ; versions: 21 22
///     ; blame: codegen (global)
///     ; link: https://example.org/bugs/1
struct KnownCase {
  struct WrongIn {
    std::string engine;
    /// Each stands for all that begin with it. None means any.
    std::vector<std::string> versions;
  };

  std::string name;
  /// Of its file.
  std::string contents;
  oracle::Case subject;
  std::vector<WrongIn> wrongIn;
  /// With one, the finding is also known under the engine's other options.
  std::string blame;
  std::string link;
  /// Of a finding whose folder was copied.
  std::string id;

  /// Whether it is said to be wrong in this version of the engine, with just these options.
  bool lists(const oracle::EngineInfo &engine) const;
  /// That, or in this version under other options but with the same blame.
  bool covers(const oracle::EngineInfo &engine, std::string_view culprit) const;
};

/// The same name and options, in any order.
bool isSameEngine(std::string_view one, std::string_view other);

/// Those of `corpus/known/`, which are compiled into the program.
Result<std::vector<KnownCase>> builtInKnownCases();

/// Every such file, and every finding's folder, under `folder`.
Result<std::vector<KnownCase>> loadKnownCases(const std::filesystem::path &folder);

} // namespace lockstep::fuzz
