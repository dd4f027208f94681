#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/command/driver_process.h"
#include "oracle/formats/harness/driven_module.h"

#include <memory>

namespace lockstep::oracle {

/// One case of a compiled program, which the other cases of its bundle share.
std::unique_ptr<Artifact> makeCommandArtifact(std::shared_ptr<DriverProcess> driver,
                                              const Case &subject, Placement placement,
                                              bool fellBack);

} // namespace lockstep::oracle
