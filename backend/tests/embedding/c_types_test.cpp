// Calls with structs, against what C compilers make of the same prototypes. For other prototypes,
// run it with --gtest_random_seed=N.

#include "backend/tests/embedding/random_prototypes.h"
#include "backend/tests/support/workshop.h"

#include <lockstep/compile.h>

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace lockstep::samples {
namespace {

// A caller takes the arguments from the rows of `given`, and puts the result in row 0 of `seen`.
// A callee puts the arguments in the rows of `seen`, and returns row 0 of `given`.
constexpr size_t kRowSize = 2048;
constexpr size_t kRows = 13;
using Rows = std::array<std::array<uint8_t, kRowSize>, kRows>;

std::string inC(const DrawnPrototype &drawn, size_t number) {
  std::vector<std::string> params;
  std::vector<std::string> arguments;
  std::string receiving;
  for (size_t row = 1; row <= drawn.arguments.size(); ++row) {
    const std::string &type = drawn.arguments[row - 1].name;
    arguments.push_back(fmt::format("*({} *)given[{}]", type, row));
    if (row <= drawn.named) {
      params.push_back(fmt::format("{} a{}", type, row));
      receiving += fmt::format("KEEP({0}, a{1}, {1}) ", type, row);
      continue;
    }
    if (row == drawn.named + 1) {
      params.emplace_back("...");
      receiving += fmt::format("va_list list; va_start(list, a{}); ", drawn.named);
    }
    receiving += fmt::format("KEEP({0}, va_arg(list, {0}), {1}) ", type, row);
  }
  return fmt::format("{0} callee{1}({2}) {{ {3}return *({0} *)given[0]; }}\n"
                     "void caller{1}({0} (*f)({2})) {{ KEEP({0}, f({4}), 0) }}\n",
                     drawn.result.name, number, fmt::join(params, ", "), receiving,
                     fmt::join(arguments, ", "));
}

class Sides {
public:
  explicit Sides(const DrawnPrototype &drawn) : drawn_(drawn), prototype_(drawn.prototype()) {
    buildCaller();
    buildCallee();
  }

  Module module;

private:
  static Value rowOf(Builder &b, GlobalId rows, size_t row) {
    return b.ptrAdd(b.address(rows), b.constant(kI64, row), kRowSize);
  }
  Value take(Builder &b, const CType &type, size_t row) const {
    const Value place = rowOf(b, given_, row);
    return type.isAggregate() ? place : b.load(type.scalar().type, place);
  }
  void keep(Builder &b, const CType &type, Value value, size_t row) const {
    if (type.isAggregate()) {
      b.memCpy(rowOf(b, seen_, row), value, b.constant(kI64, type.size()));
    } else {
      b.store(value, rowOf(b, seen_, row));
    }
  }

  void buildCaller() {
    Builder b(module, module.addFunction("caller", {.params = {kPtr}}));
    std::vector<Value> arguments;
    std::vector<CType> extra;
    for (const DrawnType &argument : drawn_.arguments) {
      arguments.push_back(take(b, argument.type, arguments.size() + 1));
      if (arguments.size() > drawn_.named) {
        extra.push_back(argument.type);
      }
    }
    keep(b, drawn_.result.type, callC(b, prototype_, b.argument(0), arguments, extra), 0);
    b.ret();
    EXPECT_TRUE(b.finish()) << b.error()->message;
  }

  void buildCallee() {
    Builder b(module, module.addFunction("callee", signatureOf(prototype_)));
    const std::vector<Value> named = receiveC(b, prototype_);
    const Value list = b.slot(24, 8);
    if (prototype_.variadic) {
      b.vaStart(list);
    }
    for (size_t index = 0; index < drawn_.arguments.size(); ++index) {
      const CType &type = drawn_.arguments[index].type;
      keep(b, type, index < named.size() ? named[index] : vaArgC(b, list, type), index + 1);
    }
    returnC(b, prototype_, take(b, drawn_.result.type, 0));
    EXPECT_TRUE(b.finish()) << b.error()->message;
  }

  const DrawnPrototype &drawn_;
  CPrototype prototype_;
  GlobalId given_ = module.addGlobal({.name = "given", .declared = true});
  GlobalId seen_ = module.addGlobal({.name = "seen", .declared = true});
};

/// The rows that did not arrive.
std::vector<size_t> lostRows(const DrawnPrototype &drawn, void *library, void *caller,
                             void *callee) {
  Rows &given = *static_cast<Rows *>(dlsym(library, "given"));
  Rows &seen = *static_cast<Rows *>(dlsym(library, "seen"));
  const auto maskOf = [&](size_t row) {
    return (row == 0 ? drawn.result : drawn.arguments[row - 1]).mask;
  };
  static std::minstd_rand random;
  for (size_t row = 0; row <= drawn.arguments.size(); ++row) {
    std::ranges::transform(maskOf(row), given[row].begin(),
                           [](uint8_t mask) { return random() & mask; });
  }
  seen = {};
  reinterpret_cast<void (*)(void *)>(caller)(callee);
  std::vector<size_t> lost;
  for (size_t row = 0; row <= drawn.arguments.size(); ++row) {
    const std::vector<uint8_t> mask = maskOf(row);
    std::ranges::transform(mask, seen[row], seen[row].begin(), std::bit_and());
    if (!std::equal(given[row].begin(), given[row].begin() + std::ssize(mask), seen[row].begin())) {
      lost.push_back(row);
    }
  }
  return lost;
}

class CCalls : public testing::TestWithParam<const char *> {};

TEST_P(CCalls, AgreeInBothDirections) {
  RandomPrototypes random(GTEST_FLAG_GET(random_seed));
  std::vector<DrawnPrototype> prototypes;
  std::string functions;
  for (size_t number = 0; number < 100; ++number) {
    functions += inC(prototypes.emplace_back(random.draw()), number);
  }
  const Workshop workshop;
  workshop.write("sides.c", fmt::format(R"(#include <stdarg.h>
    _Alignas(16) char given[{0}][{1}], seen[{0}][{1}];
    #define KEEP(type, value, row) {{ type x = value; __builtin_memcpy(seen[row], &x, sizeof x); }}
    {2}{3})",
                                        kRows, kRowSize, random.definitions, functions));
  workshop.run(fmt::format("{} -w -shared -fPIC sides.c -o sides.so", GetParam()));
  void *library = dlopen(workshop.pathOf("sides.so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr);
  const auto find = [&](std::string_view name) {
    return dlsym(library, std::string(name).c_str());
  };

  for (size_t number = 0; number < prototypes.size(); ++number) {
    const DrawnPrototype &drawn = prototypes[number];
    SCOPED_TRACE(inC(drawn, number));
    const Result<Code> ours = compile(
        Sides(drawn).module, {.optimize = number % 2 == 0, .resolve = find, .checkBackend = true});
    ASSERT_TRUE(ours) << ours.error().message;
    void *theirCaller = find(fmt::format("caller{}", number));
    void *theirCallee = find(fmt::format("callee{}", number));
    EXPECT_THAT(lostRows(drawn, library, ours->address("caller"), theirCallee), testing::IsEmpty());
    EXPECT_THAT(lostRows(drawn, library, theirCaller, ours->address("callee")), testing::IsEmpty());
  }
  dlclose(library);
  if (HasFailure()) {
    fmt::print("{}", random.definitions);
  }
}

INSTANTIATE_TEST_SUITE_P(With, CCalls, testing::Values("gcc", "clang-22"));

std::string classOf(const CType &type) {
  const CClass passing = classify(type);
  std::string text = passing.inMemory ? "memory" : "";
  for (const auto &[part, offset] : passing.parts) {
    text += fmt::format("{}@{} ", toString(part), offset);
  }
  return text;
}

TEST(CTypes, AreClassifiedEightBytesAtATime) {
  EXPECT_EQ(classOf(CType::structOf({kF32, kI8, kF64})), "i64@0 f64@8 ");
  EXPECT_EQ(classOf(CType::arrayOf(kF32, 3)), "f64@0 f32@8 ");
  EXPECT_EQ(classOf(CType::arrayOf(kI8, 11)), "i64@0 i24@8 ");
  EXPECT_EQ(classOf(CType::unionOf({Type::vector(kF32, 4), kI32})), "i64@0 f64@8 ");
  EXPECT_EQ(classOf(CType::withLayout(16, 16, {{kI64}})), "i64@0 ");
  EXPECT_EQ(classOf(CType::withLayout(5, 1, {{kI8, 0}, {kI32, 1}})), "memory");
  EXPECT_EQ(classOf(CType::structOf({kI64, kI64, kI8})), "memory");
  EXPECT_EQ(classOf(CType::structOf({})), "");
}

TEST(CTypes, AreRefusedWhereCLacksThem) {
  for (const CType &type : {CType(Type::integer(7)), CType::structOf({kI32, kVoid}),
                            CType::arrayOf(kI64, 1U << 29U), CType::withLayout(4, 4, {{kI64}})}) {
    EXPECT_FALSE(type.isValid());
    Module module;
    Builder b(module, module.addFunction("f", signatureOf({.params = {type}})));
    EXPECT_NE(b.error(), nullptr);
  }
}

TEST(CTypes, PassAStructAfterTheDotsOfADeclaredFunction) {
  const CPrototype prototype{.result = kI32, .params = {kPtr, kI64, kPtr}, .variadic = true};
  struct {
    double fraction;
    long whole;
  } pair{0.5, 7};
  std::array<char, 16> text{};
  Module module;
  const FunctionId print = module.addFunction("snprintf", signatureOf(prototype));
  Builder b(module, module.addFunction("f", {.params = {kPtr, kPtr, kPtr}}));
  callC(b, prototype, b.address(print),
        {b.argument(0), b.constant(kI64, text.size()), b.argument(1), b.argument(2)},
        {CType::structOf({kF64, kI64})});
  b.ret();
  ASSERT_TRUE(b.finish());
  const auto resolve = [](std::string_view) { return reinterpret_cast<void *>(snprintf); };
  const Result<Code> code = compile(std::move(module), {.resolve = resolve});
  ASSERT_TRUE(code) << code.error().message;
  code->function<void(char *, const char *, void *)>("f")(text.data(), "%g %ld", &pair);
  EXPECT_STREQ(text.data(), "0.5 7");
}

} // namespace
} // namespace lockstep::samples
