#include "oracle/worker/serve.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/machine/assembly.h"
#include "oracle/system/folders.h"
#include "oracle/system/tool_server.h"
#include "oracle/worker/batch_checker.h"
#include "oracle/worker/messages.h"

#include <llvm/Support/Program.h>

namespace lockstep::oracle {
namespace {

Probe probeFromEngine(EngineVerdict verdict) {
  Probe probe{.cpuSeconds = verdict.cpuSeconds, .fellBack = verdict.fellBack};
  if (!verdict.disagreements.empty()) {
    probe.status = Probe::Status::Failed;
    probe.disagreement = std::move(verdict.disagreements.front());
  } else if (verdict.unsupported) {
    probe.status = verdict.machineFailed ? Probe::Status::Rejected : Probe::Status::Unsupported;
    probe.machineFailed = verdict.machineFailed;
    probe.reason = std::move(*verdict.unsupported);
  }
  return probe;
}

Probe probeFromReference(Verdict verdict) {
  EngineVerdict reference{.disagreements = std::move(verdict.reference)};
  for (const EngineVerdict &engine : verdict.engines) {
    reference.cpuSeconds += engine.cpuSeconds;
  }
  return probeFromEngine(std::move(reference));
}

class Server {
public:
  Server(const WorkerSetup &setup, Logbook &logbook, const SharedFile &hitLog)
      : setup_(setup), logbook_(logbook), engines_(setup, logbook),
        batches_(setup, engines_, logbook, hitLog) {}

  std::string reply(std::string_view request) {
    wire::Reader reader(request);
    switch (reader.next<RequestKind>()) {
    case RequestKind::Check:
      return batches_.check(reader.next<CheckRequest>());
    case RequestKind::Probe:
      return wire::encode(probe(reader.next<ProbeRequest>()));
    case RequestKind::Script:
      return wire::encode(runScript(reader.next<ScriptRequest>()));
    case RequestKind::Assembly:
      return wire::encode(assembly(reader.next<AssemblyRequest>()).value_or(""));
    case RequestKind::Tool:
      return wire::encode(runTool(reader.next<ToolRequest>()).value_or(ToolRun()));
    }
    return {};
  }

  bool isAsNew() const { return engines_.isAsNew(); }

private:
  Result<Probe> probeEngine(const Case &subject, const Answers &answers,
                            const ProbeRequest &request) {
    if (request.engine == kReferenceName) {
      return probeFromReference(LOCKSTEP_TRY(engines_.checkWith(setup_.engines, subject, answers)));
    }
    Engine *engine = LOCKSTEP_TRY(engines_.engineFor(request.engine));
    CompileRequest compile{.stepLimit = request.options.stepLimit,
                           .half = request.options.half,
                           .flag = request.options.flag};
    if (request.options.listSteps) {
      compile.onStep = [this](std::string_view step) {
        logbook_.append(wire::encode(std::string(step)));
      };
    }
    const uint32_t number = 0;
    Verdict verdict = engines_.check(subject, answers, {&engine, 1}, {&number, 1}, compile);
    return probeFromEngine(std::move(verdict.engines.front()));
  }

  Probe probe(const ProbeRequest &request) {
    logbook_.publish({.activity = Activity::Preparing});
    Result<Case> subject = parseCase(request.text);
    if (!subject) {
      return {.status = Probe::Status::Rejected, .reason = subject.error().message};
    }
    for (Call &call : subject->calls) {
      call.stated.reset();
      call.line = 0;
    }
    const auto answers = answer(*subject, request.options.limits);
    if (!answers) {
      return {.status = Probe::Status::Rejected, .reason = answers.error().rejection.message};
    }
    Result<Probe> probe = probeEngine(*subject, *answers, request);
    if (!probe) {
      return {.status = Probe::Status::Unsupported, .reason = probe.error().message};
    }
    return std::move(*probe);
  }

  int runScript(const ScriptRequest &request) {
    logbook_.publish({.activity = Activity::Script});
    return llvm::sys::ExecuteAndWait(request.path, {request.path});
  }

  Result<ToolRun> runTool(ToolRequest request) {
    // Breakpoints slow a tool down.
    constexpr double kPatience = 4;
    logbook_.publish({.activity = Activity::Script});
    const WorkFolder work = LOCKSTEP_TRY(WorkFolder::create());
    LOCKSTEP_TRY(writeFile(work.path() / kToolInput, request.input));
    request.command.insert(request.command.end(), {std::string(kToolInput), "-o", "output"});
    ToolServer &server = ToolServer::of(request.command.front(), request.serverLibrary);
    server.logBlocksTo(request.hitLog);
    Completion done = runToEnd(request.command, work.path(),
                               {.cpuSeconds = kPatience * setup_.limits.hangSeconds}, {}, &server);
    return ToolRun{done.ending, readFile(work.path() / "output").value_or(""),
                   std::move(done.output)};
  }

  Result<std::string> assembly(const AssemblyRequest &request) {
    Case subject = LOCKSTEP_TRY(parseCase(request.text));
    Engine *engine = LOCKSTEP_TRY(engines_.engineFor(request.engine));
    logbook_.publish({.activity = Activity::Compiling, .instructions = instructionCount(subject)});
    return assemblyOf(std::move(subject), *engine);
  }

  const WorkerSetup &setup_;
  Logbook &logbook_;
  WorkerEngines engines_;
  BatchChecker batches_;
};

} // namespace

void serveRequests(const WorkerSetup &setup, Logbook &logbook, const SharedFile &hitLog,
                   const Channel &channel) {
  Server server(setup, logbook, hitLog);
  while (const std::optional<std::string> request = channel.receive()) {
    const std::string reply = server.reply(*request);
    logbook.publish({.activity = server.isAsNew() ? Activity::Idle : Activity::Preparing});
    channel.send(reply);
  }
}

} // namespace lockstep::oracle
