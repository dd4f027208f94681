#include "oracle/case/library_stubs.h"

#include "oracle/case/target.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <array>
#include <functional>

namespace lockstep::oracle {
namespace {

/// `{R}` is the type of the result, and `{A}` and `{B}` those of the first two arguments, which are
/// `%a` and `%b`. `{all}` is all arguments with their types. A body with a result leaves it in
/// `%r`.
struct Recipe {
  std::string_view names;
  std::string_view body;
};

constexpr auto kRecipes = std::to_array<Recipe>({
    {"fabs fabsf fabsl", "%r = call {R} @llvm.fabs({all})"},
    {"sqrt sqrtf sqrtl", "%r = call {R} @llvm.sqrt({all})"},
    {"floor floorf floorl", "%r = call {R} @llvm.floor({all})"},
    {"ceil ceilf ceill", "%r = call {R} @llvm.ceil({all})"},
    {"trunc truncf truncl", "%r = call {R} @llvm.trunc({all})"},
    {"round roundf roundl", "%r = call {R} @llvm.round({all})"},
    {"roundeven roundevenf roundevenl", "%r = call {R} @llvm.roundeven({all})"},
    {"rint rintf rintl", "%r = call {R} @llvm.rint({all})"},
    {"nearbyint nearbyintf nearbyintl", "%r = call {R} @llvm.nearbyint({all})"},
    {"copysign copysignf copysignl", "%r = call {R} @llvm.copysign({all})"},
    // C leaves open which of two zeros these give.
    {"fmin fminf fminl", "%r = call nsz {R} @llvm.minnum({all})"},
    {"fmax fmaxf fmaxl", "%r = call nsz {R} @llvm.maxnum({all})"},
    {"fma fmaf fmal", "%r = call {R} @llvm.fma({all})"},
    {"ldexp ldexpf ldexpl", "%r = call {R} @llvm.ldexp({all})"},
    {"fmod fmodf fmodl", "%r = frem {R} %a, %b"},
    {"abs labs llabs", "%r = call {R} @llvm.abs({all}, i1 true)"},
    {"ffs ffsl ffsll", R"(
      %zeros = call {A} @llvm.cttz({all}, i1 false)
      %place = add {A} %zeros, 1
      %none = icmp eq {A} %a, 0
      %own = select i1 %none, {A} 0, {A} %place
      %wide = zext {A} %own to i128
      %r = trunc i128 %wide to {R})"},
    {"isdigit", R"(
      %digit = sub {A} %a, 48
      %is = icmp ult {A} %digit, 10
      %r = zext i1 %is to {R})"},
    {"isascii", R"(
      %is = icmp ult {A} %a, 128
      %r = zext i1 %is to {R})"},
    {"toascii", "%r = and {R} %a, 127"},
    // Every stream is the one output. When optimising, glibc's header makes these of `putchar`.
    {"putc fputc", R"(
      %wide = zext {A} %a to i64
      %byte = trunc i64 %wide to i32
      %printed = call i32 @putchar(i32 %byte)
      %own = zext i32 %printed to i64
      %r = trunc i64 %own to {R})"},
    {"bzero", "call void @llvm.memset(ptr %a, i8 0, {B} %b, i1 false)"},
    // The intrinsic lets both be the same, and C does not.
    {"mempcpy", R"(
      %differ = icmp ne ptr %a, %b
      %empty = icmp eq {C} %c, 0
      %apart = or i1 %differ, %empty
      call void @llvm.assume(i1 %apart)
      call void @llvm.memcpy({all}, i1 false)
      %r = getelementptr i8, ptr %a, {C} %c)"},
    {"_Znwm _Znam _Znwj _Znaj _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t", R"(
      %wide = zext {A} %a to i128
      %size = trunc i128 %wide to i64
      %r = call ptr @malloc(i64 %size))"},
    {"_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj _ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t",
     "call void @free(ptr %a)"},
    {"__cxa_guard_acquire", R"(
      %guard = load i8, ptr %a
      %first = icmp eq i8 %guard, 0
      %r = zext i1 %first to {R})"},
    {"__cxa_guard_release", "store i8 1, ptr %a"},
    // A case ends before any handler would run.
    {"__cxa_atexit atexit", "%r = add {R} 0, 0"},
});

constexpr std::string_view kHostDeclarations = R"(
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @putchar(i32)
)";

/// The code generator calls these, though the optimiser does not know them.
bool isFusedMultiplyAdd(std::string_view name) {
  return name == "fma" || name == "fmaf" || name == "fmal";
}

const llvm::TargetLibraryInfoImpl &knownLibrary() {
  static const llvm::TargetLibraryInfoImpl library{llvm::Triple(llvm::StringRef(kLlvmTriple))};
  return library;
}

bool hasLibraryType(const llvm::Function &function) {
  const llvm::ArrayRef<llvm::Type *> types = function.getFunctionType()->subtypes();
  if (isFusedMultiplyAdd(function.getName())) {
    return types.size() == 4 && types.front()->isFloatingPointTy() && llvm::all_equal(types);
  }
  const auto isPlain = [](const llvm::Type *type) {
    return type->isPointerTy() ? type->getPointerAddressSpace() == 0
                               : type->getScalarSizeInBits() <= 64 || type->isFloatingPointTy();
  };
  llvm::LibFunc which{};
  return llvm::all_of(types, isPlain) && knownLibrary().getLibFunc(function, which);
}

const Recipe *recipeFor(llvm::StringRef name) {
  const auto *recipe = llvm::find_if(kRecipes, [&](const Recipe &each) {
    return llvm::is_contained(llvm::split(each.names, ' '), name);
  });
  return recipe != kRecipes.end() ? recipe : nullptr;
}

std::string definitionOf(llvm::StringRef name, const llvm::FunctionType &signature,
                         const Recipe &recipe) {
  std::vector<std::string> types;
  std::vector<std::string> arguments;
  for (const llvm::Type *type : signature.params()) {
    types.push_back(spelled(*type));
    arguments.push_back(fmt::format("{} %{:c}", types.back(), 'a' + arguments.size()));
  }
  types.resize(3);
  const std::string result = spelled(*signature.getReturnType());
  const std::string all = llvm::join(arguments, ", ");
  const std::string body =
      fmt::format(fmt::runtime(recipe.body), fmt::arg("R", result), fmt::arg("A", types[0]),
                  fmt::arg("B", types[1]), fmt::arg("C", types[2]), fmt::arg("all", all));
  return fmt::format("define {0} @{1}({2}) {{\n{3}\nret {0} {4}\n}}\n", result, name.str(), all,
                     body, result == "void" ? "" : "%r");
}

/// An optimiser makes `sqrtf` of a `sqrt` whose argument was a float. Empty if the function has no
/// such twin, or the module has it already.
std::string definitionOfTwin(const llvm::Function &function) {
  const std::string name = function.getName().str() + "f";
  const llvm::Function *own = function.getParent()->getFunction(name);
  const Recipe *recipe = recipeFor(name);
  const bool isOnDoubles =
      llvm::all_of(function.getFunctionType()->subtypes(), std::mem_fn(&llvm::Type::isDoubleTy));
  if (!isOnDoubles || recipe == nullptr || own != nullptr) {
    return "";
  }
  llvm::Type *single = llvm::Type::getFloatTy(function.getContext());
  const std::vector<llvm::Type *> parameters(function.arg_size(), single);
  return definitionOf(name, *llvm::FunctionType::get(single, parameters, false), *recipe);
}

} // namespace

