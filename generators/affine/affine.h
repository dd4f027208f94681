#pragma once

#include "generators/affine/ast.h"
#include "generators/values/candidate.h"

#include <lockstep/module.h>

namespace lockstep::generators {

affine::Kernel drawKernel(Random &random);

/// Gives a lowered kernel its calls, each stating what the source says.
Candidate callKernel(Random &random, const affine::Kernel &kernel, Module lowered);

Candidate makeAffineCase(Random &random, const Profile &profile);

} // namespace lockstep::generators
