#pragma once

#include "oracle/case/case.h"
#include "oracle/case/profile.h"
#include "oracle/case/target.h"
#include "oracle/engine/interface.h"

#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

class AssemblyWriter;
class Bundler;
class CallJudge;
class CodeLoader;
class MachineCode;
class RaceCode;
class StockTools;
class Watchable;

/// The code generator that takes over where an engine's own gives up.
struct Fallback {
  /// Of the engine that uses it for everything.
  std::string spec;
  std::string codeGenerator;
};

/// What is known, without running it, of a compiler whose abilities have to be probed.
struct Outsider {
  /// Changes with anything that its abilities depend on.
  std::string identity;
  Profile excluded;
  /// If so, it is asked only which ops it leaves to another code generator.
  bool takesWholeIr = false;
};

struct EngineInfo {
  /// As the user typed it.
  std::string spec;
  /// Engines that share code, and so bugs, share a family: "native", "llvm", "gcc".
  std::string family;
  std::string version;
  /// Target, CPU and features, for a report.
  std::string machine;
  /// What is blamed when no optional step is, such as "codegen (global)".
  std::string codeGenerator;
  std::optional<Fallback> fallback;
  /// The spec that has the reference run what its optimiser makes, or empty.
  std::string interpreter;
  /// The specs of its other levels and selectors, the simplest first.
  std::vector<std::string> variants;
  /// Whether its compiler and its code run in the worker itself.
  bool runsInProcess = true;
  /// What it makes code for.
  Destination destination;
  /// Whether that code may have scalable vectors.
  bool hasScalableVectors = false;
  /// Whether its artifacts have a `raceCode`.
  bool hasRaceCode = false;
  /// Sentences on the faults of its emulator, which it keeps away from.
  std::vector<std::string> emulatorFaults;
};

/// An engine's own account of why it has no outcome. One that runs in process cannot give an
/// account of a signal or a hang: its worker names those.
struct Failure {
  /// `Machine` is no fault of the engine's: a full disk, say.
  enum class Kind : uint8_t {
    Unsupported,
    CompilerCrash,
    CompilerHang,
    RunCrash,
    RunHang,
    Machine
  };

  Kind kind = Kind::Unsupported;
  std::string message;
};

/// The half of a compiler that is being bisected.
enum class CompilerHalf : uint8_t { Optimizer, CodeGenerator };

struct CompileRequest {
  /// For bisection: only this many optional steps are taken. Steps are the builder's folds and the
  /// optimiser's passes, in the order in which they happen, or else the code generator's passes.
  std::optional<uint32_t> stepLimit;
  /// Told the name of each optional step just before it is taken.
  std::function<void(std::string_view step)> onStep;
  /// Only LLVM's engines are asked for the steps of their code generator.
  CompilerHalf half = CompilerHalf::Optimizer;
  /// For an engine with `StockTools`: one more flag for the tool of that half, or empty.
  std::string flag;
  /// Told about how many instructions an optimiser has left for the code generator.
  std::function<void(uint32_t instructions)> onOptimized;
};

/// A machine other than the host, on which an artifact's code can run.
struct Venue {
  const Target *target = nullptr;
  /// The case as that target has it, or null if it has the same outcomes there.
  const Case *moved = nullptr;
  /// 0 if the code has no scalable vectors.
  uint32_t vscale = 0;
};

/// A compiled case.
class Artifact : public Interface {
public:
  /// Gets each call's position and outcome in turn, and returns whether to go on.
  using Sink = std::function<bool(size_t call, const Outcome &outcome)>;

  /// Runs calls of the case that was compiled. A failure belongs to the call after the last one
  /// that `sink` got.
  virtual std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) = 0;
  /// Valid from the first outcome on.
  virtual const Addresses &addresses() const = 0;
  /// Whether a code generator other than the one asked for compiled the function.
  virtual bool fellBackOn(FunctionId /*function*/) const { return false; }

  /// The code must be right at each. None for the host.
  virtual std::vector<Venue> venues() const { return {}; }
  /// Makes calls run at one of those, by its position.
  virtual void enter(size_t /*venue*/) {}

  // What only some artifacts can do. Each is null for the others.
  virtual MachineCode *machineCode() { return nullptr; }
  virtual CallJudge *callJudge() { return nullptr; }
  /// For one with no `machineCode`. An error says why its threads cannot be stepped.
  virtual Result<RaceCode *> raceCode() { return nullptr; }
};

/// One file of a finding's folder.
struct ReproFile {
  std::string name;
  std::string contents;
  bool executable = false;
};

/// What an engine needs in order to show a finding with its compiler's own tools.
struct ReproRequest {
  /// Reduced, with the right outcome stated for each call.
  const Case &subject;
  /// Nothing for a wrong result.
  std::optional<Failure> failure;
  /// The optional step at fault, or empty for the code generator.
  std::string step;
  /// Of the venue at which it went wrong.
  uint32_t vscale = 0;
};

/// Compiles and runs cases.
class Engine : public Interface {
public:
  virtual const EngineInfo &info() const = 0;
  /// The case must outlive the artifact, and the artifact must not outlive the engine.
  virtual std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) = 0;
  /// `repro.sh` and what it needs. Our own backend has none.
  virtual std::vector<ReproFile> reproduce(const ReproRequest & /*request*/) const { return {}; }
  virtual std::optional<Outsider> outsider() const { return std::nullopt; }
  /// The assembly that an emulator runs for the case, or empty.
  virtual std::string listing(const Case & /*subject*/) { return {}; }
  /// The one of `EngineInfo::emulatorFaults` that the case's code may meet, or empty.
  virtual std::string emulatorFaultIn(const Case & /*subject*/) { return {}; }

  // What only some engines can do. Each is null for the others.
  virtual CodeLoader *codeLoader() { return nullptr; }
  virtual Bundler *bundler() { return nullptr; }
  virtual AssemblyWriter *assemblyWriter() { return nullptr; }
  virtual Watchable *watchable() { return nullptr; }
  virtual const StockTools *stockTools() const { return nullptr; }
};

} // namespace lockstep::oracle
