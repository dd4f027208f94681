#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace lockstep::oracle {

inline constexpr std::string_view kLlvmTriple = "x86_64-unknown-linux-gnu";

/// A machine that cases are compiled for.
struct Target {
  std::string_view name;
  std::string_view triple;
  /// As LLVM 13 has it, for an `opt` that does not derive it from the triple.
  std::string_view dataLayout;
  uint32_t pointerSize = sizeof(uint64_t);
  std::endian byteOrder = std::endian::little;
  std::string_view cpu;
  /// Features and a flag for `llc`, which match the code that clang makes for the triple.
  std::string_view features;
  std::string_view abiFlag;
  /// Empty for the host.
  std::string_view emulator;
  /// C for the top of `freestanding.c`, which says what it must define. Empty for the host.
  std::string_view startStub;
  /// A profile of what would differ from the reference without being a bug.
  std::string_view cannot;

  bool isHost() const { return emulator.empty(); }
};

/// The host comes first.
std::span<const Target> allTargets();

} // namespace lockstep::oracle
