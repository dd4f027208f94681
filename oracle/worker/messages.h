#pragma once

#include "oracle/system/wire.h"
#include "oracle/worker/case_source.h"
#include "oracle/worker/prober.h"
#include "oracle/worker/tool_runner.h"

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

// What a parent asks of its worker. A request is its `RequestKind`, then the struct of that name.
namespace lockstep::oracle {

enum class RequestKind : uint8_t { Check, Probe, Script, Assembly, Tool };

/// Cases that pass go into the logbook. The reply is the first one that does not, if any.
struct CheckRequest {
  uint64_t first = 0;
  uint32_t count = 0;
  std::string steering;
  /// The engines and pairs that have already killed a worker on this case.
  std::vector<uint32_t> skipped;
};

/// Steps go into the logbook. The reply is a `Probe`.
struct ProbeRequest {
  std::string text;
  std::string engine;
  ProbeOptions options;
};

/// The reply is its exit status, as an `int`.
struct ScriptRequest {
  std::string path;
};

/// The reply is the text, which is empty if the engine has none to give.
struct AssemblyRequest {
  std::string text;
  std::string engine;
};

// The bindings name every member, so that adding one fails the build until it is listed.
#define LOCKSTEP_WIRE_FIELDS(Struct, ...)                                                          \
  template <> struct wire::Fields<Struct> {                                                        \
    static auto of(auto &value) {                                                                  \
      auto &[__VA_ARGS__] = value;                                                                 \
      return std::tie(__VA_ARGS__);                                                                \
    }                                                                                              \
  }

LOCKSTEP_WIRE_FIELDS(Error, message, line, column);
LOCKSTEP_WIRE_FIELDS(Disagreement, kind, engine, call, expected, got, detail, vscale, litmusTest);
LOCKSTEP_WIRE_FIELDS(EngineVerdict, unsupported, fellBack, disagreements, cpuSeconds, histogram,
                     compared, differed, machineFailed, bundle);
LOCKSTEP_WIRE_FIELDS(Verdict, engines, reference);
LOCKSTEP_WIRE_FIELDS(Reach, fresh, seen, text, isLlvm, fellBack);
LOCKSTEP_WIRE_FIELDS(Census, generator, uses);
LOCKSTEP_WIRE_FIELDS(SkippedFunction, name, reason);
LOCKSTEP_WIRE_FIELDS(SourceTally, functions, skipped, mutants, sifted, changed, cpuSeconds);
LOCKSTEP_WIRE_FIELDS(CheckedCase, position, error, discarded, instructions, verdict, text, note,
                     census, tally, reaches, isOnlyScouted);
LOCKSTEP_WIRE_FIELDS(Probe, status, disagreement, reason, steps, cpuSeconds, fellBack,
                     machineFailed);
LOCKSTEP_WIRE_FIELDS(CheckRequest, first, count, steering, skipped);
LOCKSTEP_WIRE_FIELDS(ProbeOptions, stepLimit, listSteps, freshWorker, hangSeconds, limits, half,
                     flag);
LOCKSTEP_WIRE_FIELDS(ProbeRequest, text, engine, options);
LOCKSTEP_WIRE_FIELDS(ScriptRequest, path);
LOCKSTEP_WIRE_FIELDS(AssemblyRequest, text, engine);
LOCKSTEP_WIRE_FIELDS(ToolRequest, command, input, serverLibrary, hitLog);
LOCKSTEP_WIRE_FIELDS(ToolRun, ending, output, log);

#undef LOCKSTEP_WIRE_FIELDS

} // namespace lockstep::oracle
