#pragma once

#include <lockstep/builder.h>

#include <span>
#include <string_view>

namespace lockstep::generators::kaleidoscope {

/// What an `extern` can name, besides a function that the program defines further on.
struct LibraryFunction {
  std::string_view name;
  size_t arity = 1;
  Value (*lower)(Builder &builder, std::string_view name,
                 std::span<const Value> arguments) = nullptr;
};

std::span<const LibraryFunction> library();
/// Null for any other name.
const LibraryFunction *findInLibrary(std::string_view name);

/// Whether lowered library functions need the name for a host function.
bool isTakenByLibrary(std::string_view name);

} // namespace lockstep::generators::kaleidoscope
