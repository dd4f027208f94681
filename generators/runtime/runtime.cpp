#include "generators/runtime/runtime.h"

#include "backend/ir/body.h"
#include "backend/ir/branch_weights.h"
#include "backend/ir/typing.h"
#include "generators/program/statements.h"
#include "generators/runtime/tail_calls.h"
#include "generators/writer/loops.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr std::array kSizes = {16U, 32U, 32U, 64U};
constexpr unsigned kMaxSnapshot = 10;
constexpr uint16_t kWordSize = 8;

Value exitHandler(Builder &builder) {
  return builder.address(oracle::declareHostFunction(builder.module(), oracle::kExitHandler));
}

std::vector<Value> drawSnapshot(Scribe &scribe) {
  std::vector<Value> snapshot(scribe.random.below(kMaxSnapshot));
  for (Value &value : snapshot) {
    value = scribe.random.oneIn(4) ? scribe.operands.any(scribe.operands.anyType())
                                   : scribe.operands.recent();
  }
  return snapshot;
}

void guard(Statements &s) {
  Scribe &scribe = s.scribe;
  const Value condition = scribe.expressions.condition();
  const std::vector<Value> snapshot = drawSnapshot(scribe);
  const Value handler = exitHandler(scribe.builder);
  const uint32_t exit = scribe.random.below(1024);
  // Most inputs should get past it, or the rest of the function would seldom run.
  if (scribe.writer.where(condition, 1).count() >= scribe.writer.where(condition, 0).count()) {
    scribe.builder.guard(condition, handler, exit, snapshot);
  } else {
    scribe.builder.guardNot(condition, handler, exit, snapshot);
  }
}

void exitCall(Statements &s) {
  Scribe &scribe = s.scribe;
  const std::vector<Value> snapshot = drawSnapshot(scribe);
  const uint32_t exit = scribe.random.below(1024);
  scribe.operands.add(scribe.builder.exitCall(exitHandler(scribe.builder), exit, snapshot));
}

void setPinnedRegisters(Statements &s) {
  Builder &builder = s.scribe.builder;
  for (uint32_t number = 0; number < builder.module().pinnedRegisters(); ++number) {
    builder.pinnedStore(s.scribe.operands.any(kI64), number);
  }
}

void usePinnedRegister(Statements &s) {
  Builder &builder = s.scribe.builder;
  if (builder.module().pinnedRegisters() == 0) {
    return;
  }
  const uint32_t number = s.scribe.random.below(builder.module().pinnedRegisters());
  // The old value stays in scope, and must outlast the write.
  const Value old = s.scribe.operands.add(builder.pinnedLoad(kI64, number));
  if (s.scribe.random.oneIn(4)) {
    Region region = s.memory.place(Memory::kMinRegionSize);
    builder.pinnedStore(region.pointer, number);
    region.pointer = builder.pinnedLoad(kPtr, number);
    builder.pinnedStore(old, number);
    s.memory.add(region);
  } else if (s.scribe.random.oneIn(2)) {
    builder.pinnedStore(s.scribe.operands.any(kI64), number);
  }
}

void bind(Statements &s) {
  Scribe &scribe = s.scribe;
  const Value x = scribe.operands.recent();
  const Type type = scribe.writer.typeOf(x);
  if (type.isVector() || type.bits() > kI64.bits()) {
    return;
  }
  // A callee may be active again later, and then lends the same global anew.
  const Value home =
      scribe.writer.isSubject() && scribe.random.oneIn(2)
          ? scribe.builder.address(scribe.writer.owner().addGlobal(kI64, 1, kWordSize))
          : scribe.builder.slot(kI64);
  const Value bound = scribe.builder.bind(x, home);
  scribe.writer.equate(bound, x);
  scribe.operands.add(bound);
  s.writeNested();
  scribe.observe(bound);
}

void pin(Statements &s) {
  s.scribe.expressions.apply(s.scribe.random.pick({Op::Pi, Op::Copy}), s.scribe.operands.recent());
}

/// Uses memory that is there only for these statements.
void useBriefly(Statements &s, const Region &region) {
  const size_t scope = s.memory.openScope();
  s.memory.addBlank(region);
  s.memory.store();
  s.writeNested();
  s.memory.load();
  s.memory.closeScope(scope);
}

void allocate(Statements &s) {
  Builder &builder = s.scribe.builder;
  Random &random = s.scribe.random;
  const Value saved = random.oneIn(2) ? builder.stackSave() : Value{};
  const uint32_t least = Memory::kMinRegionSize + random.below(Memory::kMinRegionSize);
  const Value extra = s.scribe.operands.below(kI64, random.pick({16U, 64U, 8192U}));
  const Value pointer = builder.allocate(builder.add(extra, builder.integer(kI64, least)));
  // The last byte shows an allocation that is too small.
  const Value end =
      builder.ptrAdd(builder.ptrAdd(pointer, extra), builder.integer(kI64, least - 1));
  builder.store(s.scribe.operands.any(kI8), end);
  useBriefly(s, {pointer, least, ir::kAllocaAlignment});
  s.scribe.operands.add(builder.load(kI8, end));
  if (saved) {
    builder.stackRestore(saved);
  } else if (!random.oneIn(4)) {
    builder.release(pointer);
  }
}

