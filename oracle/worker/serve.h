#pragma once

#include "oracle/system/channel.h"
#include "oracle/worker/logbook.h"
#include "oracle/worker/worker_setup.h"

namespace lockstep::oracle {

/// The life of a worker process: answers requests until the channel closes.
/// It is `Idle` after a reply only if no engine has yet run in this process.
void serveRequests(const WorkerSetup &setup, Logbook &logbook, const Channel &channel);

} // namespace lockstep::oracle
