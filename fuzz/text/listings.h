#pragma once

#include <string>
#include <string_view>

// A compiler's output, as a report shows it.
namespace lockstep::fuzz {

/// LLVM IR without the lines that name its file or repeat its attributes.
std::string withoutFileNames(std::string_view module);

/// Assembly without blank lines, comments on lines of their own, and directives that hold no data.
std::string withoutAssemblyNoise(std::string_view assembly);

/// The lines from the first that differs to the last, with a few around them, as `diff -u` marks
/// them.
std::string differenceBetween(std::string_view before, std::string_view after);

} // namespace lockstep::fuzz
