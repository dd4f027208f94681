#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/regalloc/allocation.h"
#include "backend/ir/body.h"
#include "backend/ir/scratch.h"
#include "backend/ir/try.h"
#include "backend/jit/data_layout.h"
#include "backend/jit/image.h"
#include "backend/opt/passes.h"
#include "backend/x64/cpu.h"
#include "backend/x64/encode/code_buffer.h"
#include "backend/x64/select/select.h"

#include <lockstep/compile.h>

#include <fmt/format.h>

#include <chrono>
#include <utility>
#include <vector>

namespace lockstep {
namespace {

enum class Stage : uint8_t { Verify, Optimize, Legalize, Select, Allocate, Check, Encode, Load };

class Stopwatch {
public:
  /// Charges the time since the last call to a stage.
  void finish(Stage stage) {
    const auto now = std::chrono::steady_clock::now();
    times_[std::to_underlying(stage)].time += now - std::exchange(last_, now);
  }

  std::vector<StageTime> take() { return std::move(times_); }

private:
  std::vector<StageTime> times_{{"verify"},   {"optimize"}, {"legalize"}, {"select"},
                                {"allocate"}, {"check"},    {"encode"},   {"load"}};
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

class Compilation {
public:
  Compilation(Module &module, const CompileOptions &options, Cpu cpu)
      : module_(module), options_(options), cpu_(cpu) {}

  Result<Code> run() {
    LOCKSTEP_TRY(prepare());
    const jit::DataLayout layout = LOCKSTEP_TRY(jit::layOutData(module_));
    symbols_.globalOffsets = layout.globalOffsets;

    std::vector<x64::Extent> extents(module_.functionCount());
    for (const FunctionId function : ir::functionsOf(module_)) {
      if (!module_.isDefined(function)) {
        continue;
      }
      const Result<x64::Extent> extent = generate(function);
      if (!extent) {
        const Error &error = extent.error();
        return fail(fmt::format("in @{}: {}", module_.function(function).name, error.message),
                    error.line);
      }
      extents[function.index] = *extent;
    }
    code_.link(extents);

    auto image = LOCKSTEP_TRY(
        Code::Image::load(module_, {layout, code_.bytes(), extents, symbols_.hostFunctions}));
    stopwatch_.finish(Stage::Load);
    image->stageTimes = stopwatch_.take();
    return Code(std::move(image));
  }

private:
  /// The stages that work on IR.
  Result<void> prepare() {
    if (options_.verify) {
      LOCKSTEP_TRY(verify(module_));
      stopwatch_.finish(Stage::Verify);
    }
    if (options_.optimize) {
      LOCKSTEP_TRY(opt::optimize(module_, options_.gate, options_.checkBackend));
    }
    stopwatch_.finish(Stage::Optimize);

    const uint32_t usersFunctions = module_.functionCount();
    codegen::legalize(module_, x64::X64Legality(cpu_));
    bindDeclarations(usersFunctions);
    stopwatch_.finish(Stage::Legalize);
    return {};
  }

  /// Only the declarations that legalisation added reach the runtime helpers.
  void bindDeclarations(uint32_t usersFunctions) {
    symbols_.hostFunctions.resize(module_.functionCount());
    for (const FunctionId function : ir::functionsOf(module_)) {
      const std::string &name = module_.function(function).name;
      if (function.index >= usersFunctions) {
        symbols_.hostFunctions[function.index] = codegen::runtimeFunction(name);
      } else if (!module_.isDefined(function) && options_.resolve) {
        symbols_.hostFunctions[function.index] = options_.resolve(name);
      }
    }
  }

  Result<x64::Extent> generate(FunctionId function) {
    const ScratchScope scope;
    codegen::MachineFunction machine =
        LOCKSTEP_TRY(x64::selectInstructions(module_, function, symbols_, cpu_));
    stopwatch_.finish(Stage::Select);
    const codegen::Allocation allocation = codegen::allocateRegisters(machine);
    stopwatch_.finish(Stage::Allocate);
    if (options_.checkBackend) {
      if (const Result<void> checked = codegen::checkAllocation(machine, allocation); !checked) {
        return fail(fmt::format("wrong register allocation {}", checked.error().message));
      }
      stopwatch_.finish(Stage::Check);
    }
    const x64::Extent extent = LOCKSTEP_TRY(code_.encode(machine, allocation));
    stopwatch_.finish(Stage::Encode);
    return extent;
  }

  Module &module_;
  const CompileOptions &options_;
  Cpu cpu_;
  Stopwatch stopwatch_;
  x64::Symbols symbols_;
  x64::CodeBuffer code_;
};

} // namespace

Result<Code> compile(Module module, const CompileOptions &options) {
  const Cpu cpu = options.cpu == Cpu::Host ? x64::hostCpu() : options.cpu;
  // Newer instructions need not trap on an older processor: `lzcnt` runs as `bsr`.
  if (cpu != Cpu::Baseline && cpu > x64::hostCpu()) {
    return fail(fmt::format("this machine does not run x86-64-v{}", std::to_underlying(cpu) + 1));
  }
  const ScratchScope scope;
  return Compilation(module, options, cpu).run();
}

} // namespace lockstep
