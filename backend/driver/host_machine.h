#pragma once

#include "backend/x64/machine/machine.h"

namespace lockstep::driver {

/// The one place outside its own folder that names the target.
using HostMachine = x64::X64Machine;

} // namespace lockstep::driver
