#pragma once

#include "fuzz/text/quoting.h"

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace lockstep::fuzz {

/// Markup. It is made only from a literal, and all text that goes into one is escaped, so what a
/// case or a compiler says cannot become markup by an oversight.
class Html {
  template <typename T> using Piece = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;

public:
  Html() = default;

  /// Each argument is a number, text or `Html`.
  template <typename... Arguments>
  static Html of(fmt::format_string<Piece<Arguments>...> pattern, const Arguments &...arguments) {
    Html html;
    html.markup_ = fmt::format(pattern, pieceOf(arguments)...);
    return html;
  }

  Html &operator+=(const Html &more) {
    markup_ += more.markup_;
    return *this;
  }

  bool empty() const { return markup_.empty(); }
  const std::string &markup() const { return markup_; }

private:
  template <typename T> static Piece<T> pieceOf(const T &argument) {
    if constexpr (std::is_arithmetic_v<T>) {
      return argument;
    } else if constexpr (std::is_same_v<T, Html>) {
      return argument.markup_;
    } else {
      return xmlText(argument);
    }
  }

  std::string markup_;
};

} // namespace lockstep::fuzz
