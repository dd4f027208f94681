#include "oracle/formats/import/module_importer.h"

#include "backend/ir/packing.h"
#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "oracle/case/outline.h"
#include "oracle/formats/import/body_importer.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/reference/host/host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr size_t kMaxParts = 256;
constexpr uint64_t kMaxGlobalSize = ir::kMaxSlotSize;

Linkage linkageOf(const llvm::GlobalValue &symbol) {
  // A case is the whole program, so a weak or common definition is the one that counts.
  if (symbol.hasPrivateLinkage()) {
    return Linkage::Private;
  }
  return symbol.hasInternalLinkage() ? Linkage::Internal : Linkage::External;
}

Result<uint16_t> objectAlignment(llvm::Align alignment) {
  if (alignment.value() > ir::kMaxAlignment) {
    return notSupported(fmt::format("an alignment above {}", ir::kMaxAlignment));
  }
  return static_cast<uint16_t>(alignment.value());
}

/// The lists that only keep symbols from being removed.
bool isKeepAliveList(const llvm::GlobalVariable &variable) {
  return variable.getName() == "llvm.used" || variable.getName() == "llvm.compiler.used";
}

const llvm::Constant *operandIf(const llvm::Constant *constant, unsigned opcode) {
  const auto *expression = llvm::dyn_cast_if_present<llvm::ConstantExpr>(constant);
  return expression != nullptr && expression->getOpcode() == opcode ? expression->getOperand(0)
                                                                    : nullptr;
}

/// For `trunc(target - table)`, an entry of a relative lookup table, the target.
const llvm::Constant *relativeTarget(const llvm::Value *entry, const llvm::GlobalVariable &table) {
  const llvm::Constant *distance =
      operandIf(llvm::cast<llvm::Constant>(entry), llvm::Instruction::Trunc);
  const llvm::Constant *target = operandIf(distance, llvm::Instruction::Sub);
  if (target == nullptr || !entry->getType()->isIntegerTy(32)) {
    return nullptr;
  }
  const auto *base = llvm::cast<llvm::Constant>(distance->getOperand(1));
  return operandIf(base, llvm::Instruction::PtrToInt) == &table ? target : nullptr;
}

/// The harness lists every global, and reads none that is constant.
bool isAddressTable(const llvm::User *list) {
  return llvm::isa<llvm::ConstantArray>(list) && llvm::all_of(list->users(), [](const auto *user) {
           return llvm::isa<llvm::GlobalVariable>(user) && user->getName().starts_with("lockstep");
         });
}

/// Whether nothing but `llvm.load.relative` can tell how the table's entries are stored.
bool isRelativeTable(const llvm::GlobalVariable &variable) {
  const auto *entries = llvm::dyn_cast<llvm::ConstantArray>(variable.getInitializer());
  const auto isLookup = [](const llvm::User *user) {
    const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    const auto *cast = llvm::dyn_cast<llvm::Constant>(user);
    if (isAddressTable(user)) {
      return true;
    }
    return call != nullptr ? call->getIntrinsicID() == llvm::Intrinsic::load_relative
                           : operandIf(cast, llvm::Instruction::PtrToInt) != nullptr;
  };
  return entries != nullptr && variable.isConstant() && llvm::all_of(variable.users(), isLookup) &&
         llvm::all_of(entries->operands(), [&](const llvm::Value *entry) {
           return relativeTarget(entry, variable) != nullptr;
         });
}

/// The register that a global stands for, if it is as our own translation makes it.
std::optional<uint32_t> pinnedNumberOf(const llvm::GlobalVariable &variable) {
  const auto isPlainAccess = [](const llvm::Use &use) {
    const auto *access = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (access == nullptr || llvm::getLoadStorePointerOperand(access) != use.get() ||
        use.getOperandNo() + 1 != access->getNumOperands()) {
      return false;
    }
    const Type type = ModuleImporter::type(access->getAccessType()).value_or(kVoid);
    return type == kI64 || type == kPtr;
  };
  llvm::StringRef name = variable.getName();
  uint32_t number = 0;
  const bool named = name.consume_front(kPinnedPrefix) && llvm::to_integer(name, number) &&
                     number < kMaxPinnedRegisters;
  return named && llvm::all_of(variable.uses(), isPlainAccess) ? std::optional(number)
                                                               : std::nullopt;
}

} // namespace

