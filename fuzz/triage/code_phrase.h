#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::fuzz {

/// What a reduced module computes, as a developer would say it: "icmp of two rotates of i12".
std::string phraseFor(const llvm::Module &module);

} // namespace lockstep::fuzz
