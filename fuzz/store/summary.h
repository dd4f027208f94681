#pragma once

#include "oracle/judge/check.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

struct EngineTally {
  std::string spec;
  uint64_t ran = 0;
  uint64_t unsupported = 0;
  /// Among those that ran.
  uint64_t fellBack = 0;
  double cpuSeconds = 0;
  /// Why cases were unsupported, and how many. Only the first few different reasons are kept.
  std::map<std::string, uint64_t> reasons;
  /// Functions whose code was compared with the base engine's, and those in which it differed.
  uint64_t compared = 0;
  uint64_t differed = 0;
};

struct FindingRow {
  std::string id;
  std::string title;
  oracle::FindingKind kind = oracle::FindingKind::WrongCode;
  std::string engine;
  std::string blame;
  bool known = false;
  bool flaky = false;
  std::string link;
  uint32_t instructions = 0;
  /// Empty if no folder was written.
  std::string dir;
  /// Sightings in this run, and the seconds from its start to the first.
  uint64_t count = 0;
  double firstSeconds = 0;
};

struct TimelinePoint {
  double seconds = 0;
  uint64_t programs = 0;
  uint64_t instructions = 0;
};

/// What a run has done so far.
struct Summary {
  /// Discarded ones included.
  uint64_t programs = 0;
  uint64_t discarded = 0;
  uint64_t instructions = 0;
  double cpuSeconds = 0;
  double wallSeconds = 0;
  std::vector<EngineTally> engines;
  std::vector<EngineTally> pairs;
  std::vector<FindingRow> findings;
  /// The time that went on bugs that were already found, as a share of all the jobs' time.
  double repeatShare = 0;
  /// Disagreements on cases that the base engine does not get right either.
  uint64_t excused = 0;
  /// Disagreements that the run ended too soon to judge.
  uint64_t unfinished = 0;
  /// Cases of a source with an end that were not checked.
  uint64_t notRun = 0;
  /// Bad input, and what could not be written. Only the first few are kept.
  std::vector<std::string> errors;
  bool interrupted = false;
  std::optional<uint64_t> seed;
};

struct GeneratorTally {
  uint64_t programs = 0;
  uint64_t discarded = 0;
  uint64_t instructions = 0;
};

/// What the cases of a run were made of.
struct Coverage {
  /// Cases that no generator made stand under an empty name.
  std::map<std::string, GeneratorTally> generators;
  /// By op and group of types: the cases that held it.
  std::map<std::string, std::map<std::string, uint64_t>> ops;
};

/// What `--out` keeps of each run, for merging and reporting.
struct RunRecord {
  std::vector<std::string> arguments;
  /// Since 1970.
  int64_t startSeconds = 0;
  /// False while the run goes on, and for good if it was killed.
  bool finished = false;
  Summary summary;
  std::vector<TimelinePoint> timeline;
  Coverage coverage;
};

} // namespace lockstep::fuzz
