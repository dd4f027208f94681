#pragma once

#include "oracle/system/files.h"

#include <lockstep/result.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

using oracle::readFile;
using oracle::shortHash;
using oracle::writeFile;

/// "NAME:LINE:COLUMN: MESSAGE", with as much of the place as is known.
std::string describeAt(std::string_view name, const Error &error);

/// The files under a folder that hold cases, sorted. Hidden folders are passed over, and of a
/// finding's folder only `case.lir` counts.
Result<std::vector<std::filesystem::path>> findCaseFiles(const std::filesystem::path &folder);

/// Sorted, and none if the folder cannot be read.
std::vector<std::filesystem::path> entriesOf(const std::filesystem::path &folder);

// The names within the folder that `--out` names.
inline constexpr std::string_view kFindingsFolder = "findings";
inline constexpr std::string_view kDuplicatesFolder = "duplicates";
inline constexpr std::string_view kUnreducedFolder = "unreduced";
inline constexpr std::string_view kRunsFolder = "runs";
inline constexpr std::string_view kCorpusFolder = "corpus";

// The names within a finding's folder.
/// These two lack their extension, which depends on the kind of case.
inline constexpr std::string_view kCaseStem = "case";
inline constexpr std::string_view kOriginalStem = "original";
inline constexpr std::string_view kReportFile = "report.md";
inline constexpr std::string_view kFindingFile = "finding.json";
inline constexpr std::string_view kScriptFile = "repro.sh";
inline constexpr std::string_view kAssemblyFile = "disassembly.txt";

/// With `.ll` or `.lir`, as fits a case that `formatCase` wrote.
std::string fileNameFor(std::string_view stem, std::string_view caseText);
/// The `.ll` file of this stem if the folder has one, and else the `.lir` file.
std::filesystem::path caseFileIn(const std::filesystem::path &folder, std::string_view stem);

} // namespace lockstep::fuzz
