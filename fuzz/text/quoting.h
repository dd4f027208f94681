#pragma once

#include <string>
#include <string_view>

// Text from cases, compilers and users stays text wherever it is written.
namespace lockstep::fuzz {

/// Markdown code on one line, which may stand in a table.
std::string inlineCode(std::string_view text);
std::string codeBlock(std::string_view text, std::string_view language = {});

/// For a heading or a sentence in Markdown.
std::string markdownText(std::string_view text);

/// For an element's text or an attribute's value.
std::string xmlText(std::string_view text);

/// Valid UTF-8, with no control character but tabs and line ends.
std::string printable(std::string_view text);

} // namespace lockstep::fuzz
