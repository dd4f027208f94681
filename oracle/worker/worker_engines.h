#pragma once

#include "oracle/worker/logbook.h"
#include "oracle/worker/worker_setup.h"

#include <map>
#include <memory>
#include <span>
#include <string>

namespace lockstep::oracle {

/// The engines of one worker process, each made when it is first needed.
class WorkerEngines {
public:
  WorkerEngines(const WorkerSetup &setup, Logbook &logbook) : setup_(setup), logbook_(logbook) {}

  Result<Engine *> engineFor(const std::string &spec);
  /// Keeps the logbook up to date, which calls the engines by `numbers`.
  Verdict check(const Case &subject, const Answers &answers, std::span<Engine *const> engines,
                std::span<const uint32_t> numbers, const CompileRequest &request = {});
  /// With all of these, numbered in order.
  Result<Verdict> checkWith(std::span<const std::string> specs, const Case &subject,
                            const Answers &answers);
  /// Whether every compiler and all compiled code have run in other processes.
  bool isAsNew() const { return isAsNew_; }

private:
  const WorkerSetup &setup_;
  Logbook &logbook_;
  std::map<std::string, std::unique_ptr<Engine>> engines_;
  bool isAsNew_ = true;
};

} // namespace lockstep::oracle
