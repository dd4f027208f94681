#pragma once

#include "backend/ir/body.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <optional>
#include <span>

namespace lockstep::ir {

inline constexpr uint16_t kMaxAlignment = 4096;
inline constexpr uint16_t kAllocaAlignment = 16;
inline constexpr uint32_t kMaxSlotSize = 1U << 28U;
inline constexpr uint32_t kVaListSize = 24;

/// An instruction that need not exist yet.
struct Draft {
  Op op{};
  std::span<const Value> operands;
  Details details;
  /// The result type, where `statesType`; otherwise it is ignored.
  Type type;
  std::span<const Block> targets;
};

Draft draftOf(const Body &body, Value instruction);

/// The one place that knows the typing rules: the result types of a draft in `function`, or why it
/// is ill-typed.
Result<ResultTypes> checkTypes(const Module &module, FunctionId function, const Draft &draft);

/// Whether the operands leave the result type open.
bool statesType(Shape shape);
bool takesAlignment(Shape shape);
bool takesImmediate(Shape shape);
/// Where none is given. `stated` is the result's type, or what `store.trunc` writes; the other two
/// are those of the first operands.
uint16_t defaultAlignment(Shape shape, Type stated, Type first, Type second);
/// Nothing for a shape that takes any number.
std::optional<unsigned> operandCount(Shape shape);

bool isValidCast(Op op, Type from, Type to);
bool isAtomicType(Type type);

/// `i64 (i32 exit, ptr snapshot, i64 size)`, which guards and exit calls call.
Signature exitHandlerSignature();

} // namespace lockstep::ir
