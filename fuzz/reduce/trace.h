#pragma once

#include "generators/edit/walk.h"
#include "oracle/case/case.h"
#include "oracle/reference/reference.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace lockstep::fuzz {

using generators::Site;

/// What the reference saw while it ran some calls of a module.
class Trace {
public:
  /// Told of each instruction just after it ran, when the trace holds the values up to then.
  using Visitor = std::function<void(const Trace &trace, Site instruction)>;

  /// The module must outlive this.
  Trace(const Module &module, std::span<const oracle::Call> calls,
        const oracle::ReferenceLimits &limits, const Visitor &visitor = {});

  bool ran(Site instruction) const { return record(instruction).known.has_value(); }
  /// The instructions that ran, each once, in the order in which they first did.
  std::span<const Site> order() const { return order_; }
  /// The last value of any operand or result, and zero if it never had one. Nothing for a pointer
  /// that is neither null nor into a global.
  std::optional<oracle::Datum> datum(Site value) const;
  /// The function that a pointer last pointed to, or no id.
  FunctionId pointee(Site value) const;
  /// Where a terminator last went, or no block.
  Block lastTaken(Site terminator) const { return record(terminator).taken; }

private:
  struct Record {
    std::optional<oracle::Known> known;
    Block taken;
  };

  const Record &record(Site site) const { return records_[site.function.index][site.value.index]; }
  void note(Site site, const oracle::Known &known);

  const Module &module_;
  std::vector<std::vector<Record>> records_;
  std::unordered_map<uint32_t, Address> objects_;
  std::vector<Site> order_;
  /// The branch that has just run, if any.
  Site branch_;
};

} // namespace lockstep::fuzz
