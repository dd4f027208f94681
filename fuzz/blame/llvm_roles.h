#pragma once

#include <string_view>

// What a function of LLVM is for, by its name without `llvm::`. These are the names of its public
// interface, which even a stripped library has and which change little between releases.
namespace lockstep::fuzz {

/// Whether it serves any pass, so that to reach it says nothing of a fault's place.
bool namesHelper(std::string_view function);

/// Whether it makes, changes or removes an instruction, an attribute or a node.
bool namesChangeOfCode(std::string_view function);

} // namespace lockstep::fuzz
