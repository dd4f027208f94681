#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "generators/concurrent/concurrent.h"
#include "generators/concurrent/rivals.h"
#include "generators/values/random.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr std::array kNames{"x", "y", "z"};

class LitmusWriter {
public:
  explicit LitmusWriter(Random &random)
      : random_(random), type_(random.pick({kI8, kI16, kI32, kI32, kI64, kI64, kI128})) {
    for (uint32_t count = random.oneIn(4) ? 3 : 2; atomics_.size() < count;) {
      atomics_.push_back(subject_.module.addGlobal({.name = kNames.at(atomics_.size()),
                                                    .bytes = oracle::Bytes(type_.storeSize()),
                                                    .alignment = ir::naturalAlignment(type_),
                                                    .element = type_}));
    }
  }

  oracle::Case write() && {
    const uint32_t count = random_.oneIn(4) ? 3 : 2;
    std::vector<oracle::Call> threads;
    for (uint32_t thread = 0; thread < count; ++thread) {
      const uint32_t accesses = count == 2 ? random_.between(2, 3) : 2;
      threads.push_back({writeThread(thread, accesses)});
    }
    addRace(subject_, std::move(threads));
    return std::move(subject_);
  }

private:
  /// Each thread starts at another atomic and goes round, so that their accesses form a cycle.
  FunctionId writeThread(uint32_t thread, uint32_t accesses) {
    Builder builder = startThread(subject_.module, "thread" + std::to_string(thread),
                                  {.results = {type_, type_}});
    const bool fenced = random_.oneIn(3);
    std::vector<Value> seen(2, builder.integer(type_, 0));
    size_t position = thread;
    for (uint32_t index = 0; index < accesses; ++index) {
      if (fenced && index != 0) {
        builder.fence(Ordering::SeqCst);
      }
      const Value pointer = builder.address(atomics_[position % atomics_.size()]);
      position += random_.oneIn(8) ? 0 : 1;
      // A store and then a load is the only pair that x86 reorders.
      const bool likely = random_.oneIn(2);
      const Op op = likely ? (index == 0 ? Op::AtomicStore : Op::AtomicLoad)
                           : random_.pick({Op::AtomicStore, Op::AtomicLoad, Op::AtomicRmw,
                                           Op::AtomicRmw, Op::CmpXchg});
      if (const Value value = writeAccess(builder, op, pointer, fenced);
          value && !random_.oneIn(8)) {
        seen.push_back(value);
      }
    }
    builder.ret(seen[seen.size() - 2], seen.back());
    return finishThread(builder);
  }

  Value writeAccess(Builder &builder, Op op, Value pointer, bool fenced) {
    Ordering ordering = fenced ? random_.pick(ir::orderingsFor(op)) : Ordering::SeqCst;
    ordering = std::max(ordering, Ordering::Monotonic);
    // Each write has a value of its own, in both halves, so a read says where it came from.
    const Value fresh = builder.constant(type_, ir::lowMask(type_.bits()) / UINT8_MAX * ++writes_);
    const Value zero = builder.integer(type_, 0);
    if (op == Op::AtomicLoad) {
      return builder.atomicLoad(type_, pointer, ordering);
    }
    if (op == Op::AtomicStore) {
      builder.atomicStore(fresh, pointer, ordering);
      return {};
    }
    if (op == Op::CmpXchg) {
      const Ordering failure = fenced ? random_.pick(ir::failureOrderings()) : Ordering::SeqCst;
      return builder.cmpXchg(pointer, zero, fresh, ordering, failure).first;
    }
    const RmwOp rmw = random_.pick({RmwOp::Xchg, RmwOp::Add, RmwOp::Or, RmwOp::Xor, RmwOp::UMax});
    return builder.atomicRmw(rmw, pointer, random_.oneIn(4) ? zero : fresh, ordering);
  }

  Random &random_;
  Type type_;
  oracle::Case subject_;
  std::vector<GlobalId> atomics_;
  uint32_t writes_ = 0;
};

} // namespace

Candidate makeLitmusCase(Random &random) { return {.subject = LitmusWriter(random).write()}; }

} // namespace lockstep::generators
