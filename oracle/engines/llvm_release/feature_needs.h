#pragma once

#include "oracle/case/target.h"
#include "oracle/system/process.h"

#include <set>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// What a set of LLVM's features asks of a target's emulator and runtime.
class FeatureNeeds {
public:
  struct Need {
    std::string feature;
    const TargetFeature *row = nullptr;
  };

  FeatureNeeds(const Target &target, const std::set<std::string> &features);

  const std::vector<Need> &all() const { return needs_; }
  bool isScalable() const;
  /// Adds the target's own too.
  void addRuntimeFlags(Command &command) const;
  /// The command that runs `{work}/program`. A `vscale` of 0 leaves the length to the emulator.
  Command runCommand(uint32_t vscale = 0) const;

private:
  const Target *target_;
  std::vector<Need> needs_;
};

/// Of words that are apart by spaces.
void addWords(Command &command, std::string_view words);

} // namespace lockstep::oracle
