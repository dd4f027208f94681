#include "oracle/engines/llvm/llvm_engine.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/llvm/change_watch.h"
#include "oracle/engines/llvm/code_generator.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/engines/llvm/linker.h"
#include "oracle/engines/llvm/llvm_options.h"
#include "oracle/engines/llvm/llvm_repro.h"
#include "oracle/engines/llvm/optimizer.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm/runtime_symbols.h"
#include "oracle/engines/llvm/target_machines.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/engines/shared/in_process.h"
#include "oracle/engines/shared/interpreted_artifact.h"
#include "oracle/engines/shared/step_counter.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/machine/coverage/own_code.h"
#include "oracle/reference/host/host.h"
#include "oracle/system/fatal_error.h"
#include "oracle/system/linked_release.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace lockstep::oracle {
namespace {

using Clock = std::chrono::steady_clock;

/// Only the first line is kept: the rest is a dump of instructions.
Failure failureOf(std::string_view message) {
  // LLVM stops in the same way for a fault and for what it knows that it cannot do.
  const bool refused = message.contains("unable to legalize") ||
                       message.contains("failed to perform tail call elimination");
  return {refused ? Failure::Kind::Unsupported : Failure::Kind::CompilerCrash,
          fmt::format("LLVM ERROR: {}", message.substr(0, message.find('\n')))};
}

/// Asked before each optional pass of the code generator.
class MachinePassGate final : public llvm::OptPassGate {
public:
  explicit MachinePassGate(const CompileRequest &request)
      : steps_(request, CompilerHalf::CodeGenerator), gate_(steps_.gate()) {}

  bool isEnabled() const override { return gate_ != nullptr; }
  bool shouldRunPass(llvm::StringRef pass,
                     llvm::StringRef /*unit*/) LOCKSTEP_PASS_GATE_CONST override {
    return gate_(pass);
  }

private:
  StepCounter steps_;
  StepGate gate_;
};

/// One module on its way through LLVM. A context never frees a type or constant, so each module
/// has its own.
struct Compilation {
  Compilation() {
    context->setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo *info, void *self) {
          static_cast<Compilation *>(self)->hear(*info);
        },
        this);
  }

  void hear(const llvm::DiagnosticInfo &info) {
    if (const auto *fallback = llvm::dyn_cast<llvm::DiagnosticInfoISelFallback>(&info)) {
      fellBack.insert(fallback->getFunction().getName().str());
    }
    if (info.getSeverity() != llvm::DS_Error || failure) {
      return;
    }
    std::string message;
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    failure = failureOf(message);
    if (info.getKind() == llvm::DK_Unsupported) {
      failure->kind = Failure::Kind::Unsupported;
    }
  }

  /// What a code generator makes of invalid IR is chance, and `opt` would stop before it.
  void verify(const llvm::Module &made) {
    std::string report = "Broken module found: ";
    llvm::raw_string_ostream stream(report);
    if (llvm::verifyModule(made, &stream)) {
      failure = failureOf(report);
    }
    endStage("verify");
  }

  void endStage(std::string_view stage) {
    const Clock::time_point now = Clock::now();
    times.push_back({stage, now - std::exchange(stageStart, now)});
  }

  Clock::time_point stageStart = Clock::now();
  std::vector<StageTime> times;
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
  /// Only for `interpret`.
  std::optional<ChangeWatch> changes;
  /// The functions that GlobalISel gave up on.
  std::set<std::string> fellBack;
  std::optional<Failure> failure;
};

class LlvmCode final : public LoadedCode {
public:
  using Imports = std::map<const void *, std::string>;

  LlvmCode(LinkedObject object, Imports imports, const Compilation &compilation)
      : object_(std::move(object)), imports_(std::move(imports)), times_(compilation.times),
        fellBack_(compilation.fellBack) {}

  void *address(std::string_view name) const override { return find(name).data(); }
  std::span<const uint8_t> instructions(std::string_view name) const override { return find(name); }
  std::vector<StageTime> stageTimes() const override { return times_; }
  bool fellBackOn(std::string_view function) const override {
    return fellBack_.contains(unreservedName(function));
  }
  std::string importAt(const void *address) const override {
    return imports_.contains(address) ? imports_.at(address) : "";
  }

private:
  std::span<uint8_t> find(std::string_view name) const {
    const auto found = object_.symbols.find(unreservedName(name));
    return found == object_.symbols.end() ? std::span<uint8_t>() : found->second;
  }

