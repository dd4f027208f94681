#include "oracle/worker/worker.h"

#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/machine/coverage/block_watch.h"
#include "oracle/worker/messages.h"
#include "oracle/worker/serve.h"
#include "oracle/worker/watchdog.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kAbandoned = "stopped before it was done";

std::string describeStatus(int status) {
  if (!WIFSIGNALED(status)) {
    return fmt::format("exit status {}", WEXITSTATUS(status));
  }
  const char *name = sigabbrev_np(WTERMSIG(status));
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", WTERMSIG(status));
}

// No figure stands in these, so that a finding reads the same under any limit.
std::string_view describeOverrun(Overrun overrun) {
  switch (overrun) {
  case Overrun::CpuTime:
    return "no end within the limit on CPU time";
  case Overrun::Blocked:
    return "blocked, and using no CPU time";
  case Overrun::Memory:
    return "over the limit on memory";
  }
  return {};
}

/// A worker whose engines are all commands cannot be damaged by them, and keeps their tools loaded.
bool isAsNew(const Logbook &logbook) { return logbook.progress().activity == Activity::Idle; }

} // namespace

bool Worker::Death::inEngine() const {
  return !abandoned &&
         (progress.activity == Activity::Compiling || progress.activity == Activity::Running);
}

Disagreement Worker::Death::blaming(const std::string &engine) const {
  if (progress.activity == Activity::Compiling) {
    const FindingKind kind = hung ? FindingKind::CompilerHang : FindingKind::CompilerCrash;
    return {.kind = kind, .engine = engine, .got = message};
  }
  const FindingKind kind = hung ? FindingKind::RunHang : FindingKind::RunCrash;
  return {.kind = kind, .engine = engine, .call = progress.call, .got = message};
}

Result<std::unique_ptr<Worker>> Worker::start(WorkerSetup setup) {
  Logbook logbook = LOCKSTEP_TRY(Logbook::create());
  auto worker = std::make_unique<Worker>(std::move(setup), std::move(logbook));
  if (const std::optional<Guidance> &guidance = worker->setup_.guidance) {
    worker->hitLog_ = LOCKSTEP_TRY(BlockWatch::createLog(*guidance->blocks));
  }
  const auto serve = [&worker](const Channel &channel) {
    serveRequests(worker->setup_, worker->logbook_, worker->hitLog_, channel);
  };
  worker->server_ = LOCKSTEP_TRY(ForkServer::start(worker->logbook_.outputDescriptor(), serve));
  return worker;
}

std::string Worker::retire() {
  if (!child_) {
    return {};
  }
  const Result<int> status = server_->reap();
  child_.reset();
  served_ = 0;
  return status ? describeStatus(*status) : status.error().message;
}

std::expected<std::string, Worker::Death> Worker::awaitReply(std::optional<double> hangSeconds) {
  Watchdog watchdog(child_->id, logbook_, setup_.limits, hangSeconds);
  Death death{.wasUsed = served_ > 0};
  std::optional<Overrun> overrun;
  while (!overrun && !death.abandoned) {
    if (child_->channel.wait(watchdog.interval())) {
      if (std::optional<std::string> reply = child_->channel.receive()) {
        return std::move(*reply);
      }
      break;
    }
    logbook_.truncateOutput(kMaxWorkerOutput);
    death.abandoned = shouldAbandon_();
    overrun = watchdog.inspect();
  }
  death.message = retire();
  death.progress = logbook_.progress();
  death.cpuSeconds = watchdog.spentSeconds();
  if (death.abandoned) {
    death.message = kAbandoned;
  } else if (overrun) {
    death.hung = overrun != Overrun::Memory;
    death.message = describeOverrun(*overrun);
  } else if (const std::string output = llvm::StringRef(logbook_.output()).trim().str();
             !output.empty()) {
    death.message += ": " + output;
  }
  return std::unexpected(std::move(death));
}

std::expected<std::string, Worker::Death> Worker::exchange(const std::string &request,
                                                           std::optional<double> hangSeconds) {
  logbook_.reset();
  if (shouldAbandon_()) {
    return std::unexpected(Death{.message = std::string(kAbandoned), .abandoned = true});
  }
  if (served_ >= setup_.limits.cases) {
    retire();
  }
  if (!child_) {
    Result<ForkServer::Child> child = server_->spawn();
    if (!child) {
      return std::unexpected(Death{.message = child.error().message});
    }
    child_ = std::move(*child);
  }
  child_->channel.send(request);
  auto reply = awaitReply(hangSeconds);
  // Outside an engine, a used process most likely died of what it ran before.
  if (!reply && reply.error().wasUsed && !reply.error().inEngine() && !reply.error().abandoned) {
    return exchange(request, hangSeconds);
  }
  return reply;
}

