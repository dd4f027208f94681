#include "generators/program/statements.h"

#include "generators/writer/atomics.h"
#include "generators/writer/branches.h"
#include "generators/writer/helpers.h"
#include "generators/writer/loops.h"
#include "generators/writer/orderings.h"
#include "generators/writer/pressure.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxDepth = 3;
constexpr unsigned kMaxLoopDepth = 2;
constexpr unsigned kMaxParams = 12;
constexpr uint32_t kCalleeSize = 12;
constexpr uint32_t kSharedBytes = 64;
constexpr uint16_t kSharedAlignment = 16;
/// In a long function, every flag costs some of the inputs.
constexpr uint32_t kMaxFlagChance = 6;
constexpr uint32_t kMaxExportChance = 10;

Swarm drawProgramSwarm(CaseWriter &owner, const Theme &theme) {
  Swarm swarm = drawSwarm(owner.random(), owner.dialect(), theme);
  swarm.flags = std::min(swarm.flags, kMaxFlagChance);
  swarm.extraExports = std::min(swarm.extraExports, kMaxExportChance);
  swarm.maxArguments = owner.random().between(4, 8);
  swarm.anchorsKept = kAnchorCount;
  return swarm;
}

void compute(Statements &s) { s.scribe.expressions.steps(s.scribe.random.between(1, 4)); }

void atomic(Statements &s) {
  const Type type = s.scribe.random.pick({kI8, kI16, kI32, kI64});
  const auto size = static_cast<uint16_t>(type.storeSize());
  writeAtomic(s.scribe, s.memory.place(size, size).pointer, type);
}

void branch(Statements &s) {
  writeIf(s.scribe, s.scribe.expressions.condition(), [&] { s.writeNested(); });
}

void select(Statements &s) {
  const Value selector = s.scribe.operands.variable(s.scribe.operands.integerType());
  // Arms that only yield constants become a table.
  const bool empty = s.scribe.random.oneIn(3);
  writeSwitch(s.scribe, selector, [&] {
    if (!empty) {
      s.writeNested();
    }
  });
}

void loop(Statements &s) {
  const uint32_t maxTrips = s.isRepeated() ? 3 : s.scribe.random.pick({4U, 4U, 4U, 8U, 16U});
  writeLoop(s.scribe, s.memory, maxTrips, [&] { s.writeRepeated(); });
}

void tangle(Statements &s) {
  writeTangle(s.scribe, ComputedGoto::Never, [&] { s.writeRepeated(); });
}

void call(Statements &s) {
  std::vector<Callee> &callees = s.plan.callees;
  if (s.scribe.writer.isSubject() && (callees.empty() || s.scribe.random.oneIn(4))) {
    Callee callee = s.drawCallee();
    s.define(callee);
    callees.push_back(std::move(callee));
  }
  if (!callees.empty()) {
    writeCall(s.scribe, s.memory, s.scribe.random.pick(callees));
  }
}

void pressure(Statements &s) {
  writeUnderPressure(s.scribe, [&] {
    s.writeNested();
    if (s.scribe.random.oneIn(2)) {
      call(s);
    }
  });
}

/// A subject's results are not known until its end.
void returnEarly(Statements &s) {
  if (s.scribe.writer.isSubject()) {
    return;
  }
  Builder &builder = s.scribe.builder;
  const Value condition = s.scribe.expressions.condition();
  const Block leaving = builder.createBlock();
  const Block staying = builder.createBlock();
  builder.condBr(condition, leaving, staying);
  builder.setBlock(leaving);
  writeReturn(s.scribe, s.scribe.openScope());
  builder.setBlock(staying);
}

/// A true fact, from which an optimiser may draw false conclusions.
void assume(Statements &s) {
  Builder &builder = s.scribe.builder;
  const Type type = s.scribe.random.pick({kI8, kI16, kI32, kI64});
  const uint32_t bound = s.scribe.random.between(2, 64);
  const Value x = s.scribe.operands.variableBelow(type, bound);
  const Block never = builder.createBlock();
  const Block always = builder.createBlock();
  builder.condBr(builder.icmp(Predicate::Ult, x, builder.integer(type, bound)), always, never);
  builder.setBlock(never);
  builder.unreachable();
  builder.setBlock(always);
  s.scribe.expressions.apply(s.scribe.random.pick(s.scribe.operands.swarm().ops), x);
}

constexpr auto kOrdinary = std::to_array<StatementKind>({
    {compute, 8},
    {[](Statements &s) { s.memory.load(); }, 4},
    {[](Statements &s) { s.memory.store(); }, 4},
    {[](Statements &s) { s.memory.update(); }, 3},
    {[](Statements &s) { s.memory.copyOrFill(); }, 1},
    {[](Statements &s) { s.memory.spill(); }, 1},
    {[](Statements &s) { s.memory.derivePointer(); }, 1},
    {[](Statements &s) { s.memory.comparePointers(); }, 1},
    {[](Statements &s) { s.memory.addSlot(2 * Memory::kMinRegionSize); }, 1},
    {atomic, 2},
    {returnEarly, 1},
    {assume, 1},
    {[](Statements &s) { writeOrderings(s.scribe); }, 1, true},
    {branch, 4, true},
    {select, 2, true},
    {loop, 3, true},
    {tangle, 2, true},
    {call, 3, true},
    {[](Statements &s) { writeHelperCalls(s.scribe); }, 1, true},
    {pressure, 1, true},
});

} // namespace

