// Compiles a function that raises its argument to a power known only at run time.
#include <lockstep/compile.h>

#include <iostream>

int main() {
  using namespace lockstep;
  constexpr unsigned kExponent = 13;

  Module module;
  Builder b(module, module.addFunction("power", {.results = {kI64}, .params = {kI64}}));
  Value square = b.argument(0);
  Value product = b.integer(kI64, 1);
  for (unsigned rest = kExponent; rest != 0; rest /= 2) {
    if (rest % 2 != 0) {
      product = b.mul(product, square);
    }
    square = b.mul(square, square);
  }
  b.ret(product);

  const Result<void> built = b.finish();
  const Result<Code> code = built ? compile(std::move(module)) : std::unexpected(built.error());
  if (!code) {
    std::cerr << code.error().message << '\n';
    return 1;
  }
  std::cout << code->function<int64_t(int64_t)>("power")(3) << '\n';
}
