#pragma once

#include "oracle/formats/harness/driven_module.h"

#include <string>
#include <string_view>

namespace lockstep::oracle {

/// `llc`'s text for one case as the driver gets it, for people: with the case's own names, and
/// without the driver's hooks and the directives that only an assembler needs.
std::string tidyListing(std::string_view assembly, const Case &subject, const DriverTable &table);

/// Whether it has an instruction of one of these mnemonics, which are apart by spaces. One with a
/// `*` is a glob for the whole line, as some assembly is written like formulas.
bool hasInstruction(std::string_view listing, std::string_view mnemonics);

} // namespace lockstep::oracle
