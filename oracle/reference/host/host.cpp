#include "oracle/reference/host/host.h"

#include "backend/ir/body.h"
#include "oracle/reference/host/maths.h"
#include "oracle/reference/host/recording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace lockstep::oracle {
namespace {

template <typename T> std::vector<Param> paramsOf() {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else if constexpr (std::is_same_v<T, double>) {
    return {kF64};
  } else {
    return {std::is_pointer_v<T> ? kPtr : Type::integer(sizeof(T) * kBitsPerByte)};
  }
}

/// The signature comes from the function's C type, so the two cannot differ.
template <typename R, typename... Params>
HostFunction host(HostId id, std::string_view name, R (*function)(Params...)) {
  return {name,
          {.results = paramsOf<R>(), .params = {paramsOf<Params>().front()...}},
          reinterpret_cast<void *>(function),
          id};
}

// C++ overloads these two, so they have no one address.
const void *findByte(const void *bytes, int wanted, size_t size) {
  return std::memchr(bytes, wanted, size);
}
const char *findCharacter(const char *text, int wanted) { return std::strchr(text, wanted); }

std::vector<HostFunction> makeHostFunctions() {
  return {
      host(HostId::Exit, kExitHandler, &recording::exit),
      host(HostId::Putchar, "putchar", &recording::putchar),
      host(HostId::Puts, "puts", &recording::puts),
      {"printf",
       {.results = {kI32}, .params = {kPtr}, .variadic = true},
       reinterpret_cast<void *>(&recording::printf),
       HostId::Printf},
      host(HostId::Malloc, "malloc", &recording::malloc),
      host(HostId::Calloc, "calloc", &recording::calloc),
      host(HostId::Free, "free", &recording::free),
      host(HostId::Memcpy, "memcpy", &std::memcpy),
      host(HostId::Memmove, "memmove", &std::memmove),
      host(HostId::Memset, "memset", &std::memset),
      host(HostId::Memcmp, "memcmp", &std::memcmp),
      host(HostId::Bcmp, "bcmp", &std::memcmp),
      host(HostId::Memchr, "memchr", &findByte),
      host(HostId::Strlen, "strlen", &std::strlen),
      host(HostId::Strcmp, "strcmp", &std::strcmp),
      host(HostId::Strncmp, "strncmp", &std::strncmp),
      host(HostId::Strcpy, "strcpy", &std::strcpy),
      host(HostId::Stpcpy, "stpcpy", &::stpcpy),
      host(HostId::Strncpy, "strncpy", &std::strncpy),
      host(HostId::Strcat, "strcat", &std::strcat),
      host(HostId::Strchr, "strchr", &findCharacter),
      host(HostId::Sin, "lockstep.sin", &maths::sin),
      host(HostId::Cos, "lockstep.cos", &maths::cos),
      host(HostId::Tan, "lockstep.tan", &maths::tan),
      host(HostId::Atan, "lockstep.atan", &maths::atan),
      host(HostId::Exp, "lockstep.exp", &maths::exp),
      host(HostId::Log, "lockstep.log", &maths::log),
      host(HostId::Atan2, "lockstep.atan2", &maths::atan2),
      host(HostId::Pow, "lockstep.pow", &maths::pow),
  };
}

std::string declarationOf(const HostFunction &function) {
  const Signature &signature = function.signature;
  std::vector<std::string> params;
  params.reserve(signature.params.size() + 1);
  for (const Param &param : signature.params) {
    params.push_back(toString(param.type));
  }
  if (signature.variadic) {
    params.emplace_back("...");
  }
  const Type result = signature.results.empty() ? kVoid : signature.results.front().type;
  return fmt::format("{} @{}({})", toString(result), function.name, fmt::join(params, ", "));
}

std::string hostFunctionNames() {
  std::vector<std::string_view> names;
  for (const HostFunction &function : hostFunctions()) {
    names.push_back(function.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

} // namespace

std::span<const HostFunction> hostFunctions() {
  static const std::vector<HostFunction> functions = makeHostFunctions();
  return functions;
}

const HostFunction *findHostFunction(std::string_view name) {
  const std::span functions = hostFunctions();
  const auto found = std::ranges::find(functions, name, &HostFunction::name);
  return found == functions.end() ? nullptr : &*found;
}

FunctionId declareHostFunction(Module &module, std::string_view name) {
  if (const FunctionId declared = module.findFunction(name)) {
    return declared;
  }
  return module.addFunction(std::string(name), findHostFunction(name)->signature);
}

Result<void> checkDeclarations(const Module &module) {
  for (const FunctionId id : ir::functionsOf(module)) {
    if (module.isDefined(id)) {
      continue;
    }
    const std::string &name = module.function(id).name;
    const HostFunction *function = findHostFunction(name);
    if (function == nullptr) {
      return fail(fmt::format("@{} is declared but is not a host function; those are {}", name,
                              hostFunctionNames()));
    }
    if (module.signature(id) != function->signature) {
      return fail(fmt::format("@{} must be declared as `{}`", name, declarationOf(*function)));
    }
  }
  return {};
}

void *resolveHostFunction(std::string_view name) {
  const HostFunction *function = findHostFunction(name);
  return function != nullptr ? function->address : nullptr;
}

} // namespace lockstep::oracle