std::optional<Bits> patternOf(const llvm::Constant &constant) {
  llvm::APInt pattern;
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    pattern = integer->getValue();
  } else if (const auto *number = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    pattern = number->getValueAPF().bitcastToAPInt();
  } else {
    return std::nullopt;
  }
  pattern = pattern.zextOrTrunc(kMaxIntegerBits);
  return Bits{pattern.getRawData()[1]} << 64U | pattern.getRawData()[0];
}

Result<Module> ModuleImporter::run() {
  if (!source_.getModuleInlineAsm().empty()) {
    return notSupported("module-level inline assembly");
  }
  const auto at = [&](const llvm::Value &place, Result<void> result) -> Result<void> {
    return result ? result : std::unexpected(locate(result.error(), place));
  };
  for (llvm::Function &function : source_) {
    numberLabels(function);
    LOCKSTEP_TRY(at(function, declare(function)));
  }
  for (const llvm::GlobalVariable &variable : source_.globals()) {
    LOCKSTEP_TRY(at(variable, declare(variable)));
  }
  for (const llvm::GlobalVariable &variable : source_.globals()) {
    LOCKSTEP_TRY(at(variable, fill(variable)));
  }
  for (const llvm::Function &function : source_) {
    if (!function.isDeclarationForLinker()) {
      LOCKSTEP_TRY(BodyImporter(*this, function, addresses_[&function].function).run());
    }
  }
  return std::move(module_);
}

Error ModuleImporter::locate(Error error, const llvm::Value &place) const {
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(&place);
  const llvm::Value &symbol = instruction != nullptr ? *instruction->getFunction() : place;
  std::string name;
  llvm::raw_string_ostream stream(name);
  symbol.printAsOperand(stream, /*PrintType=*/false);
  return {fmt::format("in {}: {}", name, error.message), lineOf(place)};
}

Result<Type> ModuleImporter::type(const llvm::Type *type) {
  const llvm::Type *lane = type->getScalarType();
  Type result;
  if (lane->isIntegerTy()) {
    result = Type::integer(lane->getIntegerBitWidth());
  } else if (lane->isHalfTy() || lane->isFloatTy() || lane->isDoubleTy()) {
    result = Type::floating(lane->getScalarSizeInBits());
  } else if (lane->isPointerTy() && lane->getPointerAddressSpace() == 0) {
    result = kPtr;
  }
  if (type->isVectorTy()) {
    const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    result = Type::vector(result, vector != nullptr ? vector->getNumElements() : 0);
  }
  if (!result.isValue()) {
    return notSupported("the type " + spelled(*type));
  }
  return result;
}

Result<Parts> ModuleImporter::parts(llvm::Type *type) const {
  Parts result;
  if (!type->isVoidTy()) {
    LOCKSTEP_TRY(addParts(type, 0, result));
  }
  return result;
}

Result<void> ModuleImporter::addParts(llvm::Type *type, uint64_t offset, Parts &parts) const {
  if (!type->isSized() || type->isScalableTy()) {
    return notSupported("the type " + spelled(*type));
  }
  if (auto *record = llvm::dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout *members = layout().getStructLayout(record);
    for (unsigned i = 0; i < record->getNumElements(); ++i) {
      LOCKSTEP_TRY(
          addParts(record->getElementType(i), offset + members->getElementOffset(i), parts));
    }
  } else if (type->isArrayTy() || (type->isVectorTy() && type->isPtrOrPtrVectorTy())) {
    llvm::Type *element = type->getContainedType(0);
    const uint64_t stride = layout().getTypeAllocSize(element);
    const uint64_t size = layout().getTypeStoreSize(type);
    for (uint64_t position = 0; position < size; position += stride) {
      LOCKSTEP_TRY(addParts(element, offset + position, parts));
    }
  } else if (parts.size() == kMaxParts) {
    return notSupported(fmt::format("an aggregate value of more than {} members", kMaxParts));
  } else {
    parts.push_back({offset, LOCKSTEP_TRY(ModuleImporter::type(type))});
  }
  return {};
}

