#pragma once

#include "fuzz/blame/blame.h"
#include "fuzz/blame/exhibits.h"
#include "fuzz/store/finding_record.h"
#include "fuzz/triage/signature.h"
#include "oracle/case/case.h"
#include "oracle/engine/engine.h"
#include "oracle/judge/check.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// What `repro.sh` did when it was run.
struct ScriptResult {
  /// Nothing if it did not come to an end.
  std::optional<int> status;
  /// The same in words.
  std::string meaning;
};

// Remarks.
inline constexpr std::string_view kDoesNotRepeat = "does not repeat";
inline constexpr std::string_view kNeedsBundle = "only when compiled with other cases";
inline constexpr std::string_view kNotReduced = "not reduced before the run ended";

/// A reduced, blamed disagreement.
struct Finding {
  std::string id;
  /// One line, as a maintainer would write it.
  std::string title;
  BugSignature signature;
  /// With the right outcome stated for each call.
  oracle::Case subject;
  oracle::Disagreement disagreement;
  oracle::EngineInfo engine;
  /// The others that show its cause.
  std::set<std::string> otherEngines;
  Blame blame;
  /// The types that it needs, and that front ends do not emit.
  std::vector<std::string> unusualTypes;
  // Only for LLVM itself.
  std::optional<Witness> witness;
  std::vector<Suspect> suspects;
  bool suspectsAreStack = false;
  std::optional<Exhibits> exhibits;
  /// The case as it was found, as `.lir`, and its source's name and number for it.
  std::string original;
  std::string source;
  uint64_t position = 0;
  /// The seconds that it took to confirm, reduce and blame.
  double cost = 0;
  /// Stands in for the shape where that would say nothing of the cause.
  std::string remark;
  /// False if reduction was cut short, or not tried.
  bool reduced = false;
  bool flaky = false;
  bool known = false;
  /// The name of the known case, within a run.
  std::string knownAs;
  std::string link;
  std::optional<ScriptResult> script;
  /// The assembly, if an emulator ran it. A reader needs it to rule the emulator out.
  std::string emulatedCode;

  /// Makes `signature` of the remark, or else of the case, the disagreement and the blame.
  void sign();

  uint32_t instructions() const;
  /// Empty when compiling fails.
  std::string failingCall() const;
  /// Its own comes first.
  std::vector<std::string> engines() const;
  /// What its title and report are about.
  const oracle::Case &shownCase() const { return witness ? witness->subject : subject; }
  /// Runs `case.lir` again, from within the finding's folder.
  std::string command() const;
};

FindingRecord recordOf(const Finding &finding, uint64_t count);
Finding findingFrom(const FindingRecord &record, oracle::Case subject);

/// The kind, then a hash of the signature: "wrong-code-3fa91c22d07b".
std::string idFor(const BugSignature &signature);
/// For a finding that must not share its folder with another of the same key. `difference` says
/// why.
std::string otherIdFor(const BugSignature &signature, std::string_view difference);

} // namespace lockstep::fuzz
