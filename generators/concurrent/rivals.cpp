#include "generators/concurrent/rivals.h"

#include "oracle/case/entries.h"

#include <llvm/Support/ErrorHandling.h>

#include <utility>

namespace lockstep::generators {

Value SharedCell::address(Builder &builder) const {
  return builder.ptrAdd(builder.address(global), builder.integer(kI64, offset()));
}

Builder startThread(Module &module, std::string_view name, const Signature &signature) {
  return {module, module.addFunction(oracle::freshName(module, name), signature),
          BuilderOptions::verbatim()};
}

FunctionId finishThread(Builder &builder) {
  if (const Result<void> built = builder.finish(); !built) {
    llvm::report_fatal_error(built.error().message.c_str());
  }
  return builder.function();
}

FunctionId addExchanger(Module &module, const SharedCell &cell) {
  Builder builder =
      startThread(module, "exchange", {.results = {cell.type}, .params = {cell.type}});
  const Value pointer = cell.address(builder);
  builder.ret(builder.atomicRmw(RmwOp::Xchg, pointer, builder.argument(0), Ordering::SeqCst));
  return finishThread(builder);
}

FunctionId addNeighbourWriter(Module &module, const SharedCell &cell) {
  Builder builder = startThread(module, "neighbours", {});
  for (const uint32_t offset : {cell.offset() - 1, cell.offset() + cell.type.storeSize()}) {
    const Value base = builder.address(cell.global);
    const Value pointer = builder.ptrAdd(base, builder.integer(kI64, offset));
    builder.store(builder.bitNot(builder.load(kI8, pointer)), pointer);
  }
  builder.ret();
  return finishThread(builder);
}

void addRace(oracle::Case &subject, std::vector<oracle::Call> threads) {
  const uint32_t race = subject.calls.empty() ? 1 : subject.calls.back().race + 1;
  for (oracle::Call &thread : threads) {
    thread.race = race;
    subject.calls.push_back(std::move(thread));
  }
}

} // namespace lockstep::generators
