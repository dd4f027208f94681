#pragma once

#include "generators/program/statements.h"

namespace lockstep::generators {

/// A region that is this one on some or all inputs, behind a pointer that has come another way.
Region hide(Statements &statements, const Region &region);

} // namespace lockstep::generators
