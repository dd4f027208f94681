#pragma once

#include "oracle/reference/llvm/types.h"
#include "oracle/reference/program/program.h"
#include "oracle/reference/program/routine_builder.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace lockstep::oracle {

/// Writes the short runs of instructions that LLVM's richer ones come to. Each result is a new
/// register, so an `Operand` may stand for a part of another value.
class Emitter : public RoutineBuilder {
public:
  Emitter(Routine &routine, uint32_t blockCount, LlvmTypes &types, const Decoding &decoding)
      : RoutineBuilder(routine, blockCount), types_(types), decoding_(decoding) {}

  LlvmTypes &types() const { return types_; }
  const Decoding &decoding() const { return decoding_; }

  /// In each lane.
  Operand constant(ValueType type, const Lane &lane);
  Operand number(ValueType type, const llvm::APInt &value);
  Operand number(ValueType type, uint64_t value);
  Operand poison(ValueType type);

  /// A second result follows the first.
  Operand emit(const Computation &computation, llvm::ArrayRef<Operand> operands);
  /// Of the first operand's type.
  Operand apply(Operation op, llvm::ArrayRef<Operand> operands, MathFlags math = 0);
  Operand compare(Predicate predicate, Operand left, Operand right);
  Operand select(Operand condition, Operand ifTrue, Operand ifFalse);
  /// An integer, or each lane of one, at another width.
  Operand resize(Operand value, unsigned bits, bool isSigned, Flags narrowing = kNoFlags);
  /// For a value that is to be used more than once: where choices are made, an undef gets one.
  Operand settled(Operand value);
  /// Any value, of which `sample` is one that is right.
  Operand anyValue(Operand sample);

  Operand assemble(ValueType type, llvm::ArrayRef<Operand> parts);
  Operand eachLane(ValueType type, llvm::function_ref<Operand(unsigned)> elementAt);
  Operand splat(ValueType vector, Operand element);
  /// 0, 1, 2 and so on.
  Operand steps(ValueType vector);

  Operand offset(Operand pointer, Operand index, uint64_t scale, Flags flags = kNoFlags);
  Operand offset(Operand pointer, uint64_t bytes);
  /// An op that accesses memory.
  Instruction &access(Operation op, ValueType result, llvm::ArrayRef<Operand> operands,
                      uint64_t alignment, Use use);
  /// Gives the value itself if nothing is promised.
  Operand check(Operand value, const ValuePromise &promise);

private:
  LlvmTypes &types_;
  const Decoding &decoding_;
};

} // namespace lockstep::oracle
