#pragma once

#include <string_view>
#include <vector>

namespace lockstep::fuzz {

struct EmbeddedFile {
  std::string_view path;
  std::string_view contents;
};

/// The files of `corpus/known/`. `embed_known.cmake` writes this function.
std::vector<EmbeddedFile> embeddedKnownFiles();

} // namespace lockstep::fuzz
