#include "oracle/reference/reference.h"

#include "backend/ir/try.h"
#include "oracle/reference/executor.h"
#include "oracle/reference/pattern.h"

#include <utility>

namespace lockstep::oracle {

class Reference::Machine {
public:
  Machine(const Module &module, const ReferenceLimits &limits)
      : module_(module), executor_(module, limits) {}

  std::expected<Expectation, Rejection> run(const Call &call, const Observer &observer) {
    World &world = executor_.world();
    world.reset();
    executor_.setObserver(observer ? &observer : nullptr);
    LOCKSTEP_TRY(executor_.start(thread_, call));
    LOCKSTEP_TRY(executor_.run(thread_));
    Pattern results;
    LOCKSTEP_TRY(executor_.appendResults(results, thread_));
    return Expectation{.results = std::move(results),
                       .memory = patternOfGlobals(module_, world.memory),
                       .output = std::move(world.output),
                       .exits = std::move(world.exits)};
  }

  uint64_t steps() const { return executor_.world().steps; }

private:
  const Module &module_;
  Executor executor_;
  Thread thread_;
};

Reference::Reference(const Module &module, ReferenceLimits limits)
    : machine_(Memory::fits(module, limits.heapBytes) ? std::make_unique<Machine>(module, limits)
                                                      : nullptr) {}

Reference::Reference(Reference &&other) noexcept = default;
Reference &Reference::operator=(Reference &&other) noexcept = default;
Reference::~Reference() = default;

std::expected<Expectation, Rejection> Reference::run(const Call &call, const Observer &observer) {
  if (machine_ == nullptr) {
    return std::unexpected(Rejection{.kind = Rejection::Kind::LimitExceeded,
                                     .message = "the module's globals are larger than the limit"});
  }
  return machine_->run(call, observer);
}

uint64_t Reference::steps() const { return machine_ == nullptr ? 0 : machine_->steps(); }

} // namespace lockstep::oracle
