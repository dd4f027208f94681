#include "oracle/engines/native/native_engine.h"

#include "backend/builder/replay.h"
#include "backend/ir/try.h"
#include "backend/opt/passes.h"
#include "oracle/engines/shared/in_process.h"
#include "oracle/engines/shared/interpreted_artifact.h"
#include "oracle/engines/shared/step_counter.h"
#include "oracle/machine/coverage/own_code.h"

#include <lockstep/compile.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kOptions =
    "O0, O2, cpu=x86-64|x86-64-v2|x86-64-v3|host, nocheck, interpret";

/// Indexed by `Cpu`.
constexpr std::array<std::string_view, 4> kCpuNames{"x86-64", "x86-64-v2", "x86-64-v3", "host"};

std::string_view nameOf(Cpu cpu) { return kCpuNames[static_cast<size_t>(cpu)]; }

Cpu highestHostLevel() {
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) {
    return Cpu::Baseline;
  }
  const bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                  __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  return v3 ? Cpu::V3 : Cpu::V2;
}

struct NativeOptions {
  bool optimize = true;
  Cpu cpu = Cpu::Baseline;
  bool check = true;
  bool interprets = false;

  bool operator==(const NativeOptions &) const = default;
};

Result<Cpu> parseCpu(std::string_view name) {
  const auto *const found = std::ranges::find(kCpuNames, name);
  if (found == kCpuNames.end()) {
    return fail(fmt::format("native has no cpu '{}'; its options are {}", name, kOptions));
  }
  const auto cpu = static_cast<Cpu>(found - kCpuNames.begin());
  if (cpu == Cpu::Host) {
    return highestHostLevel();
  }
  if (cpu > highestHostLevel()) {
    return fail(fmt::format("this machine cannot run code for {}", name));
  }
  return cpu;
}

Result<NativeOptions> parseOptions(const EngineSpec &spec) {
  NativeOptions options;
  for (const auto &[key, value] : spec.options) {
    if (key == "cpu") {
      options.cpu = LOCKSTEP_TRY(parseCpu(value));
    } else if ((key == "O0" || key == "O2") && value.empty()) {
      options.optimize = key == "O2";
    } else if (key == "nocheck" && value.empty()) {
      options.check = false;
    } else if (key == "interpret" && value.empty()) {
      options.interprets = true;
    } else {
      return fail(fmt::format("native has no option '{}{}{}'; its options are {}", key,
                              value.empty() ? "" : "=", value, kOptions));
    }
  }
  return options;
}

/// Both levels on the baseline CPU and on this one, less the engine itself.
std::vector<std::string> variantsOf(const NativeOptions &options) {
  std::vector<Cpu> cpus{Cpu::Baseline};
  if (options.cpu != Cpu::Baseline) {
    cpus.push_back(options.cpu);
  }
  std::vector<std::string> variants;
  for (const Cpu cpu : cpus) {
    for (const bool optimize : {false, true}) {
      if (NativeOptions{optimize, cpu, options.check} != options) {
        const std::string suffix = cpu == Cpu::Baseline ? "" : fmt::format(",cpu={}", nameOf(cpu));
        variants.push_back(fmt::format("native:{}{}", optimize ? "O2" : "O0", suffix));
      }
    }
  }
  return variants;
}

class NativeCode final : public LoadedCode {
public:
  NativeCode(Code code, std::chrono::nanoseconds buildTime)
      : code_(std::move(code)), buildTime_(buildTime) {}

  void *address(std::string_view name) const override { return code_.address(name); }

  std::span<const uint8_t> instructions(std::string_view name) const override {
    return code_.instructions(name);
  }

  std::vector<StageTime> stageTimes() const override {
    std::vector<StageTime> times{{"build", buildTime_}};
    times.insert(times.end(), code_.stageTimes().begin(), code_.stageTimes().end());
    return times;
  }

private:
  Code code_;
  std::chrono::nanoseconds buildTime_;
};

