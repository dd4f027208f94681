#pragma once

#include "fuzz/campaign/run_state.h"
#include "oracle/worker/prober.h"

#include <string>

namespace lockstep::fuzz {

/// A job's worker, with its time added to the run's statistics. If the machine fails it, the run
/// ends.
class JobProber final : public oracle::Prober {
public:
  JobProber(RunState &run, oracle::Prober &worker) : run_(run), worker_(worker) {}

  oracle::Probe probe(const oracle::Case &subject, const std::string &engine,
                      const oracle::ProbeOptions &options) override {
    oracle::Probe result = worker_.probe(subject, engine, options);
    run_.statistics.addProbe(engine, result.cpuSeconds);
    if (result.machineFailed) {
      run_.require(fail(result.reason));
    }
    return result;
  }

private:
  RunState &run_;
  oracle::Prober &worker_;
};

} // namespace lockstep::fuzz
