// The executor's loop, with the paths that exact values take. Each of those gives false where the
// general code must decide, which then starts the instruction again.

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/memory/pattern.h"
#include "oracle/reference/values/fast_path.h"
#include "oracle/reference/values/lane.h"

namespace lockstep::oracle {
namespace {

/// Whether each element is some whole bytes of a word.
bool hasWordLanes(ValueType type) {
  return type.bits() <= kPointerBits && type.bits() % kBitsPerByte == 0;
}

} // namespace

bool fitsWithin(const Program &program, uint64_t globalBytes) {
  const Program::Needs needs = program.needs();
  return needs.bytes <= globalBytes && needs.symbols < kObjectIndexMask;
}

Executor::Executor(std::unique_ptr<Program> program, const ReferenceLimits &limits)
    : program_(std::move(program)), limits_(limits), world_(program_->layOut()) {}

std::expected<Expectation, Rejection> Executor::runAlone(const Call &call) {
  world_.reset();
  // One result on every path, so that it is built in its place.
  std::expected<Expectation, Rejection> outcome;
  if (auto started = start(alone_, call); !started) {
    outcome = std::unexpected(std::move(started).error());
    return outcome;
  }
  if (const Checked<> done = runToTheEnd(); !done) {
    outcome = std::unexpected(explain(done.error()));
    return outcome;
  }
  appendResults(outcome->results.emplace(), alone_);
  memory().writePatternOfGlobals(outcome->memory.emplace());
  outcome->output = std::move(world_.output);
  outcome->exits = std::move(world_.exits);
  return outcome;
}

std::expected<void, Rejection> Executor::run(Thread &thread, uint64_t count) {
  attach(thread);
  switchToTopFrame();
  if (const Checked<> done = runFor(count); !done) {
    return std::unexpected(explain(done.error()));
  }
  return {};
}

void Executor::attach(Thread &thread) {
  thread_ = &thread;
  memory().setWatches(thread.watches.isEmpty() ? nullptr : &thread.watches);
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

template <typename Word> bool Executor::computeWords() {
  const Lane *a = &operand(0);
  const Lane *b = &operand(1);
  const Lane *c = &operand(2);
  const Computation step = computation();
  for (Lane &lane : std::span(result(), step.result.lanes())) {
    if (!a->isExact() || !b->isExact() || !c->isExact()) {
      return false;
    }
    const std::optional<Word> bits = computeWord(
        step, static_cast<Word>(a->bits), static_cast<Word>(b->bits), static_cast<Word>(c->bits));
    if (!bits) {
      return false;
    }
    setExact(lane, *bits);
    ++a;
    b += step.operands[1].isVector() ? 1 : 0;
    c += step.operands[2].isVector() ? 1 : 0;
  }
  return true;
}

template <typename Word> bool Executor::computeOverflows() {
  const unsigned count = computation().result.lanes();
  for (unsigned lane = 0; lane < count; ++lane) {
    const Lane &a = (&operand(0))[lane];
    const Lane &b = (&operand(1))[lane];
    if (!a.isExact() || !b.isExact()) {
      return false;
    }
    const auto [bits, overflows] =
        word::checked(computation(), static_cast<Word>(a.bits), static_cast<Word>(b.bits));
    setExact(result()[lane], bits);
    setExact(result()[count + lane], overflows ? 1 : 0);
  }
  return true;
}

/// Where choices are made, an index may need one.
bool Executor::moveQuickly() {
  if (!chooses()) {
    computeAcrossLanes(computation(), {&operand(0), &operand(1), &operand(2)}, result());
  }
  return !chooses();
}

[[gnu::always_inline]] inline bool Executor::selectQuickly() {
  const size_t stride = computation().operands[0].isVector() ? 1 : 0;
  for (unsigned lane = 0; lane < computation().result.lanes(); ++lane) {
    const Lane &condition = (&operand(0))[lane * stride];
    if (!condition.isExact()) {
      return false;
    }
    result()[lane] = (&operand(condition.bits != 0 ? 1 : 2))[lane];
  }
  return true;
}

/// From within an object to within it, no flag can be broken but `nuw`, by going back.
[[gnu::always_inline]] inline bool Executor::addToPointerQuickly() {
  const Lane &base = operand(0);
  const Lane &index = operand(1);
  const Object *object = memory().find(base.object);
  if (object == nullptr || !index.isExact()) {
    return false;
  }
  const int64_t count =
      word::toSigned(static_cast<uint64_t>(index.bits), computation().operands[1].bits());
  const auto offset =
      static_cast<Bits>(ir::SignedBits{count} * computation().immediate) + base.bits;
  const Bits size = std::min<Bits>(object->cells.size(), ir::lowMask(base.addressBits - 1));
  if (base.bits > size || offset > size || (count < 0 && computation().has(kNuw))) {
    return false;
  }
  *result() = base;
  result()->bits = offset;
  return true;
}

[[gnu::always_inline]] inline bool Executor::loadQuickly() {
  const ValueType type = computation().result;
  if (!hasWordLanes(type) || !current_->use.isOrdinary() || memory().model().bigEndian) {
    return false;
  }
  const Cell *cells =
      memory().accessQuickly(operand(0), type.storeSize(), current_->alignment, Access::Read);
  if (cells == nullptr) {
    return false;
  }
  const unsigned size = type.bits() / kBitsPerByte;
  for (Lane &lane : std::span(result(), type.lanes())) {
    Cell all;
    uint64_t bits = 0;
    for (unsigned place = size; place-- != 0;) {
      all = all | cells[place];
      bits = bits << kBitsPerByte | cells[place].bits();
    }
    if (all.isPlain()) {
      setExact(lane, bits);
    } else {
      lane = memory().loadLane(cells, type.element());
    }
    cells += size;
  }
  return true;
}

[[gnu::always_inline]] inline bool Executor::storeQuickly() {
  const ValueType type = computation().operands[0];
  if (!hasWordLanes(type) || !current_->use.isOrdinary() || memory().model().bigEndian) {
    return false;
  }
  Cell *cells =
      memory().accessQuickly(operand(1), type.storeSize(), current_->alignment, Access::Write);
  if (cells == nullptr) {
    return false;
  }
  const unsigned size = type.bits() / kBitsPerByte;
  for (const Lane &lane : std::span(&operand(0), type.lanes())) {
    if (lane.isExact()) {
      auto bits = static_cast<uint64_t>(lane.bits);
      for (unsigned place = 0; place < size; ++place, bits >>= kBitsPerByte) {
        cells[place] = Cell::exact(static_cast<uint8_t>(bits));
      }
    } else {
      memory().store(cells, type.element(), &lane);
    }
    cells += size;
  }
  return true;
}

void Executor::follow(uint32_t edgeIndex) {
  const Edge &edge = routine_->edges[current_->first + edgeIndex];
  next_ = routine_->instructions.data() + edge.target;
  const std::span moves(routine_->moves.data() + edge.firstMove, edge.moveCount);
  world_.steps += moves.size();
  if (edge.movesInOrder) {
    for (const PhiMove &move : moves) {
      registers_[move.to] = *at(move.from);
    }
    return;
  }
  // Phis take their values all at once.
  passed_.clear();
  for (const PhiMove &move : moves) {
    passed_.push_back(*at(move.from));
  }
  const Lane *source = passed_.data();
  for (const PhiMove &move : moves) {
    registers_[move.to] = *source++;
  }
}

[[gnu::always_inline]] inline bool Executor::stepQuickly() {
  switch (current_->path) {
  case Path::Word:
    if (const Lane &a = operand(0), &b = operand(1); a.isExact() && b.isExact()) {
      if (const std::optional<uint64_t> bits = computeWord(
              computation(), static_cast<uint64_t>(a.bits), static_cast<uint64_t>(b.bits))) {
        setExact(*result(), *bits);
        return true;
      }
    }
    return false;
  case Path::Words:
    return computeWords<uint64_t>();
  case Path::LongWords:
    return computeWords<Bits>();
  case Path::Overflow:
    return computation().width() <= kPointerBits ? computeOverflows<uint64_t>()
                                                 : computeOverflows<Bits>();
  case Path::Move:
    return moveQuickly();
  case Path::Select:
    return selectQuickly();
  case Path::PtrAdd:
    return addToPointerQuickly();
  case Path::Load:
    return loadQuickly();
  case Path::Store:
    return storeQuickly();
  case Path::Jump:
    follow(0);
    return true;
  case Path::Branch:
    if (!operand(0).isExact()) {
      return false;
    }
    follow(operand(0).bits != 0 ? 0 : 1);
    return true;
  default:
    return false;
  }
}

Checked<> Executor::runFor(uint64_t count) {
  for (; count != 0 && next_ != nullptr; --count) {
    current_ = next_++;
    ++world_.steps;
    if (isOutOfSteps()) [[unlikely]] {
      return beyondLimit("the call has not ended within the limit of instructions");
    }
    if (!stepQuickly()) {
      LOCKSTEP_TRY(step());
    }
  }
  if (next_ != nullptr) {
    frame().next = next_;
  }
  return {};
}

} // namespace lockstep::oracle
