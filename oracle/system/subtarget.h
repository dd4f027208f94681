#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::oracle {

struct Subtarget {
  /// With all that the CPU and the named features imply, and without signs.
  std::set<std::string> features;
  /// False if the linked LLVM has no such CPU or feature for the triple.
  bool isKnown = true;
};

/// Each feature has its sign. One that the linked LLVM does not know stands for itself alone.
Subtarget subtargetOf(std::string_view triple, std::string_view cpu,
                      std::span<const std::string> features);

} // namespace lockstep::oracle
