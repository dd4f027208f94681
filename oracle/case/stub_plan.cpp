#include "oracle/case/stub_plan.h"

#include "oracle/case/outline.h"
#include "oracle/case/vector_variants.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

using llvm::Attribute;
using llvm::MemoryEffects;

/// Enough to catch an access that is moved or dropped, and little enough to show in a run line.
constexpr uint64_t kMostTouchedBytes = 32;
constexpr size_t kMostTouchedGlobals = 4;

bool containsPointer(const llvm::Type *type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), containsPointer);
}

bool isNeverCalled(const llvm::Function &function) { return function.use_empty(); }

/// A declaration that nothing uses may be an argument in a run line.
bool mayBeCalledIndirectly(const llvm::Function &function) {
  return function.hasAddressTaken() || (function.isDeclaration() && function.use_empty());
}

/// Such metadata says what the call does not touch.
bool hasAliasMetadata(const llvm::CallBase *site) {
  return static_cast<bool>(site->getAAMetadata());
}

/// The size of an access through this very pointer that runs whenever the call does.
uint64_t sizeAccessedNear(const llvm::CallBase &site, const llvm::Value &pointer) {
  if (llvm::isa<llvm::Constant>(pointer)) {
    return 0;
  }
  uint64_t size = 0;
  for (const llvm::User *user : pointer.users()) {
    const auto *access = llvm::dyn_cast<llvm::Instruction>(user);
    if (access != nullptr && llvm::getLoadStorePointerOperand(access) == &pointer &&
        (access->getParent() == site.getParent() || access->getParent()->isEntryBlock())) {
      size = std::max(
          size, site.getDataLayout().getTypeStoreSize(access->getAccessType()).getKnownMinValue());
    }
  }
  return size;
}

/// The bytes that are sure to lie behind an argument.
uint64_t extentAt(const llvm::CallBase &site, unsigned index) {
  const llvm::DataLayout &layout = site.getDataLayout();
  const llvm::Value &pointer = *site.getArgOperand(index);
  int64_t offset = 0;
  const llvm::Value *base = llvm::GetPointerBaseWithConstantOffset(&pointer, offset, layout);
  bool canBeNull = false;
  bool canBeFreed = false;
  const uint64_t size = base->getPointerDereferenceableBytes(layout, canBeNull, canBeFreed);
  const bool isWithin = !canBeNull && offset >= 0 && static_cast<uint64_t>(offset) < size;
  llvm::Type *copied = site.getParamByValType(index);
  return std::max({isWithin ? size - offset : 0, site.getParamDereferenceableBytes(index),
                   copied != nullptr ? layout.getTypeStoreSize(copied).getKnownMinValue() : 0,
                   sizeAccessedNear(site, pointer)});
}

bool isWritable(const llvm::Value &object) {
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&object)) {
    return !variable->isConstant();
  }
  // A run line's pointer is to a buffer that can be written. A caller's may not be.
  const auto *argument = llvm::dyn_cast<llvm::Argument>(&object);
  return argument != nullptr ? !argument->onlyReadsMemory() && isNeverCalled(*argument->getParent())
                             : llvm::isa<llvm::AllocaInst>(object);
}

bool livesToTheEnd(const llvm::Value &object) {
  const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&object);
  if (slot == nullptr) {
    return llvm::isa<llvm::GlobalVariable>(object);
  }
  return slot->isStaticAlloca() && isNeverCalled(*slot->getFunction()) &&
         llvm::none_of(slot->users(), llvm::IsaPred<llvm::LifetimeIntrinsic>);
}

void addPromises(llvm::AttributeList attributes, StubResult &result) {
  const llvm::AttributeSet own = attributes.getRetAttrs();
  if (const Attribute range = own.getAttribute(Attribute::Range); range.isValid()) {
    result.range = result.range.value_or(range.getRange()).intersectWith(range.getRange());
  }
  result.excluded |= own.getNoFPClass();
  result.alignment = std::max(result.alignment, own.getAlignment().valueOrOne());
  result.dereferenceable = std::max(
      {result.dereferenceable, own.getDereferenceableBytes(), own.getDereferenceableOrNullBytes()});
  result.noAlias |= own.hasAttribute(Attribute::NoAlias);
  if (unsigned place = 0; attributes.hasAttrSomewhere(Attribute::Returned, &place)) {
    result.returnedArgument = place - llvm::AttributeList::FirstArgIndex;
  }
}

void addPromises(const llvm::CallBase &site, StubResult &result) {
  addPromises(site.getAttributes(), result);
  if (const llvm::MDNode *ranges = site.getMetadata(llvm::LLVMContext::MD_range)) {
    const llvm::ConstantRange first(
        llvm::mdconst::extract<llvm::ConstantInt>(ranges->getOperand(0))->getValue(),
        llvm::mdconst::extract<llvm::ConstantInt>(ranges->getOperand(1))->getValue());
    result.range = result.range.value_or(first).intersectWith(first);
  }
}

