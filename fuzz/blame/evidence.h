#pragma once

#include "fuzz/blame/witness.h"
#include "fuzz/store/cause.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

// What LLVM's own code shows of a witness.
namespace lockstep::fuzz {

struct Evidence {
  Cause cause;
  /// The likeliest first.
  std::vector<Suspect> suspects;
  /// Whether they are the frames of a crash.
  bool isStack = false;
};

/// Traces witnesses, each only once. Safe to share between threads.
class EvidenceRoom {
public:
  /// Nothing if the tools cannot be traced, or show nothing.
  std::optional<Evidence> evidenceFor(const Witness &witness, const Lab &lab);

private:
  std::mutex mutex_;
  /// By engine and text.
  std::map<std::string, Evidence> evidence_;
};

/// Whether two failures have one cause. Each must reach what is peculiar to the other.
bool isSameCause(const Cause &one, const Cause &other);

/// A hint, for one run of each tool: whether the engine reaches what is peculiar to the cause when
/// it compiles the case. False for an engine of another build.
bool reachesCause(const oracle::Case &subject, const std::string &engine, const Cause &cause,
                  const Lab &lab);

} // namespace lockstep::fuzz
