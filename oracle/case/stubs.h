#pragma once

#include <memory>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

// What stands for the world outside a module. A stub is one lawful way to implement a declaration,
// so whatever a compiler may assume of the declaration is true of it. It is written once, as IR,
// and so does the same in the reference and in compiled code.
namespace lockstep::oracle {

/// If the stubs have state, they define this function, which compiled code runs before each call.
inline constexpr std::string_view kStubReset = "lockstep.reset";

/// False for the names of intrinsics, host functions and library functions.
bool mayBeStub(std::string_view name);

/// A module in the same context that defines the declared functions and globals of `module`. It
/// leaves out intrinsics, host functions, and what it cannot stand for.
std::unique_ptr<llvm::Module> makeStubs(const llvm::Module &module);

} // namespace lockstep::oracle