/// Tries the case again without each engine that dies on it, so that the others get their say.
std::optional<CheckedCase> Worker::finishAfterDeath(CheckRequest request, Death death) {
  std::map<uint32_t, EngineVerdict> dead;
  while (death.inEngine() && death.progress.engine < setup_.specCount() &&
         !dead.contains(death.progress.engine)) {
    const uint32_t engine = death.progress.engine;
    dead[engine] = {.disagreements = {death.blaming(setup_.specAt(engine))},
                    .cpuSeconds = death.cpuSeconds};
    request.skipped.push_back(engine);
    std::ranges::sort(request.skipped);
    auto reply = exchange(wire::encode(RequestKind::Check, request));
    if (!reply) {
      death = std::move(reply.error());
      continue;
    }
    auto checked = wire::Reader(*reply).next<CheckedCase>();
    std::vector<EngineVerdict> &verdicts = checked.verdict.engines;
    verdicts.resize(std::max<size_t>(verdicts.size(), request.skipped.back() + 1));
    for (auto &[number, verdict] : dead) {
      verdicts[number] = std::move(verdict);
    }
    return checked;
  }
  if (death.abandoned) {
    return std::nullopt;
  }
  return CheckedCase{.position = request.first,
                     .error = Error{"Lockstep itself failed on this case: " + death.message}};
}

std::vector<CheckedCase> Worker::check(uint64_t first, uint32_t count,
                                       const std::string &steering) {
  const CheckRequest request{first, std::min(count, setup_.limits.cases), steering};
  auto reply = exchange(wire::encode(RequestKind::Check, request));
  std::vector<CheckedCase> cases = wire::decodeAll<CheckedCase>(logbook_.records());
  std::optional<CheckedCase> last;
  if (!reply && request.count > 1 && !reply.error().inEngine() && !reply.error().abandoned) {
    // Any case of a bundle may have been the cause.
    return cases.empty() ? check(first, 1, steering) : cases;
  }
  if (!reply && cases.size() < request.count) {
    last = finishAfterDeath({first + cases.size(), 1, steering}, std::move(reply.error()));
  } else if (reply && !reply->empty()) {
    last = wire::Reader(*reply).next<CheckedCase>();
  }
  if (last) {
    cases.push_back(std::move(*last));
  }
  served_ += child_ ? static_cast<uint32_t>(cases.size()) : 0;
  // Wrong code may have damaged the process.
  if (!cases.empty() && !cases.back().text.empty() && !isAsNew(logbook_)) {
    retire();
  }
  return cases;
}

Probe Worker::probe(const Case &subject, const std::string &engine, const ProbeOptions &options) {
  if (options.freshWorker && served_ > 0 && !isAsNew(logbook_)) {
    retire();
  }
  const ProbeRequest request{formatCase(subject), engine, options};
  const auto reply = exchange(wire::encode(RequestKind::Probe, request), options.hangSeconds);
  Probe probe;
  if (reply) {
    ++served_;
    probe = wire::Reader(*reply).next<Probe>();
  } else if (reply.error().inEngine() && engine != kReferenceName) {
    probe = {.status = Probe::Status::Failed,
             .disagreement = reply.error().blaming(engine),
             .cpuSeconds = reply.error().cpuSeconds};
  } else {
    probe = {.status = Probe::Status::Rejected, .reason = reply.error().message};
  }
  probe.steps = wire::decodeAll<std::string>(logbook_.records());
  return probe;
}

Result<int> Worker::runScript(const std::filesystem::path &path) {
  const auto reply = exchange(wire::encode(RequestKind::Script, ScriptRequest{path.string()}));
  if (!reply) {
    return fail(reply.error().message);
  }
  const int status = wire::Reader(*reply).next<int>();
  if (status < 0) {
    return fail("it could not be started, or was killed");
  }
  return status;
}

ToolRun Worker::runTool(const ToolRequest &request) {
  const auto reply = exchange(wire::encode(RequestKind::Tool, request));
  return reply ? wire::Reader(*reply).next<ToolRun>() : ToolRun();
}

std::string Worker::assembly(const Case &subject, const std::string &engine) {
  const AssemblyRequest request{formatCase(subject), engine};
  const auto reply = exchange(wire::encode(RequestKind::Assembly, request));
  if (!reply) {
    return {};
  }
  ++served_;
  return wire::Reader(*reply).next<std::string>();
}

} // namespace lockstep::oracle
