#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engines/command/driver_process.h"
#include "oracle/formats/harness/driven_module.h"

#include <functional>
#include <memory>
#include <set>
#include <vector>

namespace lockstep::oracle {

/// Makes one case of a compiled program ready for its threads to be stepped.
using RaceLoader =
    std::function<Result<std::unique_ptr<RaceCode>>(const Case &, const Placement &)>;

/// One for each way to run a compiled program. The cases of a bundle share them.
using Drivers = std::vector<std::shared_ptr<DriverProcess>>;

/// One case of that program. `moved` is as a `Venue` has it, and `loader` may be empty.
std::unique_ptr<Artifact> makeCommandArtifact(Drivers drivers, const Case &subject,
                                              std::shared_ptr<const Case> moved,
                                              Placement placement, std::set<FunctionId> fellBack,
                                              RaceLoader loader);

} // namespace lockstep::oracle
