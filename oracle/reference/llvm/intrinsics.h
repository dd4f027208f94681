#pragma once

#include "oracle/reference/llvm/emitter.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>

// The meanings of intrinsics. They go by name, as releases add and renumber them.
namespace lockstep::oracle {

struct IntrinsicCall {
  const llvm::CallBase &call;
  /// Without "llvm." and the types: "uadd.sat".
  llvm::StringRef name;
  /// One that is metadata is void.
  llvm::ArrayRef<Operand> arguments;
  /// Of the result, or of its first member.
  ValueType type;
  MathFlags math = 0;
  Use use;

  /// Of an argument that must be a constant.
  uint64_t immediate(unsigned index) const {
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getLimitedValue();
  }
};

/// Where the result's lanes begin. Nothing if the intrinsic is not of the function's kind.
using Lowered = std::optional<Operand>;

Lowered lowerArithmetic(Emitter &out, const IntrinsicCall &call);
Lowered lowerVectorIntrinsic(Emitter &out, const IntrinsicCall &call);
Lowered lowerMemoryIntrinsic(Emitter &out, const IntrinsicCall &call);
Lowered lowerPredicated(Emitter &out, const IntrinsicCall &call);
Lowered lowerX86Intrinsic(Emitter &out, const IntrinsicCall &call);
Lowered lowerHint(Emitter &out, const IntrinsicCall &call);

/// The op with which "vector.reduce.NAME" combines lanes.
std::optional<Operation> reductionStep(llvm::StringRef name);

/// Whether its `va_list` is that of x86-64 System V, the only one that the reference has.
bool hasSystemVLists(const llvm::Module &module);
/// Those, or ones that the module never looks into.
bool hasKnownLists(const llvm::Module &module);

/// Where each lane of a masked access is.
struct LaneAddresses {
  Operand pointers;
  /// Of the first lane.
  uint64_t alignment = 1;
  /// If not 0, `pointers` is one pointer, and the lanes follow one another at this distance.
  uint64_t stride = 0;
};
Operand loadLanes(Emitter &out, const LaneAddresses &where, Operand mask, Operand others, Use use);
void storeLanes(Emitter &out, Operand values, const LaneAddresses &where, Operand mask, Use use);

} // namespace lockstep::oracle
