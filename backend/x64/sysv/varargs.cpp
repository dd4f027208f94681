#include "backend/codegen/legalize/rewriter.h"
#include "backend/x64/sysv/places.h"
#include "backend/x64/sysv/system_v.h"

namespace lockstep::x64 {
namespace {

using namespace codegen::legalizer;

constexpr Details kListAccess{.alignment = kWordBytes};

} // namespace

Value SystemV::lowerVaArg(Rewriter &out, Type type, Value list) const {
  const bool isFloat = type.isFloat();
  const unsigned offsetField = isFloat ? kVectorOffsetField : kGeneralOffsetField;
  const Value offset = out.load(kI32, list, offsetField, kListAccess);
  const Value onStack = out.load(kPtr, list, kStackAreaField, kListAccess);
  const Value registers = out.load(kPtr, list, kSaveAreaField, kListAccess);
  const Value saved = out.addOffset(registers, out.cast(Op::ZExt, offset, kI64));
  const Value nextOffset = out.apply(Op::Add, offset, isFloat ? kRegisterBytes : kWordBytes);
  const Value nextOnStack = out.addOffset(onStack, out.constant(kI64, kWordBytes));

  const Value isSaved =
      out.compare(Predicate::Ult, offset, isFloat ? kSaveAreaSize : kFirstSavedVector);
  out.store(out.select(isSaved, nextOffset, offset), list, offsetField, kListAccess);
  out.store(out.select(isSaved, onStack, nextOnStack), list, kStackAreaField, kListAccess);
  return out.load(type, out.select(isSaved, saved, onStack), 0, kListAccess);
}

/// Gives the spare register, if there is one, back to the variadic arguments.
void SystemV::finishVaStart(Rewriter &out, Value list) const {
  if (!out.ownConvention().spareRegister) {
    return;
  }
  constexpr unsigned kLastInteger = kFirstSavedVector - kWordBytes;
  const Value spare = out.body().argument(*out.ownConvention().spareRegister, kI64);
  const Value registers = out.load(kPtr, list, kSaveAreaField, kListAccess);
  out.store(spare, registers, kLastInteger, kListAccess);
  out.store(out.constant(kI32, kLastInteger), list, kGeneralOffsetField, kListAccess);
}

} // namespace lockstep::x64
