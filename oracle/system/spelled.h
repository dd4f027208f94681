#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>

namespace lockstep::oracle {

/// A type, value or module as LLVM writes it. The header of `llvm::to_string` is not valid C++23 in
/// LLVM 19.
template <typename Printable> std::string spelled(const Printable &printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

} // namespace lockstep::oracle
