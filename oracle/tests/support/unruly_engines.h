#pragma once

#include "oracle/engines/registry.h"

// `unruly:MISDEED` misbehaves as a process, where a faulty engine would miscompile. It does so when
// asked to compile a module that holds `mul`, or any with the option `always`, and is otherwise the
// engine of `base=[SPEC]`, native:O0 by default.
//
//   abort        writes a line to standard output and one to standard error, then aborts
//   exit         exits with status 3
//   block        sleeps for good
//   flood        writes to standard error for good
//   hog          takes memory for good
//   slow         sleeps for 20 ms, then compiles
//   child=FILE   starts a process that leaves its group and spins, writes its id to FILE, and waits
//   once=FILE    aborts, unless FILE exists, which it then does
//   worn=N       aborts when the process has compiled N modules before
//   quit=N       refuses when it has
//   script=N     does nothing, but gives findings a repro.sh that exits with N
namespace lockstep::oracle {

/// The kinds of `faultyRegistry`, and `unruly`.
EngineRegistry unrulyRegistry();

} // namespace lockstep::oracle
