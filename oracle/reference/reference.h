#pragma once

#include "oracle/case/case.h"
#include "oracle/reference/value.h"

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <string>

namespace lockstep::oracle {

inline constexpr uint64_t kMebibyte = uint64_t{1024} * 1024;

struct ReferenceLimits {
  /// Room for ten million tail calls, yet an endless loop is refused within seconds.
  static constexpr uint64_t kDefaultSteps = 200'000'000;
  static constexpr uint32_t kDefaultCallDepth = 20'000;

  /// Instructions in one call. Allocating, copying or scanning 32 bytes counts as one more.
  uint64_t steps = kDefaultSteps;
  /// Nested calls, and the stack that they ask for. Engines run on a stack that holds both.
  uint32_t callDepth = kDefaultCallDepth;
  uint64_t stackBytes = 16 * kMebibyte;
  /// For the heap, and again for the globals. The reference needs 8 bytes for each.
  uint64_t heapBytes = 64 * kMebibyte;
  uint64_t outputBytes = 16 * kMebibyte;
};

/// Why a call has no right result.
struct Rejection {
  enum class Kind : uint8_t { Undefined, LimitExceeded };

  Kind kind = Kind::Undefined;
  /// Names the cause, the instruction and its function.
  std::string message;
  /// The instruction's source line, or 0.
  uint32_t line = 0;
};

/// Sees each instruction that runs. `result` is void for one that has none, and for a `musttail`
/// call that leaves its frame; a second result is reported as a value of its own.
using Observer = std::function<void(FunctionId function, Value value, const Known &result)>;

/// The interpreter that decides what is right. Make one for a module and run many calls on it.
class Reference {
public:
  /// The module must be valid, declare only host functions, and outlive this.
  explicit Reference(const Module &module, ReferenceLimits limits = {});
  Reference(const Reference &) = delete;
  Reference(Reference &&other) noexcept;
  Reference &operator=(const Reference &) = delete;
  Reference &operator=(Reference &&other) noexcept;
  ~Reference();

  std::expected<Expectation, Rejection> run(const Call &call, const Observer &observer = {});

  /// The instructions that the last call ran.
  uint64_t steps() const;

private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

} // namespace lockstep::oracle
