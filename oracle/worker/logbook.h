#pragma once

#include "oracle/system/descriptor.h"

#include <lockstep/result.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// `Preparing` covers making the case, the reference, and making engines.
enum class Activity : uint8_t { Idle, Preparing, Compiling, Running, Script };

/// What a worker is doing.
struct Progress {
  Activity activity = Activity::Idle;
  uint32_t engine = 0;
  uint32_t call = 0;
  uint32_t instructions = 0;
  /// What the optimiser has made of them, once it is done.
  uint32_t optimizedInstructions = 0;
  /// That the reference took over all the calls.
  uint64_t steps = 0;
};

/// What a worker leaves for its parent, in memory that they share. Writing costs no system call,
/// and what is written survives the worker.
class Logbook {
public:
  static Result<Logbook> create();

  void publish(const Progress &progress);
  /// Changes with each `publish`.
  uint64_t sequence() const;
  /// May be torn while `sequence` is changing.
  Progress progress() const;

  /// Adds all of the record, or returns false and adds none of it.
  bool append(std::string_view record);
  /// For the parent, once the worker is waiting or dead.
  std::string_view records() const;
  void reset();

  /// The file that is the worker's standard output and error.
  int outputDescriptor() const { return output_.number(); }
  /// The start of what was written there.
  std::string output() const;
  void truncateOutput(size_t size);

private:
  struct Pages;
  struct Unmap {
    void operator()(Pages *pages) const;
  };

  std::unique_ptr<Pages, Unmap> pages_;
  Descriptor output_;
};

/// Enough for any diagnostic, and a bound on a compiler that floods its output.
inline constexpr size_t kMaxWorkerOutput = 2048;

} // namespace lockstep::oracle
