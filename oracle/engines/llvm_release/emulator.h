#pragma once

#include "oracle/engines/command/driver_process.h"
#include "oracle/engines/llvm_release/llvm_release.h"

#include <lockstep/result.h>

#include <string>
#include <vector>

namespace lockstep::oracle {

/// What runs the code of a target other than the host, as it is on this machine.
class Emulator {
public:
  /// Probes it for the release's features, of which it must have all, and for its faults.
  static Result<Emulator> create(const LlvmRelease &release, const Toolchain &toolchain);

  /// "qemu-arm 7.2.22".
  const std::string &name() const { return name_; }
  /// Those that the probes found.
  const std::vector<const EmulatorFault *> &faults() const { return faults_; }
  /// A sentence.
  std::string describe(const EmulatorFault &fault) const;

  /// One, or one for each of a few lengths if the code may have scalable vectors. It is an error
  /// if the emulator lacks a feature that one of the case's functions names.
  static Result<std::vector<Launch>> launchesFor(const Case &subject, const LlvmRelease &release,
                                                 const Toolchain &toolchain);

private:
  std::string name_;
  std::vector<const EmulatorFault *> faults_;
};

} // namespace lockstep::oracle
