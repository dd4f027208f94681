#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"
#include "backend/ir/branch_weights.h"

#include <algorithm>
#include <array>
#include <vector>

namespace lockstep::codegen::legalizer {
namespace {

/// docs/ir.md gives the layout.
void storeInSnapshot(Rewriter &out, Value x, Value snapshot, unsigned offset) {
  const Type type = out.type(x);
  const unsigned laneSize = ir::unpackedLaneSize(type);
  const unsigned size = ir::unpackedSize(type);
  if (laneSize * type.lanes() != size) {
    out.store(out.constant(kI64, 0), snapshot, offset + size - kWordBytes, kScratchAccess);
  }
  if (laneSize * kBitsPerByte == type.bits()) {
    out.store(x, snapshot, offset, kScratchAccess);
    return;
  }
  for (unsigned index = 0; index < type.lanes(); ++index) {
    const Value extended = out.cast(Op::ZExt, lane(out, x, index), carrierOf(type));
    out.store(extended, snapshot, offset + index * laneSize, kScratchAccess);
  }
}

void returnFromGuard(Rewriter &out, Value answer) {
  ValueList results;
  for (const Param &result : out.ownConvention().original.results) {
    const bool takesAnswer =
        results.size() == 0 && result.type.isInteger() && result.type.isScalar();
    results.push(takesAnswer ? out.resize(answer, result.type, Extension::Zero)
                             : out.constant(result.type, 0));
  }
  lowerReturn(out, results);
}

bool fitsWord(Bits bits) { return static_cast<Bits>(ir::asSigned(bits, kWordBits)) == bits; }

/// When every case is a sign-extended word, any other value can become a word that is no case.
void switchOnLowWord(Rewriter &out, std::vector<Value> &operands) {
  const auto cases = std::span(operands).subspan(1);
  std::vector<bool> isCase(cases.size() + 1);
  for (Value &constant : cases) {
    if (const Bits bits = out.body().bits(constant); bits < isCase.size()) {
      isCase[static_cast<size_t>(bits)] = true;
    }
    constant = out.part(constant, 0);
  }
  const auto unused = std::find(isCase.begin(), isCase.end(), false) - isCase.begin();
  const Value low = out.part(operands[0], 0);
  const Value fits = out.compare(Predicate::Eq, operands[0], out.cast(Op::SExt, low, kI128));
  operands[0] = out.select(fits, low, out.constant(kI64, unused));
}

/// Otherwise the cases are numbered, which leaves the edges and so the phis as they are.
void switchOnCaseNumber(Rewriter &out, std::vector<Value> &operands) {
  Value number = out.constant(kI32, 0);
  for (size_t index = 1; index < operands.size(); ++index) {
    const Value matches = out.compare(Predicate::Eq, operands[0], operands[index]);
    operands[index] = out.constant(kI32, index);
    number = out.select(matches, operands[index], number);
  }
  operands[0] = number;
}

} // namespace

Value lowerExitCall(Rewriter &out, std::span<const Value> operands, uint32_t exit) {
  unsigned size = 0;
  for (const Value x : operands.subspan(1)) {
    const unsigned end = size + ir::unpackedSize(out.type(x));
    storeInSnapshot(out, x, out.scratch(end), size);
    size = end;
  }
  const std::array arguments{out.constant(kI32, exit), out.scratch(std::max(size, kWordBytes)),
                             out.constant(kI64, size)};
  const Details details{.immediate = out.context().exitHandlerSignature().index};
  return lowerCall(out, operands[0], arguments, details).first;
}

void lowerGuard(Rewriter &out, Op op, std::span<const Value> operands, uint32_t exit) {
  const Block onward = out.createFollowingBlock();
  const Block leaving = out.createColdBlock();
  if (op == Op::Guard) {
    out.branch(operands[0], onward, leaving, ir::packWeights(1, 0));
  } else {
    out.branch(operands[0], leaving, onward, ir::packWeights(0, 1));
  }
  out.moveTo(leaving);
  returnFromGuard(out, lowerExitCall(out, operands.subspan(1), exit));
  out.moveTo(onward);
}

void lowerSwitch(Rewriter &out, Value instruction, std::span<const Value> operands) {
  const Type carrier = carrierOf(out.type(operands[0]));
  std::vector<Value> &legal = out.operandBuffer();
  legal.clear();
  for (const Value operand : operands) {
    legal.push_back(out.cast(carrier == kI128 ? Op::SExt : Op::ZExt, operand, carrier));
  }
  if (carrier == kI128) {
    const bool allFit = std::all_of(legal.begin() + 1, legal.end(),
                                    [&](Value each) { return fitsWord(out.body().bits(each)); });
    if (allFit) {
      switchOnLowWord(out, legal);
    } else {
      switchOnCaseNumber(out, legal);
    }
  }
  out.body().setOperands(instruction, legal);
  out.keep(instruction);
}

} // namespace lockstep::codegen::legalizer
