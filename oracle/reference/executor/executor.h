#pragma once

#include "oracle/case/case.h"
#include "oracle/reference/executor/thread.h"
#include "oracle/reference/memory/world.h"
#include "oracle/reference/program/program.h"
#include "oracle/reference/values/choices.h"
#include "oracle/reference/values/fault.h"
#include "oracle/reference/values/rejection.h"

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// Whether the program's symbols are within the limits, without which it cannot be executed.
bool fitsWithin(const Program &program, uint64_t globalBytes);

/// Runs threads in a world. Between calls it keeps nothing of either, so threads can be interleaved
/// at will, and both can be copied to explore another schedule.
class Executor {
public:
  /// Gets each `Show`, with the first lane of its operand.
  using Viewer = std::function<void(const Routine &, const Instruction &, const Lane *)>;

  Executor(std::unique_ptr<Program> program, const ReferenceLimits &limits);

  const Program &program() const { return *program_; }
  World &world() { return world_; }
  const World &world() const { return world_; }
  Chooser &chooser() { return chooser_; }
  uint64_t stepLimit() const { return limits_.steps; }
  void setStepLimit(uint64_t steps) { limits_.steps = steps; }
  /// What counts towards that limit.
  uint64_t cost() const { return world_.steps + world_.memory.work(); }
  bool isOutOfSteps() const { return cost() > limits_.steps; }
  /// A program that was decoded to show its values needs one.
  void setViewer(Viewer viewer) { viewer_ = std::move(viewer); }

  /// Runs one call from the initial state, and gives all that is compared of it.
  std::expected<Expectation, Rejection> runAlone(const Call &call);
  /// Of the last such call: its result, and which part of that has no bit to compare.
  std::span<const Lane> results() const { return alone_.results; }
  std::optional<Rejection> findUncomparedResult() { return findUncomparedResult(alone_); }

  /// Makes `thread` stand before the first instruction of a call.
  std::expected<void, Rejection> start(Thread &thread, const Call &call);
  /// Runs `count` instructions, or fewer if the thread ends. A host function is one instruction.
  std::expected<void, Rejection> run(Thread &thread, uint64_t count);
  /// These two are for a thread that has ended.
  void appendResults(Pattern &pattern, const Thread &thread) const;
  std::optional<Rejection> findUncomparedResult(const Thread &thread);

  /// What a function pointer leads to.
  Checked<const Routine *> calleeAt(const Lane &address);

private:
  const Lane *at(Place place) const {
    return ((place & kConstantPlace) != 0 ? constants_ : registers_) + (place & ~kConstantPlace);
  }
  const Lane &operand(size_t index) const { return *at(current_->operands[index]); }
  Lane *result() const { return registers_ + current_->result; }
  const Computation &computation() const { return current_->computation; }
  std::span<const Operand> list() const { return routine_->listOf(*current_); }
  std::string_view text() const { return routine_->texts[current_->first]; }
  Frame &frame() const { return thread_->frames.back(); }
  Memory &memory() { return world_.memory; }
  bool chooses() const { return world_.memory.choices() == Choices::Made; }

  // loop.cpp: the loop, and the paths for exact values.
  void attach(Thread &thread);
  void switchToTopFrame();
  Checked<> runFor(uint64_t count);
  bool stepQuickly();
  template <typename Word> bool computeWords();
  template <typename Word> bool computeOverflows();
  bool moveQuickly();
  bool selectQuickly();
  bool addToPointerQuickly();
  bool loadQuickly();
  bool storeQuickly();
  void follow(uint32_t edgeIndex);

  // steps.cpp: computations and branches in general.
  Checked<> step();
  Checked<> stepGeneral();
  /// A lane that must be a number.
  Checked<uint64_t> numberOf(std::string_view subject, const Lane &lane) const;
  Checked<> computeInGeneral();
  void numberFrozenLanes();
  void addToPointer();
  Lane compareScalars(ValueType type, Predicate predicate, const Lane &a, const Lane &b);
  Checked<> takeSwitch();
  Checked<> takeIndirectBranch();
  Lane &pinnedRegister();

  // endless.cpp
  Checked<> runToTheEnd();
  Checked<> lookForCycle(uint64_t count);
  Fault explainCycle(size_t depth, bool progresses, bool loopPromises) const;

  // promises.cpp
  Checked<> stepPromise();
  Checked<> checkValue();
  Checked<> checkElement(const ValuePromise &promise, ValueType type, std::span<Lane> limbs);
  Checked<> assumeReturned();
  Checked<> beginWatch();
  Checked<> endWatch();

  // report.cpp
  Rejection explain(const Fault &fault) const;

  // memory_steps.cpp
  Checked<> stepMemory();
  Checked<> load();
  Checked<> store();
  Checked<Lane> allocateOnStack(uint64_t size, uint64_t alignment);
  Checked<> chargeStack(uint64_t size);
  Checked<> releaseStackFrom(size_t position);
  Checked<> allocateDynamically();
  Checked<> saveStack();
  Checked<> restoreStack();
  Checked<> markLifetime();
  Checked<> storeTruncated();
  Checked<> changeBytes();
  Checked<> fillWithPattern();
  Checked<> accessAtomically();
  Checked<> bind();
  void endLoans();

  // calls.cpp
  Checked<> passArguments(const Call &call);
  void gather(std::span<const Operand> values);
  Checked<> call();
  Checked<> takeExit();
  Checked<> invoke(const Routine &callee, TailKind tail);
  Checked<> invokeHost(const HostFunction &host, TailKind tail);
  Checked<> passObjects(const Routine &callee);
  Checked<> enter(const Routine &callee, TailKind tail);
  Checked<> allocateSlots();
  Checked<> leave();
  void hideFrame(bool hidden);
  Checked<> returnFromFunction();
  Checked<bool> resume();
  void makeGuardResults();

  // varargs.cpp
  Checked<> passVariadics(const Routine &routine, Frame &callee);
  Checked<> writeVaList(const Frame &owner, VaPosition position);
  uint32_t vaListSize() const;
  uint32_t vaListAlignment() const;
  Checked<> startVaList();
  Checked<> takeVariadic();

  std::unique_ptr<Program> program_;
  ReferenceLimits limits_;
  World world_;
  Chooser chooser_;
  Viewer viewer_;
  Thread alone_;
  /// Counts the turns of loops that have `mustprogress`.
  uint64_t promisedTurns_ = 0;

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
  /// Of the arguments after the parameters.
  std::vector<ValueType> extraTypes_;
  /// Stack objects made for a frame that is about to be entered.
  std::vector<uint32_t> calleeObjects_;
};

} // namespace lockstep::oracle
