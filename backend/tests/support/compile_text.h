#pragma once

#include <lockstep/compile.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::samples {

using HostSymbols = std::map<std::string, void *, std::less<>>;

/// Without the optimiser, so that selection sees the text as written, and with the checks on.
Result<Code> tryCompileText(std::string_view text, Cpu cpu = Cpu::Baseline,
                            const HostSymbols &host = {});

/// Throws if the text does not compile, which fails the test with the message.
Code compileText(std::string_view text, Cpu cpu = Cpu::Baseline, const HostSymbols &host = {});

/// Likewise, with these options.
Code compileText(std::string_view text, const CompileOptions &options);

/// As the kernel shows them, such as "r-x"; empty where nothing is mapped.
std::string permissionsAt(const void *pointer, intptr_t offset = 0);

/// From `Baseline` up to the level of this machine.
std::vector<Cpu> runnableLevels();

} // namespace lockstep::samples
