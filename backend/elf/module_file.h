#pragma once

#include "backend/driver/compilation.h"

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::elf {

/// The object file of a module that is to be linked later.
std::vector<uint8_t> writeObject(const driver::Compilation &compiled);

/// For a debugger: only the names and the unwind table of a module that lies at these addresses.
std::vector<uint8_t> writeSymbolFile(const driver::Compilation &compiled,
                                     const driver::BySection<uint8_t *> &addresses,
                                     std::span<const uint8_t> unwindTable);

} // namespace lockstep::elf