Result<void> ModuleImporter::addParams(llvm::Type *type, llvm::AttributeSet attributes,
                                       std::vector<Param> &params) const {
  using llvm::Attribute;
  for (const auto kind :
       {Attribute::InReg, Attribute::InAlloca, Attribute::Preallocated, Attribute::ByRef,
        Attribute::Nest, Attribute::SwiftSelf, Attribute::SwiftAsync, Attribute::SwiftError}) {
    if (attributes.hasAttribute(kind)) {
      return notSupported("the attribute " + Attribute::getNameFromAttrKind(kind).str());
    }
  }
  Param param;
  if (attributes.hasAttribute(Attribute::SExt)) {
    param.extension = Extension::Sign;
  } else if (attributes.hasAttribute(Attribute::ZExt)) {
    param.extension = Extension::Zero;
  }
  llvm::Type *copied = attributes.getByValType();
  if (llvm::Type *object = copied != nullptr ? copied : attributes.getStructRetType()) {
    if (!object->isSized() || object->isScalableTy()) {
      return notSupported("the type " + spelled(*object));
    }
    param.passing = copied != nullptr ? Passing::ByValue : Passing::StructReturn;
    param.size = static_cast<uint32_t>(layout().getTypeAllocSize(object));
    param.alignment = LOCKSTEP_TRY(
        objectAlignment(attributes.getAlignment().value_or(layout().getABITypeAlign(object))));
  }
  for (const Part &part : LOCKSTEP_TRY(parts(type))) {
    param.type = part.type;
    params.push_back(param);
  }
  return {};
}

Result<Signature> ModuleImporter::signature(const llvm::FunctionType *type,
                                            llvm::AttributeList attributes,
                                            unsigned convention) const {
  // The optimiser gives these two to local functions. Both ends become the C convention alike.
  if (convention != llvm::CallingConv::C && convention != llvm::CallingConv::Fast &&
      convention != llvm::CallingConv::Cold) {
    return notSupported(fmt::format("calling convention {}", convention));
  }
  Signature result{.variadic = type->isVarArg()};
  LOCKSTEP_TRY(addParams(type->getReturnType(), attributes.getRetAttrs(), result.results));
  if (result.results.size() > 2) {
    return notSupported("a result of more than two members");
  }
  for (unsigned i = 0; i < type->getNumParams(); ++i) {
    LOCKSTEP_TRY(addParams(type->getParamType(i), attributes.getParamAttrs(i), result.params));
  }
  return result;
}

Result<Address> ModuleImporter::address(const llvm::GlobalValue &symbol) const {
  if (const auto found = addresses_.find(&symbol); found != addresses_.end()) {
    return found->second;
  }
  const std::string name = symbol.getName().str();
  if (llvm::isa<llvm::Function>(symbol)) {
    return fail(fmt::format("@{} is neither defined nor a host function", name));
  }
  if (llvm::isa<llvm::GlobalVariable>(symbol)) {
    return fail(fmt::format("the global @{} is not defined", name));
  }
  return notSupported("the alias or ifunc @" + name);
}

