#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// The flags that may be drawn for a case. A word is `pass=gvn`, `attr=+avx2` or `-unroll-count=4`.
// Every release from 13 on has them all. Stored cases name them, so none may be taken away.
namespace lockstep::oracle {

inline constexpr std::string_view kDrawnPass = "pass=";
inline constexpr std::string_view kDrawnFeature = "attr=+";

struct DrawablePass {
  /// What it runs on.
  enum class Unit : uint8_t { Module, CallGraph, Function, Loop, LoopWithMemory };
  /// What a case must have for it to do anything.
  enum class Need : uint8_t { Nothing, Branches, Loops };

  std::string_view name;
  Unit unit = Unit::Function;
  Need need = Need::Nothing;
  uint32_t weight = 1;
};

/// A hidden option that changes only a threshold or a cost, so that all code must stay right.
struct DrawableOption {
  std::string_view name;
  /// Apart by spaces.
  std::string_view values;
  bool isForCodeGenerator = false;
};

std::span<const DrawablePass> drawablePasses();
std::span<const DrawableOption> drawableOptions();
/// Sets of x86 features, apart by spaces, that are drawn together.
std::span<const std::string_view> drawableExtensions();
/// Features that change only which instructions are preferred.
std::span<const std::string_view> drawableTunings();

/// Each is null, or nothing, for any other word.
const DrawablePass *passOfWord(std::string_view word);
const DrawableOption *optionOfWord(std::string_view word);
std::optional<std::string_view> featureOfWord(std::string_view word);

/// Words reach a compiler's command line, so a case file may hold no others.
bool isDrawable(std::string_view word);

} // namespace lockstep::oracle
