#include "generators/loop/nest.h"

#include "generators/loop/parts.h"

#include <array>
#include <utility>

namespace lockstep::generators::loop {
namespace {

constexpr std::array kIrregularities = {0U, 0U, 25U, 60U, 60U};
/// What a test that comes late adds to the trips.
constexpr uint32_t kSpareTrips = 2;

} // namespace

Nest::Nest(Kernel &kernel, std::span<const uint32_t> limits, Nest *outer)
    : kernel(kernel), builder_(kernel.builder), random_(kernel.random), limits_(limits),
      outer_(outer),
      test_(kernel.form == Form::Raw && !random_.oneIn(8)
                ? Test::AtTop
                : random_.pick({Test::AtTop, Test::Guarded, Test::Guarded, Test::Guarded,
                                Test::AtBottom, Test::AtBottom, Test::AtBottom, Test::Late})),
      irregularity_(random_.pick(kIrregularities)) {
  if (outer != nullptr) {
    shared_ = outer->shared_;
  }
}

Local Nest::carry(Value initial) { return carried_.emplace_back(kernel.declare(initial)); }

uint32_t Nest::mostRounds() const {
  uint32_t rounds = 1;
  for (const uint32_t limit : limits_) {
    rounds *= limit + kSpareTrips;
  }
  return rounds;
}

Nest &Nest::anyEnclosing() {
  return outer_ != nullptr && random_.oneIn(3) ? outer_->anyEnclosing() : *this;
}

Block Nest::exit() {
  exit_ = exit_ ? exit_ : builder_.createBlock();
  return exit_;
}

Index Nest::position() {
  if (counting_.bounds) {
    return {counter_->get(), counting_.bounds->low, counting_.bounds->high};
  }
  return {trip_->get(), 0, limits_.front() + kSpareTrips};
}

std::vector<Round> Nest::setUpParts(std::vector<Round> inherited) {
  std::vector<Round> own;
  const bool nests = limits_.size() > 1;
  if (!nests && inherited.empty() && isRegular && random_.oneIn(4)) {
    irregularity_ = 0;
    return {setUpIdiom(*this)};
  }
  const uint32_t least = !nests && inherited.empty() ? 1 : 0;
  const uint32_t extra = random_.oneIn(3) ? random_.between(1, isRegular ? 1 : 2) : 0;
  for (uint32_t count = least + extra; count > 0; --count) {
    own.push_back(setUpPart(*this));
  }
  if (!nests) {
    own.insert(own.end(), inherited.begin(), inherited.end());
    return own;
  }
  // What is carried through a whole nest is set up here and runs inside.
  if (random_.oneIn(2)) {
    inherited.push_back(setUpPart(*this));
  }
  own.emplace_back([inherited = std::move(inherited)](Nest &nest) {
    Scribe &scribe = nest.kernel.scribe;
    const size_t scope = scribe.openScope();
    Nest(nest.kernel, nest.limits_.subspan(1), &nest).write(inherited);
    if (scribe.openScope() > scope) {
      const Type type = scribe.operands.anyType();
      nest.store(scribe.mergeScope(scope, type));
    }
  });
  random_.shuffle(own);
  return own;
}

void Nest::setUpCounter() {
  Trips trips{.most = limits_.front(),
              .firstIsUntested = test_ == Test::AtBottom,
              .isRegular = isRegular,
              .wished = wished_};
  if (outer_ != nullptr && random_.oneIn(3)) {
    trips.outer = outer_->position();
  }
  counting_ = drawCounting(kernel, trips);
  counter_ = kernel.declare(counting_.start);
  if (!counting_.bounds) {
    trip_ = kernel.declare(builder_.integer(random_.pick({kI32, kI64}), 0));
  }
}

void Nest::branchWhile(Value counter, Block again) {
  const Value goesOn = counting_.goesOn(counter);
  ir::Body &body = builder_.module().body(builder_.function());
  if (random_.oneIn(2)) {
    builder_.condBr(goesOn, again, exit());
    return;
  }
  body.setDetails(goesOn, {.predicate = ir::inverted(body.details(goesOn).predicate)});
  builder_.condBr(goesOn, exit(), again);
}

void Nest::enter() {
  if (test_ == Test::Guarded) {
    const Block preheader = builder_.createBlock();
    branchWhile(counting_.start, preheader);
    builder_.setBlock(preheader);
  }
  before_ = builder_.currentBlock();
  header_ = builder_.createBlock();
  builder_.br(header_);
  builder_.setBlock(header_);
  if (test_ == Test::AtTop) {
    const Block first = builder_.createBlock();
    branchWhile(counter_->get(), first);
    builder_.setBlock(first);
  }
}

void Nest::writeLatch() {
  if (trip_) {
    const Value one = builder_.integer(trip_->type(), 1);
    trip_->set(builder_.add(trip_->get(), one, kernel.indexes.promise(ir::kWrapFlags)));
  }
  const Value old = counter_->get();
  const Value next = counting_.next(old);
  counter_->set(next);
  if (test_ == Test::AtTop) {
    builder_.br(header_);
  } else {
    branchWhile(test_ == Test::Late ? old : next, header_);
  }
}

void Nest::writeContinue() {
  // A latch of its own gives the loop several back edges.
  if (random_.oneIn(4)) {
    writeLatch();
    return;
  }
  latch_ = latch_ ? latch_ : builder_.createBlock();
  builder_.br(latch_);
}

void Nest::publishResults() {
  for (const Local &local : carried_) {
    kernel.operands.add(local.get());
  }
  if (!counting_.isSearch && !random_.oneIn(4)) {
    return;
  }
  if (trip_ && (!counter_->type().isPointer() || random_.oneIn(2))) {
    kernel.operands.add(trip_->get());
  }
  if (counter_->type().isPointer()) {
    const Value end = builder_.ptrToInt(counter_->get(), kI64);
    kernel.operands.add(builder_.sub(end, builder_.ptrToInt(counting_.start, kI64)));
  } else if (!trip_ || random_.oneIn(4)) {
    kernel.operands.add(counter_->get());
  }
}

void Nest::write(std::vector<Round> inherited) {
  const std::vector<Round> rounds = setUpParts(std::move(inherited));
  setUpCounter();
  enter();
  // What the parts carry then just passes through.
  const bool isIdle =
      limits_.size() == 1 && outer_ == nullptr && random_.oneIn(counting_.isSearch ? 2 : 32);
  kernel.writeScoped([&] {
    for (const Round &round : isIdle ? std::span<const Round>() : rounds) {
      round(*this);
    }
  });
  if (latch_) {
    builder_.br(latch_);
    builder_.setBlock(latch_);
  }
  writeLatch();
  builder_.setBlock(exit());
  publishResults();
}

} // namespace lockstep::generators::loop