std::optional<uint64_t> ModuleImporter::labelNumber(const llvm::BasicBlock &block) const {
  const auto found = labelNumbers_.find(&block);
  return found == labelNumbers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint32_t> ModuleImporter::pinnedNumber(const llvm::Value *pointer) const {
  const auto found = pinnedNumbers_.find(pointer);
  return found == pinnedNumbers_.end() ? std::nullopt : std::optional(found->second);
}

void ModuleImporter::numberLabels(llvm::Function &function) {
  const auto leavesFunction = [&](const llvm::User *user) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction == nullptr || instruction->getFunction() != &function;
  };
  const bool needed = llvm::any_of(function, [&](const llvm::BasicBlock &block) {
    const llvm::BlockAddress *label = llvm::BlockAddress::lookup(&block);
    return label != nullptr && llvm::any_of(label->users(), leavesFunction);
  });
  if (!needed) {
    return;
  }
  for (llvm::BasicBlock &block : function) {
    const uint64_t number = labelNumbers_.size() + 1;
    labelNumbers_[&block] = number;
    if (llvm::BlockAddress *label = llvm::BlockAddress::lookup(&block)) {
      // Clang adds the distance between two labels with `inbounds`, but a number is in no object.
      for (llvm::User *user : label->users()) {
        if (auto *sum = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
          sum->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
        }
      }
      label->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
          llvm::ConstantInt::get(llvm::Type::getInt64Ty(block.getContext()), number),
          label->getType()));
    }
  }
}

std::string ModuleImporter::nameOf(const llvm::GlobalValue &symbol) {
  std::string name = symbol.getName().str();
  while (name.empty() || (!symbol.hasName() && source_.getNamedValue(name) != nullptr)) {
    name = fmt::format("unnamed.{}", unnamedCount_++);
  }
  return name;
}

/// A declaration that is left out is refused where it is used, which is the better place to name.
Result<void> ModuleImporter::declare(const llvm::Function &function) {
  const bool defined = !function.isDeclarationForLinker();
  if (!defined && (function.use_empty() || findHostFunction(function.getName()) == nullptr)) {
    return {};
  }
  if (function.hasPrefixData() || function.hasPrologueData() || function.hasGC() ||
      function.hasFnAttribute(llvm::Attribute::Naked)) {
    return notSupported("a function with prefix, prologue, gc or naked");
  }
  const Signature own = LOCKSTEP_TRY(
      signature(function.getFunctionType(), function.getAttributes(), function.getCallingConv()));
  addresses_[&function].function = module_.addFunction(
      {.name = nameOf(function),
       .signature = module_.addSignature(own),
       .linkage = linkageOf(function),
       .dsoLocal = function.isDSOLocal() || !defined,
       .noInline = defined && function.hasFnAttribute(llvm::Attribute::NoInline)});
  return {};
}

Result<void> ModuleImporter::declare(const llvm::GlobalVariable &variable) {
  if (variable.isDeclaration() || isKeepAliveList(variable)) {
    return {};
  }
  if (const std::optional<uint32_t> number = pinnedNumberOf(variable)) {
    pinnedNumbers_[&variable] = *number;
    module_.setPinnedRegisters(std::max(module_.pinnedRegisters(), *number + 1));
    return {};
  }
  if (variable.hasAppendingLinkage()) {
    return notSupported("a list of constructors, or any other appending global,");
  }
  if (variable.isThreadLocal() || variable.hasSection() || variable.getAddressSpace() != 0) {
    return notSupported("a global that is thread_local, or in a section or address space,");
  }
  llvm::Type *element = variable.getValueType();
  uint64_t size = layout().getTypeAllocSize(element);
  llvm::Align alignment = variable.getAlign().value_or(layout().getPreferredAlign(&variable));
  if (isRelativeTable(variable)) {
    widenedTables_.insert(&variable);
    element = variable.getType();
    size *= 2;
    alignment = llvm::Align(kPtr.storeSize());
  }
  if (size > kMaxGlobalSize) {
    return notSupported(fmt::format("a global of more than {} bytes", kMaxGlobalSize));
  }
  while (element->isArrayTy()) {
    element = element->getArrayElementType();
  }
  addresses_[&variable].global =
      module_.addGlobal({.name = nameOf(variable),
                         .bytes = std::vector<uint8_t>(size),
                         .alignment = LOCKSTEP_TRY(objectAlignment(alignment)),
                         .element = type(element).value_or(kI8),
                         .constant = variable.isConstant(),
                         .linkage = linkageOf(variable),
                         .dsoLocal = variable.isDSOLocal()});
  return {};
}

