#pragma once

#include <string>
#include <string_view>

namespace lockstep::oracle {

/// One word for a POSIX shell, whatever it holds. It is quoted only if it has to be.
std::string shellWord(std::string_view text);

} // namespace lockstep::oracle