  LinkedObject object_;
  Imports imports_;
  std::vector<StageTime> times_;
  std::set<std::string> fellBack_;
};

/// Beside a module's own declarations, the code may call runtime helpers, and the host functions
/// that the optimiser turns others into, such as puts for printf.
void *findLibrarySymbol(std::string_view name) {
  void *helper = findRuntimeSymbol(name);
  return helper != nullptr ? helper : resolveHostFunction(name);
}

void *findSymbol(const Module &module, const SymbolResolver &resolve, std::string_view name) {
  if (const FunctionId function = module.findFunction(name);
      function && !module.isDefined(function)) {
    return resolve ? resolve(name) : nullptr;
  }
  return findLibrarySymbol(name);
}

/// Whether the builder may have changed the function before any pass saw it.
bool mayFold(LlvmFolder folder, const ir::Body &body) {
  const auto isKnown = [&](Value operand) {
    const Op op = body.op(operand);
    return body.isLeaf(operand) && op != Op::Argument && op != Op::Second;
  };
  for (const Block block : body.layout()) {
    for (const Value instruction : body.instructions(block)) {
      if (!body.hasEffect(instruction) &&
          std::ranges::all_of(body.operands(instruction), isKnown)) {
        return folder != LlvmFolder::None;
      }
    }
  }
  return folder == LlvmFolder::Simplify;
}

EngineInfo describe(const EngineSpec &spec, const LlvmOptions &options) {
  std::string machine = fmt::format("{}, cpu {}", options.triple, options.cpu);
  if (!options.features.empty()) {
    machine += fmt::format(", features {}", fmt::join(options.features, ","));
  }
  return {.spec = spec.text,
          .family = "llvm",
          .version = LLVM_VERSION_STRING,
          .machine = machine,
          .codeGenerator = codeGeneratorOf(options),
          .fallback = fallbackOf(spec, options),
          .interpreter = interpreterOf(spec, options),
          .variants = llvmVariants(spec, options)};
}

class LlvmEngine final : public InProcessEngine {
public:
  LlvmEngine(const EngineSpec &spec, const LlvmOptions &options, LlvmLinker linker)
      : info_(describe(spec, options)), options_(options),
        pipeline_(pipelineFor(options, LLVM_VERSION_MAJOR)), linker_(std::move(linker)),
        generator_(std::make_unique<LlvmCodeGenerator>(options)) {}

  Result<void> checkPasses() {
    return pipeline_.empty() ? Result<void>() : checkPipeline(pipeline_, generator_->machine());
  }

  const EngineInfo &info() const override { return info_; }
  Watchable *watchable() override { return &linkedLlvmCode(); }

  /// Only a probe can tell which ops a selector leaves to another.
  std::optional<Outsider> outsider() const override {
    if (!info_.fallback) {
      return std::nullopt;
    }
    return Outsider{.identity = fmt::format("{} {} {}", info_.spec, info_.version, info_.machine),
                    .takesWholeIr = true};
  }

  std::expected<std::unique_ptr<LoadedCode>, Failure> load(const Module &module,
                                                           const SymbolResolver &resolve,
                                                           const CompileRequest &request) override {
    return compileAndLink(
        request, [&](Compilation &work) { build(module, request, work); },
        [&](std::string_view name) { return findSymbol(module, resolve, name); });
  }

