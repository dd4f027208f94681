#pragma once

#include "backend/ir/quoting.h"

#include <lockstep/result.h>
#include <lockstep/type.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// Numbers, names and strings as `.lir` and its run lines write them.
namespace lockstep::ir {

/// An integer is decimal or `0x` hex, signed or unsigned, and must fit; i1 also takes `true` and
/// `false`. A float is decimal, `inf`, `-inf`, `nan`, or its own bit pattern in `0x` hex. A pointer
/// is `null` or an integer.
Result<Bits> parseScalar(Type type, std::string_view text);

/// The shortest text that `parseScalar` reads back exactly. A NaN is written as its bit pattern.
std::string formatScalar(Type type, Bits bits);

/// A scalar, or `<1, 2, 3>` for a vector.
std::string formatConstant(Type type, std::span<const Bits> lanes);

} // namespace lockstep::ir
