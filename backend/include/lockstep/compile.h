#pragma once

#include <lockstep/builder.h>
#include <lockstep/module.h>
#include <lockstep/result.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace lockstep {

/// The x86-64 psABI levels. `Host` is the highest that this machine runs.
enum class Cpu : uint8_t { Baseline, V2, V3, Host };

/// The address of a function or global that the module declares, or null if there is none.
using SymbolResolver = std::function<void *(std::string_view name)>;

struct CompileOptions {
  /// Whether the optimisation passes run.
  bool optimize = true;
  Cpu cpu = Cpu::Baseline;
  /// Nothing is looked up in the process: the module reaches only what this returns.
  SymbolResolver resolve;
  StepGate gate;
  /// Verifies the module first. Switch it off only for modules that are known to be valid.
  bool verify = true;
  /// Verifies after every pass and proves the register allocation right. For tests and fuzzing.
  bool checkBackend = false;
  /// Shares no page with another module, nor with the child of a `fork`.
  bool ownPages = false;
  /// Tells gdb the module's names and unwind tables. The module then has its own pages.
  bool tellDebugger = false;
  /// Appends the names of its functions to `/tmp/perf-PID.map`, where perf looks for them.
  bool tellProfiler = false;
};

struct StageTime {
  std::string_view stage;
  std::chrono::nanoseconds time{};
};

/// The machine code and data of a module. Its addresses are valid while it lives.
class Code {
public:
  class Image;
  explicit Code(std::unique_ptr<Image> image);
  Code(const Code &) = delete;
  Code(Code &&other) noexcept;
  Code &operator=(const Code &) = delete;
  Code &operator=(Code &&other) noexcept;
  ~Code();

  /// Of a function or global that the module defines; null for any other name.
  void *address(std::string_view name) const;

  /// For example `code.function<int(int, int)>("gcd")`.
  template <typename FunctionType> FunctionType *function(std::string_view name) const {
    return reinterpret_cast<FunctionType *>(address(name));
  }

  /// The instructions of one function, without its constants and jump tables.
  std::span<const uint8_t> instructions(std::string_view name) const;

  /// Where the time of `compile` went. Stage names are for people, and may change.
  std::span<const StageTime> stageTimes() const;

private:
  std::unique_ptr<Image> image_;
};

/// Compiles for this process. Move the module in, unless it is needed again.
Result<Code> compile(Module module, const CompileOptions &options = {});

} // namespace lockstep
