#include "oracle/machine/threads/window_order.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace lockstep::oracle {
namespace {

using InstructionKind = MachineInstruction::Kind;

WindowOrder::Set only(size_t index) { return WindowOrder::Set{1} << index; }

} // namespace

WindowOrder::Sources WindowOrder::SourceTable::at(uint64_t place) const {
  const auto *found =
      llvm::find_if(entries_, [&](const auto &each) { return each.first == place; });
  return found != entries_.end() ? found->second : Sources{};
}

void WindowOrder::SourceTable::set(uint64_t place, Sources sources) {
  llvm::erase_if(entries_, [&](const auto &each) { return each.first == place; });
  if (sources.pick != 0) {
    entries_.emplace_back(place, sources);
  }
}

WindowOrder::Set WindowOrder::closed(Set accesses) const {
  Set all = accesses;
  for (Set rest = accesses; rest != 0; rest &= rest - 1) {
    all |= accesses_[std::countr_zero(rest)].before;
  }
  return all;
}

WindowOrder::Sources WindowOrder::sourcesOf(const MachineInstruction::Registers &registers) const {
  Sources sources;
  for (const uint32_t number : registers) {
    sources = sources | registers_.at(number);
  }
  return sources;
}

void WindowOrder::assign(const MachineInstruction::Registers &registers, Sources sources) {
  for (const uint32_t number : registers) {
    registers_.set(number, sources);
  }
}

const WindowOrder::Demands &WindowOrder::add(const ThreadAutomaton::Stop &stop) {
  const MachineInstruction &instruction = *stop.instruction;
  const Set self = only(accesses_.size());
  Demands demands{
      .stop = &stop, .address = sourcesOf(instruction.addressInputs), .control = control_};
  demands.before = demands.address.flow | (stop.releases ? reads_ | writes_ : 0) |
                   (stop.acquire == Acquire::Strong ? releases_ : 0);
  if (stop.reads) {
    demands.before |= beforeReads_;
    orderAfterOwnWrites(demands);
  }
  if (stop.writes) {
    orderAsWrite(demands);
  }
  demands.before = closed(demands.before);

  reads_ |= stop.reads ? self : 0;
  writes_ |= stop.writes ? self : 0;
  releases_ |= stop.releases ? self : 0;
  discardedReads_ |= stop.reads && instruction.discardsRead ? self : 0;
  parts_ |= self;
  addresses_ |= demands.address.pick;
  if (stop.acquire != Acquire::None) {
    beforeReads_ |= self;
    beforeWrites_ |= self;
  }
  raiseBarrier(rules_->kept);
  return accesses_.emplace_back(demands);
}

void WindowOrder::skip() { accesses_.emplace_back(); }

/// A read may take its bytes from a write of its own thread that has yet to take effect, but only
/// once that write's address and value are known.
void WindowOrder::orderAfterOwnWrites(Demands &read) const {
  Positions unwritten = read.stop->positions;
  for (size_t index = accesses_.size(); index-- != 0 && !unwritten.empty();) {
    const Demands &write = accesses_[index];
    const auto isWritten = [&](uint32_t position) {
      return llvm::is_contained(write.stop->positions, position);
    };
    if ((writes_ & only(index)) == 0 || llvm::none_of(unwritten, isWritten)) {
      continue;
    }
    llvm::erase_if(unwritten, isWritten);
    read.before |= write.address.flow | write.data.flow;
    read.data = read.data | write.data;
    if (!write.stop->needsReservation && !write.stop->reads) {
      continue;
    }
    if (!rules_->forwardsAtomicWrites) {
      read.before |= only(index);
    } else if (read.stop->acquire != Acquire::None) {
      read.before |= readPairedWith(index);
    }
  }
}

/// Empty if it came before the stretch.
WindowOrder::Set WindowOrder::readPairedWith(size_t write) const {
  for (size_t index = write; index-- != 0;) {
    if ((reads_ & only(index)) != 0 && accesses_[index].stop->overlaps(*accesses_[write].stop)) {
      return only(index);
    }
  }
  return 0;
}

