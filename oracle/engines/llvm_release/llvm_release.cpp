#include "oracle/engines/llvm_release/llvm_release.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/command/placeholders.h"
#include "oracle/engines/command/toolchain.h"
#include "oracle/engines/llvm/code_generator.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/engines/llvm_release/clang_command.h"
#include "oracle/engines/llvm_release/feature_needs.h"
#include "oracle/formats/llvm/op_mapping.h"
#include "oracle/system/subtarget.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>

namespace lockstep::oracle {
namespace {

using Option = EngineSpec::Option;

constexpr unsigned kFirstWithOpaquePointers = 15;
constexpr unsigned kFirstToDeriveDataLayout = 18;
/// Before it, most targets stop with "Cannot select" at an intrinsic that they never had.
constexpr unsigned kFirstToExpandMinimum = 19;
/// So that a release that comes after the linked one is found too.
constexpr unsigned kNewestSought = LLVM_VERSION_MAJOR + 8;

/// How the tools say that a target lacks something, or that flags have changed its ABI from the
/// runtime's.
constexpr auto kRefusalsOfTargets = std::to_array<std::string_view>(
    {"the runtime's heap is full", "Unsupported calling convention",
     "unsupported calling convention", "does not support generation of this file type",
     "different floating-point ABI", "is incompatible with target", "incompatible target ISA",
     "function signature mismatch", "WebAssembly hasn't implemented", "WebAssembly doesn't support",
     "feature not enabled", "WebAssembly does not support", "WebAssembly tail call requires"});

/// The tools run in a folder of their own, so a plug-in's path must not be relative.
std::string withPlugInFound(const std::string &argument) {
  const auto [option, path] = llvm::StringRef(argument).split('=');
  const bool loads = llvm::is_contained({"load", "load-pass-plugin"}, option.ltrim('-'));
  if (!loads || !std::filesystem::exists(path.str())) {
    return argument;
  }
  return fmt::format("{}={}", option.str(), std::filesystem::absolute(path.str()).string());
}

/// Returns false for an option that `llvm` has too.
Result<bool> readOwnOption(const Option &option, LlvmRelease &release) {
  const auto &[key, written] = option;
  if (llvm::is_contained({"O0", "O1", "O2", "O3", "noopt", "nocheck", "interpret", "passes", "isel",
                          "cpu", "attr", "vary"},
                         key)) {
    return false;
  }
  if (!llvm::is_contained({"target", "bin", "opt-arg", "llc-arg"}, key)) {
    return fail(
        fmt::format("unknown option '{}'; the options are {}", key, kLlvmReleaseOptionsHelp));
  }
  const bool inBrackets = written.starts_with('[') && written.ends_with(']');
  const std::string value = inBrackets ? written.substr(1, written.size() - 2) : written;
  if (value.empty()) {
    return fail(fmt::format("option '{}' needs a value", key));
  }
  if (key == "target") {
    release.target = LOCKSTEP_TRY(findTarget(value));
  } else if (key == "bin") {
    release.folder = std::filesystem::absolute(value);
  } else {
    (key == "opt-arg" ? release.optArguments : release.llcArguments)
        .push_back(withPlugInFound(value));
  }
  return true;
}

/// The user's own value wins, and older releases refuse an option that is given twice.
void leaveOutGiven(std::vector<std::string> &drawn, std::span<const std::string> arguments) {
  const auto optionOf = [](llvm::StringRef flag) { return flag.ltrim('-').split('=').first; };
  std::erase_if(drawn, [&](const std::string &flag) {
    return llvm::is_contained(llvm::map_range(arguments, optionOf), optionOf(flag));
  });
}

void addPlain(Command &command, std::span<const std::string> arguments) {
  llvm::append_range(command, llvm::map_range(arguments, escapeBraces));
}

Profile cannotOf(const LlvmRelease &release) {
  Profile cannot;
  if (release.target->isHost() && !release.passesHalfAsRuntime()) {
    cannot.add({.lacking = {Ability::F16}});
  }
  for (const auto &[op, since] : kNewOps) {
    if (release.number < since) {
      cannot.add(parseProfile(ir::nameOf(op)).value());
    }
  }
  if (release.number < kFirstWithOpaquePointers) {
    cannot.add({.lacking = {Ability::ByValue}});
  }
  return cannot;
}

EngineFile::Tool toolOf(const LlvmRelease &release, std::string_view name) {
  name = release.hasOnlyClang ? "clang" : name;
  if (release.folder.empty()) {
    return {fmt::format("{}-{}", name, release.number), fmt::format("llvm-{}", release.number)};
  }
  return {fmt::format("{}/{}", release.folder, name)};
}

bool hasTool(const LlvmRelease &release, std::string_view name) {
  return findProgram(toolOf(release, name).program, "/").has_value();
}

Result<void> useClangIfAlone(LlvmRelease &release) {
  release.hasOnlyClang = !hasTool(release, "llc") && hasTool(release, "clang");
  const std::string &passes = release.options.passes;
  if (release.hasOnlyClang && (release.options.drawsPasses || release.options.interprets ||
                               !(passes.empty() || passes.starts_with("default<O")))) {
    return fail(fmt::format("`passes=` and `interpret` need `opt`, and this release has only {}",
                            toolOf(release, "opt").program));
  }
  return {};
}

EngineFile::Tool linkedTool(std::string_view program, std::string_view package) {
  return {fmt::format("{}-{}", program, LLVM_VERSION_MAJOR),
          fmt::format("{}-{}", package, LLVM_VERSION_MAJOR)};
}

void addHostSteps(EngineFile &file) {
  // The libraries are for the cases, whose needs the linker cannot see.
  file.setup.push_back({"{cc}", "-O1", "-rdynamic", "{cache}/loader.c", "{driver}",
                        "-Wl,--no-as-needed", "-lm", "-latomic", "-lgcc_s", "-ldl", "-o",
                        "{cache}/loader"});
  file.run = {"{cache}/loader", "{work}/program"};
}

/// There is no C library for the target: `freestanding.c` stands in for it.
void addEmulatedSteps(EngineFile &file, const LlvmRelease &release) {
  file.setup.push_back(release.compileCCommand("{driver}", "{cache}/driver.o"));
  file.setup.push_back(release.compileCCommand("{cache}/freestanding.c", "{cache}/freestanding.o"));
  file.run = FeatureNeeds(*release.target, release.features).runCommand();
  llvm::append_range(file.refusals, kRefusalsOfTargets);
}

} // namespace

LlvmRelease LlvmRelease::forCase(const Case *subject) const {
  LlvmRelease own = *this;
  if (subject == nullptr) {
    return own;
  }
  own.options = optionsFor(*subject, options);
  leaveOutGiven(own.options.hiddenForOpt, optArguments);
  leaveOutGiven(own.options.hiddenForLlc, llcArguments);
  if (subject->llvm) {
    own.dataLayout = target->isHost() ? subject->llvm->module().getDataLayoutStr() : dataLayout;
  }
  return own;
}

std::vector<std::string> LlvmRelease::optFlags() const {
  LlvmOptions own = options;
  own.passes = options.passes.empty() ? "verify" : options.passes;
  std::vector<std::string> flags = oracle::optFlags(own, number);
  if (number < kFirstToDeriveDataLayout) {
    flags.push_back("-data-layout=" + dataLayout);
  }
  llvm::append_range(flags, optArguments);
  return flags;
}

Command LlvmRelease::optCommand() const {
  Command command = {"{opt}"};
  addPlain(command, optFlags());
  command.insert(command.end(), {"{source}", "-o", "{work}/optimized.bc"});
  return hasOnlyClang ? forClang(command) : command;
}

Command LlvmRelease::llcCommand(bool afterOpt, std::string_view type) const {
  Command command = {"{llc}"};
  addPlain(command, llcFlags(options));
  addWords(command, target->llcFlags);
  addPlain(command, llcArguments);
  command.insert(command.end(),
                 {fmt::format("-filetype={}", type), afterOpt ? "{work}/optimized.bc" : "{source}",
                  "-o", fmt::format("{{work}}/case.{}", type)});
  return hasOnlyClang ? forClang(command) : command;
}

Command LlvmRelease::stubsCommand() const {
  LlvmRelease plain = *this;
  plain.options.selector = LlvmSelector::Dag;
  Command command = plain.llcCommand(false);
  command.resize(command.size() - 3);
  command.insert(command.end(), {"{work}/stubs.ll", "-o", "{work}/stubs.obj"});
  return command;
}

Command LlvmRelease::compileCCommand(const std::string &source, const std::string &object) const {
  Command command = {"{clang}",
                     fmt::format("--target={}", target->triple),
                     "-O1",
                     "-ffreestanding",
                     "-fforce-enable-int128",
                     target->isPositionIndependent ? "-fpie" : "-fno-pic"};
  FeatureNeeds(*target, features).addRuntimeFlags(command);
  if (!passesHalfAsRuntime()) {
    command.emplace_back("-DWITHOUT_HALF");
  }
  command.insert(command.end(), {"-c", "-xc", source, "-o", object});
  return command;
}

Command LlvmRelease::linkCommand() const {
  Command command = {"{lld}", "--threads=1", "{work}/case.obj"};
  if (target->isHost()) {
    command.insert(command.end(), {"-shared", "-Bsymbolic"});
  } else {
    command.insert(command.end(), {"{cache}/driver.o", "{cache}/freestanding.o"});
    addWords(command, target->linkerFlags);
  }
  command.insert(command.end(), {"-o", "{work}/program"});
  return command;
}

EngineFile LlvmRelease::engineFile() const {
  EngineFile file{.family = "llvm",
                  .format = findSourceFormat("ll"),
                  .dialect = {{fmt::format("llvm-{}", number)}, target},
                  .cannot = cannotOf(*this),
                  .tools = toolsFor(*target),
                  .versionCommand = {"{llc}", "--version"},
                  .setup = {{"{cc}", "-O1", "-shared", "-fPIC", "{cache}/fork_server.c",
                             "{cache}/breakpoints.c", "-ldl", "-o", "{cache}/fork_server.so"}},
                  .compile = {llcCommand(optimizes()), linkCommand()},
                  .serverLibrary = "{cache}/fork_server.so",
                  .runMayCompile = false,
                  .refusals = {"undefined symbol: ", "undefined reference to ",
                               "unable to legalize", "failed to perform tail call elimination",
                               "error: atomicrmw xchg operand must be"},
                  .crashes = {"LLVM ERROR", "Assertion", "UNREACHABLE", "Running pass", "error: "}};
  file.tools["llc"] = toolOf(*this, "llc");
  if (number < kFirstWithOpaquePointers) {
    file.dialect.words.emplace_back("typed-pointers");
  }
  if (number < kFirstToExpandMinimum) {
    file.refusals.insert(file.refusals.end(), {" = fminimum ", " = fmaximum "});
  }
  if (optimizes()) {
    file.tools["opt"] = toolOf(*this, "opt");
    file.compile.insert(file.compile.begin(), optCommand());
  }
  if (target->isHost()) {
    addHostSteps(file);
  } else {
    addEmulatedSteps(file, *this);
  }
  return file;
}

EngineFile LlvmRelease::reproFile(const ReproRequest &request, const Command &run) const {
  // The optimiser could hide a fault of the code generator.
  const bool withOpt = !request.step.empty() || options.interprets;
  EngineFile file = engineFile();
  file.compile = {llcCommand(withOpt)};
  if (withOpt) {
    file.compile.insert(file.compile.begin(), optCommand());
  }
  if (target->isHost()) {
    file.setup.clear();
    file.compile.push_back({"{cc}", "{work}/case.obj", "-lm", "-latomic", "-o", "{work}/program"});
    file.run = {"{work}/program"};
  } else {
    file.setup = {file.setup.back()};
    file.run = run;
    file.compile.push_back(linkCommand());
    std::erase(file.compile.back(), "{cache}/driver.o");
  }
  return file;
}

unsigned llvmReleaseNamed(std::string_view name) {
  constexpr unsigned kDecimal = 10;
  llvm::StringRef rest = name;
  unsigned number = 0;
  return rest.consume_front("llvm-") && !rest.getAsInteger(kDecimal, number) ? number : 0;
}

Result<LlvmRelease> parseLlvmRelease(const EngineSpec &spec) {
  LlvmRelease release{.number = llvmReleaseNamed(spec.name), .target = &allTargets().front()};
  if (release.number < kOldestLlvm) {
    return fail(fmt::format("write llvm-N with a release from {} on, such as llvm-{}", kOldestLlvm,
                            LLVM_VERSION_MAJOR));
  }
  std::vector<Option> shared;
  for (const Option &option : spec.options) {
    if (!LOCKSTEP_TRY(readOwnOption(option, release))) {
      shared.push_back(option);
    }
  }
  const Target &target = *release.target;
  shared.insert(shared.begin(), {"cpu", std::string(target.cpu)});
  if (!target.features.empty()) {
    shared.insert(shared.begin(), {"attr", std::string(target.features)});
  }
  release.options = LOCKSTEP_TRY(parseLlvmOptions(shared));
  LOCKSTEP_TRY(useClangIfAlone(release));
  release.options.triple = target.triple;
  release.options.isPositionIndependent = target.isPositionIndependent;
  release.dataLayout = destinationOf(target, release.number).dataLayout;
  if (target.isHost()) {
    release.options = LOCKSTEP_TRY(resolveCpu(release.options));
  } else {
    release.features =
        subtargetOf(target.triple, release.options.cpu, release.options.features).features;
  }
  return release;
}

std::map<std::string, EngineFile::Tool> toolsFor(const Target &target) {
  std::map<std::string, EngineFile::Tool> tools = {{"cc", {"cc", "gcc"}},
                                                   {"lld", linkedTool(target.linker, "lld")}};
  if (!target.isHost()) {
    tools["clang"] = linkedTool("clang", "clang");
    tools["emulator"] = {std::string(target.emulator), std::string(target.emulatorPackage)};
  }
  return tools;
}

std::vector<unsigned> installedLlvmReleases() {
  std::vector<unsigned> numbers;
  for (unsigned number = kOldestLlvm; number <= kNewestSought; ++number) {
    if (const LlvmRelease release{number}; hasTool(release, "llc") || hasTool(release, "clang")) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

} // namespace lockstep::oracle
