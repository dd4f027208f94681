#include "generators/writer/swarm.h"

#include "backend/ir/op_table.h"
#include "generators/writer/function_writer.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <bit>

namespace lockstep::generators {
namespace {

using ir::Shape;

/// Most of what compilers match is made of these.
constexpr std::array kCommonOps = {Op::Add,  Op::Sub,  Op::Mul,  Op::And,   Op::Or,   Op::Xor,
                                   Op::Shl,  Op::LShr, Op::AShr, Op::Trunc, Op::ZExt, Op::SExt,
                                   Op::FAdd, Op::FSub, Op::FMul, Op::FNeg};
constexpr std::array kOtherPlainOps = {Op::ICmp,  Op::FCmp,    Op::Select, Op::SMin, Op::SMax,
                                       Op::UMin,  Op::UMax,    Op::Abs,    Op::FAbs, Op::FDiv,
                                       Op::FPExt, Op::FPTrunc, Op::SIToFP};
/// Each of these is many ops in one.
constexpr std::array kManifoldOps = {Op::ICmp,    Op::FCmp,           Op::Select,       Op::Bitcast,
                                     Op::Shuffle, Op::ExtractElement, Op::InsertElement};

constexpr std::array kConstantChances = {15U, 35U, 35U, 50U, 70U};
constexpr std::array kReuseChances = {2U, 2U, 3U, 3U, 3U, 25U};
constexpr std::array kFeatureChances = {0U, 0U, 0U, 20U, 60U};

/// 0 for the shapes that expressions do not use: those with effects, and those on pointers.
uint32_t familyWeight(Shape shape, const Theme &theme) {
  switch (shape) {
  case Shape::IntUnary:
  case Shape::ByteSwap:
  case Shape::IntBinary:
  case Shape::IntTernary:
  case Shape::IntCompare:
  case Shape::IntNarrow:
  case Shape::IntWiden:
    return theme.integers;
  case Shape::Select:
  case Shape::Identity:
    return std::max(theme.integers, theme.floats);
  case Shape::Overflow:
    return theme.overflow;
  case Shape::FloatUnary:
  case Shape::FloatBinary:
  case Shape::FloatTernary:
  case Shape::Ldexp:
  case Shape::Frexp:
  case Shape::FloatCompare:
  case Shape::FloatNarrow:
  case Shape::FloatWiden:
  case Shape::FloatToInt:
  case Shape::IntToFloat:
    return theme.floats;
  case Shape::Bitcast:
    return theme.vectors > 0 ? theme.vectors : std::min(theme.floats, 1U);
  case Shape::Splat:
  case Shape::ExtractElement:
  case Shape::InsertElement:
  case Shape::Shuffle:
  case Shape::IntReduce:
    return theme.vectors;
  case Shape::FloatReduce:
  case Shape::OrderedReduce:
    return std::min(theme.vectors, theme.floats);
  default:
    return 0;
  }
}

uint32_t opWeight(Op op) {
  if (std::ranges::find(kManifoldOps, op) != kManifoldOps.end()) {
    return 4;
  }
  return std::ranges::find(kCommonOps, op) != kCommonOps.end() ? 2 : 1;
}

std::vector<Op> drawOps(Random &random, const Theme &theme) {
  std::vector<Op> ops;
  ops.reserve(2 * ir::kOpTable.size());
  for (const ir::OpInfo &info : ir::kOpTable) {
    const uint32_t weight = info.isInstruction() ? familyWeight(info.shape, theme) : 0;
    if (weight > 0 && random.below(opWeight(info.op) + 1) > 0) {
      ops.insert(ops.end(), weight * opWeight(info.op), info.op);
    }
  }
  if (ops.empty()) {
    ops.push_back(Op::Select);
  }
  const size_t even = ops.size();
  for (uint32_t dominant = random.below(4); dominant > 0; --dominant) {
    const Op op = ops[random.below(even)];
    ops.insert(ops.end(), even / 4, op);
  }
  return ops;
}

std::vector<Type> drawTypes(Random &random, const Dialect &dialect, const Theme &theme) {
  std::vector<Type> types;
  for (const unsigned weight : {4U, 1U, 1U}) {
    const bool isFloat = random.below(theme.floats * 2 + theme.integers) >= theme.integers;
    Type type = isFloat ? drawFloat(random, dialect) : drawInteger(random, dialect);
    if (theme.vectors > 0 && random.below(theme.vectors * 4) > 0) {
      const Type sibling = types.empty() ? type : types.front().withElement(type);
      type = sibling.isVector() && random.oneIn(2) ? sibling : drawVector(random, dialect, type);
    }
    types.insert(types.end(), weight, type);
  }
  return types;
}

} // namespace

Type drawInteger(Random &random, const Dialect &dialect) {
  const unsigned widest = dialect.wideIntegers ? kMaxIntegerBits : kI64.bits();
  if (dialect.oddWidths && random.oneIn(2)) {
    const unsigned tiny = random.between(1, kBitsPerByte - 1);
    const unsigned small = random.between(1, kI32.bits());
    const unsigned any = random.between(1, widest);
    const unsigned bytes = kBitsPerByte * random.between(1, widest / kBitsPerByte);
    const unsigned beside = random.pick({8U, 16U, 32U, 64U}) + 1;
    const unsigned near = random.oneIn(2) ? beside - 2 : std::min(beside, widest);
    return Type::integer(random.pick({tiny, tiny, small, small, any, bytes, near}));
  }
  return random.pick({kI8, kI8, kI16, kI16, kI32, kI32, kI32, kI64, kI64, Type::integer(widest),
                      Type::integer(widest)});
}

Type drawFloat(Random &random, const Dialect &dialect) {
  return dialect.halves && random.oneIn(2) ? kF16 : random.pick({kF32, kF64});
}

Type drawVector(Random &random, const Dialect &dialect, Type element) {
  const unsigned most = std::min(kMaxLanes, kMaxVectorBits / element.bits());
  if (dialect.oddLaneCounts && random.oneIn(3)) {
    const unsigned limit = random.oneIn(8) ? most : std::min(most, 8U);
    return Type::vector(element, random.between(1, limit));
  }
  // What a compiler scalarises costs it time for each lane, and shows no more for many than for
  // few.
  if (element.bits() < kBitsPerByte || !std::has_single_bit(element.bits()) || random.oneIn(4)) {
    return Type::vector(element, std::min(most, random.pick({2U, 2U, 4U, 4U, 8U})));
  }
  const unsigned size = random.oneIn(16) ? 512 : random.pick({64U, 128U, 128U, 128U, 128U, 256U});
  return Type::vector(element, std::clamp(size / element.bits(), 2U, most));
}

Swarm drawSwarm(Random &random, const Dialect &dialect, const Theme &theme) {
  const Dialect spoken = theme.vectors > 0 ? dialect.forVectors() : dialect;
  return {.theme = theme,
          .dialect = spoken,
          .ops = drawOps(random, theme),
          .types = drawTypes(random, spoken, theme),
          .constantOperands = random.pick(kConstantChances),
          .dirtyLeaves = random.pick(kFeatureChances),
          .loadedLeaves = random.pick(kFeatureChances),
          .flags = random.pick(kFeatureChances),
          .extensions = random.pick(kFeatureChances),
          .extraExports = random.pick(kFeatureChances),
          .speculation = random.pick(kFeatureChances) / 2,
          .reuse = random.pick(kReuseChances),
          .maxArguments = random.between(1, 4),
          .anchorsKept = random.oneIn(8) ? 1 : kAnchorCount};
}

void keepToPlainOps(Swarm &swarm) {
  std::erase_if(swarm.ops, [](Op op) {
    return !llvm::is_contained(kCommonOps, op) && !llvm::is_contained(kOtherPlainOps, op);
  });
  swarm.ops.push_back(Op::Add);
}

void foldConstants(Random &random, Swarm &swarm) {
  constexpr uint32_t kHalf = 50;
  swarm.constantLeaves = random.pick({kHalf, 2 * kHalf});
  // With one input, a wrong fold is easily lost in the next unless it is exported.
  swarm.extraExports = kHalf;
}

} // namespace lockstep::generators
