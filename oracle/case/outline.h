#pragma once

#include <lockstep/module.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace llvm {
class GlobalVariable;
class Module;
class Type;
} // namespace llvm

// The outline of an LLVM module is a `Module` with its symbols and none of its code, so that run
// lines, calls and outcomes need not know which kind of case they belong to.
namespace lockstep::oracle {

/// The `vscale` at which scalable vectors are run.
inline constexpr uint32_t kVscale = 2;
/// With its number after it, the name of the global that stands for a pinned register.
inline constexpr std::string_view kPinnedPrefix = "lockstep.pinned.";

/// False for a token, a label and the like, and for a type with thousands of parts.
bool hasParts(llvm::Type *type);

/// The values that stand for one of this type in arguments, results and snapshots:
/// - a type that `.lir` has is its only part, and a pointer of any address space is `ptr`;
/// - a struct or an array is its members' parts in order;
/// - an integer over 128 bits is limbs of 128, the least significant first, the last one narrower;
/// - any other float is an integer of its size;
/// - any other vector is its lanes' parts, one by one.
/// Empty for void, and unless `hasParts`.
std::vector<Type> partsOf(llvm::Type *type);

/// The bytes that a global takes. An external one of no size gets some. One that no run could hold
/// gets none.
uint32_t storageSize(const llvm::GlobalVariable &variable);

/// `GlobalId` i is the i-th of the module's globals, and `FunctionId` i the i-th of its functions.
/// Signatures list parts, with any number of results, so an outline is never verified. A function
/// that a run line can call has a body of one `unreachable`. A global that is no part of the
/// outcome counts as constant, whether or not it can be written. An external global has the bytes
/// that `stubs` gives it.
Module outlineOf(const llvm::Module &module, const llvm::Module &stubs);

} // namespace lockstep::oracle
