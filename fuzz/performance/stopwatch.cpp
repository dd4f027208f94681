#include "fuzz/performance/stopwatch.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/performance/results.h"
#include "oracle/engine/machine_code.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/machine/trampoline.h"
#include "oracle/reference/host/host.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <ctime>

namespace lockstep::fuzz {
namespace {

using oracle::Phase;
using Microseconds = std::chrono::duration<double, std::micro>;
template <typename T> using Outcome = Stopwatch::Outcome<T>;

// Times are in microseconds.
constexpr double kTurnTime = 4000;
/// Long enough that reading the clock does not matter.
constexpr double kBatchTime = 200;
/// Long enough that the varying cost of starting a process does not.
constexpr double kProcessBatchTime = 20'000;
constexpr size_t kMostCallsInBatch = 4096;
/// Less cannot be told from nothing, and a ratio needs more than nothing.
constexpr double kLeastTime = 0.001;

double threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return Microseconds(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec))
      .count();
}

double childrenTime() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return Microseconds(std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec))
      .count();
}

double timeOf(llvm::function_ref<void()> work) {
  const double childrenBefore = childrenTime();
  const double before = threadTime();
  work();
  const double own = threadTime() - before;
  return own + childrenTime() - childrenBefore;
}

/// The median of as many measurements as fill a turn. A median passes over the first, whose caches
/// are cold, and those that another process cut into.
Outcome<double> takeTurn(llvm::function_ref<Outcome<double>()> measure) {
  std::vector<double> times;
  const double start = threadTime() + childrenTime();
  while (times.empty() || threadTime() + childrenTime() - start < kTurnTime) {
    times.push_back(LOCKSTEP_TRY(measure()));
  }
  return std::max(medianOf(std::move(times)), kLeastTime);
}

template <typename Make> Outcome<double> timeMaking(Make make) {
  decltype(make()) made;
  const double time = timeOf([&] { made = make(); });
  LOCKSTEP_TRY(std::move(made));
  return time - timeOf([] {});
}

void doNothing(const void * /*in*/, void * /*out*/) {}

/// With `standIn` in place of each call's code, if there is one.
double timeInProcess(oracle::MachineCode &artifact, const oracle::Case &subject, size_t repeats,
                     const void *standIn) {
  std::vector<oracle::MachineCode::Invocation> invocations(subject.calls.size());
  for (size_t index = 0; index < invocations.size(); ++index) {
    artifact.prepare(subject.calls[index], invocations[index]);
  }
  oracle::Outcome outcome;
  const auto callAll = [&] {
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      for (auto &[entry, input, results] : invocations) {
        artifact.resetGlobals();
        outcome.output.clear();
        outcome.exits.clear();
        const oracle::HostRecording recording(outcome);
        oracle::callEntry(standIn != nullptr ? standIn : entry, input.bytes.data(), results.data(),
                          subject.module.pinnedRegisters());
      }
    }
  };
  return timeOf([&] { oracle::runOnLargeStack(callAll); });
}

Outcome<double> timeElsewhere(oracle::Artifact &artifact, const oracle::Case &subject,
                              size_t repeats) {
  std::vector<oracle::Call> calls;
  for (size_t repeat = 0; repeat < repeats; ++repeat) {
    calls.insert(calls.end(), subject.calls.begin(), subject.calls.end());
  }
  return timeMaking(
      [&] { return artifact.run(calls, [](size_t, const oracle::Outcome &) { return true; }); });
}

} // namespace

Stopwatch::Stopwatch(const oracle::Case &subject, oracle::Engine &engine, Announcer announce)
    : subject_(&subject), engine_(&engine), announce_(std::move(announce)),
      own_(oracle::importCase(subject)) {
  if (own_) {
    for (const oracle::Call &call : own_->calls) {
      own_->module.function(call.function).linkage = Linkage::External;
    }
  }
}

oracle::DescribedCompiler *Stopwatch::selfMeasuring() const {
  oracle::DescribedCompiler *described = describedCompilerOf(*engine_);
  return described != nullptr && described->measuresItself() && own_ ? described : nullptr;
}

Outcome<double> Stopwatch::compileOnce() {
  announce_(Phase::Compiling);
  if (oracle::DescribedCompiler *compiler = selfMeasuring()) {
    const double seconds = LOCKSTEP_TRY(compiler->measure(own_->module)).compileSeconds;
    return Microseconds(std::chrono::duration<double>(seconds)).count();
  }
  if (auto *inProcess = engine_->codeLoader(); inProcess != nullptr && own_) {
    return timeMaking(
        [&] { return inProcess->load(own_->module, oracle::resolveHostFunction, {}); });
  }
  return timeMaking([&] { return engine_->compile(*subject_, {}); });
}

Outcome<double> Stopwatch::timeCompiling() {
  return takeTurn([&] { return compileOnce(); });
}

Outcome<Stopwatch::Batch> Stopwatch::runBatch() {
  announce_(Phase::Running);
  if (auto *inProcess = artifact_->machineCode()) {
    const auto *standIn = reinterpret_cast<const void *>(doNothing);
    return Batch{.gross = timeInProcess(*inProcess, *subject_, repeats_, nullptr),
                 .overhead = timeInProcess(*inProcess, *subject_, repeats_, standIn)};
  }
  const double gross = LOCKSTEP_TRY(timeElsewhere(*artifact_, *subject_, repeats_ + 1));
  return Batch{gross, LOCKSTEP_TRY(timeElsewhere(*artifact_, *subject_, 1))};
}

Outcome<void> Stopwatch::prepareToRun() {
  announce_(Phase::Compiling);
  artifact_ = LOCKSTEP_TRY(engine_->compile(*subject_, {}));
  const bool inProcess = artifact_->machineCode() != nullptr;
  // The first batch pays for page faults, and would seem long enough too soon.
  LOCKSTEP_TRY(runBatch());
  for (; repeats_ * subject_->calls.size() < kMostCallsInBatch; repeats_ *= 2) {
    const Batch batch = LOCKSTEP_TRY(runBatch());
    if (inProcess ? batch.gross >= kBatchTime : batch.gross - batch.overhead >= kProcessBatchTime) {
      break;
    }
  }
  return {};
}

Outcome<double> Stopwatch::timeRunning() {
  if (!artifact_) {
    LOCKSTEP_TRY(prepareToRun());
  }
  return takeTurn([&] -> Outcome<double> {
    const Batch batch = LOCKSTEP_TRY(runBatch());
    return (batch.gross - batch.overhead) / static_cast<double>(repeats_);
  });
}

Outcome<uint64_t> Stopwatch::codeBytes() {
  if (oracle::DescribedCompiler *compiler = selfMeasuring()) {
    announce_(Phase::Compiling);
    return LOCKSTEP_TRY(compiler->measure(own_->module)).codeBytes;
  }
  auto *inProcess = engine_->codeLoader();
  if (inProcess == nullptr || !own_) {
    return 0;
  }
  // An engine only tells the size of an external function.
  Module exported = own_->module;
  std::vector<std::string> names;
  for (const FunctionId id : ir::functionsOf(exported)) {
    if (exported.isDefined(id)) {
      exported.function(id).linkage = Linkage::External;
      names.push_back(exported.function(id).name);
    }
  }
  announce_(Phase::Compiling);
  const auto code = LOCKSTEP_TRY(inProcess->load(exported, oracle::resolveHostFunction, {}));
  uint64_t bytes = 0;
  for (const std::string &name : names) {
    bytes += code->instructions(name).size();
  }
  return bytes;
}

} // namespace lockstep::fuzz
