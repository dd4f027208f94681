#pragma once

#include "oracle/machine/coverage/elf_code.h"

#include <filesystem>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// The `libLLVM*.a` of the first folder that has any, sorted.
std::vector<std::filesystem::path> findArchives(std::span<const std::filesystem::path> folders);

/// Gives the functions of a stripped file their symbols and sources, by finding their bytes in the
/// objects that it was linked from. What cannot be read, or is of another build, names nothing.
void nameFromArchives(std::span<const std::filesystem::path> archives,
                      std::span<MachineFunction> functions);

} // namespace lockstep::oracle
