#pragma once

#include "oracle/case/case.h"
#include "oracle/case/entries.h"
#include "oracle/case/target.h"

#include <optional>
#include <string>

namespace lockstep::oracle {

/// The case's module with a `main` that makes each call on inputs that no compiler can see, and
/// returns 0 if results, memory and exits are as stated and 1 if not. Output is printed, and not
/// checked. Threads are left out. A `main` of its own is renamed, and the exit handler is defined.
Module makeSelfChecking(const Case &subject);
/// The same, of a harness whose module has the symbols of the case under their ids.
void addCheckingMain(const Case &subject, Harness &harness, const Target &target);

/// As `makeSelfChecking`, but `main` calls the functions itself, on constants, which a compiler
/// that inlines would fold. Nothing unless all that is passed and returned is a single scalar.
std::optional<Module> makeDirectlyChecking(const Case &subject);

/// What that program must print, if it can print and every call says.
std::optional<std::string> rightOutput(const Case &subject);

} // namespace lockstep::oracle
