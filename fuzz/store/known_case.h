#pragma once

#include "fuzz/store/finding_record.h"
#include "oracle/case/case.h"
#include "oracle/engine/engine.h"

#include <lockstep/result.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// The case of a known finding, and where it is wrong. In a file, comments say so:
///
///     ; known: llvm:O2,noopt,isel=global
///     ; versions: 21 22
///     ; fails: wrong-code
///     ; blame: codegen (global)
///     ; cause: the carry is lost
///     ; link: https://example.org/bugs/1
struct KnownCase {
  struct WrongIn {
    std::string engine;
    /// Each stands for all that begin with it. None means any.
    std::vector<std::string> versions;
    /// How it fails there. Nothing if the file does not say.
    std::optional<oracle::FindingKind> kind;
  };

  std::string name;
  /// Of its file.
  std::string contents;
  oracle::Case subject;
  std::vector<WrongIn> wrongIn;
  /// With one, the finding is also known under the engine's other options.
  std::string blame;
  std::string link;
  /// Cases with the same are forms of one entry, which blocks do not show to be one.
  std::string cause;
  /// Of a finding whose folder was copied: all that was seen of it.
  std::optional<FindingRecord> record;
  bool isBuiltIn = false;

  /// Whether it is said to be wrong in this version of the engine, with just these options.
  bool lists(const oracle::EngineInfo &engine) const;
  /// That, or in this version under other options but with the same blame.
  bool covers(const oracle::EngineInfo &engine, std::string_view culprit) const;
  /// Whether it is said to be wrong in this version of the engine at all.
  bool isOf(const oracle::EngineInfo &engine) const;
  /// Whether it is said to fail in this way in this version, or how is not said.
  bool mayFailAs(const oracle::EngineInfo &engine, oracle::FindingKind kind) const;
  bool saysHowItFails() const;
};

/// The same name and options, in any order.
bool isSameEngine(std::string_view one, std::string_view other);

/// The same engine without `bin=`, if it names a build of the user's own.
std::optional<std::string> stockEngineOf(std::string_view spec);

/// Those of `corpus/known/`, which are compiled into the program.
Result<std::vector<KnownCase>> builtInKnownCases();

/// Every such file, and every finding's folder, under `folder`.
Result<std::vector<KnownCase>> loadKnownCases(const std::filesystem::path &folder);

} // namespace lockstep::fuzz
