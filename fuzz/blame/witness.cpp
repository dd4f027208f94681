#include "fuzz/blame/witness.h"

#include "fuzz/blame/bare_module.h"
#include "fuzz/blame/pass_names.h"
#include "fuzz/blame/spec_edit.h"
#include "fuzz/blame/workbench.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/reducer.h"
#include "oracle/engines/llvm_release/bisect_lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace lockstep::fuzz {
namespace {

using oracle::Case;
using oracle::CompilerHalf;
using oracle::Disagreement;
using oracle::Probe;

/// What earlier passes made of a reduced case is nearly reduced itself.
constexpr uint32_t kProbesForWitness = 150;

class WitnessSearch {
public:
  WitnessSearch(const Case &reduced, const Disagreement &disagreement, const Lab &lab)
      : reduced_(reduced), disagreement_(disagreement), lab_(lab), own_(disagreement.engine),
        options_(optionsToBisect(reduced, disagreement)) {
    // The tools get the case as it is written.
    own_ = own_.name() == "llvm" ? own_.with("folder", "none") : own_;
  }

  std::optional<Witness> inOptimizer(const std::string &step) {
    const std::string pass = pipelineNameOf(step);
    const SpecEdit onHost = own_.has("target") ? own_.without({"target", "cpu", "attr"}) : own_;
    std::optional<Witness> witness = isolate(pass, onHost.with("interpret"));
    if (!witness && !own_.has("interpret")) {
      if (std::optional<Witness> later = afterOptimizer()) {
        return later;
      }
      // The reference cannot run its output, or the fault needs the target's costs.
      witness = isolate(pass, own_);
    }
    if (witness) {
      witness->half = CompilerHalf::Optimizer;
      witness->pass = pass;
      witness->culprit = step;
      dropNeedlessOptions(*witness);
    }
    return witness;
  }

  std::optional<Witness> inCodeGenerator(const Case &subject) {
    SpecEdit spec = own_.without({"passes", "opt-arg", "nocheck"}).with("noopt");
    spec = spec.has("O0") && !spec.has("isel") ? spec.with("isel", "fast") : spec;
    std::optional<Witness> witness = tryOn(subject, spec);
    if (witness && &subject != &reduced_) {
      reduceAgain(*witness);
    }
    if (witness) {
      dropNeedlessOptions(*witness);
      nameMachinePass(*witness);
    }
    return witness;
  }

private:
  std::optional<Witness> tryOn(const Case &subject, const SpecEdit &spec) {
    Probe probe = lab_.prober.probe(subject, spec.text(), options_);
    // A compiler that reads stray memory may crash in one process, and go wrong in the next.
    const bool wasChance = &subject == &reduced_ && probe.status == Probe::Status::Failed &&
                           disagreement_.kind == oracle::FindingKind::CompilerCrash &&
                           probe.disagreement.kind == oracle::FindingKind::WrongCode &&
                           spec.has("noopt");
    const bool breaksModule =
        probe.status == Probe::Status::Failed && leavesBrokenModule(probe.disagreement);
    if (!showsLike(probe, disagreement_) && !wasChance && !breaksModule) {
      return std::nullopt;
    }
    return Witness{subject, std::move(probe.disagreement)};
  }

  void reduceAgain(Witness &witness) {
    Reduced again = reduce(witness.subject, witness.disagreement, lab_.prober,
                           {.maxProbes = kProbesForWitness});
    witness.subject = std::move(again.subject);
    witness.disagreement = std::move(again.disagreement);
  }

  std::optional<Case> optimized(const Workbench &opt, const Flags &flags) const {
    const oracle::ToolRun run = opt.run({opt.text(), flags});
    const auto read = oracle::readLlvm(run.output, oracle::Lines::Unknown);
    return run.ending.succeeded() && read ? caseFromBare(reduced_, *read->module) : std::nullopt;
  }

  /// Its bare name, and then each way in which the pipeline sets it up.
  static std::vector<std::string> spellingsOf(const std::string &pass, const Workbench &opt) {
    const std::string pipeline = opt.run({opt.text(), {"-print-pipeline-passes"}}).log;
    const llvm::Regex setUp("[(,](" + llvm::Regex::escape(pass) + "<[^>]*>)");
    std::vector<std::string> spellings{pass};
    llvm::StringRef rest = pipeline;
    for (llvm::SmallVector<llvm::StringRef> found; setUp.match(rest, &found);) {
      if (!llvm::is_contained(spellings, found.back())) {
        spellings.push_back(found.back().str());
      }
      rest = rest.substr(found.back().end() - rest.begin());
    }
    return spellings;
  }

