#include "generators/memory/memory_case.h"

#include "generators/memory/pointers.h"
#include "generators/memory/transfers.h"
#include "generators/program/statements.h"
#include "generators/writer/branches.h"
#include "oracle/reference/host/host.h"

#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr std::array kSizes = {12U, 16U, 24U, 32U, 48U};
constexpr uint32_t kModuleSize = 64;
constexpr std::array kHighLocalities = {40U, 70U, 90U};
constexpr uint32_t kMaxObjectSize = 48;
constexpr uint16_t kObjectAlignment = 16;
/// How much likelier these statements are than the ordinary ones.
constexpr uint32_t kPreference = 3;

Region drawPlace(Statements &s) { return s.memory.place(s.memory.drawSize(kMaxObjectSize)); }

/// Gives a new object its contents, lets other statements use it, and reads what has become of it.
void useObject(Statements &s, Value pointer, uint32_t size, uint16_t alignment) {
  const size_t scope = s.memory.openScope();
  const Region object = s.memory.asNewObject({pointer, size, alignment});
  overwrite(s, object);
  s.memory.add(object);
  for (uint32_t count = s.scribe.random.below(3); count > 0; --count) {
    s.writeNested();
  }
  s.memory.closeScope(scope);
  readOut(s, object);
}

void useTemporary(Statements &s) {
  Builder &builder = s.scribe.builder;
  const uint32_t size = s.memory.drawSize(kMaxObjectSize);
  const uint16_t alignment = s.scribe.random.pick<uint16_t>({1, 4, 8, 8, kObjectAlignment});
  const Value slot = builder.slot(size, alignment);
  const bool isMarked = s.scribe.random.oneIn(2);
  if (isMarked) {
    builder.emit(Op::LifetimeStart, {slot});
  }
  useObject(s, slot, size, alignment);
  if (isMarked) {
    builder.emit(Op::LifetimeEnd, {slot});
  }
}

void useHeap(Statements &s) {
  Builder &builder = s.scribe.builder;
  const auto host = [&](const char *name) {
    return oracle::declareHostFunction(builder.module(), name);
  };
  const uint32_t size = s.memory.drawSize(kMaxObjectSize);
  const Value bytes = builder.integer(kI64, size);
  const Value block = s.scribe.random.oneIn(3)
                          ? builder.call(host("calloc"), {builder.integer(kI64, 1), bytes})
                          : builder.call(host("malloc"), {bytes});
  useObject(s, block, size, 1);
  if (!s.scribe.random.oneIn(4)) {
    builder.call(host("free"), {block});
  }
}

/// A variable of one scalar that stays, and that wider accesses cannot touch.
void addVariable(Statements &s) {
  const Type type = s.scribe.random.pick({kI8, kI16, kI32, kI64});
  const auto size = static_cast<uint16_t>(type.storeSize());
  const Region variable = s.memory.asNewObject({s.scribe.builder.slot(type), size, size});
  s.memory.storeTo(variable, s.scribe.operands.any(type));
  s.memory.add(variable);
}

/// Accesses one place twice, and perhaps changes it in between through another pointer.
void revisit(Statements &s) {
  Random &random = s.scribe.random;
  const Type type = random.pick({kI8, kI16, kI32, kI32, kI64});
  const Region cell = s.memory.place(type.storeSize());
  const Region alias = random.oneIn(2) ? hide(s, cell) : Region{};
  const auto access = [&](const Region &place, uint32_t storeRarity) {
    if (random.oneIn(storeRarity)) {
      s.memory.storeTo(place, s.scribe.operands.any(type));
    } else {
      s.scribe.operands.add(s.memory.loadFrom(place, type));
    }
  };
  access(cell, 2);
  const auto disturb = [&] {
    const size_t regions = s.memory.openScope();
    if (!alias.pointer) {
      s.writeNested();
    } else if (random.oneIn(2)) {
      access(alias, random.oneIn(4) ? 2 : 1);
    } else {
      overwrite(s, alias);
    }
    s.memory.closeScope(regions);
  };
  if (random.oneIn(3)) {
    writeIf(s.scribe, s.scribe.expressions.condition(), disturb);
  } else {
    disturb();
  }
  access(cell, 4);
}

constexpr auto kMemoryStatements = std::to_array<StatementKind>({
    {[](Statements &s) { s.memory.load(); }, 3},
    {[](Statements &s) { s.memory.store(); }, 4},
    {[](Statements &s) { overwrite(s, drawPlace(s)); }, 6},
    {[](Statements &s) { readOut(s, drawPlace(s)); }, 3},
    {[](Statements &s) { s.memory.add(hide(s, drawPlace(s))); }, 2},
    {[](Statements &s) { compareByPieces(s, drawPlace(s)); }, 1},
    {addVariable, 2},
    {useTemporary, 6, true},
    {revisit, 5, true},
});

/// Only some engines have a C library.
constexpr auto kLibraryStatements = std::to_array<StatementKind>({
    {[](Statements &s) { compareByLibrary(s, drawPlace(s)); }, 2},
    {useHeap, 4, true},
});

void addKinds(ProgramPlan &plan, std::span<const StatementKind> kinds) {
  for (StatementKind kind : kinds) {
    kind.weight *= kPreference;
    plan.kinds.push_back(kind);
  }
}

void setUpObjects(Statements &s) {
  s.memory.locality = s.scribe.random.pick(kHighLocalities);
  if (s.scribe.random.oneIn(2)) {
    const uint32_t words = kMaxObjectSize / kI64.storeSize();
    s.memory.addGlobal(s.scribe.writer.owner().addGlobal(kI64, words, kObjectAlignment));
  }
}

} // namespace

Candidate makeMemoryCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  ProgramPlan plan = drawPlan(owner, ordinaryStatements());
  addKinds(plan, kMemoryStatements);
  if (random.oneIn(4)) {
    addKinds(plan, kLibraryStatements);
  }
  const uint32_t size = random.pick(kSizes);
  for (uint32_t written = 0; written < kModuleSize; written += size) {
    writeProgramSubject(owner, plan, size, setUpObjects);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
