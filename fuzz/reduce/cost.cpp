#include "fuzz/reduce/cost.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "fuzz/reduce/llvm_edit.h"
#include "fuzz/reduce/llvm_retype.h"
#include "fuzz/reduce/traits.h"
#include "generators/edit/walk.h"
#include "oracle/case/llvm_source.h"

#include <algorithm>
#include <bit>
#include <span>

namespace lockstep::fuzz {
namespace {

uint64_t costOf(Type type) {
  constexpr unsigned kOdd = 2 * kMaxIntegerBits;
  constexpr unsigned kVector = 4 * kMaxIntegerBits;
  // Arithmetic on one bit is a special case of that on a byte.
  const unsigned bits = type.bits() == 1 ? kBitsPerByte + 1 : type.bits();
  const unsigned width = bits + (isCommonWidth(type.bits()) ? 0 : kOdd);
  if (!type.isVector()) {
    return width;
  }
  const bool commonCount = type.lanes() > 1 && std::has_single_bit(type.lanes());
  return width + kVector + type.lanes() + (commonCount ? 0 : kOdd);
}

uint64_t intricacyOfBits(Type type, Bits bits) {
  if (bits == 0) {
    return 0;
  }
  const bool negative = (bits & ir::signBit(type.bits())) != 0;
  if (type.isFloat()) {
    const Bits magnitude = bits & ~ir::signBit(type.bits());
    const Bits oddBits = magnitude ^ ir::fromDouble(type.element(), 1.0);
    return 1 + (negative ? 1 : 0) + 2 * std::popcount(oddBits);
  }
  const Bits magnitude = negative ? ~bits & ir::lowMask(type.bits()) : bits;
  const int edges = std::popcount(magnitude ^ (magnitude >> 1U));
  return (negative ? 4 : 0) + 2 * edges + std::bit_width(magnitude);
}

uint64_t intricacyOfBits(Type type, std::span<const Bits> lanes) {
  // A splat reads as one number.
  const bool isSplat = std::ranges::count(lanes, lanes.front()) == std::ssize(lanes);
  uint64_t sum = isSplat ? 0 : 1;
  for (const Bits lane : isSplat ? lanes.first(1) : lanes) {
    sum += intricacyOfBits(type, lane);
  }
  return sum;
}

void addInstruction(Cost &cost, const ir::Body &body, Value instruction) {
  const Details &details = body.details(instruction);
  cost.prominence += static_cast<uint64_t>(prominenceOf(body.op(instruction)));
  cost.prominence += body.second(instruction) ? 1 : 0;
  cost.types += costOf(body.type(instruction));
  cost.marks += std::popcount(details.flags) + body.targets(instruction).size();
  cost.marks += details.tail != TailKind::None ? 1 : 0;
  for (const Value operand : body.operands(instruction)) {
    cost.types += costOf(body.type(operand));
    if (body.isConstant(operand)) {
      ++cost.constants;
      cost.numbers += intricacyOfBits(body.type(operand), body.lanes(operand));
    } else if (isUnspecified(body.op(operand))) {
      ++cost.constants;
    }
  }
}

void addFunction(Cost &cost, const Module &module, FunctionId id) {
  const ir::Body &body = module.body(id);
  const Function &function = module.function(id);
  cost.size += 1 + body.layout().size() + body.instructionCount();
  cost.marks += (function.noInline ? 1 : 0) + (function.dsoLocal ? 0 : 1);
  cost.marks += function.linkage != Linkage::External ? 1 : 0;
  const Signature &signature = module.signature(id);
  for (const auto *list : {&signature.params, &signature.results}) {
    cost.data += list->size();
    for (const Param &param : *list) {
      cost.marks += param.extension != Extension::None ? 1 : 0;
      cost.passedTypes += costOf(param.type);
    }
  }
  for (const Value instruction : generators::instructionsOf(body)) {
    addInstruction(cost, body, instruction);
  }
}

Cost costOfOwn(const Module &module) {
  Cost cost{.marks = module.pinnedRegisters()};
  for (const FunctionId function : ir::functionsOf(module)) {
    addFunction(cost, module, function);
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    const Global &global = module.global(id);
    ++cost.size;
    cost.marks += (global.dsoLocal ? 0 : 1) + (global.linkage != Linkage::External ? 1 : 0);
    cost.data += global.bytes.size() + global.relocations.size();
  }
  return cost;
}

} // namespace

uint64_t intricacy(const oracle::Datum &datum) {
  return intricacyOfBits(datum.type, datum.lanes) + (datum.address() ? 1 : 0);
}

Cost costOf(const oracle::Case &subject) {
  Cost cost = subject.llvm ? costOf(subject.llvm->module()) : costOfOwn(subject.module);
  for (const Type type :
       subject.llvm ? numericTypesOf(subject.llvm->module()) : std::vector<Type>()) {
    // A module is narrowed only as far as the width that is commonest.
    const bool isNarrow =
        type.isInteger() && type.bits() < kI32.bits() && isCommonWidth(type.bits());
    cost.types += costOf(type) + (isNarrow ? 2 * (kI32.bits() - type.bits()) : 0);
  }
  cost.marks += subject.callees.size();
  for (const GlobalId id : ir::globalsOf(subject.module)) {
    const std::vector<uint8_t> &bytes = subject.module.global(id).bytes;
    cost.numbers += bytes.size() - std::ranges::count(bytes, 0);
  }
  cost.marks += subject.drawn ? subject.drawn->size() : 0;
  for (const oracle::Call &call : subject.calls) {
    ++cost.data;
    for (const oracle::Datum &argument : call.arguments) {
      cost.numbers += intricacy(argument);
    }
  }
  return cost;
}

} // namespace lockstep::fuzz
