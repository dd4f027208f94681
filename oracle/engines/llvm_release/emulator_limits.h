#pragma once

#include "oracle/case/target.h"
#include "oracle/engine/engine.h"

#include <memory>

namespace lockstep::oracle {

/// The emulator need not have the CPU or the features that a module's functions ask for. For such a
/// module, an illegal instruction makes the case unsupported. Any other artifact comes back as it
/// is.
std::unique_ptr<Artifact> excuseEmulator(std::unique_ptr<Artifact> artifact, const Case &subject,
                                         const Target &target);

} // namespace lockstep::oracle