  /// Does the work with the flags that were drawn for the case, if the spec asks for any.
  std::expected<std::unique_ptr<Artifact>, Failure>
  withFlagsOf(const Case &subject,
              llvm::function_ref<std::expected<std::unique_ptr<Artifact>, Failure>()> work) {
    LlvmOptions own = withDrawnFlags(subject, options_);
    const HiddenOptions hidden(own);
    std::unique_ptr<LlvmCodeGenerator> usual;
    if (own.features != options_.features || !own.hiddenForLlc.empty()) {
      LOCKSTEP_TRY(orUnsupported(resolveCpu(own)));
      usual = std::exchange(generator_, std::make_unique<LlvmCodeGenerator>(own));
    }
    std::string pipeline = std::exchange(pipeline_, pipelineFor(own, LLVM_VERSION_MAJOR));
    auto artifact = work();
    pipeline_ = std::move(pipeline);
    if (usual) {
      generator_ = std::move(usual);
    }
    return artifact;
  }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) override {
    return withFlagsOf(subject, [&] { return compileEitherKind(subject, request); });
  }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compileEitherKind(const Case &subject, const CompileRequest &request) {
    if (!subject.llvm) {
      return InProcessEngine::compile(subject, request);
    }
    HarnessNames names{.addressTable = std::string(kAddressTable)};
    const auto prepare = [&](Compilation &work) {
      if (auto built = orUnsupported(buildAsWritten(subject, request, work, names)); !built) {
        work.failure = built.error();
      }
    };
    auto code = LOCKSTEP_TRY(compileAndLink(request, prepare, findLibrarySymbol));
    return InProcessArtifact::create(subject, names, std::move(code));
  }

  /// What the code generator would be given, of the case and its address table.
  std::expected<std::unique_ptr<Artifact>, Failure> interpreted(const Case &subject,
                                                                const CompileRequest &request) {
    const auto compilation = LOCKSTEP_TRY(attempt([&](Compilation &work) {
      work.changes.emplace();
      if (!subject.llvm) {
        Module module = subject.module;
        module.addGlobal(addressTableFor(subject));
        build(module, request, work);
        return;
      }
      work.module = harnessToInterpret(subject, *work.context).release();
      if (llvm::Triple(work.module->getTargetTriple()).str().empty()) {
        work.module->setTargetTriple(linkedTriple(kLlvmTriple));
      }
      StepCounter steps(request);
      runPipeline(*work.module, steps, work);
    }));
    compilation->context->setDiagnosticHandlerCallBack(nullptr);
    std::vector<bool> leftAlone;
    for (const FunctionId id : ir::functionsOf(subject.module)) {
      const llvm::Function *made =
          compilation->module->getFunction(subject.module.function(id).name);
      leftAlone.push_back(made != nullptr && compilation->changes->isLeftAlone(*made) &&
                          (subject.llvm || !mayFold(options_.folder, subject.module.body(id))));
    }
    return InterpretedArtifact::create(
        subject, {std::move(compilation->context), std::move(compilation->module), SourceLines()},
        std::move(leftAlone));
  }

  std::vector<ReproFile> reproduce(const ReproRequest &request) const override {
    return reproduceWithLlvm(request, options_, {.release = LLVM_VERSION_MAJOR});
  }

