#include "oracle/engines/llvm_release/emulator.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/outline.h"
#include "oracle/engines/llvm_release/feature_needs.h"
#include "oracle/formats/llvm_fit.h"
#include "oracle/system/subtarget.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kLargestVscale = 16;
constexpr size_t kMostLengths = 3;

/// Whether a C function with this body runs to its end, and returns 0.
Result<bool> passes(std::string_view body, const Command &run, const LlvmRelease &release,
                    const Toolchain &toolchain) {
  const std::string source = fmt::format("int lockstep_main(void) {{\n{}\n}}\n", body);
  const auto tryIt = [&]() -> Result<std::string> {
    const WorkFolder work = LOCKSTEP_TRY(toolchain.workOn(source));
    Command link = release.linkCommand();
    std::erase(link, "{cache}/driver.o");
    LOCKSTEP_TRY(
        toolchain.outputOf(release.compileCCommand("{source}", "{work}/case.obj"), work.path()));
    LOCKSTEP_TRY(toolchain.outputOf(link, work.path()));
    const Completion ran = runToEnd(toolchain.expand(run, work.path()), work.path(), {});
    if (const std::optional<Failure> failure = Toolchain::machineFailure(ran, work.path())) {
      return fail(failure->message);
    }
    return ran.ending.succeeded() ? "yes" : "no";
  };
  const std::string key = fmt::format("emulator {} {}", toolchain.keyOf(run), source);
  return LOCKSTEP_TRY(cachedText(key, tryIt)) == "yes";
}

Result<void> checkRuns(const FeatureNeeds &needs, const LlvmRelease &release,
                       const Toolchain &toolchain) {
  const Target &target = *release.target;
  for (const auto &[feature, row] : needs.all()) {
    if (row->isUnknown()) {
      return fail(fmt::format("code with the feature {0} cannot be run under {1}; switch it off "
                              "with attr=-{0}",
                              feature, target.emulator));
    }
    const std::string body = fmt::format("__asm__ volatile(\"{}\");\nreturn 0;", row->instruction);
    if (!LOCKSTEP_TRY(
            passes(body, FeatureNeeds(target, {feature}).runCommand(), release, toolchain))) {
      return fail(fmt::format("this {1} lacks the feature {0}; switch it off with attr=-{0}",
                              feature, target.emulator));
    }
  }
  return {};
}

/// The values of `vscale` that code may be run at.
struct VscaleRange {
  uint32_t least = 1;
  uint32_t most = kLargestVscale;

  void keepWithin(uint32_t low, uint32_t high) {
    least = std::max(least, low);
    most = std::min(most, high);
  }
};

uint32_t numberAfter(llvm::StringRef text, llvm::StringRef marker) {
  constexpr unsigned kDecimal = 10;
  uint32_t number = 0;
  return text.split(marker).second.consumeInteger(kDecimal, number) ? 0 : number;
}

/// What the code generator has been told that it may assume.
VscaleRange promisedRange(const LlvmRelease &release, const std::set<std::string> &features) {
  const VectorLengths &lengths = release.target->vectorLengths;
  VscaleRange range{.least = lengths.leastVscale};
  for (const std::string &feature : features) {
    range.keepWithin(numberAfter(feature, "zvl") / lengths.bitsPerVscale, kLargestVscale);
  }
  for (const auto &argument :
       llvm::concat<const std::string>(release.llcArguments, release.optArguments)) {
    const uint32_t most = numberAfter(argument, "vector-bits-max=") / lengths.bitsPerVscale;
    range.keepWithin(numberAfter(argument, "vector-bits-min=") / lengths.bitsPerVscale,
                     most != 0 ? most : kLargestVscale);
  }
  return range;
}

