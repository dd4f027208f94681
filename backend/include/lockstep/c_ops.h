/* Part of c.h: two functions for each instruction of ops.def. For Add, whose shape is IntBinary:
 *
 *   ls_value ls_Add(ls_builder *b, ls_value x, ls_value y);
 *   ls_value ls_AddWith(ls_builder *b, ls_details details, ls_value x, ls_value y);
 *
 * A new op has its functions at once, and a new shape does not compile until it has a row here.
 */
#ifndef LOCKSTEP_C_H
#include <lockstep/c.h>
#elif !defined(LOCKSTEP_C_OPS_H)
#define LOCKSTEP_C_OPS_H

/* NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): this is C. */
/* clang-format off */

/* The parameters of each shape, by their role. A count is that of each list before it. */
#define LS_SHAPE_IntUnary(P) P(Operand, x)
#define LS_SHAPE_ByteSwap(P) P(Operand, x)
#define LS_SHAPE_IntBinary(P) P(Operand, x) P(Operand, y)
#define LS_SHAPE_IntTernary(P) P(Operand, high) P(Operand, low) P(Operand, count)
#define LS_SHAPE_Overflow(P) P(Operand, x) P(Operand, y)
#define LS_SHAPE_IntCompare(P) P(Predicate, predicate) P(Operand, x) P(Operand, y)
#define LS_SHAPE_Select(P) P(Operand, condition) P(Operand, x) P(Operand, y)
#define LS_SHAPE_Identity(P) P(Operand, x)
#define LS_SHAPE_FloatUnary(P) P(Operand, x)
#define LS_SHAPE_FloatBinary(P) P(Operand, x) P(Operand, y)
#define LS_SHAPE_FloatTernary(P) P(Operand, x) P(Operand, y) P(Operand, addend)
#define LS_SHAPE_Ldexp(P) P(Operand, x) P(Operand, exponent)
#define LS_SHAPE_Frexp(P) P(Operand, x)
#define LS_SHAPE_FloatCompare(P) P(Predicate, predicate) P(Operand, x) P(Operand, y)
#define LS_SHAPE_IntNarrow(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_IntWiden(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_FloatNarrow(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_FloatWiden(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_FloatToInt(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_IntToFloat(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_Bitcast(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_PtrToInt(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_IntToPtr(P) P(Operand, x)
#define LS_SHAPE_Splat(P) P(Operand, x) P(Type, to)
#define LS_SHAPE_ExtractElement(P) P(Operand, vector) P(Operand, index)
#define LS_SHAPE_InsertElement(P) P(Operand, vector) P(Operand, x) P(Operand, index)
#define LS_SHAPE_Shuffle(P) P(Operand, x) P(Operand, y) P(Operand, mask)
#define LS_SHAPE_IntReduce(P) P(Operand, vector)
#define LS_SHAPE_FloatReduce(P) P(Operand, vector)
#define LS_SHAPE_OrderedReduce(P) P(Operand, start) P(Operand, vector)
#define LS_SHAPE_Slot(P) P(Immediate, size) P(Alignment, alignment)
#define LS_SHAPE_Alloca(P) P(Operand, size)
#define LS_SHAPE_StackSave(P)
#define LS_SHAPE_PointerEffect(P) P(Operand, pointer)
#define LS_SHAPE_PtrAdd(P) P(Operand, pointer) P(Operand, index) P(Immediate, scale)
#define LS_SHAPE_Load(P) P(Type, type) P(Operand, pointer)
#define LS_SHAPE_Store(P) P(Operand, x) P(Operand, pointer)
#define LS_SHAPE_StoreTrunc(P) P(Operand, x) P(Operand, pointer) P(MemoryType, stored)
#define LS_SHAPE_MemCopy(P) P(Operand, to) P(Operand, from) P(Operand, size)
#define LS_SHAPE_MemSet(P) P(Operand, to) P(Operand, byte) P(Operand, size)
#define LS_SHAPE_AtomicLoad(P) P(Type, type) P(Operand, pointer) P(Ordering, ordering)
#define LS_SHAPE_AtomicStore(P) P(Operand, x) P(Operand, pointer) P(Ordering, ordering)
#define LS_SHAPE_AtomicRmw(P) P(Rmw, rmw) P(Operand, pointer) P(Operand, x) P(Ordering, ordering)
#define LS_SHAPE_CmpXchg(P) P(Operand, pointer) P(Operand, expected) P(Operand, replacement) \
  P(Ordering, success) P(FailureOrdering, failure)