void limitLifetime(Statements &s) {
  Builder &builder = s.scribe.builder;
  const uint32_t size = Memory::kMinRegionSize * s.scribe.random.between(1, 3);
  const Value slot = builder.slot(size, kWordSize);
  for (uint32_t lives = s.scribe.random.oneIn(4) ? 2 : 1; lives > 0; --lives) {
    builder.emit(Op::LifetimeStart, {slot});
    useBriefly(s, {slot, size, kWordSize});
    builder.emit(Op::LifetimeEnd, {slot});
  }
}

void computedGoto(Statements &s) {
  writeTangle(s.scribe, ComputedGoto::Sometimes, [&] { s.writeRepeated(); });
}

Value loadFromTable(Scribe &scribe, FunctionId first, FunctionId second) {
  Builder &builder = scribe.builder;
  const GlobalId table = builder.module().addGlobal(
      {.name = fmt::format("table{}", builder.module().globalCount()),
       .bytes = std::vector<uint8_t>(2 * kWordSize),
       .relocations = {{0, {.function = first}}, {kWordSize, {.function = second}}},
       .alignment = kWordSize,
       .constant = scribe.random.oneIn(2)});
  const Value index = scribe.operands.variableBelow(kI32, 2);
  return builder.load(kPtr, builder.ptrAdd(builder.address(table), index, kWordSize));
}

void callIndirectly(Statements &s) {
  Scribe &scribe = s.scribe;
  if (!scribe.writer.isSubject()) {
    return;
  }
  Callee first = s.drawCallee();
  Callee second = first;
  s.define(first);
  s.define(second);
  first.outputSize = std::max(first.outputSize, second.outputSize);
  Value pointer;
  if (scribe.random.oneIn(2)) {
    pointer = loadFromTable(scribe, first.function, second.function);
  } else {
    const Value condition = scribe.expressions.condition();
    const Value address = scribe.builder.address(first.function);
    pointer = scribe.builder.select(condition, address, scribe.builder.address(second.function));
  }
  writeCall(scribe, s.memory, first, pointer);
}

void callVariadic(Statements &s) {
  if (!s.scribe.writer.isSubject()) {
    return;
  }
  Callee callee = s.drawCallee();
  drawExtras(s.scribe.random, callee);
  s.define(callee);
  writeCall(s.scribe, s.memory, callee);
}

void print(Statements &s) {
  Builder &builder = s.scribe.builder;
  const Value character = s.scribe.operands.any(kI32);
  builder.call(oracle::declareHostFunction(builder.module(), "putchar"), {character});
}

constexpr auto kRuntimeStatements = std::to_array<StatementKind>({
    {guard, 4},
    {exitCall, 2},
    {usePinnedRegister, 4},
    {pin, 2},
    {print, 1},
    {bind, 3, true},
    {allocate, 4, true},
    {limitLifetime, 4, true},
    {computedGoto, 3, true},
    {callIndirectly, 2, true},
    {callVariadic, 2, true},
    {[](Statements &s) { writeTailCalls(s.scribe); }, 2, true},
});

/// Some branches get a cold side, whether or not their inputs bear that out.
void weighBranches(Module &module, Random &random) {
  constexpr uint32_t kOften = 64;
  for (const FunctionId function : ir::functionsOf(module)) {
    ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      const Value branch = body.terminator(block);
      if (branch && body.op(branch) == Op::CondBr && random.oneIn(2)) {
        const uint32_t weights =
            random.pick({ir::packWeights(1, kOften), ir::packWeights(kOften, 1)});
        body.setDetails(branch, {.immediate = weights});
      }
    }
  }
}

} // namespace

Candidate makeRuntimeCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  ProgramPlan plan = drawPlan(owner, ordinaryStatements());
  // An engine that lacks one of these should still get cases without it.
  for (StatementKind kind : kRuntimeStatements) {
    kind.weight *= 2;
    if (random.oneIn(2)) {
      plan.kinds.push_back(kind);
    }
  }
  if (random.oneIn(3)) {
    owner.module().setPinnedRegisters(random.between(1, kMaxPinnedRegisters));
  }
  writeProgramSubject(owner, plan, random.pick(kSizes), setPinnedRegisters);
  Candidate candidate = std::move(owner).finish();
  weighBranches(candidate.subject.module, random);
  return candidate;
}

} // namespace lockstep::generators
