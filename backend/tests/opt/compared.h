#pragma once

#include "backend/opt/passes.h"
#include "backend/tests/support/compile_text.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

namespace lockstep::samples {

/// A module with `i64 @f(i64, i64)`, compiled with the passes and without them.
class Compared {
public:
  explicit Compared(std::string text)
      : text_(std::move(text)), plain_(compileText(text_)),
        optimized_(compileText(text_, {.checkBackend = true})) {}

  /// The text of `@f`, which is the last function, after all passes but that one.
  std::string without(std::string_view pass) const {
    Module module = parseModule(text_).value();
    opt::optimize(module, [&](std::string_view step) { return step != pass; }, true).value();
    const std::string text = toString(module);
    return text.substr(text.rfind("define"));
  }
  std::string optimized() const { return without(""); }
  bool isChangedBy(std::string_view pass) const { return without(pass) != optimized(); }

  void expectSame(int64_t x, int64_t y) const {
    using Function = int64_t(int64_t, int64_t);
    EXPECT_EQ(optimized_.function<Function>("f")(x, y), plain_.function<Function>("f")(x, y))
        << x << ", " << y << " in\n"
        << text_;
  }
  /// For each pair from `least` to `most`.
  void expectSameWithin(int64_t least, int64_t most) const {
    for (int64_t x = least; x <= most; ++x) {
      for (int64_t y = least; y <= most; ++y) {
        expectSame(x, y);
      }
    }
  }

private:
  std::string text_;
  Code plain_;
  Code optimized_;
};

} // namespace lockstep::samples
