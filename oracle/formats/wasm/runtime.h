#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

// runtime.wat, of which a module gets only the definitions that it needs.
namespace lockstep::oracle::wasm {

/// The runtime keeps its buffers below this address.
inline constexpr uint32_t kRuntimeEnd = 0x60'0000;

bool isInRuntime(std::string_view name);
/// These definitions and all that they use, with the imports first.
std::string runtimeFor(std::set<std::string> names);

} // namespace lockstep::oracle::wasm
