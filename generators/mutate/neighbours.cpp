#include "generators/mutate/neighbours.h"

#include "generators/edit/compact.h"
#include "generators/edit/retype.h"
#include "generators/edit/walk.h"
#include "generators/mutate/interpose.h"
#include "generators/mutate/near_edits.h"
#include "generators/mutate/terms.h"
#include "generators/mutate/uses.h"
#include "generators/vary/vary.h"
#include "oracle/case/case_file.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace lockstep::generators {
namespace {

using oracle::Case;

constexpr uint32_t kTriesPerNeighbour = 3;
constexpr uint32_t kOddLanesRarity = 16;
constexpr uint32_t kSpareBytes = kMaxVectorBits / kBitsPerByte;
/// Of a hundred edits. The rest are near ones.
constexpr uint32_t kGraftChance = 12;
constexpr uint32_t kDetourChance = 10;
constexpr uint32_t kInterposingChance = 35;
constexpr uint32_t kFarEditChance = 20;
/// Of a hundred neighbours of straight code.
constexpr uint32_t kNewTermsChance = 50;

/// A table of functions can point to those of only one variation.
bool sharesItsGlobals(const Module &module) {
  for (const GlobalId global : ir::globalsOf(module)) {
    if (std::ranges::any_of(module.global(global).relocations,
                            [](const Relocation &each) { return bool(each.target.function); })) {
      return false;
    }
  }
  return true;
}

/// The variations have the same globals.
Case joinVariations(std::vector<Case> variations) {
  if (variations.empty()) {
    return {};
  }
  Case joint = std::move(variations.front());
  if (sharesItsGlobals(joint.module)) {
    for (const Case &variation : llvm::drop_begin(variations)) {
      addFunctionsOf(joint, variation);
    }
  }
  joint.origin.reset();
  // An edited signature may be one that compilers are free to pass differently.
  joint.callees.clear();
  compact(joint, usedSymbols(joint));
  return joint;
}

void keepCallsOf(Case &subject, FunctionId function) {
  std::erase_if(subject.calls, [&](const oracle::Call &call) { return call.function != function; });
}

std::vector<Value> storesToGlobals(const ir::Body &body) {
  std::vector<Value> stores = instructionsOf(body);
  std::erase_if(stores, [&](Value instruction) {
    if (body.op(instruction) != Op::Store) {
      return true;
    }
    Value address = body.operand(instruction, 1);
    while (body.op(address) == Op::PtrAdd) {
      address = body.operand(address, 0);
    }
    return body.op(address) != Op::GlobalAddress;
  });
  return stores;
}

/// With only the stores from `first` to `end`.
Case pieceWith(Case piece, std::span<const Value> stores, size_t first, size_t end) {
  ir::Body &body = piece.module.body(piece.calls.front().function);
  for (size_t index = 0; index < stores.size(); ++index) {
    if (index < first || index >= end) {
      body.remove(stores[index]);
    }
  }
  removeDeadCode(body);
  return piece;
}

/// Few expressions of another case have the type of an operand, unless they are given it.
void graftAtOwnType(Case &subject, const Module &donor, Random &random) {
  const std::vector<Site> sites = instructionsOf(donor);
  const std::optional<Use> use = pickUse(subject, random);
  if (sites.empty() || !use) {
    return;
  }
  const auto [function, value] = random.pick(sites);
  const Type from = donor.body(function).type(value);
  const Type to = use->type();
  if (from.kind() != to.kind() || from.isPointer() || from.bits() == 1 || to.bits() == 1) {
    graft(subject, donor, random);
    return;
  }
  const auto lanesOf = [](Type type) { return type.isVector() ? type.lanes() : 0; };
  const Retyping retyping{from.element(), to.element(), lanesOf(from), lanesOf(to)};
  graft(subject, retype(donor, retyping, Carry::Landmark), random);
}

/// An edit that leaves the case invalid is taken back.
void tryEdit(Case &subject, llvm::function_ref<void(Case &, Random &)> edit, Random &random) {
  Case edited = subject;
  edit(edited, random);
  if (verify(edited.module)) {
    subject = std::move(edited);
  }
}

void editOnce(Case &subject, const Neighbourhood &wanted, Random &random) {
  if (random.percent(kGraftChance)) {
    graftAtOwnType(subject, wanted.donor, random);
  } else if (!wanted.staysStraight && random.percent(kDetourChance)) {
    random.pick({addTwins, addTwins, addUntakenPath})(subject, subject.calls.front().function,
                                                      random);
  } else if (random.percent(kInterposingChance)) {
    interpose(subject, random);
  } else {
    (random.percent(kFarEditChance) ? random.pick(allEdits()) : pickNearEdit(random))(subject,
                                                                                      random);
  }
}

/// No front end emits such lanes. A compiler takes long over them, and they always reach new
/// blocks.
bool hasOddLanes(const Module &module) {
  return llvm::any_of(instructionsOf(module), [&](Site site) {
    const ir::Body &body = module.body(site.function);
    return llvm::any_of(body.operands(site.value), [&](Value operand) {
      const Type type = body.type(operand);
      return type.isVector() && !llvm::is_contained({1U, 8U, 16U, 32U, 64U}, type.bits());
    });
  });
}

Case drawNeighbour(Case subject, const Neighbourhood &wanted, Random &random) {
  uint32_t edits = random.pick({1U, 1U, 2U, 2U, 3U});
  if (wanted.staysStraight && random.percent(kNewTermsChance)) {
    if (random.oneIn(2)) {
      tryEdit(subject, narrowToFewBits, random);
    }
    tryEdit(subject, redrawTerms, random);
    edits = random.below(2);
  }
  for (; edits > 0; --edits) {
    tryEdit(subject, [&](Case &edited, Random &) { editOnce(edited, wanted, random); }, random);
  }
  return subject;
}

} // namespace

