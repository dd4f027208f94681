#pragma once

#include "generators/kaleidoscope/front_end.h"
#include "oracle/formats/load_case.h"

#include <array>

namespace lockstep::generators {

/// The source languages in which a case file may be written.
inline constexpr std::array kFrontEnds{oracle::FrontEnd{".ks", kaleidoscope::parseCase}};

} // namespace lockstep::generators
