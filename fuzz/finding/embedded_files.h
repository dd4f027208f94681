#pragma once

#include <string_view>
#include <vector>

namespace lockstep::fuzz {

struct EmbeddedFile {
  std::string_view path;
  std::string_view contents;
};

/// The files of the folder of that name in `corpus/`. `embed_files.cmake` writes these functions.
std::vector<EmbeddedFile> embeddedKnownFiles();
std::vector<EmbeddedFile> embeddedLitmusFiles();
std::vector<EmbeddedFile> embeddedBenchFiles();

} // namespace lockstep::fuzz
