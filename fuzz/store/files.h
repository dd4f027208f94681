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
inline constexpr std::string_view kCaseFile = "case.lir";
inline constexpr std::string_view kOriginalFile = "original.lir";
inline constexpr std::string_view kReportFile = "report.md";
inline constexpr std::string_view kFindingFile = "finding.json";
inline constexpr std::string_view kScriptFile = "repro.sh";
inline constexpr std::string_view kAssemblyFile = "disassembly.txt";

} // namespace lockstep::fuzz
