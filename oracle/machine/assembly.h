#pragma once

#include "oracle/engine/engine.h"

#include <lockstep/result.h>

#include <string>

namespace lockstep::oracle {

/// Compiles the module in this process, with every function made external, and disassembles it.
/// Only in-process engines hand over their code.
Result<std::string> assemblyOf(Case subject, Engine &engine);

} // namespace lockstep::oracle