Result<void> ModuleImporter::fill(const llvm::GlobalVariable &variable) {
  if (!addresses_.contains(&variable)) {
    return {};
  }
  Global &global = module_.global(addresses_[&variable].global);
  const llvm::Constant &contents = *variable.getInitializer();
  if (!isWidenedTable(variable)) {
    return write(contents, 0, global);
  }
  for (unsigned i = 0; i < contents.getNumOperands(); ++i) {
    const llvm::Constant *target = relativeTarget(contents.getOperand(i), variable);
    LOCKSTEP_TRY(writeAddress(*target, uint64_t{i} * kPtr.storeSize(), global));
  }
  return {};
}

/// What is undefined stays zero, as it does in an object file.
Result<void> ModuleImporter::write(const llvm::Constant &constant, uint64_t position,
                                   Global &global) const {
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    return {};
  }
  llvm::Type *whole = constant.getType();
  if (llvm::isa<llvm::ConstantExpr, llvm::GlobalValue>(constant)) {
    return writeAddress(constant, position, global);
  }
  if (whole->isAggregateType() || (whole->isVectorTy() && whole->isPtrOrPtrVectorTy())) {
    auto *record = llvm::dyn_cast<llvm::StructType>(whole);
    for (unsigned i = 0; const llvm::Constant *member = constant.getAggregateElement(i); ++i) {
      const uint64_t offset = record != nullptr
                                  ? layout().getStructLayout(record)->getElementOffset(i)
                                  : layout().getTypeAllocSize(member->getType()) * i;
      LOCKSTEP_TRY(write(*member, position + offset, global));
    }
    return {};
  }
  const Type own = LOCKSTEP_TRY(type(whole));
  llvm::SmallVector<Bits, 1> lanes;
  for (unsigned i = 0; i < own.lanes(); ++i) {
    const llvm::Constant *lane = own.isVector() ? constant.getAggregateElement(i) : &constant;
    const std::optional<Bits> bits = llvm::isa<llvm::UndefValue>(lane) ? 0 : patternOf(*lane);
    if (!bits) {
      return notSupported("the initialiser " + spelled(*lane));
    }
    lanes.push_back(*bits);
  }
  ir::packLanes(own, lanes, std::span(global.bytes).subspan(position, own.storeSize()));
  return {};
}

/// An expression must come to a number, or to a symbol plus a number, as it must for a linker.
Result<void> ModuleImporter::writeAddress(const llvm::Constant &constant, uint64_t position,
                                          Global &global) const {
  const llvm::Constant *folded = llvm::ConstantFoldConstant(&constant, layout());
  if (!llvm::isa<llvm::ConstantExpr, llvm::GlobalValue>(folded)) {
    return write(*folded, position, global);
  }
  if (const llvm::Constant *number = operandIf(folded, llvm::Instruction::IntToPtr);
      number != nullptr && number->getType()->isIntegerTy(kPointerBits)) {
    return write(*number, position, global);
  }
  llvm::GlobalValue *symbol = nullptr;
  llvm::APInt offset;
  if (layout().getTypeSizeInBits(folded->getType()) != kPointerBits ||
      !llvm::IsConstantOffsetFromGlobal(const_cast<llvm::Constant *>(folded), symbol, offset,
                                        layout())) {
    return notSupported("the initialiser " + spelled(constant));
  }
  Address target = LOCKSTEP_TRY(address(*symbol));
  target.offset = offset.getSExtValue();
  global.relocations.push_back({static_cast<uint32_t>(position), target});
  return {};
}

} // namespace lockstep::oracle
