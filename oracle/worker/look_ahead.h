#pragma once

#include "oracle/engine/bundler.h"
#include "oracle/engine/watchable.h"
#include "oracle/judge/check.h"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// Does for a bundle of cases at once what one command engine would do for each in turn: compiling
/// them, and comparing their code with the base engine's. A bundle that fails is split, and what is
/// left alone is compiled when its turn comes.
class LookAhead {
public:
  /// `engine` has a bundler, and `base` and `watcher` may be null. `hangSeconds` is the worker's
  /// limit for a small case.
  LookAhead(Engine &engine, Engine *base, Bundle cases, double hangSeconds, ToolWatcher *watcher);
  LookAhead(const LookAhead &) = delete;
  LookAhead(LookAhead &&) = delete;
  LookAhead &operator=(const LookAhead &) = delete;
  LookAhead &operator=(LookAhead &&) = delete;
  ~LookAhead() { bundler_->forgetPrepared(); }

  /// Whether the base engine makes the same code of every function that the case calls.
  bool isAlike(const Case &subject) const;
  /// Adds the case's share of the time, and leaves out what is wrong in the base's code too. The
  /// last case of a bundle that failed gets that failure, if no case showed it alone. For a verdict
  /// with a disagreement it gives the cases that were compiled together, if there were several.
  Bundle amend(const Case &subject, EngineVerdict &verdict);

private:
  using Cases = std::vector<const Case *>;

  /// A bundle that crashed or hung, though none of its smaller bundles did.
  struct FailedBundle {
    Cases cases;
    Failure failure;
    /// Its limit, and what its cases have taken alone.
    double seconds = 0;
    double secondsAlone = 0;
    bool isExplained = false;
  };

  /// Gives the bundles that failed.
  template <typename Attempt>
  std::vector<FailedBundle> inParts(Bundle cases, const Attempt &attempt);
  void leaveOutWhatIsAlike(const Case &subject, EngineVerdict &verdict);
  const FailedBundle *unexplainedEndingIn(const Case &subject, const EngineVerdict &verdict);
  double secondsFor(Bundle cases) const;

  Bundler *bundler_;
  std::string spec_;
  double hangSeconds_;
  /// The called functions whose code differs, for each case that could be compared.
  std::map<const Case *, std::set<FunctionId>> differing_;
  std::map<const Case *, double> seconds_;
  std::vector<Cases> compiled_;
  std::vector<FailedBundle> failed_;
  std::optional<std::string> machineFailure_;
};

} // namespace lockstep::oracle
