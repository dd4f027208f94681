#include "oracle/machine/threads/recorded_run.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace lockstep::oracle {

RecordedRun recordRun(RaceMachine &machine, std::span<const RaceMachine::Move> moves) {
  RaceMachine::State state = machine.first();
  RecordedRun run{.initialMemory = state.memory};
  for (uint32_t thread = 0; thread < machine.threadCount(); ++thread) {
    run.threads.push_back({&machine.thread(thread).automaton().start()});
  }
  for (const RaceMachine::Move move : moves) {
    const uint32_t thread = machine.threadOf(move);
    const ReorderingThread &own = machine.thread(thread);
    std::vector<RecordedRun::Access> &accesses = run.threads[thread].accesses;
    const size_t known = own.core(state.members[thread].core).window.size();
    const size_t first = accesses.size() - known;
    RaceMachine::Moved moved = *machine.apply(state, move);
    for (const ReorderingThread::Entry &entry : llvm::drop_begin(moved.choice->window, known)) {
      accesses.push_back({&own.automaton().stop(entry.stop), entry.taken});
    }
    RecordedRun::Access &access = accesses[first + moved.choice->target];
    access.taken = moved.taken;
    if (!moved.taken->failed) {
      access.turn = ++run.turns;
    }
    state = std::move(moved.state);
  }
  run.finalMemory = std::move(state.memory);
  return run;
}

} // namespace lockstep::oracle
