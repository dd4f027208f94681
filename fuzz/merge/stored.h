#pragma once

#include "fuzz/store/finding_record.h"
#include "fuzz/store/summary.h"
#include "fuzz/triage/finding.h"

#include <lockstep/result.h>

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::fuzz {

struct StoredRun {
  std::filesystem::path file;
  /// As it was read.
  std::string json;
  RunRecord record;
};

/// A finding's folder, read back.
struct FiledFinding {
  std::filesystem::path folder;
  FindingRecord record;
  /// Its case and disassembly, as they were read.
  std::string caseText;
  std::string assembly;
  Finding finding;
};

/// The forms of one op on one type, by what became of them.
struct Square {
  std::vector<std::string> pass;
  std::vector<std::string> fail;
  std::vector<std::string> unsupported;
};

struct StoredScores {
  struct Row {
    std::string op;
    /// By type.
    std::map<std::string, Square> squares;
  };

  std::string engine;
  /// In the order in which the sweep met them.
  std::vector<std::string> types;
  std::vector<Row> rows;
};

/// What some folders of `--out` hold, with each run and each finding once.
struct Stored {
  /// By the name of the record, which no other run has: the copy that got furthest.
  std::map<std::string, StoredRun> runs;
  /// By id: the copy with the best case, and of equal ones the first.
  std::map<std::string, FiledFinding> findings;
  /// By the name of its folder: the case of a disagreement that was not reduced.
  std::map<std::string, std::filesystem::path> unreduced;
  /// Each engine as the last folder has it.
  std::vector<StoredScores> scorecard;
  /// The text of the last `bench.json`, as times from different runs cannot be compared.
  std::string bench;
  /// One line for each file that was passed over, and each finding whose folder is gone.
  std::vector<std::string> damage;
};

/// Whether a command has written there.
bool isOutFolder(const std::filesystem::path &folder);

/// A damaged file is passed over. One in a newer format is an error.
Result<Stored> readStored(std::span<const std::filesystem::path> folders);

} // namespace lockstep::fuzz