Case isolate(Case subject, FunctionId function) {
  keepCallsOf(subject, function);
  subject.origin.reset();
  compact(subject, usedSymbols(subject));
  return subject;
}

Case piecesOf(const Case &parent, uint32_t count, Random &random) {
  std::vector<Case> pieces;
  const std::vector<FunctionId> functions = calledFunctions(parent);
  if (functions.size() > 1) {
    for (const FunctionId function : functions) {
      keepCallsOf(pieces.emplace_back(parent), function);
    }
  } else if (const std::vector<Value> stores = storesToGlobals(parent.module.body(functions.at(0)));
             stores.size() > 1) {
    const size_t parts = std::min<size_t>(stores.size(), std::max(count, 2U));
    for (size_t part = 0; part < parts; ++part) {
      pieces.push_back(pieceWith(parent, stores, part * stores.size() / parts,
                                 (part + 1) * stores.size() / parts));
    }
  }
  random.shuffle(pieces);
  pieces.resize(std::min<size_t>(pieces.size(), count));
  return joinVariations(std::move(pieces));
}

Case neighboursOf(const Case &parent, const Neighbourhood &wanted, Random &random) {
  Case start = isolate(parent, random.pick(calledFunctions(parent)));
  if (!start.module.findGlobal(kSpareGlobal) && !start.module.findFunction(kSpareGlobal)) {
    start.module.addGlobal(
        {.name = std::string(kSpareGlobal), .bytes = std::vector<uint8_t>(kSpareBytes)});
  }
  std::set<std::string> texts{oracle::formatCase({start.module})};
  std::vector<Case> neighbours;
  for (uint32_t left = kTriesPerNeighbour * wanted.count;
       left > 0 && neighbours.size() < wanted.count; --left) {
    Case neighbour = drawNeighbour(start, wanted, random);
    if ((!hasOddLanes(neighbour.module) || random.oneIn(kOddLanesRarity)) &&
        !wanted.avoided.firstAvoidedIn(neighbour.module) &&
        texts.insert(oracle::formatCase({neighbour.module})).second) {
      neighbours.push_back(std::move(neighbour));
    }
  }
  return joinVariations(std::move(neighbours));
}

} // namespace lockstep::generators
