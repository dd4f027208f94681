#pragma once

#include <string_view>

// The text of the patterns, for `parsePatterns`.
namespace lockstep::generators::idiom {

/// Two to four ops of any kind in the arrangements that most peephole rules have.
extern const std::string_view kGeneralShapes;
/// What programmers write for rotates, masks, byte swaps and bit counts.
extern const std::string_view kBitIdioms;
/// Min and max, overflow tests, saturation, division and comparisons.
extern const std::string_view kArithmeticIdioms;
extern const std::string_view kFloatIdioms;
/// Those that make sense only for vectors. All others are also written lane by lane.
extern const std::string_view kVectorIdioms;

} // namespace lockstep::generators::idiom
