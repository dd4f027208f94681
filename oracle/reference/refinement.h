#pragma once

#include "oracle/case/compare.h"
#include "oracle/reference/reference.h"

#include <cstdint>
#include <memory>
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Whether a target module may stand for a case's, one call at a time. The source gives every
/// outcome that is right. The target is run with its choices made, in a few different ways, so that
/// what it does is something that it really may do.
///
/// The target's symbols are found through its address table if it has one, and else by name. Both
/// modules must outlive this.
class Refinement {
public:
  struct Ruling {
    enum class Kind : uint8_t {
      Right,
      Wrong,
      Unsupported, ///< the reference cannot run the target
      Rejected     ///< the source has no right result, so anything is right
    };
    Kind kind = Kind::Right;
    Difference difference;
    /// For the last two kinds.
    Rejection rejection;
  };

  Refinement(const Case &source, const llvm::Module &target, const ReferenceLimits &limits = {});
  Refinement(const Case &source, const Module &target, const ReferenceLimits &limits = {});
  Refinement(const Refinement &) = delete;
  Refinement(Refinement &&) = delete;
  Refinement &operator=(const Refinement &) = delete;
  Refinement &operator=(Refinement &&) = delete;
  ~Refinement();

  /// `expected` is the reference's answer for the source.
  Ruling judge(const Call &call, const Expectation &expected);
  /// Runs the source too. The target's observer sees the run that decides.
  Ruling judge(const Call &call, const LlvmObserver &ofSource = {},
               const LlvmObserver &ofTarget = {});

private:
  Ruling judgeRound(const Call &call, const Expectation &expected);
  Ruling judgeRejection(const Call &call, const Expectation &expected, Rejection rejection);
  Ruling judgeOpenParts(const Call &call, const Expectation &got);
  Ruling judgeEndless(const Call &call);
  std::string describeResults(const Call &call, const Expectation &expected) const;

  const Module &outline_;
  ReferenceLimits limits_;
  std::unique_ptr<Interpreter> source_;
  std::unique_ptr<Interpreter> target_;
};

} // namespace lockstep::oracle
