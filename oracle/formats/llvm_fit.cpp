#include "oracle/formats/llvm_fit.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_source.h"
#include "oracle/formats/import/module_importer.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/formats/target_calls.h"
#include "oracle/system/linked_release.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include <array>

namespace lockstep::oracle {
namespace {

namespace conventions = llvm::CallingConv;
using llvm::Attribute;

/// From here on, address spaces of x86 are segments and pointers of other sizes.
constexpr unsigned kFirstSpecialAddressSpace = 256;

/// Intrinsics that a pass or a runtime must take care of before any code generator can.
constexpr auto kUnlowered = std::to_array<std::string_view>(
    {"llvm.coro.", "llvm.matrix.", "llvm.type.", "llvm.public.type.", "llvm.instrprof.", "llvm.eh.",
     "llvm.objc.", "llvm.ssa.copy", "llvm.experimental.gc.", "llvm.experimental.guard",
     "llvm.experimental.deoptimize", "llvm.experimental.convergence.", "llvm.ptrauth.",
     "llvm.preserve.", "llvm.set.loop.", "llvm.start.loop.", "llvm.test.", "llvm.loop.decrement"});

bool isUsable(conventions::ID convention, const Target &target) {
  return llvm::is_contained({conventions::C, conventions::Fast, conventions::Cold}, convention) ||
         llvm::is_contained(target.conventions, convention);
}

class FitChecker {
public:
  FitChecker(const llvm::Module &module, const Target &target, const llvm::DataLayout &code)
      : own_(module.getDataLayout()), code_(code), target_(target),
        triple_(llvm::StringRef(target.triple)) {}

  Result<void> check(const llvm::Module &module) {
    if (own_.isBigEndian() != code_.isBigEndian() || own_.getAllocaAddrSpace() != 0 ||
        own_.getProgramAddressSpace() != 0) {
      return otherLayout();
    }
    LOCKSTEP_TRY(checkValue(llvm::PointerType::getUnqual(module.getContext())));
    if (!module.getModuleInlineAsm().empty() || !module.ifunc_empty()) {
      return notSupported("machine code for module-level assembly or an ifunc");
    }
    for (const llvm::GlobalVariable &variable : module.globals()) {
      if (variable.isThreadLocal()) {
        return notSupported("machine code for a thread_local global");
      }
      LOCKSTEP_TRY(checkValue(variable.getType()));
      LOCKSTEP_TRY(checkInMemory(variable.getValueType()));
    }
    for (const llvm::Function &function : module) {
      if (!function.isDeclaration() || !function.use_empty()) {
        LOCKSTEP_TRY(check(function));
      }
    }
    return {};
  }

private:
  std::unexpected<Error> otherLayout() const {
    return fail(fmt::format("the data layout \"{}\" is not that of {}",
                            own_.getStringRepresentation(), triple_.str()));
  }

  bool allowsScalable() const { return target_.vectorLengths.bitsPerVscale != 0; }

  Result<void> checkValue(llvm::Type *type) {
    if (!values_.insert(type).second) {
      return {};
    }
    if ((llvm::isa<llvm::ScalableVectorType>(type) && !allowsScalable()) || type->isTargetExtTy() ||
        type->isX86_AMXTy() || (type->isX86_FP80Ty() && !triple_.isX86()) ||
        (type->isPPC_FP128Ty() && !triple_.isPPC())) {
      return notSupported("machine code for the type " + spelled(*type));
    }
    if (type->isPointerTy()) {
      const unsigned space = type->getPointerAddressSpace();
      const unsigned bits = code_.getPointerSizeInBits();
      if (space >= kFirstSpecialAddressSpace || own_.getPointerSizeInBits(space) != bits ||
          own_.getIndexSizeInBits(space) != bits) {
        return otherLayout();
      }
    }
    for (llvm::Type *part : type->subtypes()) {
      LOCKSTEP_TRY(checkValue(part));
    }
    return {};
  }

  /// Layouts may differ, as long as they place alike all that the module has.
  Result<void> checkInMemory(llvm::Type *type) {
    LOCKSTEP_TRY(checkValue(type));
    if (!type->isSized() || !placed_.insert(type).second) {
      return {};
    }
    auto *record = llvm::dyn_cast<llvm::StructType>(type);
    if (own_.getTypeAllocSize(type) != code_.getTypeAllocSize(type) ||
        (record != nullptr && own_.getStructLayout(record)->getMemberOffsets() !=
                                  code_.getStructLayout(record)->getMemberOffsets())) {
      return fail(fmt::format("this code generator lays {} out otherwise than the module does",
                              spelled(*type)));
    }
    for (llvm::Type *part : type->subtypes()) {
      LOCKSTEP_TRY(checkInMemory(part));
    }
    return {};
  }

