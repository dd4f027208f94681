#pragma once

#include "oracle/engine/code_loader.h"
#include "oracle/tests/support/fault_site.h"

// Wrong lowerings of atomics that give right answers on one thread. faulty_engines.h names them.
namespace lockstep::oracle {

void compareAndSwapOnce(const Site &site);
void retryWithStaleValue(const Site &site);
void loadThenStore(const Site &site);
void updateWiderUnlocked(const Site &site);
void weakenStore(const Site &site);
void loadInHalves(const Site &site);
void hoistLoad(const Site &site);
void removeLockPrefixes(const Module &module, const LoadedCode &code);

} // namespace lockstep::oracle