#define LS_SHAPE_Fence(P) P(Ordering, ordering)
#define LS_SHAPE_Call(P) P(Signature, signature) P(Operand, callee) P(Operands, arguments) \
  P(Count, count)
#define LS_SHAPE_VaCopy(P) P(Operand, to) P(Operand, from)
#define LS_SHAPE_VaArg(P) P(Type, type) P(Operand, list)
#define LS_SHAPE_Guard(P) P(Operand, condition) P(Operand, handler) P(Immediate, exit_number) \
  P(Operands, snapshot) P(Count, count)
#define LS_SHAPE_ExitCall(P) P(Operand, handler) P(Immediate, exit_number) P(Operands, snapshot) \
  P(Count, count)
#define LS_SHAPE_PinnedLoad(P) P(Type, type) P(Immediate, number)
#define LS_SHAPE_PinnedStore(P) P(Operand, x) P(Immediate, number)
#define LS_SHAPE_Bind(P) P(Operand, x) P(Operand, home)
#define LS_SHAPE_Phi(P) P(Type, type)
#define LS_SHAPE_Br(P) P(Target, target)
#define LS_SHAPE_CondBr(P) P(Operand, condition) P(Target, if_true) P(Target, if_false)
#define LS_SHAPE_Switch(P) P(Operand, x) P(Target, otherwise) P(Operands, constants) \
  P(Targets, targets) P(Count, count)
#define LS_SHAPE_IndirectBr(P) P(Operand, address) P(Targets, targets) P(Count, count)
#define LS_SHAPE_Ret(P) P(Operands, results) P(Count, count)
#define LS_SHAPE_Unreachable(P)

/* The type of each role. */
#define LS_ROLE_Operand ls_value
#define LS_ROLE_Operands const ls_value *
#define LS_ROLE_Target ls_block
#define LS_ROLE_Targets const ls_block *
#define LS_ROLE_Count size_t
#define LS_ROLE_Type ls_type
#define LS_ROLE_MemoryType ls_type
#define LS_ROLE_Predicate ls_predicate
#define LS_ROLE_Rmw ls_rmw_op
#define LS_ROLE_Ordering ls_ordering
#define LS_ROLE_FailureOrdering ls_ordering
#define LS_ROLE_Immediate uint32_t
#define LS_ROLE_Alignment uint16_t
#define LS_ROLE_Signature ls_signature

/* Gives WITH, or LS_NOTHING for a leaf and for what exists only inside the backend. */
#define LS_IF_INSTRUCTION(shape_mark, traits_mark, WITH) \
  LS_SECOND(shape_mark, LS_SECOND(traits_mark, WITH, ~), ~)
#define LS_MARK_Leaf ~, LS_NOTHING,
#define LS_MARK_kLowered ~, LS_NOTHING,
#define LS_SECOND(...) LS_SECOND_OF(__VA_ARGS__)
#define LS_SECOND_OF(first, second, ...) second
#define LS_NOTHING(...)

#define LS_PARAMETER(role, name) , LS_ROLE_##role name
#define LS_DECLARE(plain, with, SHAPE) \
  ls_value plain(ls_builder *b SHAPE(LS_PARAMETER)); \
  ls_value with(ls_builder *b, ls_details details SHAPE(LS_PARAMETER));

#define LOCKSTEP_OP(op, name, shape, flags, traits) \
  LS_IF_INSTRUCTION(LS_MARK_##shape, LS_MARK_##traits, LS_DECLARE) \
  (ls_##op, ls_##op##With, LS_SHAPE_##shape)
#include <lockstep/ops.def>
#undef LOCKSTEP_OP

/* clang-format on */
/* NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses) */

#endif
