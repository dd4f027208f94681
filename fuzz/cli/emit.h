#pragma once

#include "fuzz/cli/command.h"
#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <string>

namespace lockstep::fuzz {

inline constexpr Option kEmitOption{"--emit", "FORMAT", "lir (the default), ll, c or asm"};

using Emitter = Result<std::string> (*)(const oracle::Case &subject, const Invocation &invocation);

/// For the format that `--emit` names. `asm` is the code of the engine that `-e` names, or ours.
Result<Emitter> readEmitter(const Invocation &invocation);

} // namespace lockstep::fuzz
