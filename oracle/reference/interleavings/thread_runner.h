#pragma once

#include "oracle/reference/executor/executor.h"
#include "oracle/reference/interleavings/sharing.h"

#include <cstdint>
#include <expected>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace lockstep::oracle {

template <typename T = void> using Accepted = std::expected<T, Rejection>;

inline std::unexpected<Rejection> rejectRace(Rejection::Kind kind, std::string message) {
  return std::unexpected(Rejection{kind, std::move(message)});
}

inline const Instruction &nextOf(const Thread &thread) { return *thread.frames.back().next; }

/// Runs the threads of a race in the reference, each in the world that it is given.
class ThreadRunner {
public:
  ThreadRunner(std::unique_ptr<Program> program, const ReferenceLimits &limits)
      : executor_(std::move(program), limits) {}

  World firstWorld();
  Accepted<Thread> start(World &world, const Call &call);
  Accepted<> run(World &world, Thread &thread, uint64_t count);
  /// Runs a weak `cmpxchg` so that it fails, whatever it finds.
  Accepted<> failSpuriously(World &world, Thread &thread, const Location &location);
  /// Whether the `cmpxchg` that the thread has just run succeeded.
  static bool hasExchanged(const Thread &thread, const Instruction &exchange);

  /// Nothing if no other thread can tell when the next instruction runs.
  Accepted<std::optional<GlobalAccess>> nextAccess(const Memory &memory, const Thread &thread);
  /// Of a location that `nextAccess` has given. They count as written.
  std::span<Cell> cellsAt(World &world, const Location &location) const;

  /// Of a thread that has ended.
  Accepted<> appendResults(Pattern &results, const World &world, const Thread &thread);
  /// Its registers and its stack.
  static void appendKeyOf(std::string &key, const World &world, const Thread &thread);

  std::unexpected<Rejection> rejectNext(const Thread &thread, std::string message) const;
  std::string describeDataRace(const Location &location) const;

private:
  bool staysWithinThread(const Thread &thread);

  Executor executor_;
  /// By global.
  std::map<uint32_t, uint32_t> objects_;
};

} // namespace lockstep::oracle