bool isLibraryName(std::string_view name) {
  llvm::LibFunc which{};
  return knownLibrary().getLibFunc(name, which) || isFusedMultiplyAdd(name);
}

void defineLibraryFunctions(const llvm::Module &module, llvm::Module &stubs) {
  std::string text;
  for (const llvm::Function &function : module) {
    if (!function.isDeclaration() || function.use_empty() || !isLibraryName(function.getName())) {
      continue;
    }
    if (const Recipe *recipe = recipeFor(function.getName());
        recipe != nullptr && hasLibraryType(function)) {
      text += definitionOf(function.getName(), *function.getFunctionType(), *recipe);
      text += definitionOfTwin(function);
    }
  }
  if (text.empty()) {
    return;
  }
  text += kHostDeclarations;
  llvm::SMDiagnostic error;
  if (llvm::parseAssemblyInto({text, ""}, &stubs, nullptr, error)) {
    llvm::report_fatal_error("a library function's definition is invalid: " + error.getMessage());
  }
  for (llvm::Function &function : llvm::make_early_inc_range(stubs)) {
    const llvm::Function *declared = module.getFunction(function.getName());
    if (!function.isDeclaration() && declared != nullptr) {
      function.setCallingConv(declared->getCallingConv());
    } else if (function.isDeclaration() && function.use_empty()) {
      function.eraseFromParent();
    }
  }
}

} // namespace lockstep::oracle
