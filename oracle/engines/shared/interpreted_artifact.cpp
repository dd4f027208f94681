#include "oracle/engines/shared/interpreted_artifact.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/formats/llvm_import.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// Whether the reference knows less of the lane than any one execution would have.
bool isChoice(const Lane &lane) {
  const bool onlyMayBePoison = lane.doubt == Doubt::Address || lane.doubt == Doubt::Uninitialised ||
                               lane.doubt == Doubt::OddWidthLoad;
  return lane.poison ? onlyMayBePoison : lane.unspecified != 0;
}

/// Whether a bit that both compare differs, which no choice can explain.
bool contradicts(const std::optional<Pattern> &one, const std::optional<Pattern> &other) {
  if (!one || !other || one->bytes.size() != other->bytes.size()) {
    return false;
  }
  for (size_t place = 0; place < one->bytes.size(); ++place) {
    if (((one->bytes[place] ^ other->bytes[place]) & one->compared[place] &
         other->compared[place]) != 0) {
      return true;
    }
  }
  return false;
}

/// Appends the part of `from` that `extent` covers.
void appendPart(Pattern &to, const Pattern &from, const GlobalExtent &extent) {
  const auto shift = static_cast<uint32_t>(to.bytes.size()) - extent.position;
  const auto copyBytes = [&](const Bytes &source, Bytes &target) {
    std::ranges::copy(std::span(source).subspan(extent.position, extent.size),
                      std::back_inserter(target));
  };
  const auto copyMarks = [&](const auto &source, auto &target) {
    for (auto mark : source) {
      if (mark.position - extent.position < extent.size) {
        mark.position += shift;
        target.push_back(mark);
      }
    }
  };
  copyBytes(from.bytes, to.bytes);
  copyBytes(from.compared, to.compared);
  copyMarks(from.nans, to.nans);
  copyMarks(from.pointers, to.pointers);
}

} // namespace

InterpretedArtifact::InterpretedArtifact(const Module &original, Module optimized, GlobalId table)
    : original_(original), optimized_(std::move(optimized)),
      places_(original.globalCount() + original.functionCount()), reference_(optimized_) {
  for (const Relocation &entry : optimized_.global(table).relocations) {
    places_[entry.position / kPtr.storeSize()] = entry.target;
  }
}

std::expected<std::unique_ptr<Artifact>, Failure>
InterpretedArtifact::create(const Case &subject, const Optimizer &optimize) {
  Module module = subject.module;
  const GlobalId table = module.addGlobal(addressTableFor(subject));
  Module optimized = LOCKSTEP_TRY(optimize(module));
  const GlobalId newTable = optimized.findGlobal(module.global(table).name);
  if (!newTable || optimized.global(newTable).bytes.size() != module.global(table).bytes.size()) {
    return std::unexpected(
        Failure{Failure::Kind::CompilerCrash, "the optimiser lost an exported global"});
  }
  return std::unique_ptr<Artifact>(
      new InterpretedArtifact(subject.module, std::move(optimized), newTable));
}

std::expected<void, Failure> InterpretedArtifact::run(std::span<const Call> /*calls*/,
                                                      const Sink & /*sink*/) {
  return std::unexpected(Failure{Failure::Kind::Unsupported, "`interpret` makes no machine code"});
}

Call InterpretedArtifact::forOptimized(Call call) const {
  call.function = places_[original_.globalCount() + call.function.index].function;
  for (Datum &argument : call.arguments) {
    if (argument.base) {
      argument.base = places_[argument.base.index].global;
    }
  }
  return call;
}

/// A pointer to something that the original lacks is left open.
void InterpretedArtifact::toOriginal(Pattern &pattern) const {
  for (Relocation pointer : std::exchange(pattern.pointers, {})) {
    Address &target = pointer.target;
    const auto place = std::ranges::find(places_, Address{target.global, target.function});
    const auto index = static_cast<uint32_t>(place - places_.begin());
    if (place != places_.end()) {
      const bool isGlobal = index < original_.globalCount();
      target.global = isGlobal ? GlobalId{index} : GlobalId();
      target.function = isGlobal ? FunctionId() : FunctionId{index - original_.globalCount()};
      pattern.pointers.push_back(pointer);
    }
  }
}

Pattern InterpretedArtifact::originalMemory(const Pattern &memory) const {
  const auto extents = memoryLayout(optimized_);
  Pattern arranged;
  for (const GlobalExtent &wanted : memoryLayout(original_)) {
    const auto extent =
        std::ranges::find(extents, places_[wanted.global.index].global, &GlobalExtent::global);
    if (extent != extents.end()) {
      appendPart(arranged, memory, *extent);
    }
    arranged.bytes.resize(wanted.position + wanted.size);
    arranged.compared.resize(arranged.bytes.size());
  }
  return arranged;
}

Expectation InterpretedArtifact::forOriginal(Expectation got) const {
  got.memory = originalMemory(*got.memory);
  toOriginal(*got.results);
  toOriginal(*got.memory);
  for (Exit<Pattern> &exit : *got.exits) {
    toOriginal(exit.snapshot);
  }
  return got;
}

bool InterpretedArtifact::restsOnChoices(const Call &call) {
  bool sawChoice = false;
  const auto ran = reference_.run(call, [&](FunctionId, Value, const Known &result) {
    sawChoice = sawChoice || std::ranges::any_of(result.lanes, isChoice);
  });
  return sawChoice || (!ran && ran.error().kind == Rejection::Kind::LimitExceeded);
}

InterpretedArtifact::Ruling InterpretedArtifact::judge(const Call &call,
                                                       const Expectation &expected) {
  const Call moved = forOptimized(call);
  const std::vector<Type> types = resultTypes(original_, call.function);
  auto ran = reference_.run(moved);
  if (!ran) {
    return {restsOnChoices(moved) ? Ruling::Kind::Open : Ruling::Kind::Wrong,
            {formatExpectation(original_, types, {.results = expected.results}),
             "undefined: " + ran.error().message}};
  }
  const Expectation got = forOriginal(std::move(*ran));
  if (implies(got, expected)) {
    return {};
  }
  const bool isWrong = contradicts(got.results, expected.results) ||
                       contradicts(got.memory, expected.memory) || !restsOnChoices(moved);
  return {isWrong ? Ruling::Kind::Wrong : Ruling::Kind::Open,
          describeDifference(original_, types, expected, got)};
}

std::expected<std::unique_ptr<Artifact>, Failure> interpretOptimized(const Case &subject,
                                                                     ReadModule optimized) {
  return InterpretedArtifact::create(subject,
                                     [&](const Module &) -> std::expected<Module, Failure> {
                                       Result<Module> imported = importLlvm(*optimized.module);
                                       if (!imported) {
                                         return std::unexpected(cannotImport(imported.error()));
                                       }
                                       return *std::move(imported);
                                     });
}

Failure cannotImport(const Error &error) {
  // Without its place, so that like refusals are counted together.
  const llvm::StringRef message = error.message;
  const llvm::StringRef cause = message.starts_with("in @") ? message.split(": ").second : message;
  return {Failure::Kind::Unsupported, "cannot import the optimiser's output: " + cause.str()};
}

} // namespace lockstep::oracle
