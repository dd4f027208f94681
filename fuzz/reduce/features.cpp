#include "fuzz/reduce/features.h"

#include "backend/ir/bits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <set>

namespace lockstep::fuzz {
namespace {

constexpr unsigned kRegisterBits = 64;

/// Beyond a register's width, a compiler builds all of these from one chain of carries.
constexpr std::array kCarryChainOps = {Op::Add,          Op::Sub,          Op::Abs,
                                       Op::SAddOverflow, Op::UAddOverflow, Op::SSubOverflow,
                                       Op::USubOverflow, Op::SAddSat,      Op::UAddSat,
                                       Op::SSubSat,      Op::USubSat,      Op::ReduceAdd};

std::string_view variantOf(RmwOp rmw) {
  if (ir::isFloatRmw(rmw)) {
    return "float";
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
void blurWidth(Feature &feature) {
  if (!feature.floating && feature.maxBits > 1) {
    const bool wide = feature.maxBits > kRegisterBits;
    feature.minBits = wide ? kRegisterBits + 1 : 2;
    feature.maxBits = wide ? kMaxIntegerBits : kRegisterBits;
  }
}

} // namespace

Prominence prominenceOf(Op op) {
  switch (op) {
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

Feature featureOf(const ir::Body &body, Value instruction) {
  const Type type = widestType(body, instruction);
  const auto operands = body.operands(instruction);
  const auto bits = static_cast<uint8_t>(type.bits());
  Feature feature{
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
  if (bits > kRegisterBits && std::ranges::count(kCarryChainOps, feature.op) != 0) {
    feature.op = Op::Add;
  }
  return feature;
}

std::vector<Feature> featuresOf(const Module &module) {
  std::set<Feature> features;
  Prominence highest = Prominence::Frame;
  const auto note = [&](const ir::Body &body, Value instruction) {
    const Prominence prominence = prominenceOf(body.op(instruction));
    if (prominence < highest) {
      return;
    }
    if (prominence > highest) {
      highest = prominence;
      features.clear();
    }
    Feature feature = featureOf(body, instruction);
    if (feature.vector || feature.oddWidth || hasPeculiarConstant(body, instruction)) {
      blurWidth(feature);
    }
    features.insert(feature);
  };
  for (const FunctionId function : ir::functionsOf(module)) {
    const ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      for (const Value instruction : body.instructions(block)) {
        note(body, instruction);
      }
    }
  }
  return {features.begin(), features.end()};
}

std::vector<Op> kinOf(const Feature &feature) {
  if (feature.op == Op::Add && feature.minBits > kRegisterBits) {
    return {kCarryChainOps.begin(), kCarryChainOps.end()};
  }
  return {feature.op};
}

std::string toString(const Feature &feature) {
  std::string text(ir::nameOf(feature.op));
  const auto add = [&](bool present, std::string_view word) {
    if (present) {
      text += fmt::format(" {}", word);
    }
  };
  const char letter = feature.floating ? 'f' : 'i';
  add(!feature.variant.empty(), feature.variant);
  add(feature.vector, "vector");
  add(feature.oddWidth, "odd");
  add(feature.maxBits != 0, fmt::format("{}{}", letter, feature.minBits));
  if (feature.maxBits != feature.minBits) {
    text += fmt::format("..{}{}", letter, feature.maxBits);
  }
  add(feature.hasConstant, "const");
  add(feature.hasFlags, "flags");
  return text;
}

} // namespace lockstep::fuzz
