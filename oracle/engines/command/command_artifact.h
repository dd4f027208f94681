#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/command/driver_process.h"
#include "oracle/formats/harness/driven_module.h"

#include <memory>
#include <vector>

namespace lockstep::oracle {

/// One for each way to run a compiled program. The cases of a bundle share them.
using Drivers = std::vector<std::shared_ptr<DriverProcess>>;

/// One case of that program. `moved` is as a `Venue` has it.
std::unique_ptr<Artifact> makeCommandArtifact(Drivers drivers, const Case &subject,
                                              std::shared_ptr<const Case> moved,
                                              Placement placement, bool fellBack);

} // namespace lockstep::oracle