  Result<void> checkIntrinsic(const llvm::Function &intrinsic) const {
    const llvm::StringRef name = intrinsic.getName();
    const bool isForeign =
        intrinsic.isTargetIntrinsic() && name.split('.').second.split('.').first !=
                                             llvm::Triple::getArchTypePrefix(triple_.getArch());
    // Which features one needs is known only to the code generator, which crashes without them.
    const bool mayLackFeatures =
        intrinsic.isTargetIntrinsic() &&
        llvm::any_of(intrinsic.users(), [](const llvm::User *user) {
          return !llvm::cast<llvm::Instruction>(user)->getFunction()->hasFnAttribute(
              "target-features");
        });
    if (isForeign || mayLackFeatures || (name.starts_with("llvm.vscale") && !allowsScalable()) ||
        llvm::any_of(kUnlowered, [&](std::string_view start) { return name.starts_with(start); })) {
      return notSupported("machine code for @" + name.str());
    }
    return {};
  }

  Result<void> check(const llvm::Function &function) {
    LOCKSTEP_TRY(checkValue(function.getFunctionType()));
    if (function.isIntrinsic()) {
      return checkIntrinsic(function);
    }
    if (function.hasPrefixData() || function.hasPrologueData() || function.hasGC() ||
        function.hasFnAttribute(Attribute::Naked)) {
      return notSupported("machine code for a function with prefix, prologue, gc or naked");
    }
    if (!isUsable(function.getCallingConv(), target_)) {
      return notSupported(fmt::format("calling convention {}", function.getCallingConv()));
    }
    for (const auto kind : {Attribute::InAlloca, Attribute::Preallocated, Attribute::SwiftError}) {
      if (function.getAttributes().hasAttrSomewhere(kind)) {
        return notSupported("machine code for " + Attribute::getNameFromAttrKind(kind).str());
      }
    }
    for (const llvm::Argument &parameter : function.args()) {
      if (parameter.hasByValAttr()) {
        LOCKSTEP_TRY(checkInMemory(parameter.getParamByValType()));
      }
    }
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      LOCKSTEP_TRY(check(instruction));
    }
    return {};
  }

  Result<void> check(const llvm::Instruction &instruction) {
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      if (call->isInlineAsm() || !isUsable(call->getCallingConv(), target_) ||
          (call->hasOperandBundles() && call->getIntrinsicID() != llvm::Intrinsic::assume)) {
        return notSupported(
            "machine code for inline assembly, a bundle or this calling convention");
      }
    } else if (llvm::isa<llvm::FuncletPadInst, llvm::CatchSwitchInst>(instruction)) {
      return notSupported("machine code for Windows exceptions");
    } else if (const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      LOCKSTEP_TRY(checkInMemory(slot->getAllocatedType()));
    } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) &&
               instruction.getAccessType()->isAggregateType()) {
      LOCKSTEP_TRY(checkInMemory(instruction.getAccessType()));
    }
    return checkUser(instruction);
  }

  Result<void> checkUser(const llvm::User &user) {
    if (const auto *element = llvm::dyn_cast<llvm::GEPOperator>(&user)) {
      LOCKSTEP_TRY(checkInMemory(element->getSourceElementType()));
    }
    for (const llvm::Value *operand : user.operand_values()) {
      const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(operand);
      LOCKSTEP_TRY(expression != nullptr ? checkUser(*expression) : checkValue(operand->getType()));
    }
    return checkValue(user.getType());
  }

  const llvm::DataLayout &own_;
  const llvm::DataLayout &code_;
  const Target &target_;
  llvm::Triple triple_;
  llvm::SmallPtrSet<const llvm::Type *, 16> values_;
  llvm::SmallPtrSet<const llvm::Type *, 16> placed_;
};

bool needsAbility(const llvm::Type *type, Ability ability) {
  const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 1;
  const bool isNeeded =
      (ability == Ability::Vectors && type->isVectorTy()) ||
      (ability == Ability::F16 && type->is16bitFPTy()) ||
      (ability == Ability::F32 && type->isFloatTy()) ||
      (ability == Ability::F64 && type->isFloatingPointTy() && type->getScalarSizeInBits() >= 64) ||
      (ability == Ability::WideIntegers && bits > kI64.bits()) ||
      (ability == Ability::OddWidths && bits != 1 && (bits < 8 || !std::has_single_bit(bits)));
  return isNeeded || llvm::any_of(type->subtypes(), [&](const llvm::Type *part) {
           return needsAbility(part, ability);
         });
}

