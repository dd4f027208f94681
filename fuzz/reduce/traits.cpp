#include "fuzz/reduce/traits.h"

#include "backend/ir/bits.h"
#include "generators/edit/parameters.h"
#include "generators/edit/walk.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <set>
#include <span>
#include <tuple>

namespace lockstep::fuzz {
namespace {

constexpr unsigned kRegisterBits = 64;

/// Beyond a register's width, a compiler builds all of these from one chain of carries.
constexpr std::array kCarryChainOps = {Op::Add,          Op::Sub,          Op::Abs,
                                       Op::SAddOverflow, Op::UAddOverflow, Op::SSubOverflow,
                                       Op::USubOverflow, Op::SAddSat,      Op::UAddSat,
                                       Op::SSubSat,      Op::USubSat,      Op::ReduceAdd};

/// Few machines count the bits of each lane, so compilers build all three from one.
constexpr std::array kLaneCountOps = {Op::CtPop, Op::Ctlz, Op::Cttz};
constexpr std::array kStoreOps = {Op::Store, Op::StoreTrunc};

/// The ops that are compiled alike at these types, the one that stands for them first.
std::span<const Op> familyOf(const Trait &trait) {
  const auto isIn = [&](std::span<const Op> ops) { return std::ranges::count(ops, trait.op) != 0; };
  if (trait.minBits > kRegisterBits && isIn(kCarryChainOps)) {
    return kCarryChainOps;
  }
  if (trait.vector && isIn(kLaneCountOps)) {
    return kLaneCountOps;
  }
  return isIn(kStoreOps) ? kStoreOps : std::span<const Op>();
}

std::string_view variantOf(RmwOp rmw) {
  if (ir::isFloatRmw(rmw)) {
    return "float";
  }
  if (rmw == RmwOp::Max || rmw == RmwOp::Min) {
    return "signed minmax";
  }
  return rmw >= RmwOp::Max ? "minmax" : "";
}

std::string_view variantOf(const Details &details) {
  if (ir::isSigned(details.predicate)) {
    return "signed";
  }
  return variantOf(details.rmw);
}

/// Among the results and operands. A pointer counts only when there is nothing else.
Type widestType(const ir::Body &body, Value instruction) {
  if (body.op(instruction) == Op::StoreTrunc) {
    return body.details(instruction).memoryType;
  }
  const auto rank = [](Type type) { return type.isPointer() ? 1 : 2 * type.bits(); };
  Type widest = body.type(instruction);
  for (const Value operand : body.operands(instruction)) {
    if (rank(body.type(operand)) > rank(widest)) {
      widest = body.type(operand);
    }
  }
  return widest;
}

/// Whether every width has a counterpart: a small number, or a power of two or its neighbour.
bool isPlainConstant(Type type, Bits bits) {
  const ir::SignedBits number = ir::asSigned(bits, type.bits());
  const Bits magnitude = number < 0 ? ~static_cast<Bits>(number) : bits;
  return type.isFloat() || magnitude <= std::numeric_limits<int8_t>::max() ||
         std::has_single_bit(magnitude) || std::has_single_bit(magnitude + 1);
}

bool hasPeculiarConstant(const ir::Body &body, Value instruction) {
  return std::ranges::any_of(body.operands(instruction), [&](Value operand) {
    return body.isConstant(operand) && !isPlainConstant(body.type(operand), body.bits(operand));
  });
}

/// The reducer cannot always narrow a vector, an odd width or a peculiar constant, so there the
/// width at which it stopped says little.
void blurWidth(Trait &trait) {
  if (!trait.floating && trait.maxBits > 1) {
    const bool wide = trait.maxBits > kRegisterBits;
    trait.minBits = wide ? kRegisterBits + 1 : 2;
    trait.maxBits = wide ? kMaxIntegerBits : kRegisterBits;
  }
}

/// Whether a small module keeps a parameter only to push later ones out of the registers.
bool needsStackArguments(const Module &module) {
  constexpr unsigned kArgumentRegisters = 6;
  constexpr unsigned kMostInstructions = 10;
  if (ir::instructionCount(module) > kMostInstructions) {
    return false;
  }
  for (const FunctionId function : ir::functionsOf(module)) {
    // A wide vector is returned through a hidden pointer.
    const auto isLarge = [](const Param &result) {
      return result.type.isVector() && result.type.bits() > kRegisterBits;
    };
    unsigned registers = std::ranges::any_of(module.signature(function).results, isLarge) ? 1 : 0;
    for (const Param &param : module.signature(function).params) {
      const Type type = param.type;
      if (type.bits() > kRegisterBits) {
        registers += 2 * type.lanes();
      } else if (type.isScalar() && !type.isFloat()) {
        ++registers;
      }
    }
    if (registers > kArgumentRegisters && module.isDefined(function) &&
        !generators::unusedParameters(module, function).empty()) {
      return true;
    }
  }
  return false;
}

/// For a fault in passing values: the least usual type that is passed.
Trait passingTrait(const Module &module) {
  // Wide lanes travel as so many wide scalars.
  const auto asPassed = [](Type type) { return type.bits() > kRegisterBits ? kI128 : type; };
  const auto rank = [](Type type) {
    return std::tuple(type == kI128, type.isVector(), !isCommonWidth(type.bits()), type == kF16,
                      type.bits());
  };
  Type rarest;
  for (const FunctionId function : ir::functionsOf(module)) {
    const Signature &signature = module.signature(function);
    for (const auto *list : {&signature.params, &signature.results}) {
      for (const Param &param : *list) {
        rarest = std::ranges::max(rarest, asPassed(param.type), {}, rank);
      }
    }
  }
  const auto bits = static_cast<uint8_t>(rarest.bits());
  Trait trait{Op::Ret, {}, rarest.isVector(), rarest.isFloat(), bits, bits};
  trait.oddWidth = !isCommonWidth(bits);
  blurWidth(trait);
  return trait;
}

} // namespace

bool usesPreemptableSymbol(const Module &module, const ir::Body &body, Value instruction) {
  return std::ranges::any_of(body.operands(instruction), [&](Value operand) {
    if (body.op(operand) == Op::GlobalAddress) {
      return !module.global(GlobalId{body.immediate(operand)}).dsoLocal;
    }
    const FunctionId function{body.immediate(operand)};
    return body.op(operand) == Op::FunctionAddress && module.isDefined(function) &&
           !module.function(function).dsoLocal;
  });
}

Prominence prominenceOf(Op op) {
  switch (op) {
  case Op::GlobalAddress:
  case Op::Ret:
  case Op::Br:
  case Op::Unreachable:
    return Prominence::Frame;
  case Op::CondBr:
  case Op::Phi:
  case Op::Call:
  case Op::Slot:
  case Op::PtrAdd:
  case Op::Copy:
  case Op::Pi:
    return Prominence::Control;
  case Op::Load:
  case Op::Store:
  case Op::StoreTrunc:
  case Op::Trunc:
  case Op::ZExt:
  case Op::SExt:
  case Op::Bitcast:
  case Op::Freeze:
  case Op::Splat:
  case Op::ExtractElement:
  case Op::InsertElement:
    return Prominence::Transport;
  default:
    return Prominence::Computation;
  }
}

unsigned commonWidthFor(unsigned bits) {
  return bits <= 1 ? bits : std::max(kBitsPerByte, std::bit_ceil(bits));
}

bool isCommonWidth(unsigned bits) { return commonWidthFor(bits) == bits; }

Trait traitOf(const ir::Body &body, Value instruction) {
  const Type type = widestType(body, instruction);
  const auto operands = body.operands(instruction);
  const auto bits = static_cast<uint8_t>(type.bits());
  Trait trait{
      .op = body.op(instruction),
      .variant = variantOf(body.details(instruction)),
      .vector = body.type(instruction).isVector() ||
                std::ranges::any_of(operands, [&](Value x) { return body.type(x).isVector(); }),
      .floating = type.isFloat(),
      .minBits = bits,
      .maxBits = bits,
      .oddWidth = !isCommonWidth(bits),
      .hasConstant = std::ranges::any_of(operands, [&](Value x) { return body.isConstant(x); }),
      .hasFlags = body.details(instruction).flags != kNoFlags};
  if (const std::span<const Op> family = familyOf(trait); !family.empty()) {
    trait.op = family.front();
  }
  return trait;
}

std::vector<Trait> traitsOf(const Module &module) {
  std::set<Trait> traits;
  Prominence highest = Prominence::Frame;
  for (const auto [function, instruction] : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(function);
    if (usesPreemptableSymbol(module, body, instruction)) {
      return {kPreemptableSymbol};
    }
    const Prominence prominence = prominenceOf(body.op(instruction));
    if (prominence < highest) {
      continue;
    }
    if (prominence > highest) {
      highest = prominence;
      traits.clear();
    }
    Trait trait = traitOf(body, instruction);
    if (trait.vector || trait.oddWidth || hasPeculiarConstant(body, instruction)) {
      blurWidth(trait);
    }
    // A fault that needs an odd width is in its padding, which a constant merely fixes.
    trait.hasConstant = trait.hasConstant && !trait.oddWidth;
    traits.insert(trait);
  }
  if (highest == Prominence::Frame || needsStackArguments(module)) {
    return {passingTrait(module)};
  }
  return {traits.begin(), traits.end()};
}

std::vector<Op> kinOf(const Trait &trait) {
  const std::span<const Op> family = familyOf(trait);
  return family.empty() ? std::vector{trait.op} : std::vector(family.begin(), family.end());
}

std::string toString(const Trait &trait) {
  std::string text(ir::nameOf(trait.op));
  const auto add = [&](bool present, std::string_view word) {
    if (present) {
      text += fmt::format(" {}", word);
    }
  };
  const char letter = trait.floating ? 'f' : 'i';
  add(!trait.variant.empty(), trait.variant);
  add(trait.vector, "vector");
  add(trait.oddWidth, "odd");
  add(trait.maxBits != 0, fmt::format("{}{}", letter, trait.minBits));
  if (trait.maxBits != trait.minBits) {
    text += fmt::format("..{}{}", letter, trait.maxBits);
  }
  add(trait.hasConstant, "const");
  add(trait.hasFlags, "flags");
  return text;
}

} // namespace lockstep::fuzz
