#pragma once

#include "oracle/case/case.h"
#include "oracle/formats/harness/driven_module.h"
#include "oracle/formats/llvm_dialect.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// The words of an engine file's `dialect`: what its compiler reads of a format.
struct Dialect {
  std::vector<std::string> words;
  /// What the compiler makes code for.
  const Target *target = &allTargets().front();

  bool has(std::string_view word) const { return std::ranges::find(words, word) != words.end(); }
};

/// For a word that only some releases of a compiler have: a source that needs it.
struct DialectSample {
  std::string_view word;
  std::string_view source;
};

/// One translation unit for the driver.
struct DrivenSource : DriverTable {
  std::string text;
  /// A second one that the optimiser must not see, or empty.
  std::string stubs;
};

/// A language in which a module is handed to a compiler. A format knows nothing of the
/// driver: `main`, the entry wrappers and the address table are ordinary parts of the module.
struct SourceFormat {
  /// As an engine file names it, and the extension of its files.
  std::string_view name;
  /// The words that `dialect` may hold.
  std::span<const std::string_view> dialectWords;
  /// One translation unit that means what the valid module means, with the same bytes in its
  /// globals. `main` and declared functions keep their names. An error says what the dialect cannot
  /// express, and counts as unsupported.
  Result<std::string> (*write)(const Module &module, const Dialect &dialect) = nullptr;
  /// Likewise of an LLVM case, with its wrappers and stubs.
  Result<DrivenSource> (*writeLlvmCase)(const Case &subject, const Dialect &dialect) = nullptr;
  /// A whole program that needs no driver: it exits with 0 if the calls do what the case states.
  Result<std::string> (*writeProgram)(const Case &subject, const Dialect &dialect) = nullptr;
  std::span<const DialectSample> samples;
  /// A profile of what `write` always refuses.
  std::string_view cannot;
  /// If there is one: quickly names something else that `write` would refuse.
  Result<void> (*check)(const Module &module) = nullptr;
  /// If there is one: the value of `{registers}` for a source.
  std::string (*registersFor)(std::string_view source) = nullptr;
  bool isOnlyForHost = false;
};

std::span<const SourceFormat> sourceFormats();

/// Of the format "ll".
LlvmDialect llvmDialectOf(const Dialect &dialect);

} // namespace lockstep::oracle