void keepToModule(const Case &subject, VscaleRange &range) {
  const llvm::Module &module = subject.llvm->module();
  for (const auto &[index, function] : llvm::enumerate(module)) {
    if (const auto own = function.getFnAttribute(llvm::Attribute::VScaleRange); own.isValid()) {
      range.keepWithin(own.getVScaleRangeMin(), own.getVScaleRangeMax().value_or(kLargestVscale));
    }
    // Run lines and stubs spell out the lanes of a scalable vector.
    const FunctionId id{static_cast<uint32_t>(index)};
    const bool showsLanes = (function.isDeclaration() && !function.isIntrinsic()) ||
                            std::ranges::count(subject.calls, id, &Call::function) != 0;
    if (showsLanes && llvm::any_of(function.getFunctionType()->subtypes(),
                                   [](const llvm::Type *type) { return type->isScalableTy(); })) {
      range.keepWithin(kVscale, kVscale);
    }
  }
}

std::set<std::string> featuresOf(const Case &subject, const LlvmRelease &release) {
  std::set<std::string> features = release.features;
  if (!subject.llvm) {
    return features;
  }
  std::set<std::pair<std::string, std::vector<std::string>>> named;
  for (const llvm::Function &function : subject.llvm->module()) {
    named.emplace(function.getFnAttribute("target-cpu").getValueAsString(),
                  featuresNamedBy(function));
  }
  named.erase({{}, {}});
  for (auto [cpu, own] : named) {
    llvm::append_range(own, release.options.features);
    features.merge(
        subtargetOf(release.target->triple, cpu.empty() ? release.options.cpu : cpu, own).features);
  }
  return features;
}

} // namespace

Result<Emulator> Emulator::create(const LlvmRelease &release, const Toolchain &toolchain) {
  const FeatureNeeds needs(*release.target, release.features);
  LOCKSTEP_TRY(checkRuns(needs, release, toolchain));
  Emulator emulator;
  const std::string version = LOCKSTEP_TRY(toolchain.cachedOutput({"{emulator}", "--version"}));
  const llvm::StringRef number = llvm::StringRef(version)
                                     .substr(version.starts_with('v') ? 0 : version.find(' '))
                                     .drop_until(llvm::isDigit)
                                     .take_until(llvm::isSpace);
  emulator.name_ = fmt::format("{} {}", release.target->emulator, number.str());
  if (!LOCKSTEP_TRY(passes("return 0;", needs.runCommand(), release, toolchain))) {
    return fail(fmt::format("{} cannot run a program that does nothing", emulator.name_));
  }
  // With vectors in any case, as a function of a case may ask for them.
  std::set<std::string> features = release.features;
  for (const TargetFeature &row : release.target->featureNeeds) {
    if (row.isScalable) {
      features.emplace(row.names);
    }
  }
  const Command run = FeatureNeeds(*release.target, features).runCommand();
  for (const EmulatorFault &fault : release.target->faults) {
    if (!LOCKSTEP_TRY(passes(fault.probe, run, release, toolchain))) {
      emulator.faults_.push_back(&fault);
    }
  }
  return emulator;
}

std::string Emulator::describe(const EmulatorFault &fault) const {
  return fmt::format("{} {}", name_, fault.description);
}

Result<std::vector<Launch>> Emulator::launchesFor(const Case &subject, const LlvmRelease &release,
                                                  const Toolchain &toolchain) {
  const std::set<std::string> features = featuresOf(subject, release);
  const FeatureNeeds needs(*release.target, features);
  if (features != release.features) {
    LOCKSTEP_TRY(checkRuns(needs, release, toolchain));
  }
  if (!needs.isScalable()) {
    LOCKSTEP_TRY(refuseScalable(subject));
    return std::vector<Launch>{{needs.runCommand()}};
  }
  VscaleRange range = promisedRange(release, features);
  if (subject.llvm) {
    keepToModule(subject, range);
  }
  std::vector<Launch> launches;
  // First the one for which run lines state their results.
  for (const uint32_t vscale : {kVscale, 1U, 4U, 8U, kLargestVscale}) {
    if (vscale >= range.least && vscale <= range.most && launches.size() < kMostLengths) {
      launches.push_back({needs.runCommand(vscale), vscale});
    }
  }
  if (launches.empty()) {
    return fail("the emulator has no vector length that the code allows");
  }
  return launches;
}

} // namespace lockstep::oracle
