#pragma once

#include "fuzz/store/block_tally.h"
#include "oracle/judge/check.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// A number that runs keep. A row in its owner's table makes it part of the JSON, of run records
/// and of merged totals.
template <typename Owner> struct Count {
  std::string_view name;
  uint64_t Owner::*member;
  /// Whether the JSON leaves it out when it is zero. A new count must be optional, as older records
  /// lack it.
  bool isOptional = false;
};

struct EngineTally {
  std::string spec;
  uint64_t ran = 0;
  uint64_t unsupported = 0;
  /// Among those that ran.
  uint64_t fellBack = 0;
  /// Also among those: the cases on which it crashed or hung.
  uint64_t died = 0;
  /// Cases that went no further than its passes, whose output the reference found right.
  uint64_t scouted = 0;
  /// Its part of `Summary::unfinished`.
  uint64_t unfinished = 0;
  double cpuSeconds = 0;
  /// Why cases were unsupported, and how many, as `countRefusal` groups them.
  std::map<std::string, uint64_t> reasons;
  /// Functions whose code was compared with the base engine's, and those in which it differed.
  uint64_t compared = 0;
  uint64_t differed = 0;
  /// Sentences on the faults of its emulator.
  std::vector<std::string> emulatorFaults;
};

inline constexpr auto kEngineCounts = std::to_array<Count<EngineTally>>({
    {"ran", &EngineTally::ran},
    {"unsupported", &EngineTally::unsupported},
    {"fell_back", &EngineTally::fellBack},
    {"died", &EngineTally::died, true},
    {"scouted", &EngineTally::scouted, true},
    {"unfinished", &EngineTally::unfinished, true},
    {"compared", &EngineTally::compared, true},
    {"differed", &EngineTally::differed, true},
});

/// A finding's own engine, and then the others.
inline std::vector<std::string> enginesOf(const std::string &own,
                                          const std::set<std::string> &others) {
  std::vector<std::string> engines{own};
  std::ranges::remove_copy(others, std::back_inserter(engines), own);
  return engines;
}

struct FindingRow {
  std::string id;
  std::string title;
  oracle::FindingKind kind = oracle::FindingKind::WrongCode;
  std::string engine;
  std::set<std::string> otherEngines;
  std::string blame;
  std::vector<std::string> unusualTypes;
  bool known = false;
  bool flaky = false;
  std::string link;
  uint32_t instructions = 0;
  /// Empty if no folder was written.
  std::string dir;
  /// Sightings in this run, and the seconds from its start to the first.
  uint64_t count = 0;
  double firstSeconds = 0;

  std::vector<std::string> engines() const { return enginesOf(engine, otherEngines); }
};

/// What `refine` found of one pair of functions.
struct RewriteRow {
  std::string function;
  uint64_t calls = 0;
  /// Whether those were all the calls that there are.
  bool exhaustive = false;
  /// Empty if there is none.
  std::string counterexample;
};

struct TimelinePoint {
  double seconds = 0;
  uint64_t programs = 0;
  uint64_t instructions = 0;
  /// Of all the compilers together.
  uint64_t blocks = 0;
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
  /// One for each compiler that gives coverage.
  std::vector<BlockTally> compilers;
  std::vector<RewriteRow> rewrites;
  /// The time that went on bugs that were already found, as a share of all the jobs' time.
  double repeatShare = 0;
  /// Disagreements on cases that the base engine gets wrong too.
  uint64_t excused = 0;
  /// Disagreements that wait in `unreduced/`, or would if the run had a folder.
  uint64_t unfinished = 0;
  /// What fails a run and is no finding: cells that are no longer supported, or failed benchmarks.
  uint64_t regressions = 0;
  /// Cases of a source with an end that were not checked.
  uint64_t notRun = 0;
  /// Of the user's files: the functions that some engine ran, and the others by reason. Only the
  /// first few different reasons are kept.
  uint64_t functionsCompared = 0;
  uint64_t functionsSkipped = 0;
  std::map<std::string, uint64_t> skipReasons;
  /// As in `oracle::SourceTally`.
  uint64_t mutants = 0;
  uint64_t mutantsSifted = 0;
  uint64_t mutantsChanged = 0;
  /// A line for each file of the corpus that nothing could run, with the reason.
  std::vector<std::string> skippedFiles;
  /// Bad input, and what could not be done or written.
  std::vector<std::string> errors;
  bool interrupted = false;
  std::optional<uint64_t> seed;
};

inline constexpr auto kRunCounts = std::to_array<Count<Summary>>({
    {"programs", &Summary::programs},
    {"discarded", &Summary::discarded},
    {"instructions", &Summary::instructions},
    {"excused", &Summary::excused},
    {"unfinished", &Summary::unfinished},
    {"mutants", &Summary::mutants, true},
    {"mutants_sifted", &Summary::mutantsSifted, true},
    {"mutants_changed", &Summary::mutantsChanged, true},
});

inline constexpr auto kFunctionCounts = std::to_array<Count<Summary>>({
    {"compared", &Summary::functionsCompared},
    {"skipped", &Summary::functionsSkipped},
});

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
  /// The version that wrote it.
  std::string lockstep;
  std::vector<std::string> arguments;
  /// Since 1970.
  int64_t startSeconds = 0;
  /// False while the run goes on, and for good if it was killed.
  bool finished = false;
  Summary summary;
  /// Why it exited with 2, apart from its errors. The first release did not record this.
  std::optional<std::vector<std::string>> shortfalls;
  std::vector<TimelinePoint> timeline;
  Coverage coverage;
};

} // namespace lockstep::fuzz