EngineInfo describe(const EngineSpec &spec, const NativeOptions &options) {
  return {.spec = spec.text,
          .family = "native",
          .version = "Lockstep " LOCKSTEP_VERSION,
          .machine = std::string(nameOf(options.cpu)),
          .codeGenerator = options.interprets ? "builder" : "codegen",
          .variants = variantsOf(options)};
}

/// The module is valid and the backend takes all of the IR, so a refusal is a bug.
template <typename T> std::expected<T, Failure> orCrash(Result<T> result) {
  if (!result) {
    return std::unexpected(
        Failure{Failure::Kind::CompilerCrash, std::move(result.error().message)});
  }
  return *std::move(result);
}

Result<Module> replayThroughBuilder(const Module &module, const NativeOptions &options,
                                    StepCounter &steps) {
  return builder::replay(module, options.optimize ? BuilderOptions{.gate = steps.gate()}
                                                  : BuilderOptions::verbatim());
}

/// The builder and the passes, without the code generator.
class NativeOptimizer final : public Engine {
public:
  NativeOptimizer(const EngineSpec &spec, const NativeOptions &options)
      : options_(options), info_(describe(spec, options)) {}

  const EngineInfo &info() const override { return info_; }
  Watchable *watchable() override { return &ownBackendCode(); }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) override {
    return InterpretedArtifact::create(
        subject, [&](const Module &module) { return orCrash(optimize(module, request)); });
  }

private:
  Result<Module> optimize(const Module &module, const CompileRequest &request) const {
    StepCounter steps(request);
    Module built = LOCKSTEP_TRY(replayThroughBuilder(module, options_, steps));
    LOCKSTEP_TRY(verify(built));
    if (options_.optimize) {
      LOCKSTEP_TRY(opt::optimize(built, steps.gate(), /*verifyEach=*/true));
    }
    return built;
  }

  NativeOptions options_;
  EngineInfo info_;
};

class NativeEngine final : public InProcessEngine {
public:
  NativeEngine(const EngineSpec &spec, const NativeOptions &options)
      : options_(options), info_(describe(spec, options)) {}

  const EngineInfo &info() const override { return info_; }
  Watchable *watchable() override { return &ownBackendCode(); }

  std::expected<std::unique_ptr<LoadedCode>, Failure> load(const Module &module,
                                                           const SymbolResolver &resolve,
                                                           const CompileRequest &request) override {
    return orCrash(build(module, resolve, request));
  }

private:
  Result<std::unique_ptr<LoadedCode>> build(const Module &module, const SymbolResolver &resolve,
                                            const CompileRequest &request) const {
    StepCounter steps(request);
    const auto start = std::chrono::steady_clock::now();
    Module built = LOCKSTEP_TRY(replayThroughBuilder(module, options_, steps));
    const std::chrono::nanoseconds buildTime = std::chrono::steady_clock::now() - start;
    const CompileOptions compileOptions{.optimize = options_.optimize,
                                        .cpu = options_.cpu,
                                        .resolve = resolve,
                                        .gate = steps.gate(),
                                        .verify = options_.check,
                                        .checkBackend = options_.check};
    Code code = LOCKSTEP_TRY(lockstep::compile(std::move(built), compileOptions));
    return std::make_unique<NativeCode>(std::move(code), buildTime);
  }

  NativeOptions options_;
  EngineInfo info_;
};

} // namespace

EngineKind nativeEngineKind() {
  return {.name = "native",
          .summary = "Lockstep's own builder and x86-64 backend",
          .options = std::string(kOptions),
          .create = [](const EngineSpec &spec) -> Result<std::unique_ptr<Engine>> {
            const NativeOptions options = LOCKSTEP_TRY(parseOptions(spec));
            if (options.interprets) {
              return std::make_unique<NativeOptimizer>(spec, options);
            }
            return std::make_unique<NativeEngine>(spec, options);
          }};
}

} // namespace lockstep::oracle
