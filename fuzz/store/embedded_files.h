#pragma once

#include <map>
#include <string_view>

// The build writes these functions.
namespace lockstep::fuzz {

/// Contents by path.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

/// The cases in the folder of that name in `corpus/`.
const EmbeddedFiles &embeddedKnownFiles();
const EmbeddedFiles &embeddedLitmusFiles();
const EmbeddedFiles &embeddedBenchFiles();
/// The report's `style.css`.
const EmbeddedFiles &embeddedReportFiles();

} // namespace lockstep::fuzz
