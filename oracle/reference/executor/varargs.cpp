// Variadic arguments lie in memory as the System V ABI says, because clang expands `va_arg` into
// loads from the list and the two areas that it points to. For another target they all lie in the
// second area, and a list is only the pointer into that.

#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "oracle/reference/executor/executor.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>
#include <optional>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kWordSize = 8;
constexpr uint32_t kVectorRegisterSize = 16;
constexpr uint32_t kIntegerRegistersEnd = 48;
constexpr uint32_t kSaveAreaSize = 176;

constexpr VaPosition kNoRegistersLeft{kIntegerRegistersEnd, kSaveAreaSize};

// The fields of a `va_list`.
constexpr size_t kIntegerOffsetField = 0;
constexpr size_t kFloatOffsetField = 4;
constexpr size_t kOverflowAreaField = 8;
constexpr size_t kSaveAreaField = 16;

/// Takes the registers for a value, and gives their place in the save area if they were free.
std::optional<uint32_t> takeRegisters(VaPosition &position, ValueType type) {
  const bool inVectorRegister = type.isFloat() || type.isVector();
  uint32_t &offset = inVectorRegister ? position.floatOffset : position.integerOffset;
  const uint32_t size =
      inVectorRegister || type.bits() > kPointerBits ? kVectorRegisterSize : kWordSize;
  if (offset + size > (inVectorRegister ? kSaveAreaSize : kIntegerRegistersEnd)) {
    return std::nullopt;
  }
  offset += size;
  return offset - size;
}

} // namespace

Checked<> Executor::passVariadics(const Routine &routine, Frame &callee) {
  VaPosition position = memory().model().hasSystemVLists
                            ? VaPosition{.floatOffset = kIntegerRegistersEnd}
                            : kNoRegistersLeft;
  for (const Parameter &param : routine.parameters) {
    if (param.passing != Passing::ByValue) {
      takeRegisters(position, param.type);
    }
  }
  if (!std::ranges::all_of(extraTypes_, [](ValueType type) {
        return type.isScalar() && type.bits() <= kPointerBits;
      })) {
    return unsupported("a variadic argument that is a vector or has more than 64 bits");
  }
  VaPosition end = position;
  for (const ValueType type : extraTypes_) {
    end.overflowOffset += takeRegisters(end, type) ? 0 : kWordSize;
  }
  callee.saveArea = LOCKSTEP_TRY(allocateOnStack(kSaveAreaSize, kVectorRegisterSize)).object;
  callee.overflowArea = LOCKSTEP_TRY(allocateOnStack(end.overflowOffset, kWordSize)).object;
  calleeObjects_.insert(calleeObjects_.end(), {callee.saveArea, callee.overflowArea});
  Object &saveArea = *memory().find(callee.saveArea);
  Object &overflowArea = *memory().find(callee.overflowArea);
  saveArea.readOnly = true;
  overflowArea.readOnly = true;

  const Lane *value = passed_.data() + passed_.size() - extraTypes_.size();
  for (const ValueType type : extraTypes_) {
    thread_->variadics.push_back({*value, type, position});
    if (const std::optional<uint32_t> place = takeRegisters(position, type)) {
      memory().store(&saveArea.cells[*place], type, value);
    } else {
      memory().store(&overflowArea.cells[position.overflowOffset], type, value);
      position.overflowOffset += kWordSize;
    }
    ++value;
  }
  thread_->variadics.push_back({.position = end});
  return {};
}

uint32_t Executor::vaListSize() const {
  const DataModel &model = world_.memory.model();
  return model.hasSystemVLists ? ir::kVaListSize : model.addressBits / kBitsPerByte;
}

uint32_t Executor::vaListAlignment() const {
  return world_.memory.model().addressBits / kBitsPerByte;
}

Checked<> Executor::writeVaList(const Frame &owner, VaPosition position) {
  Cell *list =
      LOCKSTEP_TRY(memory().access(operand(0), vaListSize(), vaListAlignment(), Access::Write));
  const auto write = [&](size_t field, ValueType type, const Lane &lane) {
    memory().store(list + field, type, &lane);
  };
  const Lane overflow = memory().pointerTo(owner.overflowArea, position.overflowOffset);
  if (!memory().model().hasSystemVLists) {
    write(0, memory().pointerType(), overflow);
    return {};
  }
  write(kIntegerOffsetField, kI32, exactLane(position.integerOffset));
  write(kFloatOffsetField, kI32, exactLane(position.floatOffset));
  write(kOverflowAreaField, kPtr, overflow);
  write(kSaveAreaField, kPtr, memory().pointerTo(owner.saveArea));
  return {};
}

Checked<> Executor::startVaList() {
  if (frame().saveArea == 0) {
    return undefined("the function is not variadic");
  }
  return writeVaList(frame(), thread_->variadics[frame().firstVariadic].position);
}

/// Stricter than the ABI: on other targets, an argument read as another type is another argument.
Checked<> Executor::takeVariadic() {
  const Cell *list =
      LOCKSTEP_TRY(memory().access(operand(0), vaListSize(), vaListAlignment(), Access::Read));
  const bool isSystemV = memory().model().hasSystemVLists;
  const Lane overflow =
      memory().loadLane(list + (isSystemV ? kOverflowAreaField : 0), memory().pointerType());
  VaPosition position = kNoRegistersLeft;
  position.overflowOffset = static_cast<uint32_t>(overflow.bits);
  Lane saveArea;
  if (isSystemV) {
    const auto offsetIn = [&](size_t field) {
      return exactly("the va_list", memory().loadLane(list + field, kI32));
    };
    position.integerOffset = static_cast<uint32_t>(LOCKSTEP_TRY(offsetIn(kIntegerOffsetField)));
    position.floatOffset = static_cast<uint32_t>(LOCKSTEP_TRY(offsetIn(kFloatOffsetField)));
    saveArea = memory().loadLane(list + kSaveAreaField, kPtr);
    LOCKSTEP_TRY(memory().access(saveArea, kSaveAreaSize, 1, Access::Read));
  }

  const std::vector<Frame> &frames = thread_->frames;
  const auto owner = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame &frame) {
    return overflow.object != 0 && frame.overflowArea == overflow.object &&
           (!isSystemV || frame.saveArea == saveArea.object);
  });
  if (owner == frames.rend() || overflow.bits != position.overflowOffset) {
    return undefined("the list is not one that va.start made");
  }
  const VariadicArgument *argument = &thread_->variadics[owner->firstVariadic];
  while (!argument->type.isVoid() && argument->position != position) {
    ++argument;
  }
  if (argument->type != computation().result) {
    return undefined(argument->type.isVoid() ? "no argument is left"
                                             : "the argument was passed with another type");
  }
  *result() = argument->value;
  return writeVaList(*owner, argument[1].position);
}

} // namespace lockstep::oracle
