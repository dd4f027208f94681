#pragma once

#include "oracle/machine/coverage/shared_file.h"
#include "oracle/system/channel.h"
#include "oracle/worker/logbook.h"
#include "oracle/worker/worker_setup.h"

namespace lockstep::oracle {

/// The life of a worker process: answers requests until the channel closes.
/// It is `Idle` after a reply only if no engine has yet run in this process. `hitLog` is for
/// a setup with guidance.
void serveRequests(const WorkerSetup &setup, Logbook &logbook, const SharedFile &hitLog,
                   const Channel &channel);

} // namespace lockstep::oracle
