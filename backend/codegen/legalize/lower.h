#pragma once

#include "backend/codegen/legalize/rewriter.h"

#include <initializer_list>
#include <span>
#include <vector>

// The rules, by the file that holds them. Each emits code for an instruction that cannot be
// selected, and returns what stands for its results.
//
// No pass runs afterwards, so a rule may rely on poison being some fixed value in a register. It
// must not trap on one.
namespace lockstep::codegen::legalizer {

// lower.cpp: picks the rule.
Results lower(Rewriter &out, const Instruction &instruction);

// simplify.cpp: the identities that rules run into when a part is constant. No value if none holds.
Value simplify(Rewriter &out, const Instruction &instruction);

// promote.cpp: integers that are computed in a wider type.
Results promote(Rewriter &out, const Instruction &instruction);
Value lowerIntegerCast(Rewriter &out, const Instruction &instruction);

// wide.cpp: i128 as two words.
Results expandWide(Rewriter &out, const Instruction &instruction);
Value joinWords(Rewriter &out, Value low, Value high);

// integers.cpp: ops in terms of others of the same type, scalar or vector. Nothing for other ops.
Results expandInteger(Rewriter &out, const Instruction &instruction);
/// Such an op needs no rule for narrow or wide integers.
bool isExpandedAtEveryWidth(Op op);
Value expandBitCount(Rewriter &out, Value x);
Value expandBitReverse(Rewriter &out, Value x);

// floats.cpp: likewise, then through helpers.
Value expandSignOp(Rewriter &out, const Instruction &instruction);
Value expandFloat(Rewriter &out, const Instruction &instruction);
Results lowerFloat(Rewriter &out, const Instruction &instruction);

// half.cpp
Results lowerHalf(Rewriter &out, const Instruction &instruction);

// conversions.cpp
Value lowerFloatToInt(Rewriter &out, const Instruction &instruction);
Value lowerIntToFloat(Rewriter &out, const Instruction &instruction);

// lanes.cpp: moving lanes about.
/// A scalar is its own lane 0.
Value lane(Rewriter &out, Value x, unsigned index);
Value gather(Rewriter &out, Type type, std::span<const Value> lanes);
/// The 128 bits at `index` of a vector that `fillsRegisters`.
Value registerAt(Rewriter &out, Value x, unsigned index);
Value joinRegisters(Rewriter &out, Type type, std::span<const Value> registers);
/// The lanes from `first` on as a vector of type `to`, with zeros past the end of `x`.
Value subvector(Rewriter &out, Value x, unsigned first, Type to);
Value lowerSplat(Rewriter &out, const Instruction &instruction);
Value lowerExtract(Rewriter &out, const Instruction &instruction);
Value lowerInsert(Rewriter &out, const Instruction &instruction);
Value lowerShuffle(Rewriter &out, const Instruction &instruction);

// masks.cpp: a vector of i1 that a comparison made is a composite of registers whose lanes are all
// ones or all zeros. Any other is a composite of its lanes.
bool isInRegisters(const Rewriter &out, Value mask);
Value maskLane(Rewriter &out, Value mask, unsigned index);
Value sliceMask(Rewriter &out, Value mask, unsigned first, unsigned lanes);
Value joinMasks(Rewriter &out, Type type, std::span<const Value> slices);
/// For an instruction on masks, or on masks and legal vectors. No value if it must go lane by lane.
Value lowerInMaskRegisters(Rewriter &out, const Instruction &instruction);

// lanewise.cpp
Results lowerLanewise(Rewriter &out, const Instruction &instruction);

// reductions.cpp
Value lowerReduction(Rewriter &out, const Instruction &instruction);

// packing.cpp: any value but a pointer as i64 words, in the layout that it has in memory.
/// The bits after the last lane are zero.
ValueList toWords(Rewriter &out, Value x);
Value fromWords(Rewriter &out, Type type, std::span<const Value> words);
Value lowerBitcast(Rewriter &out, Value x, Type to);

// memory.cpp
Value lowerLoad(Rewriter &out, const Instruction &instruction);
void lowerStore(Rewriter &out, const Instruction &instruction);
void lowerTruncatingStore(Rewriter &out, const Instruction &instruction);
void lowerMemCopy(Rewriter &out, const Instruction &instruction);
void lowerMemSet(Rewriter &out, const Instruction &instruction);
void lowerVaCopy(Rewriter &out, Value to, Value from);
void lowerAllocaFree(Rewriter &out, Value allocation);

// atomics.cpp
Value lowerAtomicLoad(Rewriter &out, const Instruction &instruction);
void lowerAtomicStore(Rewriter &out, const Instruction &instruction);
Value lowerAtomicRmw(Rewriter &out, const Instruction &instruction);
Results lowerCmpXchg(Rewriter &out, const Instruction &instruction);

// calls.cpp. Here and below, spans must not point into the body.
/// The function's parameters as their original types, made from its legal ones.
std::vector<Value> receiveArguments(Rewriter &out);
/// A call that must be a tail call ends the block with its `ret`.
Results lowerCall(Rewriter &out, Value callee, std::span<const Value> arguments, Details details);
void lowerReturn(Rewriter &out, std::span<const Value> results);
Results callHelper(Rewriter &out, Helper helper, ir::ResultTypes types,
                   std::initializer_list<Value> arguments);

// control.cpp
void lowerGuard(Rewriter &out, Op op, std::span<const Value> operands, uint32_t exit);
Value lowerExitCall(Rewriter &out, std::span<const Value> operands, uint32_t exit);
/// Changes the instruction itself, and places it.
void lowerSwitch(Rewriter &out, Value instruction, std::span<const Value> operands);

} // namespace lockstep::codegen::legalizer
