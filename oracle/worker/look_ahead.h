#pragma once

#include "oracle/engine/bundler.h"
#include "oracle/judge/check.h"

#include <map>
#include <optional>
#include <set>
#include <span>

namespace lockstep::oracle {

/// Does for a bundle of cases at once what one command engine would do for each in turn: compiling
/// them, and comparing their code with the base engine's. A bundle that fails is split, and what is
/// left alone is compiled when its turn comes.
class LookAhead {
public:
  /// `engine` has a bundler, and `base` may be null. `hangSeconds` is the worker's limit for a
  /// small case.
  LookAhead(Engine &engine, Engine *base, Bundle cases, double hangSeconds);
  LookAhead(const LookAhead &) = delete;
  LookAhead(LookAhead &&) = delete;
  LookAhead &operator=(const LookAhead &) = delete;
  LookAhead &operator=(LookAhead &&) = delete;
  ~LookAhead() { bundler_->forgetPrepared(); }

  /// Whether the base engine makes the same code of every function that the case calls.
  bool isAlike(const Case &subject) const;
  /// Adds the case's share of the time, and leaves out what is wrong in the base's code too.
  void amend(const Case &subject, EngineVerdict &verdict);

private:
  template <typename Attempt> void inParts(Bundle cases, const Attempt &attempt);
  double secondsFor(Bundle cases) const;

  Bundler *bundler_;
  double hangSeconds_;
  /// The called functions whose code differs, for each case that could be compared.
  std::map<const Case *, std::set<FunctionId>> differing_;
  std::map<const Case *, double> seconds_;
};

} // namespace lockstep::oracle
