#include "backend/ir/op_table.h"
#include "generators/concurrent/concurrent.h"
#include "generators/concurrent/rivals.h"
#include "generators/values/patterns.h"
#include "generators/values/random.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

/// Repeats `attempt` until the condition that it gives holds.
void writeUntil(Builder &builder, llvm::function_ref<Value()> attempt) {
  const Block again = builder.createBlock();
  builder.br(again);
  builder.setBlock(again);
  const Value succeeded = attempt();
  const Block done = builder.createBlock();
  builder.condBr(succeeded, done, again);
  builder.setBlock(done);
}

class ContentionWriter {
public:
  explicit ContentionWriter(Random &random)
      : random_(random), type_(random.pick({kI8, kI16, kI32, kI64, kI128})) {}

  oracle::Case write() && {
    if (random_.oneIn(4)) {
      writeHandOver();
      return std::move(subject_);
    }
    const auto step = random_.pick({&ContentionWriter::writeUpdate, &ContentionWriter::writeRetry,
                                    &ContentionWriter::writeLocked});
    const GlobalId cells = addGlobal("cells", 2);
    // The second thread may have a cell of its own, in the same word as the first's.
    const bool apart = step != &ContentionWriter::writeLocked && random_.oneIn(3);
    Builder builder = startThread(subject_.module, "contend", {.params = {kPtr, type_, kI8}});
    const Variable left = builder.createVariable(kI8);
    builder.set(left, builder.argument(2));
    writeUntil(builder, [&] {
      (this->*step)(builder, builder.argument(0), builder.argument(1));
      builder.set(left, builder.sub(builder.get(left), builder.integer(kI8, 1)));
      return builder.icmp(Predicate::Eq, builder.get(left), builder.integer(kI8, 0));
    });
    builder.ret();
    const FunctionId function = finishThread(builder);
    std::vector<oracle::Call> threads;
    for (const uint32_t offset : {0U, apart ? type_.storeSize() : 0U}) {
      const oracle::Datum operand = drawOperand();
      threads.push_back(
          {function, {{kPtr, {offset}, cells}, operand, {kI8, {random_.between(1, 2)}}}});
    }
    addRace(subject_, std::move(threads));
    return std::move(subject_);
  }

private:
  GlobalId addGlobal(std::string_view name, uint32_t count) {
    return subject_.module.addGlobal({.name = std::string(name),
                                      .bytes = oracle::Bytes(count * type_.storeSize()),
                                      .alignment = SharedCell::kGlobalAlignment,
                                      .element = type_});
  }

  oracle::Datum drawOperand() { return {type_, {uniformPattern(random_, type_)}}; }

  void writeUpdate(Builder &builder, Value cell, Value x) {
    const RmwOp rmw = random_.pick({RmwOp::Add, RmwOp::Sub, RmwOp::Or, RmwOp::Xor, RmwOp::UMax});
    builder.atomicRmw(rmw, cell, x, random_.pick(ir::orderingsFor(Op::AtomicRmw)));
  }

  void writeRetry(Builder &builder, Value cell, Value x) {
    const Variable expected = builder.createVariable(type_);
    builder.set(expected, builder.atomicLoad(type_, cell, Ordering::Monotonic));
    writeUntil(builder, [&] {
      const Value old = builder.get(expected);
      const Ordering success = random_.pick(ir::orderingsFor(Op::CmpXchg));
      const Ordering failure = random_.pick(ir::failureOrderings());
      const ValuePair exchange = builder.cmpXchg(cell, old, builder.add(old, x), success, failure);
      builder.set(expected, exchange.first);
      return exchange.second;
    });
  }

  /// The cell is the lock, and the plain data lies right behind it.
  void writeLocked(Builder &builder, Value lock, Value x) {
    const Value free = builder.integer(type_, 0);
    const Value taken = builder.integer(type_, 1);
    const Ordering ordering = random_.pick({Ordering::AcqRel, Ordering::SeqCst});
    writeUntil(builder, [&] {
      if (random_.oneIn(2)) {
        return builder.cmpXchg(lock, free, taken, ordering, Ordering::Acquire).second;
      }
      const RmwOp rmw = random_.pick({RmwOp::Xchg, RmwOp::Or});
      return builder.icmp(Predicate::Eq, builder.atomicRmw(rmw, lock, taken, ordering), free);
    });
    const Value data = builder.ptrAdd(lock, builder.integer(kI64, type_.storeSize()));
    builder.store(builder.add(builder.load(type_, data), x), data);
    builder.atomicStore(free, lock, random_.pick({Ordering::Release, Ordering::SeqCst}));
  }

  /// One thread writes plain data and raises a flag. The other waits for that, and reads the data.
  void writeHandOver() {
    const GlobalId data = addGlobal("data", 1);
    const GlobalId flag = addGlobal("flag", 1);
    Builder sender = startThread(subject_.module, "send", {.params = {type_}});
    sender.store(sender.argument(0), sender.address(data));
    const Value raised = sender.integer(type_, 1);
    sender.atomicStore(raised, sender.address(flag),
                       random_.pick({Ordering::Release, Ordering::SeqCst}));
    sender.ret();
    const FunctionId send = finishThread(sender);

    Builder receiver = startThread(subject_.module, "receive", {.results = {type_}});
    writeUntil(receiver, [&] {
      const Ordering ordering = random_.pick({Ordering::Acquire, Ordering::SeqCst});
      const Value seen = receiver.atomicLoad(type_, receiver.address(flag), ordering);
      return receiver.icmp(Predicate::Ne, seen, receiver.integer(type_, 0));
    });
    receiver.ret(receiver.load(type_, receiver.address(data)));
    addRace(subject_, {{send, {drawOperand()}}, {finishThread(receiver)}});
  }

  Random &random_;
  Type type_;
  oracle::Case subject_;
};

} // namespace

Candidate makeContentionCase(Random &random) {
  return {.subject = ContentionWriter(random).write()};
}

} // namespace lockstep::generators
