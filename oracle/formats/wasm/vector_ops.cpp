#include "oracle/formats/wasm/computations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace lockstep::oracle::wasm {
namespace {

/// An instruction of simd128, with the lane widths for which it exists.
struct LaneOp {
  Op op;
  std::string_view name;
  unsigned narrowest = kI8.bits();
  unsigned widest = kI64.bits();
};

constexpr auto kLaneOps = std::to_array<LaneOp>({
    {Op::Mul, "mul", 16, 64},
    {Op::Abs, "abs"},
    {Op::CtPop, "popcnt", 8, 8},
    {Op::SMin, "min_s", 8, 32},
    {Op::SMax, "max_s", 8, 32},
    {Op::UMin, "min_u", 8, 32},
    {Op::UMax, "max_u", 8, 32},
    {Op::SAddSat, "add_sat_s", 8, 16},
    {Op::UAddSat, "add_sat_u", 8, 16},
    {Op::SSubSat, "sub_sat_s", 8, 16},
    {Op::USubSat, "sub_sat_u", 8, 16},
    {Op::SIToFP, "convert_i32x4_s", 32, 32},
    {Op::UIToFP, "convert_i32x4_u", 32, 32},
    {Op::FPToSI, "trunc_sat_f32x4_s", 32, 32},
    {Op::FPToUI, "trunc_sat_f32x4_u", 32, 32},
    {Op::FPToSISat, "trunc_sat_f32x4_s", 32, 32},
    {Op::FPToUISat, "trunc_sat_f32x4_u", 32, 32},
    {Op::Splat, "splat"},
});

/// Empty if there is none.
std::string_view laneOpName(Op op, Type type) {
  const auto *found = std::ranges::find(kLaneOps, op, &LaneOp::op);
  if (found == kLaneOps.end()) {
    return commonName(op);
  }
  return type.bits() >= found->narrowest && type.bits() <= found->widest ? found->name : "";
}

bool isUniform(const ir::Body &body, Value vector) {
  if (!body.isConstant(vector)) {
    return body.op(vector) == Op::Splat;
  }
  const std::span<const Bits> lanes = body.lanes(vector);
  return std::ranges::count(lanes, lanes.front()) == std::ssize(lanes);
}

std::string extractLane(Type vector, const std::string &x, Bits lane) {
  return typed(vector, vector.bits() < kI32.bits() ? "extract_lane_u" : "extract_lane",
               fmt::to_string(lane), x);
}

std::string shiftLanes(const Computation &computation, std::string_view name) {
  const ir::Body &body = computation.body;
  const Type type = computation.type();
  const Value counts = body.operand(computation.value, 1);
  if (body.isConstant(counts)) {
    return typed(type, name, computation.x(), constant(kI32, body.bits(counts) % type.bits()));
  }
  const std::string count = extractLane(type, computation.y(), 0);
  return typed(type, name, computation.x(),
               type.element() == kI64 ? form("i32.wrap_i64", count) : count);
}

std::string shuffleLanes(const Computation &computation) {
  const unsigned size = computation.type().element().storeSize();
  std::string head = "i8x16.shuffle";
  for (const Bits lane : computation.body.lanes(computation.body.operand(computation.value, 2))) {
    for (unsigned byte = 0; byte < size; ++byte) {
      head += fmt::format(" {}", lane == kPoisonLane ? byte : lane * size + byte);
    }
  }
  return form(head, computation.x(), computation.y());
}

} // namespace

bool hasVectorOp(const ir::Body &body, Value instruction) {
  const Type type = body.type(instruction);
  switch (const Op op = body.op(instruction)) {
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return isUniform(body, body.operand(instruction, 1));
  case Op::ICmp: {
    const Predicate predicate = body.details(instruction).predicate;
    return type.element() != kI64 || predicate < Predicate::Ult || predicate > Predicate::Uge;
  }
  case Op::FCmp:
  case Op::Select:
  case Op::Shuffle:
    return true;
  default:
    return type.isVector() && !laneOpName(op, type).empty();
  }
}

std::string computeOnVectors(const Computation &computation) {
  const Type type = computation.type();
  const std::string &x = computation.x();
  const auto lane = [&] {
    return computation.body.bits(computation.body.operands(computation.value).back());
  };
  switch (const Op op = computation.op()) {
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return form(fmt::format("v128.{}", ir::nameOf(op)), x, computation.y());
  case Op::Shl:
    return shiftLanes(computation, "shl");
  case Op::LShr:
    return shiftLanes(computation, "shr_u");
  case Op::AShr:
    return shiftLanes(computation, "shr_s");
  case Op::ICmp:
  case Op::FCmp:
    return compare(computation);
  case Op::Select:
    return form("v128.bitselect", computation.y(), computation.operands[2], x);
  case Op::Shuffle:
    return shuffleLanes(computation);
  case Op::Bitcast:
    return x;
  case Op::ExtractElement:
    return extractLane(computation.operandType(), x, lane());
  case Op::InsertElement:
    return typed(type, "replace_lane", fmt::to_string(lane()), x, computation.y());
  default:
    return computation.operands.size() == 1 ? typed(type, laneOpName(op, type), x)
                                            : typed(type, laneOpName(op, type), x, computation.y());
  }
}

} // namespace lockstep::oracle::wasm
