#pragma once

#include "oracle/case/case.h"
#include "oracle/reference/fault.h"
#include "oracle/reference/program.h"
#include "oracle/reference/reference.h"
#include "oracle/reference/thread.h"
#include "oracle/reference/world.h"

#include <cstdint>
#include <expected>
#include <limits>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// Runs threads in a world. Between calls it keeps nothing of either, so threads can be interleaved
/// at will, and both can be copied to explore another schedule.
class Executor {
public:
  static constexpr uint64_t kToTheEnd = std::numeric_limits<uint64_t>::max();

  /// The module's globals must fit the limits: see `Memory::fits`.
  Executor(const Module &module, const ReferenceLimits &limits);

  World &world() { return world_; }
  const World &world() const { return world_; }
  /// May be null.
  void setObserver(const Observer *observer) { observer_ = observer; }

  /// Makes `thread` stand before the first instruction of a call.
  std::expected<void, Rejection> start(Thread &thread, const Call &call);
  /// Runs `count` instructions, or fewer if the thread ends. A host function is one instruction.
  std::expected<void, Rejection> run(Thread &thread, uint64_t count = kToTheEnd);
  /// Adds what a thread that has ended returned.
  std::expected<void, Rejection> appendResults(Pattern &pattern, const Thread &thread);

private:
  static constexpr uint64_t kVaListAlignment = 8;

  const Lane *at(Place place) const {
    return ((place & kConstantPlace) != 0 ? constants_ : registers_) + (place & ~kConstantPlace);
  }
  const Lane &operand(size_t index) const { return *at(current_->operands[index]); }
  const Lane *lanesOf(Value value) const { return at(routine_->places[value.index]); }
  Lane *result() const { return registers_ + current_->result; }
  const ir::Body &body() const { return *routine_->body; }
  const Details &details() const { return body().details(current_->value); }
  Frame &frame() const { return thread_->frames.back(); }
  Memory &memory() { return world_.memory; }

  // executor.cpp: the loop, computations and branches.
  void switchToTopFrame();
  Checked<> runFor(uint64_t count);
  Checked<> step();
  Checked<> stepGeneral();
  Checked<> computeInGeneral();
  void refineOverlapCheck();
  void addToPointer();
  Checked<> load();
  Checked<> store();
  Lane compareScalars(Type type, Predicate predicate, const Lane &a, const Lane &b) const;
  void follow(uint32_t edgeIndex);
  Checked<> takeSwitch();
  Checked<> takeIndirectBranch();
  void observe(Value value);
  void observeResults();

  // executor_report.cpp
  Rejection explain(const Fault &fault) const;

  // executor_memory.cpp
  Checked<> stepMemory();
  Checked<Lane> allocateOnStack(uint64_t size, uint64_t alignment);
  Checked<> chargeStack(uint64_t size);
  Checked<> releaseStackFrom(size_t position);
  Checked<> allocateDynamically();
  Checked<> saveStack();
  Checked<> restoreStack();
  Checked<> markLifetime();
  Checked<> storeTruncated();
  Checked<> changeBytes();
  Checked<> accessAtomically();
  Checked<> bind();
  void endLoans();

  // executor_calls.cpp
  Checked<const Routine *> calleeAt(const Lane &pointer);
  void gather(std::span<const Value> values);
  Checked<> call();
  Checked<> takeExit();
  Checked<> invoke(const Routine &callee, TailKind tail);
  Checked<> passObjects(const Signature &signature);
  Checked<> enter(const Routine &callee, TailKind tail);
  Checked<> allocateSlots();
  Checked<> leave();
  void hideFrame(bool hidden);
  Checked<> returnFromFunction();
  Checked<bool> resume();
  void makeGuardResults();

  // executor_varargs.cpp
  Checked<> passVariadics(const Signature &signature, Frame &callee);
  Checked<> writeVaList(const Frame &owner, VaPosition position);
  Checked<> startVaList();
  Checked<> takeVariadic();

  const Module &module_;
  ReferenceLimits limits_;
  World world_;
  std::vector<Routine> routines_;
  const Observer *observer_ = nullptr;

  // The thread that runs, and its top frame.
  Thread *thread_ = nullptr;
  const Routine *routine_ = nullptr;
  const Lane *constants_ = nullptr;
  Lane *registers_ = nullptr;
  const Instruction *current_ = nullptr;
  const Instruction *next_ = nullptr;

  // These live within one instruction, and are members so that their storage is reused.
  /// Arguments, results or the sources of phis, on their way.
  std::vector<Lane> passed_;
  std::vector<Type> extraTypes_;
  /// Stack objects made for a frame that is about to be entered.
  std::vector<uint32_t> calleeObjects_;
  std::vector<Cell> resultCells_;
  Known observed_;
};

} // namespace lockstep::oracle
