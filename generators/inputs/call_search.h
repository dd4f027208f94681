#pragma once

#include "generators/inputs/llvm_solver.h"
#include "generators/inputs/row_drawer.h"
#include "oracle/reference/reference.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace lockstep::generators {

/// The defined calls that were found for one function, and what kept others from being so.
struct FoundCalls {
  std::vector<oracle::Call> calls;
  /// One for each call.
  std::vector<oracle::Expectation> expectations;
  uint64_t steps = 0;
  /// Whether every input was tried, and the reference gave each an outcome or found it undefined.
  bool isExhaustive = false;
  /// The instructions that the calls reach.
  size_t reached = 0;
  /// Whether some instruction was reached only by calls that then left a global, or ran too long.
  bool needsMemory = false;
  bool needsSteps = false;
  /// The most telling of the rejections.
  std::optional<oracle::Rejection> rejection;
};

/// Runs rows on the reference. One that does something new is the start of further ones.
class CallSearch {
public:
  CallSearch(const oracle::Case &subject, FunctionId function, oracle::Reference &reference,
             RowDrawer &drawer, Random &random);

  FoundCalls tryAll(uint64_t count, uint64_t mostSteps) &&;
  FoundCalls trySome(uint32_t wanted, uint64_t mostSteps) &&;

private:
  /// What has been seen of one instruction.
  struct Sightings {
    /// A bit for each kind of result.
    uint8_t results = 0;
    bool inDefinedCall = false;
    bool inCrampedCall = false;
    bool inSlowCall = false;
    /// The number of the last run that reached it.
    uint64_t run = 0;
  };

  struct Start {
    Row row;
    LlvmTrace trace;
    bool wasCutShort = false;
  };

  Row nextRow(uint32_t attempt, uint32_t wanted);
  void run(const Row &row, bool isTraced);
  void see(const llvm::Value &value, std::span<const oracle::Lane> lanes, LlvmTrace *trace);
  void noteRejection(oracle::Rejection rejection);
  FoundCalls finish();

  const oracle::Case &subject_;
  FunctionId id_;
  const llvm::Function &function_;
  oracle::Reference &reference_;
  RowDrawer &drawer_;
  Random &random_;
  LlvmSolver solver_;

  FoundCalls found_;
  std::vector<Start> starts_;
  llvm::DenseMap<const llvm::Value *, Sightings> sightings_;
  uint64_t runs_ = 0;
  uint64_t stepsSpent_ = 0;
  bool leftSomeOpen_ = false;
  // Of the last run.
  std::vector<const llvm::Value *> reached_;
  bool wasNew_ = false;
  bool wentTooFar_ = false;
};

} // namespace lockstep::generators
