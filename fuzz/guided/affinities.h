#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// The generators whose programs these engines work on, by name. None unless every engine has
/// `noopt`, or every one names its passes and something is known of one of those.
std::vector<std::string_view> generatorsSuiting(std::span<const std::string> engines);

} // namespace lockstep::fuzz
