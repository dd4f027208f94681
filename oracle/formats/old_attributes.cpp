#include "oracle/formats/old_attributes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <array>

namespace lockstep::oracle {
namespace {

using llvm::Attribute;
using llvm::IRMemLocation;
using llvm::MemoryEffects;

constexpr std::string_view kMark = "lockstep.spelled";
constexpr unsigned kFirstWithMemory = 16;

/// By name, as the linked release may lack one too.
struct NewAttribute {
  std::string_view name;
  unsigned since;
};

// clang-format off
constexpr auto kNewAttributes = std::to_array<NewAttribute>({
    {"disable_sanitizer_instrumentation", 14},
    {"allocalign", 15}, {"allockind", 15}, {"allocptr", 15}, {"fn_ret_thunk_extern", 15},
    {"nosanitize_bounds", 15}, {"presplitcoroutine", 15}, {"uwtable", 15},
    {"memory", kFirstWithMemory}, {"skipprofile", 16},
    {"nofpclass", 17},
    {"coro_only_destroy_when_complete", 18}, {"dead_on_unwind", 18}, {"optdebug", 18},
    {"writable", 18},
    {"hybrid_patchable", 19}, {"initializes", 19}, {"range", 19},
    {"sanitize_numerical_stability", 19},
    {"coro_elide_safe", 20}, {"nodivergencesource", 20}, {"noext", 20}, {"sanitize_realtime", 20},
    {"sanitize_realtime_blocking", 20}, {"sanitize_type", 20},
    {"captures", 21}, {"dead_on_return", 21},
    {"nocreateundeforpoison", 22}, {"sanitize_alloc_token", 22},
});
// clang-format on

/// With only the three locations that every release has.
MemoryEffects coarsened(MemoryEffects effects) {
  const MemoryEffects arguments =
      MemoryEffects::argMemOnly(effects.getModRef(IRMemLocation::ArgMem));
  const llvm::ModRefInfo hidden = effects.getModRef(IRMemLocation::InaccessibleMem);
  const llvm::ModRefInfo others = effects.getWithoutLoc(IRMemLocation::ArgMem)
                                      .getWithoutLoc(IRMemLocation::InaccessibleMem)
                                      .getModRef();
  return MemoryEffects(others)
             .getWithoutLoc(IRMemLocation::ArgMem)
             .getWithModRef(IRMemLocation::InaccessibleMem, hidden) |
         arguments;
}

std::string wordsFor(MemoryEffects effects) {
  if (effects.doesNotAccessMemory()) {
    return "readnone";
  }
  std::vector<std::string_view> words;
  if (effects.onlyReadsMemory() || effects.onlyWritesMemory()) {
    words.emplace_back(effects.onlyReadsMemory() ? "readonly" : "writeonly");
  }
  if (effects.onlyAccessesArgPointees()) {
    words.emplace_back("argmemonly");
  } else if (effects.onlyAccessesInaccessibleMem()) {
    words.emplace_back("inaccessiblememonly");
  } else if (effects.onlyAccessesInaccessibleOrArgMem()) {
    words.emplace_back("inaccessiblemem_or_argmemonly");
  }
  return llvm::join(words, " ");
}

/// Empty if the release has no words for it.
std::string oldWordsFor(Attribute attribute) {
  if (attribute.hasAttribute(Attribute::Memory)) {
    return wordsFor(attribute.getMemoryEffects());
  }
  return attribute.getAsString() == "captures(none)" ? "nocapture" : "";
}

llvm::AttributeSet downgraded(llvm::LLVMContext &context, llvm::AttributeSet attributes,
                              unsigned release) {
  llvm::AttrBuilder kept(context);
  for (const Attribute attribute : attributes) {
    const bool isNew = !attribute.isStringAttribute() &&
                       llvm::any_of(kNewAttributes, [&](const NewAttribute &each) {
                         return release < each.since &&
                                Attribute::getNameFromAttrKind(attribute.getKindAsEnum()) ==
                                    llvm::StringRef(each.name);
                       });
    if (!isNew && attribute.hasAttribute(Attribute::Memory)) {
      kept.addMemoryAttr(coarsened(attribute.getMemoryEffects()));
    } else if (!isNew) {
      kept.addAttribute(attribute);
    } else if (const std::string words = oldWordsFor(attribute); !words.empty()) {
      kept.addAttribute(kMark, words);
    }
  }
  return llvm::AttributeSet::get(context, kept);
}

template <typename Holder> bool downgradeList(Holder &holder, unsigned release) {
  llvm::LLVMContext &context = holder.getContext();
  const llvm::AttributeList old = holder.getAttributes();
  llvm::SmallVector<llvm::AttributeSet> parameters;
  for (const unsigned index : llvm::seq<unsigned>(holder.arg_size())) {
    parameters.push_back(downgraded(context, old.getParamAttrs(index), release));
  }
  holder.setAttributes(
      llvm::AttributeList::get(context, downgraded(context, old.getFnAttrs(), release),
                               downgraded(context, old.getRetAttrs(), release), parameters));
  return holder.getAttributes() != old;
}

} // namespace

bool downgradeAttributes(llvm::Module &module, unsigned release) {
  bool changed = false;
  for (llvm::Function &function : module) {
    changed |= downgradeList(function, release);
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        changed |= downgradeList(*call, release);
      }
    }
  }
  return changed;
}

std::string spellOldAttributes(std::string_view line) {
  static const std::string opening = "\"" + std::string(kMark) + "\"=\"";
  std::string result(line);
  for (size_t start = result.find(opening); start != std::string::npos;
       start = result.find(opening, start)) {
    result.erase(start, opening.size());
    result.erase(result.find('"', start), 1);
  }
  return result;
}

bool mentionsNewAttribute(std::string_view text, unsigned release) {
  return llvm::any_of(kNewAttributes, [&](const NewAttribute &each) {
    return release < each.since && text.contains(each.name);
  });
}

} // namespace lockstep::oracle
