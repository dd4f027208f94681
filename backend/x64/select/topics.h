#pragma once

#include "backend/x64/select/selection.h"

#include <cstdint>
#include <optional>

// The rules, by the file that holds them. Each `select...` emits code for the current instruction,
// and returns the register of its result, or none if the instruction cannot be selected.
namespace lockstep::x64 {

// addresses.cpp
MachineAddress address(Selection &out, Value pointer);
VReg selectPtrAdd(Selection &out);
/// Memory is taken as a home only if reaching it needs no register: a global plus a constant.
VReg selectBind(Selection &out);

// memory.cpp
VReg load(Selection &out, Type type, const MachineAddress &from);
void store(Selection &out, Value value, const MachineAddress &to);
void selectStore(Selection &out);
void copyBytes(Selection &out, MachineAddress to, MachineAddress from, uint32_t size);
/// Gives a slot its place in the frame, before anything is selected.
void placeSlot(Selection &out, Value slot);
/// A slot that needs more alignment than the stack has gets room to spare, and is aligned within
/// that. The frame itself then never has to be.
VReg selectSlot(Selection &out);
VReg selectAlloca(Selection &out);
void selectStackRestore(Selection &out);

// atomics.cpp
void selectAtomicStore(Selection &out);
void selectFence(Selection &out);
VReg selectAtomicRmw(Selection &out);
VReg selectCmpXchg(Selection &out);
VReg selectCmpXchgPair(Selection &out);

// integers.cpp
VReg selectInteger(Selection &out);

// conditions.cpp
/// Sets the flags for the current instruction, which must read them before it changes them.
Condition testCondition(Selection &out, Value condition);
void defineFlagResult(Selection &out);
Condition compare(Selection &out, Value comparison);
VReg setIf(Selection &out, Condition condition);
VReg moveIf(Selection &out, Condition condition, unsigned size, VReg chosen, VReg otherwise);
VReg selectSelect(Selection &out);

// floats.cpp
VReg selectFloat(Selection &out);
/// `minsd` is exactly `a < b ? a : b`, for NaNs and zeros too. No register if this is not that.
VReg selectFloatMinMax(Selection &out);
VReg selectCast(Selection &out);
VReg selectBitcast(Selection &out);

// vectors.cpp
VReg selectVector(Selection &out);
VReg blend(Selection &out, VReg mask, VReg chosen, VReg otherwise);

// lanes.cpp
VReg selectSplat(Selection &out);
VReg selectExtract(Selection &out);
VReg selectInsert(Selection &out);
VReg selectShuffle(Selection &out);

} // namespace lockstep::x64