void keepWithin(llvm::ModRefInfo allowed, StubAccess &access) {
  access.readSize = llvm::isRefSet(allowed) ? access.readSize : 0;
  access.writeSize = llvm::isModSet(allowed) ? access.writeSize : 0;
}

} // namespace

StubPlanner::StubPlanner(const llvm::Module &module) : module_(module) {
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      survey(instruction);
    }
  }
  hasEscapes_ = llvm::any_of(module, [&](const llvm::Function &function) {
    return function.isDeclaration() && !function.isIntrinsic() &&
           llvm::any_of(function.args(), [&](const llvm::Argument &parameter) {
             return accessThrough(parameter, sitesOf(function)).escapes;
           });
  });
}

void StubPlanner::survey(const llvm::Instruction &instruction) {
  hasInvariants_ |= instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
                    instruction.hasMetadata(llvm::LLVMContext::MD_invariant_group);
  if (const llvm::Value *pointer = llvm::getLoadStorePointerOperand(&instruction)) {
    if (containsPointer(instruction.getAccessType())) {
      pointerHolders_.insert(llvm::getUnderlyingObject(pointer));
    }
  } else if (const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
    pointerHolders_.insert(llvm::getUnderlyingObject(copy->getRawSource()));
    pointerHolders_.insert(llvm::getUnderlyingObject(copy->getRawDest()));
  } else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    hasInvariants_ |= call->getIntrinsicID() == llvm::Intrinsic::invariant_start;
    if (call->isIndirectCall()) {
      indirectCalls_.push_back(call);
    }
  }
}

StubPlanner::Sites StubPlanner::sitesOf(const llvm::Function &function) const {
  Sites sites;
  const auto fits = [&](const llvm::CallBase *call) {
    return call->getFunctionType() == function.getFunctionType();
  };
  for (const llvm::Use &use : function.uses()) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call != nullptr && call->isCallee(&use) && fits(call)) {
      sites.push_back(call);
    }
  }
  if (mayBeCalledIndirectly(function)) {
    llvm::copy_if(indirectCalls_, std::back_inserter(sites), fits);
  }
  return sites;
}

/// What any function above the stub promises binds the stub too.
MemoryEffects StubPlanner::effectsAllowed(const llvm::Function &declaration) const {
  MemoryEffects allowed = MemoryEffects::unknown();
  llvm::SmallSetVector<const llvm::Function *, 8> above;
  above.insert(&declaration);
  for (size_t next = 0; next < above.size(); ++next) {
    MemoryEffects promised =
        above[next]->isSpeculatable() ? MemoryEffects::none() : above[next]->getMemoryEffects();
    for (const llvm::CallBase *site : sitesOf(*above[next])) {
      if (hasAliasMetadata(site)) {
        promised &= MemoryEffects::inaccessibleMemOnly();
      }
      // The vectoriser regroups such calls, whatever their attributes.
      if (!variantsAt(*site).empty()) {
        promised = MemoryEffects::none();
      }
      promised &= site->getAttributes().getMemoryEffects();
      above.insert(site->getFunction());
    }
    // A caller that promises anything may pass what it must not write.
    if (next != 0 && promised != MemoryEffects::unknown()) {
      promised &= MemoryEffects(promised.getModRef(llvm::IRMemLocation::Other)) |
                  MemoryEffects::inaccessibleMemOnly();
    }
    allowed &= promised;
  }
  return hasInvariants_
             ? allowed & (MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly())
             : allowed;
}

bool StubPlanner::holdsPointers(const llvm::Value &object) const {
  const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&object);
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  return pointerHolders_.contains(&object) ||
         (slot != nullptr && containsPointer(slot->getAllocatedType())) ||
         (variable != nullptr && containsPointer(variable->getValueType()));
}

StubAccess StubPlanner::accessAt(const llvm::CallBase &site, unsigned index) const {
  const llvm::Value &object = *llvm::getUnderlyingObject(site.getArgOperand(index));
  const auto *passedOn = llvm::dyn_cast<llvm::Argument>(&object);
  const auto has = [&](Attribute::AttrKind kind) {
    return site.paramHasAttr(index, kind) || (passedOn != nullptr && passedOn->hasAttribute(kind));
  };
  const auto extent = static_cast<uint32_t>(std::min(extentAt(site, index), kMostTouchedBytes));
  const bool reads = !has(Attribute::ReadNone) && !has(Attribute::WriteOnly) &&
                     !has(Attribute::StructRet) && !has(Attribute::Initializes);
  StubAccess access{.readSize = reads ? extent : 0,
                    .holdsPointers = holdsPointers(object),
                    .showsAddress = !site.doesNotCapture(index) &&
                                    (passedOn == nullptr || !passedOn->hasNoCaptureAttr())};
  // A number written over a pointer would leave most callers undefined.
  if (!site.onlyReadsMemory(index) && !has(Attribute::ReadNone) && isWritable(object) &&
      !access.holdsPointers) {
    access.writeSize = extent;
  }
  access.escapes = access.showsAddress && access.writeSize != 0 && reads && livesToTheEnd(object) &&
                   site.getArgOperand(index)->getType()->getPointerAddressSpace() == 0;
  return access;
}

