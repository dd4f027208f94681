#pragma once

#include <lockstep/abi.h>
#include <lockstep/c.h>
#include <lockstep/compile.h>

#include <list>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// What stands behind the C API's pointers, and the wall that keeps exceptions from its callers.
// NOLINTBEGIN(readability-identifier-naming): c.h names these.
struct ls_builder {
  ls_module *owner;
  lockstep::Builder builder;
};

struct ls_module {
  lockstep::Module module;
  std::vector<lockstep::CType> cTypes;
  std::list<ls_builder> builders;
  /// After the first error, nothing more is done to the module: it may be half changed.
  bool failed = false;
  ls_error error{};
};

struct ls_code {
  lockstep::Code code;
};
// NOLINTEND(readability-identifier-naming)

namespace lockstep::c {

/// Throws for an argument that the C++ API's types would have ruled out.
void require(bool holds, const char *complaint);
/// It allocates nothing. `to` may be null.
void report(ls_error *to, std::string_view message, uint32_t line = 0, uint32_t column = 0);
/// For the exception that is being handled.
void reportException(ls_error *to);
/// Gives the module's error, if it has one. A null module is one that could not be made.
bool isSound(const ls_module *module, ls_error *error);

/// Throws the error, for `guarded` to keep.
template <typename T> T unwrap(Result<T> result) {
  if (!result) {
    // NOLINTNEXTLINE(bugprone-std-exception-baseclass): it never leaves this folder.
    throw std::move(result).error();
  }
  return *std::move(result);
}

template <typename T> T failure() {
  if constexpr (requires(T id) { id.index; }) {
    return {LS_NO_INDEX};
  } else {
    return T();
  }
}

template <typename Work> std::invoke_result_t<Work> guarded(ls_module *module, Work work) {
  if (module != nullptr && !module->failed) {
    try {
      return work();
    } catch (...) {
      module->failed = true;
      reportException(&module->error);
    }
  }
  return failure<std::invoke_result_t<Work>>();
}

template <typename Work> std::invoke_result_t<Work> guarded(ls_builder *b, Work work) {
  return guarded(b != nullptr ? b->owner : nullptr, work);
}

inline Value fromC(ls_value id) { return {id.index}; }
inline Block fromC(ls_block id) { return {id.index}; }
inline Variable fromC(ls_variable id) { return {id.index}; }
inline FunctionId fromC(ls_function id) { return {id.index}; }
inline GlobalId fromC(ls_global id) { return {id.index}; }
inline SignatureId fromC(ls_signature id) { return {id.index}; }
inline ls_value toC(Value id) { return {id.index}; }
inline ls_block toC(Block id) { return {id.index}; }

Type fromC(ls_type type);
ls_type toC(Type type);
std::string_view fromC(const char *text);
StepGate gateFromC(ls_gate *gate, void *context);

template <typename Enumeration> Enumeration fromC(uint8_t number, Enumeration last) {
  require(number <= std::to_underlying(last), "a number is none of the constants for its field");
  return static_cast<Enumeration>(number);
}

template <typename T> std::span<const T> listOf(const T *items, size_t count) {
  require(items != nullptr || count == 0, "a list is null, but its count is not 0");
  return {items, count};
}

inline std::vector<Value> fromC(const ls_value *values, size_t count) {
  std::vector<Value> converted;
  for (const ls_value value : listOf(values, count)) {
    converted.push_back(fromC(value));
  }
  return converted;
}

} // namespace lockstep::c
