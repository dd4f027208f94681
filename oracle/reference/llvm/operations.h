#pragma once

#include "oracle/reference/values/operation.h"

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Instructions.h>

#include <optional>

// LLVM's names for ops and their flags, as the reference's. The translator has a table of its own,
// so that a mistake in either shows.
namespace lockstep::oracle {

/// Of an instruction that is one computation on its operands.
std::optional<Operation> operationOfOpcode(unsigned opcode);
std::optional<Operation> updateOf(llvm::AtomicRMWInst::BinOp update);
Predicate predicateOf(llvm::CmpInst::Predicate predicate);
Ordering orderingOf(llvm::AtomicOrdering ordering);
/// Of an instruction or a constant expression.
Flags flagsOf(const llvm::Value &value);
MathFlags mathFlagsOf(const llvm::Instruction &instruction);
/// What a function's attributes and loop hints allow of all its arithmetic.
MathFlags mathFlagsOf(const llvm::Function &function);

} // namespace lockstep::oracle