StubAccess StubPlanner::accessThrough(const llvm::Argument &parameter, const Sites &sites) const {
  if (!parameter.getType()->isPointerTy() || sites.empty() || parameter.hasSwiftErrorAttr()) {
    return {};
  }
  StubAccess access = accessAt(*sites.front(), parameter.getArgNo());
  for (const llvm::CallBase *site : llvm::drop_begin(sites)) {
    const StubAccess other = accessAt(*site, parameter.getArgNo());
    access = {std::min(access.readSize, other.readSize),
              std::min(access.writeSize, other.writeSize),
              access.holdsPointers || other.holdsPointers,
              access.showsAddress && other.showsAddress, access.escapes && other.escapes};
  }
  // An indirect call does not show what the declaration says.
  if (mayBeCalledIndirectly(*parameter.getParent())) {
    return {.showsAddress = access.showsAddress && !parameter.hasNoCaptureAttr()};
  }
  return access;
}

/// A global that the module defines is only read: its contents are the module's own business, and
/// a run line may state them.
void StubPlanner::planGlobals(llvm::ModRefInfo allowed, StubPlan &plan) const {
  for (const llvm::GlobalVariable &variable : module_.globals()) {
    if (variable.hasLocalLinkage() || variable.isConstant() || variable.isThreadLocal() ||
        !variable.hasName() || variable.use_empty() || storageSize(variable) == 0 ||
        variable.getName().starts_with("llvm.") || plan.globals.size() == kMostTouchedGlobals) {
      continue;
    }
    const uint32_t size = std::min<uint32_t>(storageSize(variable), kMostTouchedBytes);
    StubAccess access{.readSize = size, .holdsPointers = holdsPointers(variable)};
    access.writeSize = variable.isDeclaration() && !access.holdsPointers ? size : 0;
    keepWithin(allowed, access);
    if (access.readSize != 0 || access.writeSize != 0) {
      plan.globals.emplace_back(&variable, access);
    }
  }
}

StubPlan StubPlanner::plan(const llvm::Function &declaration) const {
  const Sites sites = sitesOf(declaration);
  const MemoryEffects allowed = effectsAllowed(declaration);
  const auto anySiteHas = [&](Attribute::AttrKind kind) {
    return llvm::any_of(sites, [&](const llvm::CallBase *site) { return site->hasFnAttr(kind); });
  };
  StubPlan plan;
  // Calls that only read hidden state, or only write it, may be merged. Allocations may be dropped.
  plan.isRecorded = llvm::isModAndRefSet(allowed.getModRef(llvm::IRMemLocation::InaccessibleMem)) &&
                    !anySiteHas(Attribute::AllocKind) && !anySiteHas(Attribute::AllocSize);
  plan.hasState = plan.isRecorded && allowed == MemoryEffects::unknown();
  plan.caller = sites.empty() ? nullptr : sites.front()->getFunction();
  addPromises(declaration.getAttributes(), plan.result);
  for (const llvm::CallBase *site : sites) {
    addPromises(*site, plan.result);
  }

  // What a `noalias` argument points to must be reached in no other way.
  const auto isNoAlias = [&](const llvm::Argument &parameter) {
    return llvm::any_of(sites, [&](const llvm::CallBase *site) {
      return site->paramHasAttr(parameter.getArgNo(), Attribute::NoAlias);
    });
  };
  const bool hasNoAlias = llvm::any_of(declaration.args(), isNoAlias);
  const bool mayBeDropped = anySiteHas(Attribute::AllocKind);
  for (const llvm::Argument &parameter : declaration.args()) {
    StubAccess &access = plan.arguments.emplace_back(accessThrough(parameter, sites));
    const bool touches = !mayBeDropped && (!hasNoAlias || isNoAlias(parameter));
    keepWithin(touches ? allowed.getModRef(llvm::IRMemLocation::ArgMem)
                       : llvm::ModRefInfo::NoModRef,
               access);
    access.escapes &= plan.hasState && !hasNoAlias;
  }
  if (!hasNoAlias && !mayBeDropped) {
    planGlobals(allowed.getModRef(llvm::IRMemLocation::Other), plan);
    // `tail` promises that the callee leaves the caller's stack alone.
    plan.reachesEscaped = hasEscapes_ && plan.hasState &&
                          llvm::none_of(sites, std::mem_fn(&llvm::CallBase::isTailCall));
  }
  return plan;
}

} // namespace lockstep::oracle
