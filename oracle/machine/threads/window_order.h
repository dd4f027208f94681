#pragma once

#include "oracle/machine/threads/thread_automaton.h"

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <utility>

namespace lockstep::oracle {

/// Follows a stretch of one thread, and says of each access which earlier ones must take effect
/// first. That is "preserved program order" in RISC-V's manual and "locally-ordered-before" in
/// Arm's: barriers, acquires and releases, accesses to the same bytes, and dependencies.
class WindowOrder {
public:
  /// Accesses of the stretch, as bits.
  using Set = uint64_t;
  static constexpr uint32_t kCapacity = 64;

  /// The accesses that a value comes from.
  struct Sources {
    /// It is computed from what these read.
    Set flow = 0;
    /// Those, and the ones that chose between values. They hold back only writes.
    Set pick = 0;

    Sources operator|(const Sources &other) const { return {flow | other.flow, pick | other.pick}; }
  };

  struct Demands {
    const ThreadAutomaton::Stop *stop = nullptr;
    /// All that it must follow, directly or not.
    Set before = 0;
    Sources address;
    Sources data;
    Set control = 0;
  };

  /// A compare-and-swap that succeeds has found what it expected, so it may give either value.
  enum class SwapResult : bool { Expected, Found };

  explicit WindowOrder(const OrderingRules &rules, SwapResult swapResult = SwapResult::Expected)
      : rules_(&rules), swapResult_(swapResult) {}

  /// Each access is added, or skipped if it is a store-conditional that fails, and then followed.
  const Demands &add(const ThreadAutomaton::Stop &stop);
  void skip();
  void follow(const ThreadAutomaton::Transition &transition);

  /// Whether one of `pending` must come before anything that is added from now on.
  bool holdsBackAll(Set pending) const {
    return (beforeReads_ & pending) != 0 && (beforeWrites_ & pending) != 0;
  }

  /// Whether the other `SwapResult` may demand less of some access.
  bool dependsOnSwapResult() const { return dependsOnSwapResult_; }

private:
  /// Of registers, or of bytes of the thread's own memory.
  class SourceTable {
  public:
    Sources at(uint64_t place) const;
    void set(uint64_t place, Sources sources);

  private:
    llvm::SmallVector<std::pair<uint64_t, Sources>, 8> entries_;
  };

  Set closed(Set accesses) const;
  Sources sourcesOf(const MachineInstruction::Registers &registers) const;
  void assign(const MachineInstruction::Registers &registers, Sources sources);
  void orderAfterOwnWrites(Demands &read) const;
  Set readPairedWith(size_t write) const;
  void orderAsWrite(Demands &write) const;
  void raiseBarrier(AccessPairs pairs);
  void complete(const MachineInstruction &instruction);
  void runAlone(const RunInstruction &step);

  const OrderingRules *rules_;
  SwapResult swapResult_;
  bool dependsOnSwapResult_ = false;
  llvm::SmallVector<Demands, 4> accesses_;
  Set reads_ = 0;
  Set writes_ = 0;
  Set releases_ = 0;
  Set discardedReads_ = 0;
  /// The parts of the instruction that is under way.
  Set parts_ = 0;
  Set beforeReads_ = 0;
  Set beforeWrites_ = 0;
  /// What branches so far, and addresses so far, have depended on.
  Set control_ = 0;
  Set addresses_ = 0;
  SourceTable registers_;
  SourceTable ownMemory_;
};

} // namespace lockstep::oracle
