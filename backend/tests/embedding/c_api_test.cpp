// A plug-in may use the C API, so the two headers are included together.

#include <lockstep/c.h>
#include <lockstep/plugin.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <new>
#include <string>

namespace {

using testing::HasSubstr;

class CApi : public testing::Test {
protected:
  ~CApi() override {
    ls_module_free(module);
    ls_code_free(code);
  }

  ls_builder *start(ls_type result, std::initializer_list<ls_type> params) {
    const ls_signature signature =
        ls_add_simple_signature(module, result, params.begin(), params.size());
    return ls_build(module, ls_add_function(module, "f", signature, 0), &verbatim);
  }

  std::string text() {
    char *printed = ls_module_print(module, &error);
    std::string copy = printed != nullptr ? printed : error.message;
    std::free(printed);
    return copy;
  }

  /// The error, or nothing.
  std::string compile(const ls_compile_options &options = {}) {
    code = ls_compile(std::exchange(module, nullptr), &options, &error);
    return code != nullptr ? "" : error.message;
  }

  template <typename Function> Function *function() const {
    return reinterpret_cast<Function *>(ls_code_function(code, "f"));
  }

  const ls_builder_options verbatim{true, true, true};
  ls_module *module = ls_module_create();
  ls_code *code = nullptr;
  ls_error error{};
};

TEST_F(CApi, PassesEachKindOfParameterToItsPlace) {
  ls_set_pinned_registers(module, 2);
  ls_builder *b = start(LS_VOID, {LS_I32, LS_PTR, LS_VECTOR(LS_F32, 4)});
  const ls_value x = ls_argument(b, 0);
  const ls_value p = ls_argument(b, 1);
  const ls_value one = ls_integer(b, LS_I32, 1);
  const std::array blocks{ls_create_block(b, "a"), ls_create_block(b, "b"),
                          ls_create_block(b, "c")};
  ls_SubWith(b, {.flags = LS_NSW}, x, one);
  const ls_value flag = ls_second(b, ls_UAddOverflow(b, x, one));
  ls_FCmp(b, LS_FULT, ls_argument(b, 2), ls_undef(b, LS_VECTOR(LS_F32, 4)));
  EXPECT_EQ(ls_type_of(b, ls_Splat(b, x, LS_VECTOR(LS_I32, 2))), LS_VECTOR(LS_I32, 2));
  ls_IntToPtr(b, x);
  ls_Slot(b, 24, 8);
  ls_PtrAdd(b, p, x, 12);
  ls_Load(b, LS_F64, p);
  ls_StoreWith(b, {.flags = LS_VOLATILE, .alignment = 1}, x, p);
  ls_StoreTrunc(b, x, p, LS_I16);
  ls_AtomicRmw(b, LS_RMW_NAND, p, x, LS_RELEASE);
  ls_CmpXchg(b, p, x, one, LS_ACQ_REL, LS_ACQUIRE);
  ls_Guard(b, flag, p, 7, std::array{x, p}.data(), 2);
  ls_PinnedStore(b, p, 1);
  const std::array<uint64_t, 2> words{2, 1};
  ls_Freeze(b, ls_constant(b, LS_I128, words.data(), 2));
  ls_CallWith(b, {.tail = LS_TAIL_NEVER}, ls_add_simple_signature(module, LS_I8, nullptr, 0), p,
              nullptr, 0);
  ls_Switch(b, x, blocks[0], &one, &blocks[1], 1);
  ls_set_block(b, blocks[0]);
  ls_CondBrWith(b, {.weights = {1, 99}}, flag, blocks[1], blocks[2]);
  ls_set_block(b, blocks[1]);
  ls_Unreachable(b);
  ls_set_block(b, blocks[2]);
  ls_emit(b, LS_OP_Ret, nullptr, 0, nullptr, LS_VOID, nullptr, 0);
  ASSERT_TRUE(ls_finish(b, &error)) << error.message;
  for (const char *part :
       {"sub nsw i32 %0, 1", "fcmp ult <4 x f32> %2, undef", "inttoptr i32 %0 to ptr",
        "slot 24, align 8", "ptradd ptr %1, i32 %0, scale 12", "load f64, ptr %1, align 8",
        "store volatile i32 %0, ptr %1, align 1", "ptr %1 to i16, align 2",
        "atomicrmw nand ptr %1, i32 %0 release, align 4", "i32 %0, 1 acq_rel acquire, align 4",
        "ptr %1, i32 %0, ptr %1, exit 7", "pinned.store ptr %1, register 1",
        "freeze i128 0x10000000000000002", "call notail i8 %1()",
        "switch i32 %0, label %a [1, label %b]", "label %b, label %c, weights 1, 99"}) {
    EXPECT_THAT(text(), HasSubstr(part));
  }
  EXPECT_EQ(compile(), "");
}

TEST_F(CApi, BindsDataAndFunctionsThroughItsResolver) {
  static int outside = -5;
  const int two = 2;
  const ls_type type = LS_I32;
  const ls_function absolute =
      ls_add_function(module, "abs", ls_add_simple_signature(module, LS_I32, &type, 1), 0);
  const ls_global factor = ls_add_global(module, "factor", &two, sizeof two, 4, LS_CONSTANT);
  const ls_global table = ls_add_global(module, "table", nullptr, 16, 8, 0);
  ls_point_to_function(module, table, 8, absolute);
  ls_point_to_global(module, table, 0, ls_declare_global(module, "outside"), 0);
  ls_builder *b = start(LS_I32, {});
  const ls_value x = ls_Load(b, LS_I32, ls_Load(b, LS_PTR, ls_global_address(b, table)));
  const ls_value result =
      ls_Mul(b, ls_call(b, absolute, &x, 1), ls_Load(b, LS_I32, ls_global_address(b, factor)));
  ls_Ret(b, &result, 1);
  ls_finish(b, nullptr);
  const auto resolve = [](void *context, const char *name) {
    int (*const absolute)(int) = std::abs;
    return std::string(name) == "abs" ? reinterpret_cast<void *>(absolute) : context;
  };
  ASSERT_EQ(compile({.resolve = resolve, .context = &outside}), "");
  EXPECT_EQ(function<int()>()(), 10);
  EXPECT_EQ(*static_cast<int *>(ls_code_address(code, "factor")), 2);
  EXPECT_EQ(ls_code_function(code, "factor"), nullptr);
}

TEST_F(CApi, PassesStructs) {
  struct Pair {
    char small;
    double real;
  };
  const std::array members{ls_ctype_scalar(module, LS_I8, LS_SIGN_EXTEND),
                           ls_ctype_scalar(module, LS_F64, 0)};
  const ls_ctype pair = ls_ctype_struct(module, members.data(), 2);
  EXPECT_EQ(ls_ctype_offset(module, pair, 1), offsetof(Pair, real));
  EXPECT_THAT(ls_classify(module, pair).part_types, testing::ElementsAre(LS_I64, LS_F64));
  const ls_cprototype prototype{&pair, &pair, 1};
  ls_builder *b = ls_build(
      module, ls_add_function(module, "f", ls_add_c_signature(module, &prototype), 0), nullptr);
  ls_value object;
  ls_receive_c(b, &prototype, &object);
  Pair (*const halve)(Pair) = [](Pair given) { return Pair{given.small, given.real / 2}; };
  const ls_value callee = ls_pointer(b, reinterpret_cast<void *>(halve));
  ls_return_c(b, &prototype, ls_call_c(b, &prototype, callee, &object, 1, nullptr));
  ls_finish(b, nullptr);
  ASSERT_EQ(compile(), "");
  EXPECT_THAT(function<Pair(Pair)>()({9, 5.0}), testing::FieldsAre(9, 2.5));
}

TEST_F(CApi, KeepsABuildersFirstErrorForTheEnd) {
  ls_builder *b = start(LS_I32, {LS_I32, LS_I64});
  const ls_value sum = ls_Add(b, ls_argument(b, 0), ls_argument(b, 1));
  EXPECT_EQ(sum.index, LS_NO_INDEX);
  ls_Ret(b, &sum, 1);
  EXPECT_FALSE(ls_finish(b, nullptr));
  EXPECT_EQ(ls_Add(start(LS_I32, {}), sum, sum).index, LS_NO_INDEX);
  EXPECT_THAT(compile(), HasSubstr("in @f: add takes integers of one type, but got (i32, i64)"));
}

TEST_F(CApi, RefusesWhatCxxWouldNotCompile) {
  const auto errorOf = [&](void (*misuse)(ls_builder *)) {
    ls_module_free(std::exchange(module, ls_module_create()));
    ls_builder *b = start(LS_VOID, {});
    misuse(b);
    ls_finish(b, nullptr);
    return compile();
  };
  EXPECT_THAT(errorOf([](auto *b) { ls_emit(b, 999, nullptr, 0, nullptr, 0, nullptr, 0); }),
              HasSubstr("no op of that number"));
  EXPECT_THAT(errorOf([](auto *b) { ls_Fence(b, 77); }), HasSubstr("none of the constants"));
  EXPECT_THAT(errorOf([](auto *b) { ls_Ret(b, nullptr, 1); }), HasSubstr("a list is null"));
  EXPECT_THAT(errorOf([](auto *b) { ls_undef(b, LS_INTEGER(257)); }), HasSubstr("a valid type"));
  EXPECT_THAT(errorOf([](auto *b) { ls_undef(b, LS_VECTOR(LS_I8, 260)); }),
              HasSubstr("valid type"));
}

TEST_F(CApi, RefusesAModuleThatIsUnfinishedOrMissing) {
  ls_Ret(start(LS_VOID, {}), nullptr, 0);
  EXPECT_THAT(compile(), HasSubstr("not finished"));
  EXPECT_FALSE(ls_finish(start(LS_VOID, {}), nullptr));
  EXPECT_THAT(compile(), HasSubstr("no module"));
  EXPECT_EQ(ls_module_parse("\n  nonsense", &error), nullptr);
  EXPECT_EQ(error.line, 2U);
  EXPECT_EQ(error.column, 3U);
}

TEST_F(CApi, LetsNoExceptionOut) {
  ls_module_free(std::exchange(module, ls_module_parse("declare void @g()", nullptr)));
  ls_module *copy = ls_module_copy(module);
  EXPECT_EQ(compile({.resolve = [](void *, const char *) -> void * { throw std::bad_alloc(); }}),
            "out of memory");
  module = copy;
  EXPECT_THAT(compile({.resolve = [](void *, const char *) -> void * { throw 1; }}),
              HasSubstr("a callback threw"));
}

TEST_F(CApi, WritesAnObjectFile) {
  size_t size = 0;
  void *object =
      ls_compile_to_object(ls_module_parse("@x = global i8 1", nullptr), nullptr, &size, &error);
  ASSERT_GT(size, 4U);
  EXPECT_EQ(std::string(static_cast<char *>(object), 4), "\177ELF");
  std::free(object);
}

} // namespace