Statements::Statements(Scribe &scribe, Memory &memory, ProgramPlan &plan, uint32_t size)
    : scribe(scribe), memory(memory), plan(plan), kinds_(2, {compute}),
      size_(scribe.writer.body().instructionCount() + size) {
  for (const StatementKind &kind : plan.kinds) {
    const uint32_t liking = scribe.random.pick({0U, 0U, 1U, 1U, 3U});
    kinds_.insert(kinds_.end(), liking * kind.weight, kind);
  }
}

void Statements::writeOne() {
  const StatementKind kind = scribe.random.pick(kinds_);
  const bool mayNest =
      depth_ < (scribe.writer.isSubject() ? kMaxDepth : 1) && loopDepth_ < kMaxLoopDepth;
  (kind.nests && !mayNest ? compute : kind.write)(*this);
}

void Statements::writeAll() {
  // Some statements write nothing, so the size alone might never be reached.
  for (uint32_t left = size_; left > 0 && !isFull(); --left) {
    writeOne();
  }
}

void Statements::writeNested() {
  const size_t regions = memory.openScope();
  ++depth_;
  for (uint32_t count = scribe.random.between(1, 2); count > 0 && !isFull(); --count) {
    writeOne();
  }
  --depth_;
  memory.closeScope(regions);
}

void Statements::writeRepeated() {
  ++loopDepth_;
  writeNested();
  --loopDepth_;
}

Callee Statements::drawCallee() {
  Random &random = scribe.random;
  Callee callee;
  std::vector<Param> &params = callee.signature.params;
  params.resize(random.between(2, random.oneIn(2) ? 4 : kMaxParams));
  for (Param &param : params) {
    const Type type = random.oneIn(4) ? random.pick({kI32, kI64, kPtr}) : scribe.operands.anyType();
    param = scribe.operands.param(type);
  }
  callee.outputParam = random.below(params.size());
  params[callee.outputParam] = kPtr;
  for (uint32_t count = random.pick({0U, 1U, 1U, 1U, 2U}); count > 0; --count) {
    callee.signature.results.emplace_back(scribe.operands.anyType());
  }
  return callee;
}

void Statements::define(Callee &callee) {
  CaseWriter &owner = scribe.writer.owner();
  Swarm swarm = drawProgramSwarm(owner, plan.theme);
  swarm.types = scribe.operands.swarm().types;
  defineCallee(owner, std::move(swarm), callee, [&](Scribe &inner, Memory &regions) {
    regions.add({inner.builder.address(plan.memory), kSharedBytes, kSharedAlignment});
    Statements(inner, regions, plan, kCalleeSize).writeAll();
  });
  Function &function = owner.module().function(callee.function);
  function.noInline = !scribe.random.oneIn(3);
  function.linkage = scribe.random.pick({Linkage::External, Linkage::Internal, Linkage::Private});
  function.dsoLocal = function.linkage != Linkage::External || !owner.dialect().preemptableSymbols;
}

std::span<const StatementKind> ordinaryStatements() { return kOrdinary; }

ProgramPlan drawPlan(CaseWriter &owner, std::span<const StatementKind> kinds) {
  Random &random = owner.random();
  std::vector<StatementKind> chosen(kinds.begin(), kinds.end());
  // Small compilers have no atomics, and would refuse the whole case.
  if (random.oneIn(2)) {
    std::erase_if(chosen, [](const StatementKind &kind) { return kind.write == atomic; });
  }
  return {.kinds = std::move(chosen),
          .theme = {.integers = 3,
                    .overflow = random.below(2),
                    .floats = random.oneIn(4) ? 1U : 0U,
                    .vectors = random.oneIn(8) && owner.dialect().vectors ? 1U : 0U},
          .memory = owner.addGlobal(kI64, kSharedBytes / kI64.storeSize(), kSharedAlignment)};
}

void writeProgramSubject(CaseWriter &owner, ProgramPlan &plan, uint32_t size,
                         void (*prologue)(Statements &)) {
  Scribe scribe(owner, drawProgramSwarm(owner, plan.theme));
  Memory memory(scribe);
  memory.addGlobal(plan.memory);
  scribe.operands.fresh(scribe.operands.anyType());
  Statements statements(scribe, memory, plan, size);
  if (prologue != nullptr) {
    prologue(statements);
  }
  statements.writeAll();
  scribe.finish();
}

} // namespace lockstep::generators