private:
  std::expected<std::unique_ptr<Compilation>, Failure>
  attempt(llvm::function_ref<void(Compilation &)> work) {
    auto compilation = std::make_unique<Compilation>();
    if (const auto fatal = catchFatalError([&] { work(*compilation); })) {
      // Both were left half-way through a change, and cannot even be destroyed.
      llvm::BuryPointer(std::move(compilation));
      llvm::BuryPointer(std::exchange(generator_, std::make_unique<LlvmCodeGenerator>(options_)));
      return std::unexpected(failureOf(*fatal));
    }
    if (compilation->failure) {
      return std::unexpected(*compilation->failure);
    }
    return compilation;
  }

  std::expected<std::unique_ptr<LoadedCode>, Failure>
  compileAndLink(const CompileRequest &request, llvm::function_ref<void(Compilation &)> prepare,
                 const SymbolResolver &resolve) {
    MachinePassGate gate(request);
    std::string_view object;
    const auto compilation = LOCKSTEP_TRY(attempt([&](Compilation &work) {
      prepare(work);
      if (!work.failure) {
        if (request.onOptimized) {
          request.onOptimized(work.module->getInstructionCount());
        }
        work.context->setOptPassGate(gate);
        object = generator_->compile(*work.module);
        work.endStage("codegen");
      }
    }));
    LlvmCode::Imports imports;
    const auto import = [&](std::string_view name) {
      void *address = resolve(name);
      imports.emplace(address, name);
      return address;
    };
    LinkedObject linked = LOCKSTEP_TRY(orUnsupported(linker_.link(object, import)));
    compilation->endStage("link");
    return std::make_unique<LlvmCode>(std::move(linked), std::move(imports), *compilation);
  }

  void build(const Module &source, const CompileRequest &request, Compilation &compilation) {
    compilation.context->setDiscardValueNames(true);
    compilation.module = std::make_unique<llvm::Module>("case", *compilation.context);
    StepCounter steps(request);
    const bool folds = options_.folder != LlvmFolder::None && steps.take(stepOf(options_.folder));
    const std::optional<Module> renamed = renameReserved(source);
    generator_->prepare(*compilation.module);
    translateToLlvm(renamed ? *renamed : source, *compilation.module,
                    folds ? options_.folder : LlvmFolder::None);
    runPipeline(*compilation.module, steps, compilation);
  }

  /// No builder comes in between, and the optimiser does not see the stubs.
  Result<void> buildAsWritten(const Case &subject, const CompileRequest &request,
                              Compilation &compilation, HarnessNames &names) {
    const Target &host = allTargets().front();
    LlvmHarness harness =
        LOCKSTEP_TRY(harnessToRun(subject, *compilation.context, host, LLVM_VERSION_MAJOR));
    LOCKSTEP_TRY(checkHostRuns(subject.llvm->module(), options_));
    harness.addEntries();
    names.entries = harness.entryNames();
    harness.module().setTargetTriple(linkedTriple(host.triple));
    StepCounter steps(request);
    runPipeline(harness.module(), steps, compilation);
    if (!compilation.failure) {
      generator_->prepare(harness.module());
      harness.joinStubs();
    }
    compilation.module = std::move(harness).release();
    return {};
  }

  void runPipeline(llvm::Module &module, StepCounter &steps, Compilation &compilation) {
    compilation.endStage("build");
    if (!pipeline_.empty()) {
      optimize(module, pipeline_,
               isForOtherTarget(module) ? otherMachines_.machineFor(module)
                                        : &generator_->machine(),
               steps.gate(), compilation.changes ? &*compilation.changes : nullptr);
      compilation.endStage("optimize");
    }
    // The default folder only computes constants, and is spared the cost.
    if (options_.verifies && (!pipeline_.empty() || options_.folder == LlvmFolder::Simplify)) {
      compilation.verify(module);
    }
  }

  EngineInfo info_;
  LlvmOptions options_;
  std::string pipeline_;
  LlvmLinker linker_;
  std::unique_ptr<LlvmCodeGenerator> generator_;
  TargetMachines otherMachines_;
};

/// The builder and the optimiser, without the code generator.
class LlvmOptimizer final : public Engine {
public:
  explicit LlvmOptimizer(std::unique_ptr<LlvmEngine> engine) : engine_(std::move(engine)) {}

  const EngineInfo &info() const override { return engine_->info(); }
  Watchable *watchable() override { return &linkedLlvmCode(); }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) override {
    return engine_->withFlagsOf(subject, [&] { return engine_->interpreted(subject, request); });
  }

  std::vector<ReproFile> reproduce(const ReproRequest &request) const override {
    return engine_->reproduce(request);
  }

private:
  std::unique_ptr<LlvmEngine> engine_;
};

Result<std::unique_ptr<Engine>> createEngine(const EngineSpec &spec) {
  const LlvmOptions asked = LOCKSTEP_TRY(parseLlvmOptions(spec.options));
  const LlvmOptions options = LOCKSTEP_TRY(resolveCpu(asked));
  LlvmLinker linker = LOCKSTEP_TRY(LlvmLinker::create());
  auto engine = std::make_unique<LlvmEngine>(spec, options, std::move(linker));
  LOCKSTEP_TRY(engine->checkPasses());
  if (options.interprets) {
    return std::make_unique<LlvmOptimizer>(std::move(engine));
  }
  return engine;
}

} // namespace

EngineKind llvmEngineKind() {
  return {.name = "llvm",
          .summary = "LLVM " LLVM_VERSION_STRING ", in process",
          .options = std::string(kLlvmOptionsHelp),
          .create = createEngine};
}

} // namespace lockstep::oracle
