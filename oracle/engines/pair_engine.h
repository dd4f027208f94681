#pragma once

#include "oracle/engine/engine.h"

#include <lockstep/result.h>

#include <memory>

namespace lockstep::oracle {

/// `A+B`: compiles a case's callees with B and the rest with A. Both must run in this process.
/// Its family is both of theirs, joined by a plus unless they are the same.
Result<std::unique_ptr<Engine>> makePairEngine(std::unique_ptr<Engine> callers,
                                               std::unique_ptr<Engine> callees);

} // namespace lockstep::oracle
