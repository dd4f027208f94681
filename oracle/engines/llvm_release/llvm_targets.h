#pragma once

#include <span>
#include <string_view>

namespace lockstep::oracle {

/// A target of `llvm-N`. All are little-endian with 64-bit pointers, as the reference is.
struct LlvmTarget {
  std::string_view name;
  std::string_view triple;
  std::string_view cpu;
  /// Features and a flag for `llc`, which match the code that clang makes for the triple.
  std::string_view features;
  std::string_view abiFlag;
  /// Empty for the host.
  std::string_view emulator;
  /// A profile of what would differ from the reference without being a bug.
  std::string_view cannot;
  /// For an `opt` that does not derive it from the triple.
  std::string_view oldDataLayout;

  bool isHost() const { return emulator.empty(); }
};

/// The host comes first.
std::span<const LlvmTarget> llvmTargets();

} // namespace lockstep::oracle
