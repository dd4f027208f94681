#include "generators/promise/decorator.h"

#include <utility>

// What a compiler's options say of a function. They promise nothing.
namespace lockstep::generators {
namespace {

constexpr uint32_t kUnoptimisedOdds = 32;

} // namespace

void Decorator::hintFunction() {
  using llvm::Attribute;
  const bool mayChooseLevel = !function_.hasOptNone() && !function_.hasOptSize() &&
                              !function_.hasFnAttribute(Attribute::AlwaysInline);
  if (mayChooseLevel && random_.oneIn(8)) {
    function_.addFnAttr(random_.pick({Attribute::OptimizeForSize, Attribute::MinSize}));
  } else if (mayChooseLevel && random_.oneIn(kUnoptimisedOdds)) {
    function_.addFnAttr(Attribute::OptimizeNone);
    function_.addFnAttr(Attribute::NoInline);
  }
  if (random_.oneIn(4)) {
    using Hint = std::pair<const char *, const char *>;
    const auto [name, value] =
        random_.pick({Hint{"frame-pointer", "all"}, Hint{"probe-stack", "inline-asm"},
                      Hint{"prefer-vector-width", "128"}, Hint{"no-jump-tables", "true"}});
    function_.addFnAttr(name, value);
  }
  // Tuning changes costs, schedules and the choice among instructions, and never needs a feature.
  if (random_.oneIn(4)) {
    function_.addFnAttr("tune-cpu", random_.pick({"atom", "silvermont", "core2", "knl", "skylake",
                                                  "btver2", "bdver2", "znver3"}));
  }
}

} // namespace lockstep::generators