void WindowOrder::orderAsWrite(Demands &write) const {
  const MachineInstruction &instruction = *write.stop->instruction;
  const Set ownReads = parts_ & reads_;
  write.data = write.data | sourcesOf(instruction.inputs);
  write.data.pick |= sourcesOf(instruction.conditions).pick;
  if (instruction.kind == InstructionKind::CompareAndSwap) {
    write.data.pick |= ownReads;
  } else if (instruction.kind != InstructionKind::Swap) {
    write.data = write.data | Sources{ownReads, ownReads};
  }
  write.before |= beforeWrites_ | control_ | addresses_ | write.address.pick | write.data.pick;
  for (const auto [index, earlier] : llvm::enumerate(accesses_)) {
    write.before |=
        earlier.stop != nullptr && earlier.stop->overlaps(*write.stop) ? only(index) : 0;
  }
  // Whatever picked a value for an access before it comes before it too.
  for (Set rest = closed(write.before); rest != 0; rest &= rest - 1) {
    write.before |= accesses_[std::countr_zero(rest)].data.pick;
  }
}

void WindowOrder::raiseBarrier(AccessPairs pairs) {
  const Set reads = pairs == kAllPairs ? reads_ : reads_ & ~discardedReads_;
  const auto where = [&](AccessPairs pair, Set accesses) {
    return (pairs & pair) != 0 ? accesses : 0;
  };
  beforeReads_ |= where(kReadThenRead, reads) | where(kWriteThenRead, writes_);
  beforeWrites_ |= where(kReadThenWrite, reads) | where(kWriteThenWrite, writes_);
}

void WindowOrder::follow(const ThreadAutomaton::Transition &transition) {
  if (transition.instructions.empty()) {
    return;
  }
  complete(*transition.instructions.front().instruction);
  for (const RunInstruction &step : llvm::drop_begin(transition.instructions)) {
    runAlone(step);
  }
}

void WindowOrder::complete(const MachineInstruction &instruction) {
  const Set parts = std::exchange(parts_, 0);
  const bool givesStatus =
      instruction.kind == InstructionKind::StoreConditional && rules_->statusCarriesDependency;
  const Set given = givesStatus ? parts : parts & reads_;
  Sources result{given, given};
  for (Set rest = parts & reads_; rest != 0; rest &= rest - 1) {
    result.pick |= accesses_[std::countr_zero(rest)].data.pick;
  }
  if (instruction.kind == InstructionKind::CompareAndSwap && (parts & writes_) != 0 &&
      swapResult_ == SwapResult::Expected) {
    const Sources expected = sourcesOf(instruction.conditions);
    result = {expected.flow, result.pick | expected.pick};
    dependsOnSwapResult_ = dependsOnSwapResult_ || expected.pick != 0;
  }
  assign(instruction.addressOutputs, sourcesOf(instruction.addressInputs));
  assign(instruction.outputs, result);
}

void WindowOrder::runAlone(const RunInstruction &step) {
  const MachineInstruction &instruction = *step.instruction;
  const Sources address = sourcesOf(instruction.addressInputs);
  Sources result = address | sourcesOf(instruction.inputs);
  result.pick |= sourcesOf(instruction.conditions).pick;
  for (uint64_t byte = step.address; byte != step.address + step.size; ++byte) {
    if (step.stores) {
      ownMemory_.set(byte, result);
    } else {
      result = result | ownMemory_.at(byte);
    }
  }
  addresses_ |= step.size != 0 ? address.pick : 0;
  if (instruction.kind == InstructionKind::Branch) {
    control_ |= result.pick;
  } else if (instruction.kind == InstructionKind::Refetch) {
    beforeReads_ |= control_ | addresses_;
  }
  raiseBarrier(instruction.barrier);
  assign(instruction.addressOutputs, address);
  const bool givesNothing = instruction.kind == InstructionKind::Branch ||
                            instruction.kind == InstructionKind::StoreConditional;
  assign(instruction.outputs, givesNothing ? Sources{} : result);
}

} // namespace lockstep::oracle
