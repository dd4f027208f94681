#include "oracle/reference/executor.h"

#include "backend/ir/try.h"
#include "oracle/reference/fast_path.h"
#include "oracle/reference/lane.h"
#include "oracle/reference/overlap_check.h"

#include <algorithm>
#include <optional>

namespace lockstep::oracle {
namespace {

/// Loads and stores of these skip the general code when all their bits are specified.
bool isWord(Type type) {
  return !type.isVector() && type.bits() <= kPointerBits && type.bits() % kBitsPerByte == 0;
}

} // namespace

Executor::Executor(const Module &module, const ReferenceLimits &limits)
    : module_(module), limits_(limits), world_(module), routines_(decode(module, world_.memory)) {}

std::expected<void, Rejection> Executor::run(Thread &thread, uint64_t count) {
  thread_ = &thread;
  switchToTopFrame();
  if (const Checked<> done = runFor(count); !done) {
    return std::unexpected(explain(done.error()));
  }
  if (!thread.hasEnded()) {
    frame().next = next_;
  }
  return {};
}

void Executor::switchToTopFrame() {
  if (thread_->hasEnded()) {
    next_ = nullptr;
    return;
  }
  routine_ = frame().routine;
  constants_ = routine_->constants.data();
  registers_ = thread_->registers.data() + frame().firstRegister;
  next_ = frame().next;
}

[[gnu::always_inline]] inline Checked<> Executor::load() {
  const Type type = current_->computation.result;
  const unsigned size = type.storeSize();
  const Cell *cells =
      LOCKSTEP_TRY(memory().access(operand(0), size, current_->alignment, Access::Read));
  if (isWord(type) && cells[0].isPlain()) {
    Cell all;
    uint64_t bits = 0;
    for (unsigned place = size; place-- != 0;) {
      all = all | cells[place];
      bits = bits << kBitsPerByte | cells[place].bits();
    }
    if (all.isPlain()) {
      *result() = exactLane(bits);
      return {};
    }
  }
  memory().load(cells, type, result());
  return {};
}

[[gnu::always_inline]] inline Checked<> Executor::store() {
  const Type type = current_->computation.operands[0];
  const unsigned size = type.storeSize();
  Cell *cells = LOCKSTEP_TRY(memory().access(operand(1), size, current_->alignment, Access::Write));
  if (!isWord(type) || !operand(0).isExact()) {
    memory().store(cells, type, &operand(0));
    return {};
  }
  auto bits = static_cast<uint64_t>(operand(0).bits);
  for (unsigned place = 0; place < size; ++place, bits >>= kBitsPerByte) {
    cells[place] = Cell::exact(static_cast<uint8_t>(bits));
  }
  return {};
}

[[gnu::always_inline]] inline Checked<> Executor::step() {
  switch (current_->path) {
  case Path::Small:
    if (const Lane &a = operand(0), &b = operand(1); a.isExact() && b.isExact()) {
      if (const std::optional<uint64_t> bits =
              computeSmall(current_->computation, static_cast<uint64_t>(a.bits),
                           static_cast<uint64_t>(b.bits))) {
        *result() = exactLane(*bits);
        break;
      }
    }
    [[fallthrough]];
  case Path::Compute:
    LOCKSTEP_TRY(computeInGeneral());
    break;
  case Path::PtrAdd:
    addToPointer();
    break;
  case Path::Load:
    LOCKSTEP_TRY(load());
    break;
  case Path::Store:
    LOCKSTEP_TRY(store());
    break;
  case Path::Jump:
    follow(0);
    return {};
  case Path::Branch:
    follow(LOCKSTEP_TRY(exactly("the condition", operand(0))) != 0 ? 0 : 1);
    return {};
  case Path::General:
    return stepGeneral();
  }
  if (observer_ != nullptr) [[unlikely]] {
    observeResults();
  }
  return {};
}

Checked<> Executor::runFor(uint64_t count) {
  for (; count != 0 && next_ != nullptr; --count) {
    current_ = next_++;
    if (++world_.steps + memory().work() > limits_.steps) [[unlikely]] {
      return beyondLimit("the call has not ended within the limit of instructions");
    }
    LOCKSTEP_TRY(step());
  }
  return {};
}

Checked<> Executor::stepGeneral() {
  using ir::Shape;
  const Op op = current_->computation.op;
  switch (ir::shapeOf(op)) {
  case Shape::Call:
    return call();
  case Shape::Guard:
    if (LOCKSTEP_TRY(exactly("the condition", operand(0))) == (op == Op::Guard ? 1 : 0)) {
      break;
    }
    return takeExit();
  case Shape::ExitCall:
    return takeExit();
  case Shape::Ret:
    observeResults();
    gather(body().operands(current_->value));
    return returnFromFunction();
  case Shape::Switch:
    return takeSwitch();
  case Shape::IndirectBr:
    return takeIndirectBranch();
  case Shape::Unreachable:
    return undefined("it is reached");
  case Shape::PinnedLoad:
    *result() = thread_->pinned[details().immediate];
    break;
  case Shape::PinnedStore:
    thread_->pinned[details().immediate] = operand(0);
    break;
  default:
    LOCKSTEP_TRY(stepMemory());
  }
  observeResults();
  return {};
}

Checked<> Executor::computeInGeneral() {
  const Computation &computation = current_->computation;
  const Lane &first = operand(0);
  if (computation.op == Op::Select && computation.operands[0] == kI1 && first.isExact() &&
      computation.result.isScalar() && !operand(1).anyNan && !operand(2).anyNan) {
    *result() = operand(first.bits != 0 ? 1 : 2);
    return {};
  }
  if (computation.op == Op::ICmp && first.object != 0 && computation.flags == kNoFlags &&
      computation.operands[0].isScalar()) {
    *result() = compareScalars(computation.operands[0], computation.predicate, first, operand(1));
    return {};
  }
  const ir::Shape shape = ir::shapeOf(computation.op);
  const bool hasSecond = shape == ir::Shape::Overflow || shape == ir::Shape::Frexp;
  const auto done = compute(computation, {&first, &operand(1), &operand(2)}, result(),
                            hasSecond ? result() + computation.result.lanes() : nullptr);
  if (done) {
    if (computation.result == kI1 && result()->unspecified != 0) {
      refineOverlapCheck();
    }
    return {};
  }
  const std::span divisor(&operand(1), computation.result.lanes());
  const auto doubted = std::ranges::find_if_not(divisor, &Lane::isExact);
  return doubted != divisor.end() ? inexact("the divisor", *doubted) : undefined(done.error());
}

void Executor::refineOverlapCheck() {
  const auto laneOf = [&](Value value) -> const Lane & { return *lanesOf(value); };
  if (const auto answer = decideOverlapCheck(body(), current_->value, memory(), laneOf)) {
    *result() = exactLane(*answer);
  }
}

/// Unlike `compute`, this knows the objects, so it can tell pointers into two of them apart.
Lane Executor::compareScalars(Type type, Predicate predicate, const Lane &a, const Lane &b) const {
  const bool isEquality = predicate == Predicate::Eq || predicate == Predicate::Ne;
  if (isEquality && type.bits() == kPointerBits && a.object != 0 && b.object != 0 &&
      a.object != b.object && world_.memory.certainlyDiffer(a, b)) {
    return exactLane(predicate == Predicate::Ne);
  }
  const Computation comparison{
      .op = Op::ICmp, .predicate = predicate, .result = kI1, .operands = {type, type}};
  return computeLane(comparison, {a, b}).first;
}

void Executor::addToPointer() {
  const Computation &computation = current_->computation;
  const Lane &base = operand(0);
  const Lane &index = operand(1);
  Lane &sum = *result();
  if (base.object == 0 || !index.isExact()) {
    sum = computeLane(computation, {base, index}).first;
    return;
  }
  sum = computePtrAdd(computation, base, index);
  if (computation.has(kInBounds) && index.bits != 0 && !sum.poison &&
      !(memory().isInBounds(base) && memory().isInBounds(sum))) {
    sum = poisonLane(Doubt::OutOfBounds);
  }
}

void Executor::follow(uint32_t edgeIndex) {
  const Edge &edge = routine_->edges[current_->firstEdge + edgeIndex];
  next_ = routine_->instructions.data() + edge.target;
  const std::span moves(routine_->moves.data() + edge.firstMove, edge.moveCount);
  world_.steps += moves.size();
  // Phis take their values all at once.
  passed_.clear();
  for (const PhiMove &move : moves) {
    for (const Lane &lane : std::span(at(move.from), move.lanes)) {
      passed_.push_back(lane);
    }
  }
  const Lane *source = passed_.data();
  for (const PhiMove &move : moves) {
    for (Lane &lane : std::span(registers_ + move.to, move.lanes)) {
      lane = *source++;
    }
  }
  if (observer_ != nullptr) [[unlikely]] {
    observeResults();
    for (const PhiMove &move : moves) {
      observe(move.phi);
    }
  }
}

Checked<> Executor::takeSwitch() {
  const Lane &chosen = operand(0);
  if (!chosen.isExact()) {
    return inexact("the value", chosen);
  }
  const std::span cases(routine_->edges.data() + current_->firstEdge + 1,
                        body().targets(current_->value).size() - 1);
  const auto found = std::ranges::lower_bound(cases, chosen.bits, {}, &Edge::value);
  const bool matches = found != cases.end() && found->value == chosen.bits;
  follow(matches ? static_cast<uint32_t>(found - cases.begin()) + 1 : 0);
  return {};
}

Checked<> Executor::takeIndirectBranch() {
  const Lane &address = operand(0);
  if (address.poison || address.unspecified != 0) {
    return inexact("the address", address);
  }
  const Object *object = memory().find(address.object);
  if (object == nullptr || object->region != Region::Label || address.bits != 0 ||
      object->owner != routine_->function.index) {
    return undefined("the address is not that of a block of this function");
  }
  const std::span targets = body().targets(current_->value);
  const auto found = std::ranges::find(targets, object->label);
  if (found == targets.end()) {
    return undefined("the block is not among those that it lists");
  }
  follow(static_cast<uint32_t>(found - targets.begin()));
  return {};
}

void Executor::observe(Value value) {
  observed_.type = body().type(value);
  observed_.lanes.clear();
  if (!observed_.type.isVoid()) {
    observed_.lanes.append(lanesOf(value), lanesOf(value) + observed_.type.lanes());
  }
  (*observer_)(routine_->function, value, observed_);
}

void Executor::observeResults() {
  if (observer_ == nullptr) {
    return;
  }
  observe(current_->value);
  if (const Value second = body().second(current_->value)) {
    observe(second);
  }
}

} // namespace lockstep::oracle
