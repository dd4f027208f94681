#include "oracle/reference/llvm/promises.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/ConstantRangeList.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Metadata.h>
#include <llvm/Support/ModRef.h>

namespace lockstep::oracle {
namespace {

using llvm::Attribute;

llvm::StringSet<> setOf(std::initializer_list<llvm::StringRef> lists) {
  llvm::StringSet<> names;
  for (const llvm::StringRef list : lists) {
    for (const llvm::StringRef name : llvm::split(list, ' ')) {
      names.insert(name);
    }
  }
  return names;
}

constexpr llvm::StringRef kCheckedAttributes =
    "align byref byval captures dead_on_return dereferenceable dereferenceable_or_null "
    "initializes memory mustprogress noalias nocapture nofpclass nofree nonnull norecurse noreturn "
    "nosync noundef range readnone readonly returned speculatable sret vscale_range willreturn "
    "writable writeonly";
/// Nothing that the reference runs unwinds or calls back, and null is in no object either way.
constexpr llvm::StringRef kAttributesThatAlwaysHold =
    "dead_on_unwind nocallback nounwind null_pointer_is_valid";
/// How values are passed, and what the compiler should try or leave.
constexpr llvm::StringRef kAttributesWithoutMeaning =
    "alignstack alwaysinline builtin cold convergent disable_sanitizer_instrumentation elementtype "
    "fn_ret_thunk_extern hot hybrid_patchable immarg inlinehint inreg jumptable minsize nest "
    "nobuiltin nocf_check nodivergencesource noduplicate noext noimplicitfloat noinline nomerge "
    "nonlazybind noprofile noredzone nosanitize_bounds nosanitize_coverage optdebug optforfuzzing "
    "optnone optsize safestack sanitize_address sanitize_alloc_token sanitize_hwaddress "
    "sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime "
    "sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext skipprofile "
    "speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync swiftself uwtable zeroext";
constexpr llvm::StringRef kAttributesOfDeclarations =
    "allocalign allockind allocptr allocsize nocreateundeforpoison";

constexpr llvm::StringRef kCheckedMetadata =
    "alias.scope align callees dereferenceable dereferenceable_or_null fpmath invariant.load "
    "llvm.loop noalias nonnull noundef range tbaa tbaa.struct";
/// An access group means something only to a loop's `parallel_accesses`, which is refused.
constexpr llvm::StringRef kMetadataWithoutMeaning =
    "DIAssignID alloc_token annotation callee_type callsite dbg heapallocsite irr_loop "
    "llvm.access.group make.implicit memprof mmra nontemporal nosanitize pcsections prof "
    "srcloc unpredictable";

Effects effectsOf(llvm::ModRefInfo access) { return {isRefSet(access), isModSet(access)}; }

void restrict(Effects &effects, Effects allowed) {
  effects.reads &= allowed.reads;
  effects.writes &= allowed.writes;
}

#if LLVM_VERSION_MAJOR >= 21
Capture captureOf(llvm::CaptureComponents components) {
  if (llvm::capturesAnyProvenance(components)) {
    return llvm::capturesFullProvenance(components) ? Capture::Everything : Capture::ReadAccess;
  }
  return llvm::capturesAddress(components) && !llvm::capturesAddressIsNullOnly(components)
             ? Capture::Address
             : Capture::Nothing;
}

void addCaptures(PointerPromise &promise, llvm::AttributeSet attributes) {
  const llvm::CaptureInfo captures = attributes.getCaptureInfo();
  promise.kept = std::min(promise.kept, captureOf(captures.getOtherComponents()));
  promise.returned = std::min(promise.returned, captureOf(captures.getRetComponents()));
  promise.deadOnReturn |= attributes.hasAttribute(Attribute::DeadOnReturn);
}
#else
void addCaptures(PointerPromise &promise, llvm::AttributeSet attributes) {
  if (attributes.hasAttribute(Attribute::NoCapture)) {
    promise.kept = promise.returned = Capture::Nothing;
  }
}
#endif

uint64_t numberInMetadata(const llvm::Instruction &instruction, unsigned kind) {
  const llvm::MDNode *node = instruction.getMetadata(kind);
  return node != nullptr
             ? llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue()
             : 0;
}

} // namespace

std::optional<std::string> findUnknownAttribute(llvm::AttributeList attributes, Bearer bearer) {
  static const llvm::StringSet<> known =
      setOf({kCheckedAttributes, kAttributesThatAlwaysHold, kAttributesWithoutMeaning});
  static const llvm::StringSet<> ofDeclarations = setOf({kAttributesOfDeclarations});
  for (const llvm::AttributeSet set : attributes) {
    // Those that are strings choose the target and tune it, but for the ones of `mathFlagsOf`.
    for (const Attribute attribute : set) {
      const llvm::StringRef name = attribute.isStringAttribute()
                                       ? llvm::StringRef()
                                       : Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
      if (!name.empty() && !known.contains(name) &&
          (bearer == Bearer::Body || !ofDeclarations.contains(name))) {
        return "the attribute " + name.str();
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> findUnknownMetadata(const llvm::Instruction &instruction) {
  if (!instruction.hasMetadataOtherThanDebugLoc()) {
    return std::nullopt;
  }
  static const llvm::StringSet<> known = setOf({kCheckedMetadata, kMetadataWithoutMeaning});
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> attached;
  instruction.getAllMetadataOtherThanDebugLoc(attached);
  llvm::SmallVector<llvm::StringRef, 64> names;
  instruction.getContext().getMDKindNames(names);
  for (const auto &[kind, node] : attached) {
    if (!known.contains(names[kind])) {
      return "the metadata !" + names[kind].str();
    }
  }
  constexpr llvm::StringRef kParallel = "llvm.loop.parallel_accesses";
  return hasLoopProperty(instruction, kParallel) ? std::optional(kParallel.str()) : std::nullopt;
}

bool hasLoopProperty(const llvm::Instruction &terminator, llvm::StringRef name) {
  const llvm::MDNode *loop = terminator.getMetadata(llvm::LLVMContext::MD_loop);
  return loop != nullptr && llvm::any_of(loop->operands(), [&](const llvm::MDOperand &operand) {
           const auto *property = llvm::dyn_cast_or_null<llvm::MDNode>(operand);
           return property != nullptr && property->getNumOperands() != 0 &&
                  property->getOperand(0) && property->getOperand(0).equalsStr(name);
         });
}

void addPromises(ValuePromise &promise, llvm::AttributeSet attributes,
                 llvm::function_ref<uint64_t(llvm::Type *)> sizeOf) {
  if (!attributes.hasAttributes()) {
    return;
  }
  promise.noUndef |= attributes.hasAttribute(Attribute::NoUndef);
  promise.nonNull |= attributes.hasAttribute(Attribute::NonNull);
  promise.alignment = std::max(promise.alignment, attributes.getAlignment().valueOrOne().value());
  promise.dereferenceable = std::max(promise.dereferenceable, attributes.getDereferenceableBytes());
  promise.dereferenceableOrNull =
      std::max(promise.dereferenceableOrNull, attributes.getDereferenceableOrNullBytes());
  for (llvm::Type *pointee : {attributes.getStructRetType(), attributes.getByRefType()}) {
    if (pointee != nullptr) {
      promise.dereferenceable = std::max(promise.dereferenceable, sizeOf(pointee));
    }
  }
  promise.forbiddenClasses |= attributes.getNoFPClass();
  if (const Attribute range = attributes.getAttribute(Attribute::Range); range.isValid()) {
    promise.ranges.push_back({range.getRange()});
  }
}

void addPromises(ValuePromise &promise, const llvm::Instruction &instruction) {
  using Kind = llvm::LLVMContext;
  if (!instruction.hasMetadataOtherThanDebugLoc()) {
    return;
  }
  promise.noUndef |= instruction.hasMetadata(Kind::MD_noundef);
  promise.nonNull |= instruction.hasMetadata(Kind::MD_nonnull);
  promise.alignment = std::max(promise.alignment, numberInMetadata(instruction, Kind::MD_align));
  promise.dereferenceable =
      std::max(promise.dereferenceable, numberInMetadata(instruction, Kind::MD_dereferenceable));
  promise.dereferenceableOrNull =
      std::max(promise.dereferenceableOrNull,
               numberInMetadata(instruction, Kind::MD_dereferenceable_or_null));
  if (const llvm::MDNode *bounds = instruction.getMetadata(Kind::MD_range)) {
    const auto boundAt = [&](unsigned index) {
      return llvm::mdconst::extract<llvm::ConstantInt>(bounds->getOperand(index))->getValue();
    };
    auto &choices = promise.ranges.emplace_back();
    for (unsigned index = 0; index < bounds->getNumOperands(); index += 2) {
      choices.emplace_back(boundAt(index), boundAt(index + 1));
    }
  }
}

void addPromises(PointerPromise &promise, llvm::AttributeSet attributes) {
  const bool untouched = attributes.hasAttribute(Attribute::ReadNone);
  restrict(promise.effects, {!untouched && !attributes.hasAttribute(Attribute::WriteOnly),
                             !untouched && !attributes.hasAttribute(Attribute::ReadOnly)});
  promise.noAlias |= attributes.hasAttribute(Attribute::NoAlias);
  promise.noFree |= attributes.hasAttribute(Attribute::NoFree);
  promise.isCopy |= attributes.hasAttribute(Attribute::ByVal);
  addCaptures(promise, attributes);
  if (const Attribute ranges = attributes.getAttribute(Attribute::Initializes); ranges.isValid()) {
    for (const llvm::ConstantRange &range : ranges.getInitializes()) {
      promise.initialises.emplace_back(range.getLower().getSExtValue(),
                                       range.getUpper().getSExtValue());
    }
  }
}

void addPromises(CallPromise &promise, llvm::AttributeList attributes) {
  const llvm::MemoryEffects memory = attributes.getMemoryEffects();
  restrict(promise.arguments, effectsOf(memory.getModRef(llvm::IRMemLocation::ArgMem)));
  restrict(promise.inaccessible, effectsOf(memory.getModRef(llvm::IRMemLocation::InaccessibleMem)));
  restrict(promise.other, effectsOf(memory.getModRef(llvm::IRMemLocation::Other)));
  promise.noFree |= attributes.hasFnAttr(Attribute::NoFree);
  promise.noSync |= attributes.hasFnAttr(Attribute::NoSync);
  promise.speculatable |= attributes.hasFnAttr(Attribute::Speculatable);
  promise.freshResult |= attributes.hasRetAttr(Attribute::NoAlias);
}

} // namespace lockstep::oracle
