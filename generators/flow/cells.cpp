#include "generators/flow/cells.h"

#include "backend/ir/bits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr std::array kVolatileChances = {0U, 0U, 0U, 20U};
constexpr std::array kPunningChances = {0U, 15U, 50U};

/// Stores its second argument, or only reads, through its first. Gives what was there.
FunctionId defineVisitor(Module &module, Random &random, Type element) {
  const Signature signature{.results = {element}, .params = {kPtr, element}};
  const FunctionId visitor =
      module.addFunction({.name = fmt::format("visitor{}", module.functionCount()),
                          .signature = module.addSignature(signature),
                          .linkage = random.oneIn(2) ? Linkage::Internal : Linkage::External,
                          .noInline = true});
  Builder builder(module, visitor, BuilderOptions::verbatim());
  const Value old = builder.load(element, builder.argument(0));
  if (!random.oneIn(3)) {
    builder.store(builder.argument(1), builder.argument(0));
  }
  builder.ret(old);
  builder.finish().value();
  return visitor;
}

} // namespace

Cells::Cells(Kernel &kernel, Graph &graph, Type element, std::vector<Object> shared)
    : kernel_(kernel), graph_(graph), element_(element), objects_(std::move(shared)),
      statements_({&Cells::load, &Cells::load, &Cells::store, &Cells::store, &Cells::update}),
      volatility_(random_.pick(kVolatileChances)), punning_(random_.pick(kPunningChances)) {
  const size_t sharedCount = objects_.size();
  for (uint32_t count = random_.pick({0U, 1U, 1U, 2U, 2U}); count > 0; --count) {
    addSlot();
  }
  if (objects_.size() > sharedCount && kernel.scribe.writer.isSubject() && random_.oneIn(2)) {
    objects_.erase(objects_.begin(), objects_.begin() + static_cast<ptrdiff_t>(sharedCount));
  }
  if (random_.oneIn(2)) {
    pointers_.push_back(kernel_.declare(this->element()));
    statements_.push_back(&Cells::redirect);
  }
  for (const auto statement : {&Cells::fill, &Cells::copy, &Cells::copy, &Cells::comparePointers,
                               &Cells::escape, &Cells::callOut, &Cells::renew, &Cells::trespass}) {
    if (random_.oneIn(3)) {
      statements_.push_back(statement);
    }
  }
}

void Cells::addSlot() {
  const uint32_t count = random_.pick({1U, 1U, 2U, 2U, 4U});
  const Object &slot =
      objects_.emplace_back(builder_.slot(count * size(), size()), count, true, random_.oneIn(3));
  if (slot.hasLifetime) {
    builder_.emit(Op::LifetimeStart, {slot.pointer});
  }
  initialise(slot);
}

void Cells::initialise(const Object &slot) {
  if (random_.oneIn(4)) {
    builder_.memSet(slot.pointer, valueOf(kI8), builder_.integer(kI64, slot.count * size()));
    return;
  }
  for (uint32_t index = 0; index < slot.count; ++index) {
    const Value value = valueOf(element_);
    builder_.store(value, step(slot.pointer, builder_.integer(kI64, index), size()));
  }
}

Value Cells::step(Value pointer, Value index, uint32_t scale) {
  const ir::Body &body = kernel_.scribe.writer.body();
  return body.isConstant(index) && body.bits(index) == 0
             ? pointer
             : builder_.ptrAdd(pointer, index, scale, kernel_.indexes.promise(kInBounds));
}

Cells::Place Cells::placeIn(const Object &object) {
  if (!random_.oneIn(4)) {
    const uint32_t index = random_.oneIn(2) ? 0 : random_.below(object.count);
    return {step(object.pointer, builder_.integer(kI64, index), size()),
            (object.count - index) * size(), size()};
  }
  // Only an argument can be 0 in every call without the compiler's knowing it.
  const Value index = kernel_.scribe.writer.isSubject() && (object.count == 1 || random_.oneIn(2))
                          ? kernel_.indexes.argument(kI64, 0, object.count - 1).value
                          : kernel_.indexes.confine(graph_.number(), object.count).value;
  return {step(object.pointer, index, size()), size(), size()};
}

Cells::Place Cells::place() {
  if (!pointers_.empty() && random_.oneIn(3)) {
    return {random_.pick(pointers_).get(), size(), size()};
  }
  Place chosen = placeIn(random_.pick(objects_));
  if (chosen.room > 1 && random_.percent(punning_ / 2)) {
    const uint32_t offset = random_.between(1, chosen.room - 1);
    chosen = {step(chosen.pointer, builder_.integer(kI64, offset), 1), chosen.room - offset, 1};
  }
  return chosen;
}

Value Cells::element() {
  return !pointers_.empty() && random_.oneIn(4) ? random_.pick(pointers_).get()
                                                : placeIn(random_.pick(objects_)).pointer;
}

Type Cells::typeFitting(const Place &place) {
  const uint32_t wanted = random_.percent(punning_) ? 1U << random_.below(4) : size();
  return Type::integer(kBitsPerByte * std::min(wanted, std::bit_floor(place.room)));
}

Value Cells::valueOf(Type type) {
  if (random_.oneIn(3)) {
    return random_.oneIn(2) ? builder_.integer(type, 0) : kernel_.operands.constant(type);
  }
  const Value number = random_.oneIn(4) ? graph_.state() : graph_.number();
  return kernel_.operands.convert(number, type);
}

MemoryOptions Cells::optionsFor(const Place &place, Type type) {
  return {std::min(place.alignment, ir::naturalAlignment(type)), random_.percent(volatility_)};
}