bool needsAbility(const llvm::Function &function, Ability ability) {
  const llvm::AttributeList attributes = function.getAttributes();
  const auto needs = [&](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return (ability == Ability::MustTail && call != nullptr && call->isMustTailCall()) ||
           llvm::any_of(instruction.operand_values(), [&](const llvm::Value *operand) {
             return needsAbility(operand->getType(), ability);
           });
  };
  return (ability == Ability::Variadic && function.isVarArg()) ||
         (ability == Ability::TwoResults && !function.isIntrinsic() &&
          function.getReturnType()->isAggregateType()) ||
         (ability == Ability::ByValue && (attributes.hasAttrSomewhere(Attribute::ByVal) ||
                                          attributes.hasAttrSomewhere(Attribute::StructRet))) ||
         needsAbility(function.getFunctionType(), ability) ||
         llvm::any_of(llvm::instructions(function), needs);
}

} // namespace

bool isTripleOf(const Target &target, const llvm::Triple &triple) {
  const llvm::Triple own{llvm::StringRef(target.triple)};
  const auto isArm = [](const llvm::Triple &each) { return each.isARM() || each.isThumb(); };
  const bool isSameArm =
      isArm(own) && isArm(triple) && own.isLittleEndian() == triple.isLittleEndian();
  return !triple.isOSWindows() && (own.getArch() == triple.getArch() || isSameArm);
}

std::vector<std::string> featuresNamedBy(const llvm::Function &function) {
  llvm::SmallVector<llvm::StringRef> listed;
  llvm::SplitString(function.getFnAttribute("target-features").getValueAsString(), listed, ",");
  return {listed.begin(), listed.end()};
}

bool dependsOnVscale(const Case &subject) {
  return subject.llvm && (subject.llvm->text().contains("<vscale x ") ||
                          subject.llvm->text().contains("@llvm.vscale") ||
                          subject.llvm->text().contains("get.vector.length"));
}

Result<void> refuseScalable(const Case &subject) {
  if (dependsOnVscale(subject)) {
    return fail("scalable vectors need a feature such as attr=+sve or attr=+v");
  }
  return {};
}

Result<void> fitToTarget(LlvmHarness &harness, const Target &target, unsigned release) {
  llvm::Module &module = harness.module();
  const llvm::Triple own(module.getTargetTriple());
  if (!isTripleOf(target, own) && !(own.str().empty() && target.isHost())) {
    return fail(fmt::format("code for {} does not run on {}", own.str(), target.triple));
  }
  const llvm::DataLayout code(destinationOf(target, release).dataLayout);
  LOCKSTEP_TRY(FitChecker(module, target, code).check(module));
  for (llvm::GlobalObject &symbol : module.global_objects()) {
    // The copy that the module counts on is nowhere else.
    if (symbol.hasAvailableExternallyLinkage()) {
      symbol.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
      harness.noteEdit();
    }
    auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol);
    if (variable != nullptr && !variable->isDeclaration() && !variable->getAlign() &&
        code.getPreferredAlign(variable) < module.getDataLayout().getPreferredAlign(variable)) {
      variable->setAlignment(module.getDataLayout().getPreferredAlign(variable));
      harness.noteEdit();
    }
  }
  LOCKSTEP_TRY(adaptCalls(harness.stubs(), target));
  if (LOCKSTEP_TRY(adaptCalls(module, target))) {
    harness.noteEdit();
  }
  return {};
}

std::optional<std::string_view> firstAvoidedIn(const Case &subject, const Profile &profile) {
  if (!subject.llvm || profile.isEmpty()) {
    return profile.firstAvoidedIn(subject.module);
  }
  for (const Ability ability : profile.lacking) {
    if (llvm::any_of(subject.llvm->module(), [&](const llvm::Function &function) {
          // A personality function is only linked.
          const bool isIdle = function.isDeclaration() &&
                              llvm::all_of(function.users(), llvm::IsaPred<llvm::Function>);
          return !isIdle && needsAbility(function, ability);
        })) {
      return nameOf(ability);
    }
  }
  // A profile names our ops, so only an import can tell.
  if (profile.avoided.empty()) {
    return std::nullopt;
  }
  const Result<Harness> imported = importHarness(subject);
  return imported ? Profile{.avoided = profile.avoided}.firstAvoidedIn(imported->module)
                  : std::nullopt;
}

} // namespace lockstep::oracle
