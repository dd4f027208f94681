#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/parameters.h"

#include <functional>
#include <vector>

namespace lockstep::fuzz {
namespace {

using Removal = std::function<void(oracle::Case &)>;

void addExtensionRemovals(std::vector<Removal> &removals, const Module &module, FunctionId id) {
  for (const auto list : {&Signature::params, &Signature::results}) {
    for (size_t index = 0; index < (module.signature(id).*list).size(); ++index) {
      if ((module.signature(id).*list)[index].extension == Extension::None) {
        continue;
      }
      removals.emplace_back([=](oracle::Case &candidate) {
        Signature signature = candidate.module.signature(id);
        (signature.*list)[index].extension = Extension::None;
        generators::setSignature(candidate.module, id, signature);
      });
    }
  }
}

std::vector<Removal> removalsFor(const oracle::Case &subject) {
  const Module &module = subject.module;
  const std::vector<bool> changeable = generators::findChangeableFunctions(module);
  std::vector<Removal> removals;
  const auto addIf = [&](bool present, const Removal &removal) {
    if (present) {
      removals.push_back(removal);
    }
  };
  addIf(module.pinnedRegisters() != 0,
        [](oracle::Case &candidate) { candidate.module.setPinnedRegisters(0); });
  for (const FunctionId id : subject.callees) {
    removals.emplace_back([=](oracle::Case &candidate) { std::erase(candidate.callees, id); });
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    addIf(!module.global(id).dsoLocal,
          [=](oracle::Case &candidate) { candidate.module.global(id).dsoLocal = true; });
    addIf(module.global(id).linkage != Linkage::External, [=](oracle::Case &candidate) {
      candidate.module.global(id).linkage = Linkage::External;
    });
  }
  for (const FunctionId id : ir::functionsOf(module)) {
    if (!module.isDefined(id)) {
      continue;
    }
    addIf(module.function(id).noInline,
          [=](oracle::Case &candidate) { candidate.module.function(id).noInline = false; });
    addIf(!module.function(id).dsoLocal,
          [=](oracle::Case &candidate) { candidate.module.function(id).dsoLocal = true; });
    addIf(module.function(id).linkage != Linkage::External, [=](oracle::Case &candidate) {
      candidate.module.function(id).linkage = Linkage::External;
    });
    if (changeable[id.index]) {
      addExtensionRemovals(removals, module, id);
    }
  }
  return removals;
}

} // namespace

void removeAttributes(Search &search) {
  inChunks(
      search, [&] { return removalsFor(search.best()); },
      [](oracle::Case &candidate, std::span<const Removal> chunk) {
        for (const Removal &removal : chunk) {
          removal(candidate);
        }
      });
}

} // namespace lockstep::fuzz