void Cells::load() {
  const Place from = place();
  const Type type = typeFitting(from);
  graph_.take(builder_.load(type, from.pointer, optionsFor(from, type)));
}

void Cells::store() {
  const Place to = place();
  const Type type = typeFitting(to);
  const Value value = valueOf(type);
  builder_.store(value, to.pointer, optionsFor(to, type));
}

/// What is read goes back, as it is or changed, to the same place or another.
void Cells::update() {
  const Place from = place();
  const Place to = random_.oneIn(3) ? place() : from;
  const Type type = typeFitting(from.room < to.room ? from : to);
  Value value = builder_.load(type, from.pointer, optionsFor(from, type));
  if (random_.oneIn(4)) {
    store();
  }
  if (!random_.oneIn(4)) {
    const Op op = random_.pick({Op::Add, Op::Add, Op::Xor, Op::Or, Op::And, Op::Mul});
    value = builder_.emit(op, {value, valueOf(type)});
  }
  builder_.store(value, to.pointer, optionsFor(to, type));
}

void Cells::fill() {
  const Place to = place();
  const Value byte = valueOf(kI8);
  const uint32_t bytes = random_.oneIn(2) ? to.room : random_.between(1, to.room);
  builder_.memSet(to.pointer, byte, builder_.integer(kI64, bytes));
}

void Cells::copy() {
  const Object first = random_.pick(objects_);
  const Object second = random_.pick(objects_);
  const bool areApart = first.pointer != second.pointer && (first.isSlot || second.isSlot);
  const Place to = areApart ? placeIn(first) : place();
  const Place from = areApart ? placeIn(second) : place();
  const uint32_t room = std::min(to.room, from.room);
  Value bytes = builder_.integer(kI64, random_.oneIn(3) ? random_.between(1, room) : room);
  if (random_.oneIn(8)) {
    bytes = builder_.select(graph_.flag(0), bytes, builder_.integer(kI64, room / 2));
  }
  builder_.emit(areApart ? Op::MemCpy : Op::MemMove, {to.pointer, from.pointer, bytes},
                {.alignment = std::min(to.alignment, from.alignment)});
}

void Cells::redirect() {
  Value target = element();
  if (random_.oneIn(3)) {
    const Value other = element();
    target = builder_.select(graph_.flag(1), target, other);
  }
  random_.pick(pointers_).set(target);
}

/// What is accessed if two pointers are equal may be accessed through either.
void Cells::comparePointers() {
  const Value first = element();
  const Value second = element();
  kernel_.branch(builder_.icmp(Predicate::Eq, first, second), [&] {
    const Value value = valueOf(element_);
    builder_.store(value, first);
    graph_.take(builder_.load(element_, second));
  });
}

/// A pointer goes through a global or an integer, and what comes back is written through.
void Cells::escape() {
  Value pointer = element();
  if (random_.oneIn(3)) {
    pointer = builder_.intToPtr(builder_.ptrToInt(pointer, kI64));
  } else {
    const GlobalId global = kernel_.scribe.writer.owner().addGlobal(kI64, 1, kI64.storeSize());
    builder_.store(pointer, builder_.address(global));
    store();
    pointer = builder_.load(kPtr, builder_.address(global), {.isVolatile = random_.oneIn(2)});
  }
  builder_.store(valueOf(element_), pointer);
}

void Cells::callOut() {
  const FunctionId visitor = defineVisitor(builder_.module(), random_, element_);
  const Value pointer = element();
  graph_.take(builder_.call(visitor, {pointer, valueOf(element_)}));
}

/// A slot ends and starts again, as a variable of a loop's body does.
void Cells::renew() {
  const Object slot = random_.pick(objects_);
  if (slot.hasLifetime) {
    builder_.emit(Op::LifetimeEnd, {slot.pointer});
    builder_.emit(Op::LifetimeStart, {slot.pointer});
  }
  initialise(slot);
}

/// An access that may be too wide or too far, on a path that few calls take. Those that it makes
/// undefined are left out, and nothing that it implies holds for the others.
void Cells::trespass() {
  if (!kernel_.scribe.writer.isSubject()) {
    return;
  }
  kernel_.scribe.writer.doubtEnd();
  const Value tested = graph_.given();
  kernel_.branch(builder_.icmp(Predicate::Eq, tested, graph_.state()), [&] {
    const Object object = random_.pick(objects_);
    const Value index = builder_.integer(kI64, random_.oneIn(3) ? object.count : 0);
    const Value pointer = step(object.pointer, index, size());
    const Type type = random_.pick({kI16, kI32, kI64, kI64});
    const MemoryOptions options = optionsFor({pointer, size(), size()}, type);
    const Value old = builder_.load(type, pointer, options);
    if (random_.oneIn(3)) {
      graph_.take(old);
    } else {
      builder_.store(builder_.add(old, valueOf(type)), pointer, options);
    }
  });
}

void Cells::writeStatement() {
  const auto statement = random_.pick(statements_);
  if (random_.oneIn(4)) {
    kernel_.branch(graph_.flag(0), [&] { (this->*statement)(); });
  } else {
    (this->*statement)();
  }
}

void Cells::readOut() {
  for (const Object &object : objects_) {
    const bool isRead = object.isSlot && !random_.oneIn(4);
    for (uint32_t index = 0; isRead && index < object.count; ++index) {
      const Value pointer = step(object.pointer, builder_.integer(kI64, index), size());
      graph_.take(builder_.load(element_, pointer));
    }
  }
  for (const Object &object : objects_) {
    if (object.hasLifetime) {
      builder_.emit(Op::LifetimeEnd, {object.pointer});
    }
  }
}

} // namespace lockstep::generators