  /// The pass alone, on the case or else on what it was given each time that it ran.
  std::optional<Witness> isolate(const std::string &pass, const SpecEdit &whole) {
    const auto alone = [&](const std::string &name) {
      return whole.with("passes", "[" + name + "]");
    };
    if (std::optional<Witness> witness = tryOn(reduced_, alone(pass))) {
      return witness;
    }
    std::optional<Witness> inPipeline = tryOn(reduced_, whole);
    const std::optional<Workbench> opt =
        inPipeline ? Workbench::open(lab_, reduced_, whole.text(), CompilerHalf::Optimizer)
                   : std::nullopt;
    if (!opt) {
      return inPipeline;
    }
    const std::vector<std::string> spellings = spellingsOf(pass, *opt);
    for (const auto &[before, step] : llvm::enumerate(opt->steps())) {
      const std::optional<Case> given = pipelineNameOf(step) == pass
                                            ? optimized(*opt, {oracle::bisectFlag(before)})
                                            : std::nullopt;
      for (size_t index = 0; given && index < spellings.size(); ++index) {
        if (std::optional<Witness> witness = tryOn(*given, alone(spellings[index]))) {
          reduceAgain(*witness);
          return witness;
        }
      }
    }
    return inPipeline;
  }

  /// A pass may be right, and only lead the code generator into a bug of its own.
  std::optional<Witness> afterOptimizer() {
    const auto opt = Workbench::open(lab_, reduced_, own_.text(), CompilerHalf::Optimizer);
    const std::optional<Case> output = opt ? optimized(*opt, {}) : std::nullopt;
    return output ? inCodeGenerator(*output) : std::nullopt;
  }

  /// Under other options the case might meet another bug, so it must go wrong in the very same way.
  bool adopt(Witness &witness, const SpecEdit &spec) {
    Probe probe = lab_.prober.probe(witness.subject, spec.text(), options_);
    const Disagreement &now = probe.disagreement;
    const bool isSame =
        probe.status == Probe::Status::Failed && failsAlike(now, witness.disagreement) &&
        (now.kind != oracle::FindingKind::WrongCode || now.got == witness.disagreement.got);
    if (isSame) {
      witness.disagreement = std::move(probe.disagreement);
    }
    return isSame;
  }

  void dropNeedlessOptions(Witness &witness) {
    const auto needed = {"bin", "passes", "interpret", "noopt", "folder", "target"};
    SpecEdit spec(witness.engine());
    if (const SpecEdit plain = spec.withoutLevel().without({"isel"});
        spec.has("isel") && adopt(witness, plain)) {
      spec = plain;
    }
    for (size_t position = spec.options().size(); position-- > 0;) {
      if (const SpecEdit fewer = spec.withoutOptionAt(position);
          !llvm::is_contained(needed, spec.options()[position].key) && adopt(witness, fewer)) {
        spec = fewer;
      }
    }
  }

  void nameMachinePass(Witness &witness) {
    static const llvm::Regex selection("isel|Instruction ?Select");
    oracle::ProbeOptions options = options_;
    options.half = CompilerHalf::CodeGenerator;
    witness.pass = firstBadStep(witness.subject, witness.disagreement, lab_.prober, options);
    // Selection counts as optional since it can be made to combine less.
    witness.pass = selection.match(witness.pass) ? "" : witness.pass;
    witness.culprit = witness.pass;
    const oracle::Engine *engine = lab_.compilers.engineOf(witness.engine());
    if (witness.pass.empty() && engine != nullptr) {
      witness.culprit = guiltyCodeGenerator(witness.subject, witness.disagreement, engine->info(),
                                            lab_.prober, options_);
    }
  }

  const Case &reduced_;
  const Disagreement &disagreement_;
  const Lab &lab_;
  SpecEdit own_;
  oracle::ProbeOptions options_;
};

} // namespace

bool showsLike(const Probe &probe, const Disagreement &disagreement) {
  return probe.status == Probe::Status::Failed &&
         (failsAlike(probe.disagreement, disagreement) ||
          (isMiscompilation(probe.disagreement.kind) && isMiscompilation(disagreement.kind)));
}

std::optional<Witness> findWitness(const Case &reduced, const Disagreement &disagreement,
                                   const Blame &blame, const Lab &lab) {
  WitnessSearch search(reduced, disagreement, lab);
  if (blame.step.starts_with("IRBuilder")) {
    return std::nullopt;
  }
  if (!blame.step.empty()) {
    return search.inOptimizer(blame.step);
  }
  if (SpecEdit(disagreement.engine).has("interpret")) {
    return Witness{reduced, disagreement, CompilerHalf::Optimizer, "", blame.culprit};
  }
  return search.inCodeGenerator(reduced);
}

} // namespace lockstep::fuzz
