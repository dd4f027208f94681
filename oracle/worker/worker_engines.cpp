#include "oracle/worker/worker_engines.h"

#include "backend/ir/try.h"

namespace lockstep::oracle {

Result<Engine *> WorkerEngines::engineFor(const std::string &spec) {
  std::unique_ptr<Engine> &engine = engines_[spec];
  if (!engine) {
    engine = LOCKSTEP_TRY(setup_.registry->create(spec));
    isAsNew_ = isAsNew_ && engine->bundler() != nullptr;
  }
  return engine.get();
}

Verdict WorkerEngines::check(const Case &subject, const Answers &answers,
                             std::span<Engine *const> engines, std::span<const uint32_t> numbers,
                             const CompileRequest &request) {
  Progress progress{.instructions = instructionCount(subject), .steps = answers.steps};
  const auto listener = [&](size_t engine, Phase phase, uint32_t call) {
    if (phase == Phase::Compiling) {
      logbook_.truncateOutput(0);
      progress.optimizedInstructions = 0;
    }
    progress.activity = phase == Phase::Compiling ? Activity::Compiling : Activity::Running;
    progress.engine = numbers[engine];
    progress.call = call;
    logbook_.publish(progress);
  };
  CompileRequest watched = request;
  watched.onOptimized = [&](uint32_t instructions) {
    progress.optimizedInstructions = instructions;
    logbook_.publish(progress);
  };
  Verdict verdict = setup_.checker(subject, answers, engines, watched, listener);
  logbook_.publish({.activity = Activity::Preparing});
  return verdict;
}

Result<Verdict> WorkerEngines::checkWith(std::span<const std::string> specs, const Case &subject,
                                         const Answers &answers) {
  std::vector<uint32_t> numbers;
  std::vector<Engine *> engines;
  for (const std::string &spec : specs) {
    numbers.push_back(engines.size());
    engines.push_back(LOCKSTEP_TRY(engineFor(spec)));
  }
  return check(subject, answers, engines, numbers);
}

} // namespace lockstep::oracle
