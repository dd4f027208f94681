#include "oracle/formats/c/prelude.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

namespace lockstep::oracle::c {
namespace {

/// An address is an integer until it is used. The IR's may leave its object and come back, which a
/// pointer may not: GCC's manual forbids even to cast to one that is outside.
constexpr std::string_view kBasicTypes = R"(typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned {0} u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef {0} s64;
typedef float f32;
typedef double f64;
typedef unsigned long ptr;
)";

/// Declared here, since parsing headers would take most of a small compiler's time. A size is as
/// wide as an address.
constexpr auto kLibrary = std::to_array<std::string_view>({
    "int putchar(int)",
    "int puts(const char *)",
    "int printf(const char *, ...)",
    "void *malloc(ptr)",
    "void *calloc(ptr, ptr)",
    "void free(void *)",
    "void *memcpy(void *, const void *, ptr)",
    "void *memmove(void *, const void *, ptr)",
    "void *memset(void *, int, ptr)",
    "int memcmp(const void *, const void *, ptr)",
    "int bcmp(const void *, const void *, ptr)",
    "void *memchr(const void *, int, ptr)",
    "ptr strlen(const char *)",
    "int strcmp(const char *, const char *)",
    "int strncmp(const char *, const char *, ptr)",
    "char *strcpy(char *, const char *)",
    "char *stpcpy(char *, const char *)",
    "char *strncpy(char *, const char *, ptr)",
    "char *strcat(char *, const char *)",
    "char *strchr(const char *, int)",
});

/// Each has a twin for `float`. `{0}` is the float type.
constexpr auto kMaths = std::to_array<std::string_view>({
    "sqrt({0})",
    "floor({0})",
    "ceil({0})",
    "trunc({0})",
    "round({0})",
    "roundeven({0})",
    "rint({0})",
    "nearbyint({0})",
    "fmod({0}, {0})",
    "fmin({0}, {0})",
    "fmax({0}, {0})",
    "fma({0}, {0}, {0})",
    "ldexp({0}, int)",
    "frexp({0}, int *)",
});

struct Helper {
  std::string_view head;
  std::string_view plainBody;
  /// Empty if the plain one serves.
  std::string_view gnuBody;
};

constexpr auto kHelpers = std::to_array<Helper>({
    {"int count_ones(u64 x)", "int n = 0; for (; x; x &= x - 1) ++n; return n;",
     "return __builtin_popcountl(x);"},
    {"int leading_zeros(u64 x)", "int n = 64; for (; x; x >>= 1) --n; return n;",
     "return x ? __builtin_clzl(x) : 64;"},
    {"int trailing_zeros(u64 x)", "int n = 0; for (; !(x & 1); x >>= 1) ++n; return n;",
     "return __builtin_ctzl(x);"},
    {"u64 swap_bytes(u64 x)",
     "u64 r = 0; for (int i = 0; i < 64; i += 8) r = r << 8 | (x >> i & 255); return r;",
     "return __builtin_bswap64(x);"},
    {"u64 reverse_bits(u64 x)",
     "u64 r = 0; for (int i = 0; i < 64; ++i) r = r << 1 | (x >> i & 1); return r;", ""},
    {"void copy_volatile(void *to, void *from, int size)",
     "for (int i = 0; i < size; ++i) ((volatile u8 *)to)[i] = ((volatile u8 *)from)[i];", ""},
    {"void copy_bits(void *zeroed, int to, void *source, int from, int count)",
     "for (; count > 0; --count, ++to, ++from)\n"
     "    ((u8 *)zeroed)[to / 8] |= (((u8 *)source)[from / 8] >> from % 8 & 1) << to % 8;",
     ""},
});

/// The last word before a declaration's parenthesis.
std::string_view declaredName(std::string_view declaration) {
  const std::string_view head = declaration.substr(0, declaration.find('('));
  return head.substr(head.find_last_of(" *") + 1);
}

using Words = std::set<std::string_view>;

Words wordsOf(llvm::StringRef code) {
  const auto isLetter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  Words words;
  while (!code.empty()) {
    const llvm::StringRef word = code.take_while(isLetter);
    words.insert(word);
    code = code.drop_front(word.size()).drop_until(isLetter);
  }
  return words;
}

std::string libraryDeclarations(const Words &words) {
  std::vector<std::string> declarations(kLibrary.begin(), kLibrary.end());
  for (const std::string_view function : kMaths) {
    declarations.push_back("f64 " + fmt::format(fmt::runtime(function), "f64"));
    std::string single = fmt::format(fmt::runtime(function), "f32");
    declarations.push_back("f32 " + single.insert(single.find('('), "f"));
  }
  std::string text;
  for (const std::string &declaration : declarations) {
    if (words.contains(declaredName(declaration))) {
      text += declaration + ";\n";
    }
  }
  return text;
}

std::string floatPunning(const Words &words) {
  std::string text;
  for (const unsigned bits : {kF16.bits(), kF32.bits(), kF64.bits()}) {
    const std::string both = fmt::format("union {{ f{0} value; u{0} bits; }} u;", bits);
    if (words.contains(fmt::format("f{}_bits", bits))) {
      text += fmt::format("static u{0} f{0}_bits(f{0} x) {{ {1} u.value = x; return u.bits; }}\n",
                          bits, both);
    }
    if (words.contains(fmt::format("f{}_from", bits))) {
      text += fmt::format("static f{0} f{0}_from(u{0} x) {{ {1} u.bits = x; return u.value; }}\n",
                          bits, both);
    }
  }
  return text;
}

} // namespace

bool isLibraryFunction(std::string_view name) {
  return std::ranges::find(kLibrary, name, declaredName) != kLibrary.end();
}

std::string preludeFor(std::string_view code, const CDialect &dialect) {
  const Words words = wordsOf(code);
  std::string text = words.contains("va_list") ? "#include <stdarg.h>\n" : "";
  text += fmt::format(kBasicTypes, dialect.narrowPointers ? "long long" : "long");
  if (words.contains("u128") || words.contains("s128")) {
    text += "typedef unsigned __int128 u128;\ntypedef __int128 s128;\n";
  }
  if (words.contains("f16") || words.contains("f16_from")) {
    text += "typedef _Float16 f16;\n";
  }
  if (words.contains("pinned_registers")) {
    text += fmt::format("static u64 pinned_registers[{}];\n", kMaxPinnedRegisters);
  }
  text += libraryDeclarations(words) + floatPunning(words);
  for (const Helper &helper : kHelpers) {
    if (words.contains(declaredName(helper.head))) {
      const bool isGnu = dialect.gnu && !helper.gnuBody.empty();
      text += fmt::format("static {} {{\n  {}\n}}\n", helper.head,
                          isGnu ? helper.gnuBody : helper.plainBody);
    }
  }
  return text;
}

} // namespace lockstep::oracle::c
