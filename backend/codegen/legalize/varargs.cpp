#include "backend/codegen/legalize/lower.h"
#include "backend/ir/typing.h"

namespace lockstep::codegen::legalizer {
namespace {

// The fields of a System V va_list.
constexpr unsigned kIntegerOffsetField = 0;
constexpr unsigned kFloatOffsetField = 4;
constexpr unsigned kStackAreaField = 8;
constexpr unsigned kRegisterAreaField = 16;

// The register area holds six integer registers, then eight vector registers.
constexpr unsigned kIntegersEnd = 6 * kWordBytes;
constexpr unsigned kFloatsEnd = kIntegersEnd + 8 * kRegisterBytes;

constexpr Details kListAccess{.alignment = kWordBytes};

} // namespace

Value lowerVaArg(Rewriter &out, Type type, Value list) {
  const bool isFloat = type.isFloat();
  const unsigned offsetField = isFloat ? kFloatOffsetField : kIntegerOffsetField;
  const Value offset = out.load(kI32, list, offsetField, kListAccess);
  const Value onStack = out.load(kPtr, list, kStackAreaField, kListAccess);
  const Value registers = out.load(kPtr, list, kRegisterAreaField, kListAccess);
  const Value saved = out.addOffset(registers, out.cast(Op::ZExt, offset, kI64));
  const Value nextOffset = out.apply(Op::Add, offset, isFloat ? kRegisterBytes : kWordBytes);
  const Value nextOnStack = out.addOffset(onStack, out.constant(kI64, kWordBytes));

  const Value isSaved = out.compare(Predicate::Ult, offset, isFloat ? kFloatsEnd : kIntegersEnd);
  out.store(out.select(isSaved, nextOffset, offset), list, offsetField, kListAccess);
  out.store(out.select(isSaved, onStack, nextOnStack), list, kStackAreaField, kListAccess);
  return out.load(type, out.select(isSaved, saved, onStack), 0, kListAccess);
}

void lowerVaCopy(Rewriter &out, Value to, Value from) {
  out.emit({Op::MemCpy, {}, {to, from, out.constant(kI64, ir::kVaListSize)}, kListAccess});
}

void releaseSpareRegister(Rewriter &out, Value list) {
  constexpr unsigned kLastInteger = kIntegersEnd - kWordBytes;
  const Value spare = out.body().argument(*out.ownConvention().spareRegister, kI64);
  const Value registers = out.load(kPtr, list, kRegisterAreaField, kListAccess);
  out.store(spare, registers, kLastInteger, kListAccess);
  out.store(out.constant(kI32, kLastInteger), list, kIntegerOffsetField, kListAccess);
}

} // namespace lockstep::codegen::legalizer
