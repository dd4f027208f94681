#pragma once

#include "oracle/reference/memory/memory.h"

#include <llvm/IR/Constant.h>

#include <span>
#include <string>

// From the lanes of a value back to LLVM's terms.
namespace lockstep::oracle {

std::string describeLanes(llvm::Type *type, std::span<const Lane> lanes, const Memory &memory);

/// Takes the type's lanes off the front. Null unless each is exact or poison.
llvm::Constant *takeConstant(llvm::Type *type, std::span<const Lane> &lanes);

} // namespace lockstep::oracle
