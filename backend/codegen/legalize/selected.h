#pragma once

#include "backend/codegen/legalize/legalize.h"
#include "backend/ir/body.h"

namespace lockstep::codegen::legalizer {

/// Whether an instruction may stay as it is. A vector comparison or select never may.
bool isSelected(const ir::Body &body, Value instruction, const Legality &target);
bool isAllSelected(const ir::Body &body, const Legality &target);

} // namespace lockstep::codegen::legalizer
