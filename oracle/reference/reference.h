#pragma once

#include "oracle/case/case.h"
#include "oracle/reference/values/rejection.h"
#include "oracle/reference/values/value.h"

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace llvm {
class Constant;
class Type;
class Value;
} // namespace llvm

namespace lockstep::oracle {

class Interpreter;

/// Sees each instruction of a `.lir` module that runs. `result` is void for one that has none, and
/// for a `musttail` call; a second result is reported as a value of its own.
using Observer = std::function<void(FunctionId function, Value value, const Known &result)>;

/// A value of an LLVM module, at one time in a run.
struct Observed {
  const llvm::Value &value;
  /// Those of its parts, in order. None if it is void.
  std::span<const Lane> lanes;
  /// Its lanes for people, such as `<1, poison>` or `@table+8`.
  std::function<std::string()> text;
};

/// Sees each argument and instruction of an LLVM module that runs, but none of the stubs'.
using LlvmObserver = std::function<void(const Observed &)>;

/// Null unless each lane is exact or poison.
llvm::Constant *constantOf(llvm::Type *type, std::span<const Lane> lanes);

/// How `minnum` and `maxnum` of an LLVM module treat -0.0 and +0.0. LLVM 21 began to order them.
enum class OppositeZeros : bool { EitherOne, Ordered };

/// The interpreter that decides what is right. Make one for a module and run many calls on it.
class Reference {
public:
  /// The module must be valid, and outlive this.
  explicit Reference(const Module &module, ReferenceLimits limits = {});
  /// Of either kind. Its modules must outlive this; its calls are not looked at. Another `vscale`
  /// than outline.h's may be given if no call or stub has a scalable vector in its signature.
  explicit Reference(const Case &subject, ReferenceLimits limits = {},
                     OppositeZeros zeros = OppositeZeros::Ordered, uint32_t vscale = 0);
  Reference(const Reference &) = delete;
  Reference(Reference &&other) noexcept;
  Reference &operator=(const Reference &) = delete;
  Reference &operator=(Reference &&other) noexcept;
  ~Reference();

  /// A result of which no bit can be compared rejects the call, but for a call of an LLVM module
  /// that does not ask for one: all else that it does is still worth comparing.
  std::expected<Expectation, Rejection> run(const Call &call);
  std::expected<Expectation, Rejection> run(const Call &call, const Observer &observer);
  std::expected<Expectation, Rejection> run(const Call &call, const LlvmObserver &observer);

  /// The instructions that the last call ran.
  uint64_t steps() const;

private:
  void checkResult(const Call &call, std::expected<Expectation, Rejection> &outcome);

  std::unique_ptr<Interpreter> interpreter_;
  bool isLlvm_ = false;
};

} // namespace lockstep::oracle
