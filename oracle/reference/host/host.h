#pragma once

#include "oracle/case/outcome.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <string_view>

// The only functions that a case may declare. Each has a meaning in the reference, and an
// implementation for compiled code that records what it does instead of doing it to the process.
namespace lockstep::oracle {

enum class HostId : uint8_t {
  // clang-format off
  Exit, Putchar, Puts, Printf, Malloc, Calloc, Free,
  Memcpy, Memmove, Memset, Memcmp, Bcmp, Memchr,
  Strlen, Strcmp, Strncmp, Strcpy, Stpcpy, Strncpy, Strcat, Strchr,
  Sin, Cos, Tan, Atan, Exp, Log, Atan2, Pow,
  // clang-format on
};

struct HostFunction {
  std::string_view name;
  Signature signature;
  void *address = nullptr;
  HostId id{};
};

std::span<const HostFunction> hostFunctions();
/// Null for any other name.
const HostFunction *findHostFunction(std::string_view name);
/// Its address, or null: what binds the declarations of compiled code.
void *resolveHostFunction(std::string_view name);

/// Finds or adds the declaration of a host function that exists.
FunctionId declareHostFunction(Module &module, std::string_view name);

/// Refuses, by name, a declaration that is no host function or has another signature.
Result<void> checkDeclarations(const Module &module);

/// While it lives, host functions on this thread write their output and exits to `outcome`.
/// At its end, whatever the call left allocated is freed.
class HostRecording {
public:
  explicit HostRecording(Outcome &outcome);
  HostRecording(const HostRecording &) = delete;
  HostRecording(HostRecording &&) = delete;
  HostRecording &operator=(const HostRecording &) = delete;
  HostRecording &operator=(HostRecording &&) = delete;
  ~HostRecording();
};

} // namespace lockstep::oracle
