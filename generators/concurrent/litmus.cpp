#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "generators/concurrent/concurrent.h"
#include "generators/concurrent/cycle.h"
#include "generators/concurrent/rivals.h"
#include "generators/values/random.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr std::array kNames{"x", "y", "z", "w"};

/// The weakest ordering that an op may have and that gives what is asked.
Ordering orderingFor(Op op, const CycleAccess &access) {
  const bool acquires = access.acquires && op != Op::AtomicStore;
  const bool releases = access.releases && op != Op::AtomicLoad;
  if (access.isSequential) {
    return Ordering::SeqCst;
  }
  if (acquires) {
    return releases ? Ordering::AcqRel : Ordering::Acquire;
  }
  return releases ? Ordering::Release : Ordering::Monotonic;
}

class LitmusWriter {
public:
  explicit LitmusWriter(Random &random) : random_(random), cycle_(drawCycle(random)) {}

  oracle::Case write() && {
    addLocations();
    std::vector<oracle::Call> threads;
    threads.reserve(cycle_.threads.size());
    for (const CycleThread &thread : cycle_.threads) {
      threads.push_back({writeThread(thread, "thread" + std::to_string(threads.size()))});
    }
    addRace(subject_, std::move(threads));
    return std::move(subject_);
  }

private:
  struct Place {
    GlobalId global;
    uint32_t offset = 0;
    Type type;
  };

  /// Each has a size of its own. They may lie side by side, where a narrow one shares its word.
  void addLocations() {
    constexpr uint16_t kAlignment = 16;
    const bool isPacked = random_.oneIn(3);
    Module &module = subject_.module;
    const GlobalId packed =
        isPacked ? module.addGlobal({.name = "cells", .alignment = kAlignment}) : GlobalId();
    for (uint32_t index = 0; index < cycle_.locationCount; ++index) {
      const Type type = random_.oneIn(16) ? kI128 : random_.pick({kI8, kI16, kI32, kI32, kI64});
      const GlobalId global = isPacked ? packed
                                       : module.addGlobal({.name = kNames.at(index),
                                                           .alignment = ir::naturalAlignment(type),
                                                           .element = type});
      oracle::Bytes &bytes = module.global(global).bytes;
      const auto offset = static_cast<uint32_t>(ir::alignUp(bytes.size(), type.storeSize()));
      bytes.resize(offset + type.storeSize());
      places_.push_back({global, offset, type});
    }
  }

  FunctionId writeThread(const CycleThread &thread, const std::string &name) {
    Signature signature;
    for (const CycleAccess &access : thread.accesses) {
      signature.results.emplace_back(places_[access.location].type);
    }
    Builder builder = startThread(subject_.module, name, signature);
    const CycleAccess &last = thread.accesses.back();
    if (cycle_.threads.size() == 2 && !last.writes && random_.oneIn(4)) {
      writeDecoy(builder, last.location, name);
    }
    const Value first = writeAccess(builder, thread.accesses.front(), {});
    if (thread.accesses.size() == 1) {
      builder.ret(first);
      return finishThread(builder);
    }
    if (thread.fence != Ordering::None) {
      builder.fence(thread.fence);
    }
    const Value second = writeAccess(builder, last, random_.oneIn(8) ? first : Value{});
    builder.ret(first, second);
    return finishThread(builder);
  }

  /// An earlier load of the same location, whose value an optimiser may be tempted to use again.
  void writeDecoy(Builder &builder, uint32_t location, const std::string &thread) {
    const Type type = places_[location].type;
    const GlobalId kept = subject_.module.addGlobal({.name = thread + "_saw",
                                                     .bytes = oracle::Bytes(type.storeSize()),
                                                     .alignment = ir::naturalAlignment(type),
                                                     .element = type});
    const Ordering ordering = random_.pick({Ordering::Unordered, Ordering::Monotonic});
    builder.store(builder.atomicLoad(type, addressOf(builder, location), ordering),
                  builder.address(kept));
  }

  Value addressOf(Builder &builder, uint32_t location) const {
    const Place &place = places_[location];
    const Value base = builder.address(place.global);
    return place.offset == 0 ? base : builder.ptrAdd(base, builder.integer(kI64, place.offset));
  }

  /// Each write has a value of its own, in every byte, so a read says where it came from. It may
  /// depend on what was read before.
  Value freshValue(Builder &builder, Type type, Value earlier) {
    const auto fresh = [&] {
      return builder.constant(type, ir::lowMask(type.bits()) / UINT8_MAX * ++writes_);
    };
    const Value value = fresh();
    if (!earlier) {
      return value;
    }
    const Value zero = builder.integer(builder.typeOf(earlier), 0);
    const Value wasZero = builder.icmp(Predicate::Eq, earlier, zero);
    return builder.select(wasZero, value, fresh());
  }

  /// Gives what it has read, or zero if it reads nothing or that is unused.
  Value writeAccess(Builder &builder, CycleAccess access, Value earlier) {
    const Type type = places_[access.location].type;
    const Value pointer = addressOf(builder, access.location);
    const Value zero = builder.integer(type, 0);
    const bool isPlain = !random_.oneIn(static_cast<uint32_t>(cycle_.threads.size()));
    // Some get more ordering than the cycle needs, which changes how they are lowered.
    access.acquires = random_.oneIn(8) || access.acquires;
    access.releases = random_.oneIn(8) || access.releases;
    if (isPlain && !access.writes) {
      return builder.atomicLoad(type, pointer, orderingFor(Op::AtomicLoad, access));
    }
    const Value fresh = freshValue(builder, type, earlier);
    if (isPlain) {
      builder.atomicStore(fresh, pointer, orderingFor(Op::AtomicStore, access));
      return zero;
    }
    const Ordering ordering = orderingFor(Op::AtomicRmw, access);
    Value old;
    if (random_.oneIn(4)) {
      // As a read it mostly fails, and as a write it mostly succeeds.
      const Value expected = access.writes || random_.oneIn(2) ? zero : fresh;
      old = builder.cmpXchg(pointer, expected, fresh, ordering, orderingFor(Op::AtomicLoad, access))
                .first;
    } else {
      const RmwOp rmw = random_.oneIn(2) ? RmwOp::Xchg
                                         : random_.pick({RmwOp::Add, RmwOp::Sub, RmwOp::Or,
                                                         RmwOp::Xor, RmwOp::Nand, RmwOp::UMax});
      old = builder.atomicRmw(rmw, pointer, random_.oneIn(4) ? zero : fresh, ordering);
    }
    return random_.oneIn(2) ? old : zero;
  }

  Random &random_;
  Cycle cycle_;
  oracle::Case subject_;
  std::vector<Place> places_;
  uint32_t writes_ = 0;
};

} // namespace

Candidate makeLitmusCase(Random &random) { return {.subject = LitmusWriter(random).write()}; }

} // namespace lockstep::generators
