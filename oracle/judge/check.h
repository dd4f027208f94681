#pragma once

#include "oracle/case/case.h"
#include "oracle/engine/engine.h"
#include "oracle/reference/interleavings/interleavings.h"
#include "oracle/reference/reference.h"

#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The whole comparison for one case, in this process. Workers and libFuzzer targets both call it.
namespace lockstep::oracle {

enum class FindingKind : uint8_t {
  WrongCode,
  NotAtomic,
  CompilerCrash,
  CompilerHang,
  RunCrash,
  RunHang,
  ReferenceSuspect,
  WrongExpectation
};

/// As JSON and reports spell it: "wrong-code".
std::string_view nameOf(FindingKind kind);
std::optional<FindingKind> findingKindNamed(std::string_view name);

/// The engine named in a `reference-suspect` or `wrong-expectation` disagreement.
inline constexpr std::string_view kReferenceName = "reference";

struct Disagreement {
  FindingKind kind = FindingKind::WrongCode;
  /// The engine's spec, or `kReferenceName`.
  std::string engine;
  /// The first call that goes wrong; nothing when compiling does.
  std::optional<uint32_t> call;
  /// The part of the outcome that differs, as a run line would state it. Neither holds an address.
  std::string expected;
  /// Likewise, or the message or signal of a crash.
  std::string got;
  /// Lines for a report, or empty. For `not-atomic`: the threads' code and its schedule.
  std::string detail;
  /// At which the code went wrong, if it may have scalable vectors.
  uint32_t vscale = 0;
  /// For a race, or empty: that schedule as a test for herd7.
  std::string litmusTest;
};

/// A call that the reference rejects.
struct RejectedCall {
  uint32_t call = 0;
  Rejection rejection;
};

/// The reference's answers for every call of a case.
struct Answers {
  /// One for each call. That of a thread has no part.
  std::vector<Expectation> expectations;
  std::vector<RaceAnswer> races;
  /// Instructions run over all calls, by which a worker scales its patience.
  uint64_t steps = 0;
};

std::expected<Answers, RejectedCall> answer(const Case &subject,
                                            const ReferenceLimits &limits = {});

/// Like `answer`, but takes each rejected call out of the case.
Answers answerDefinedCalls(Case &subject, const ReferenceLimits &limits = {});

/// What one engine made of one case.
struct EngineVerdict {
  /// Why it could not compile the case. Unsupported is never a pass.
  std::optional<std::string> unsupported;
  /// The functions that a code generator other than the one asked for compiled.
  std::vector<FunctionId> fellBack;
  /// At most one for each function that is called, so that a batch shows all its failures.
  std::vector<Disagreement> disagreements;
  /// Compiling and running, child processes included.
  double cpuSeconds = 0;
  /// Lines for people: how often each outcome came, in races that make claims.
  std::string histogram;
  /// Functions whose code was compared with the base engine's, and those in which it differed.
  uint32_t compared = 0;
  uint32_t differed = 0;
  /// Whether `unsupported` tells of this machine, and not of the engine.
  bool machineFailed = false;
  /// With a disagreement: the positions in their source of the cases that were compiled together.
  std::vector<uint64_t> bundle;
};

struct Verdict {
  /// In the order of the engines.
  std::vector<EngineVerdict> engines;
  /// `wrong-expectation`, and `reference-suspect` when two families agree against the reference.
  std::vector<Disagreement> reference;
};

enum class Phase : uint8_t { Compiling, Running };

/// Told what is about to happen, so that a crash or a hang can be named from outside.
using PhaseListener = std::function<void(size_t engine, Phase phase, uint32_t call)>;

Verdict check(const Case &subject, const Answers &answers, std::span<Engine *const> engines,
              const CompileRequest &request = {}, const PhaseListener &listener = {});

} // namespace lockstep::oracle
