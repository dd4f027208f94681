#pragma once

#include "oracle/machine/coverage/shared_file.h"
#include "oracle/worker/case_source.h"
#include "oracle/worker/fork_server.h"
#include "oracle/worker/logbook.h"
#include "oracle/worker/prober.h"
#include "oracle/worker/tool_runner.h"
#include "oracle/worker/worker_setup.h"

#include <lockstep/result.h>

#include <cstdint>
#include <expected>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::oracle {

struct CheckRequest;

/// Runs compilers and compiled code in another process, names its crashes and hangs, and replaces
/// it when needed. One thread may use it at a time.
class Worker final : public Prober, public ToolRunner {
public:
  /// Start every worker before the program's first thread: see `ForkServer`.
  static Result<std::unique_ptr<Worker>> start(WorkerSetup setup);

  Worker(WorkerSetup setup, Logbook logbook)
      : setup_(std::move(setup)), logbook_(std::move(logbook)) {}

  /// Asked before and during all work. Once it says yes, the process is killed, `check` gives what
  /// it has, and a probe is `Rejected`.
  void abandonWhen(std::function<bool()> condition) { shouldAbandon_ = std::move(condition); }

  /// Makes and checks up to `count` cases of the source, in order. It may stop after one that
  /// has a disagreement or an error, and gives none only when abandoned.
  std::vector<CheckedCase> check(uint64_t first, uint32_t count, const std::string &steering = {});

  /// `kReferenceName` as the engine asks whether the setup's engines make the reference suspect.
  Probe probe(const Case &subject, const std::string &engine, const ProbeOptions &options) override;

  /// The exit status of a program that is run under the worker's limits.
  Result<int> runScript(const std::filesystem::path &path);

  ToolRun runTool(const ToolRequest &request) override;

  /// The engine's machine code for the case, as text. Empty if it gives none, or dies.
  std::string assembly(const Case &subject, const std::string &engine);

private:
  /// Why a request got no reply.
  struct Death {
    Progress progress;
    std::string message;
    bool hung = false;
    bool abandoned = false;
    /// Whether the process had done anything before this request.
    bool wasUsed = false;
    double cpuSeconds = 0;

    bool inEngine() const;
    Disagreement blaming(const std::string &engine) const;
  };

  std::expected<std::string, Death> exchange(const std::string &request,
                                             std::optional<double> hangSeconds = {});
  std::expected<std::string, Death> awaitReply(std::optional<double> hangSeconds);
  /// Ends the process, and says how it ended.
  std::string retire();
  std::optional<CheckedCase> finishAfterDeath(CheckRequest request, Death death);

  WorkerSetup setup_;
  Logbook logbook_;
  SharedFile hitLog_;
  std::unique_ptr<ForkServer> server_;
  std::optional<ForkServer::Child> child_;
  /// Cases that the present process has been given.
  uint32_t served_ = 0;
  std::function<bool()> shouldAbandon_ = [] { return false; };
};

} // namespace lockstep::oracle
