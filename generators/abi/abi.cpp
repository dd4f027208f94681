#include "generators/abi/abi.h"

#include "generators/writer/calls.h"
#include "generators/writer/pressure.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

// Only what System V defines crosses a call here. Compilers differ, without being wrong, on odd
// widths, on vectors of other sizes than 128 bits, and on an i128 for which one register is left.
namespace lockstep::generators {
namespace {

constexpr unsigned kIntegerRegisters = 6;
constexpr unsigned kMaxParams = 20;
constexpr unsigned kVectorBits = 128;
constexpr uint16_t kWordSize = 8;
constexpr uint32_t kSharedBytes = 64;

/// With repeats, as weights. Some cases lean to one class of registers, so as to run out of it.
std::vector<Type> drawPalette(Random &random, const Dialect &dialect) {
  std::vector<Type> types = {kI1, kI8, kI16, kI32, kI32, kI64, kI64};
  const uint32_t floats = random.pick({0U, 1U, 1U, 8U});
  types.insert(types.end(), floats, kF32);
  types.insert(types.end(), floats, kF64);
  types.insert(types.end(), dialect.halves ? floats : 0, kF16);
  types.insert(types.end(), dialect.wideIntegers ? 2 : 0, kI128);
  if (random.oneIn(3) && dialect.vectors) {
    const Type element = random.pick({kI8, kI16, kI32, kI64, kF32, kF64});
    types.insert(types.end(), floats + 2, Type::vector(element, kVectorBits / element.bits()));
  }
  return types;
}

Param extended(Random &random, Type type) {
  const bool narrow = type.isInteger() && type.isScalar() && type.bits() <= kI32.bits();
  if (!narrow || random.oneIn(3)) {
    return type;
  }
  return {type, type == kI1 ? Extension::Zero : random.pick({Extension::Sign, Extension::Zero})};
}

Param inMemory(Random &random, Passing passing) {
  Param param(kPtr);
  param.passing = passing;
  param.alignment = random.oneIn(4) ? 2 * kWordSize : kWordSize;
  param.size = param.alignment * random.between(3, 4);
  return param;
}

unsigned integerRegistersFor(const Param &param) {
  if (param.passing == Passing::ByValue || param.type.isFloat() || param.type.isVector()) {
    return 0;
  }
  return param.type == kI128 ? 2 : 1;
}

std::vector<Param> drawResults(Random &random, std::span<const Type> palette) {
  if (!random.oneIn(3)) {
    return {extended(random, random.pick(palette))};
  }
  std::vector<Param> results(random.pick({0U, 2U, 2U}));
  for (Param &result : results) {
    const Type type = random.pick(palette);
    result = type == kI128 ? kI64 : type;
  }
  return results;
}

Callee drawCallee(Random &random, std::span<const Type> palette) {
  Callee callee;
  std::vector<Param> &params = callee.signature.params;
  if (random.oneIn(8)) {
    params.push_back(inMemory(random, Passing::StructReturn));
  } else {
    callee.signature.results = drawResults(random, palette);
  }
  auto registers = static_cast<unsigned>(params.size());
  const unsigned count = random.between(2, random.oneIn(2) ? kMaxParams : kMaxParams / 2);
  callee.outputParam = random.between(registers, count - 1);
  while (params.size() < count) {
    Param param = extended(random, random.pick(palette));
    if (params.size() == callee.outputParam) {
      param = kPtr;
    } else if (random.oneIn(8)) {
      param = random.oneIn(2) ? inMemory(random, Passing::ByValue) : kPtr;
    } else if (param.type == kI128 && registers == kIntegerRegisters - 1) {
      param = kI64;
    }
    registers += integerRegistersFor(param);
    params.push_back(param);
  }
  if (random.oneIn(4)) {
    drawExtras(random, callee);
  }
  return callee;
}

/// Widening is what shows an extension that was promised and not made.
void observeArguments(Scribe &scribe, Memory &memory, const Callee &callee) {
  for (size_t index = 0; index < callee.signature.params.size(); ++index) {
    const Param &param = callee.signature.params[index];
    const Value argument = scribe.writer.arguments()[index];
    if (param.passing == Passing::ByValue) {
      const Value copy = scribe.reserveOutput(param.size, kWordSize);
      scribe.builder.memCpy(copy, argument, scribe.builder.integer(kI64, param.size));
    } else if (param.extension != Extension::None) {
      const Type wide = param.type == kI32 ? kI64 : scribe.random.pick({kI32, kI64});
      scribe.observe(scribe.builder.resize(argument, wide, param.extension));
    } else if (!param.type.isPointer()) {
      scribe.observe(argument);
    }
  }
  // A write to a `byval` copy must not reach the caller's memory.
  if (memory.openScope() > 0) {
    memory.store();
    memory.load();
  }
}

Swarm drawAbiSwarm(CaseWriter &owner, std::span<const Type> palette) {
  Swarm swarm = drawSwarm(owner.random(), owner.dialect(), {.integers = 1});
  swarm.types.assign(palette.begin(), palette.end());
  swarm.flags = 0;
  swarm.dirtyLeaves = std::max(swarm.dirtyLeaves, 32U);
  swarm.maxArguments = owner.random().between(4, kMaxParams / 2);
  return swarm;
}

/// It may pass its arguments on, in another order, to an earlier callee.
void defineAbiCallee(CaseWriter &owner, std::span<const Type> palette, Callee &callee,
                     std::span<const Callee> earlier) {
  Random &random = owner.random();
  defineCallee(owner, drawAbiSwarm(owner, palette), callee, [&](Scribe &scribe, Memory &memory) {
    if (!earlier.empty() && random.oneIn(2)) {
      writeCall(scribe, memory, random.pick(earlier));
    }
    if (random.oneIn(4)) {
      // It uses every register, those that it has to save too.
      writeUnderPressure(scribe, [&] { observeArguments(scribe, memory, callee); });
    } else {
      observeArguments(scribe, memory, callee);
    }
  });
  owner.module().function(callee.function).noInline = true;
  owner.addCallee(callee.function);
}

void writeCaller(CaseWriter &owner, std::span<const Type> palette, GlobalId shared,
                 const Callee &callee) {
  Scribe scribe(owner, drawAbiSwarm(owner, palette));
  Memory memory(scribe);
  memory.addGlobal(shared);
  const auto call = [&] {
    writeCall(scribe, memory, callee);
    const std::vector<Param> &results = callee.signature.results;
    if (results.size() == 1 && results[0].extension != Extension::None) {
      const Value result = scribe.operands.inScope().back();
      scribe.operands.add(scribe.builder.resize(result, kI64, results[0].extension));
    }
  };
  if (scribe.random.oneIn(2)) {
    writeUnderPressure(scribe, call);
  } else {
    call();
  }
  scribe.finish();
}

} // namespace

Candidate makeAbiCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  const std::vector<Type> palette = drawPalette(random, owner.dialect());
  const GlobalId shared = owner.addGlobal(kI64, kSharedBytes / kWordSize, 2 * kWordSize);
  std::vector<Callee> callees;
  for (uint32_t count = random.between(1, 2); count > 0; --count) {
    Callee callee = drawCallee(random, palette);
    defineAbiCallee(owner, palette, callee, callees);
    writeCaller(owner, palette, shared, callee);
    callees.push_back(std::move(callee));
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
