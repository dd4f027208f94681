#pragma once

#include <cmath>
#include <limits>

// libm's results differ in the last bit from a compiler's own folding, so cases call it under names
// that no compiler knows. The reference and compiled code then run these same functions.
namespace lockstep::oracle::maths {

/// Whether a NaN is signalling is unspecified, and some results would depend on it.
inline double quiet(double x) {
  return std::isnan(x) ? std::numeric_limits<double>::quiet_NaN() : x;
}

inline double sin(double x) { return std::sin(x); }
inline double cos(double x) { return std::cos(x); }
inline double tan(double x) { return std::tan(x); }
inline double atan(double x) { return std::atan(x); }
inline double exp(double x) { return std::exp(x); }
inline double log(double x) { return std::log(x); }
inline double atan2(double y, double x) { return std::atan2(y, x); }
inline double pow(double x, double y) { return std::pow(quiet(x), quiet(y)); }

} // namespace lockstep::oracle::maths
