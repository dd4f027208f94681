#pragma once

#include <string>
#include <string_view>

// One pass has three names, and releases differ in which they print.
namespace lockstep::fuzz {

/// What `-passes=` calls it: "instcombine" for "InstCombinePass". Any other name stays as it is.
std::string pipelineNameOf(std::string_view step);

/// What stands in brackets in a title: "InstCombine" for either.
std::string titleNameOf(std::string_view step);

} // namespace lockstep::fuzz
