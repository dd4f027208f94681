#include "oracle/formats/harness/llvm_harness.h"

#include "oracle/case/entries.h"
#include "oracle/case/layout.h"
#include "oracle/case/llvm_parts.h"
#include "oracle/case/llvm_source.h"
#include "oracle/case/outline.h"
#include "oracle/case/stub_body.h"
#include "oracle/case/stubs.h"
#include "oracle/formats/harness/private_globals.h"
#include "oracle/reference/host/host.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <llvm/Linker/Linker.h>

namespace lockstep::oracle {
namespace {

using llvm::Attribute;

/// Those that say how a value is passed. The others are promises, which the callee makes.
llvm::AttributeSet conventionOf(llvm::LLVMContext &context, llvm::AttributeSet attributes) {
  llvm::AttrBuilder kept(context);
  for (const auto kind :
       {Attribute::SExt, Attribute::ZExt, Attribute::InReg, Attribute::ByVal, Attribute::StructRet,
        Attribute::Nest, Attribute::SwiftSelf, Attribute::SwiftAsync, Attribute::StackAlignment}) {
    if (attributes.hasAttribute(kind)) {
      kept.addAttribute(attributes.getAttribute(kind));
    }
  }
  if (attributes.hasAttribute(Attribute::ByVal)) {
    kept.addAlignmentAttr(attributes.getAlignment());
  }
  return llvm::AttributeSet::get(context, kept);
}

void writeCallOf(const llvm::Function &callee, llvm::Function &wrapper,
                 llvm::IRBuilderBase &builder) {
  llvm::LLVMContext &context = callee.getContext();
  const llvm::AttributeList own = callee.getAttributes();
  ImageCursor in(builder, wrapper.getArg(0));
  llvm::Value *address = in.load(callee.getType());
  std::vector<llvm::Value *> arguments;
  std::vector<llvm::AttributeSet> conventions;
  for (const llvm::Argument &parameter : callee.args()) {
    arguments.push_back(in.load(parameter.getType()));
    conventions.push_back(conventionOf(context, own.getParamAttrs(parameter.getArgNo())));
  }
  llvm::CallInst *call = builder.CreateCall(callee.getFunctionType(), address, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(
      llvm::AttributeList::get(context, {}, conventionOf(context, own.getRetAttrs()), conventions));
  ImageCursor(builder, wrapper.getArg(1)).store(call, ImageCursor::Padding::Written);
  builder.CreateRetVoid();
}

/// With its attributes in place: the number of a group could be one that the user's text has.
std::string spelledAlone(llvm::Function &function) {
  const llvm::AttributeList attributes = function.getAttributes();
  function.setAttributes({});
  std::string text = spelled(function);
  function.setAttributes(attributes);
  if (attributes.hasFnAttrs()) {
    text.insert(text.find(" {\n"), " " + attributes.getFnAttrs().getAsString());
  }
  return text;
}

} // namespace

LlvmHarness::LlvmHarness(const Case &subject, llvm::LLVMContext &context, Purpose purpose)
    : subject_(subject), module_(subject.llvm->copyInto(context)),
      stubs_(purpose == Purpose::Running ? makeStubs(*module_) : nullptr),
      entries_(subject.module.functionCount()) {
  llvm::append_range(symbols_, llvm::make_pointer_range(module_->globals()));
  llvm::append_range(symbols_, llvm::make_pointer_range(module_->functions()));
}

llvm::GlobalValue &LlvmHarness::symbolAt(const Address &address) const {
  return *symbols_[address.global ? address.global.index
                                  : subject_.module.globalCount() + address.function.index];
}

std::vector<std::string> LlvmHarness::entryNames() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const llvm::Function *entry : entries_) {
    names.push_back(entry != nullptr ? entry->getName().str() : "");
  }
  return names;
}

void LlvmHarness::rename(llvm::GlobalValue &symbol, const std::string &name) {
  llvm::GlobalValue *twin = stubs_ ? stubs_->getNamedValue(symbol.getName()) : nullptr;
  symbol.setName(name);
  // A stub's declaration of a function is of the host's, whatever the case defines.
  if (twin != nullptr && (symbol.isDeclaration() || llvm::isa<llvm::GlobalVariable>(twin))) {
    twin->setName(symbol.getName());
  }
  noteEdit();
}

std::string LlvmHarness::claim(std::string_view name) {
  if (llvm::GlobalValue *holder = module_->getNamedValue(name)) {
    rename(*holder, fmt::format("{}.original", name));
  }
  return std::string(name);
}

llvm::Function &LlvmHarness::addFunction(std::string_view name, llvm::FunctionType *type) {
  auto *function =
      llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, claim(name), *module_);
  additions_.push_back(function);
  return *function;
}

llvm::Function &LlvmHarness::addWrapper(std::string_view name) {
  llvm::IRBuilder<> builder(module_->getContext());
  llvm::Function &wrapper =
      addFunction(name, llvm::FunctionType::get(builder.getVoidTy(),
                                                {builder.getPtrTy(), builder.getPtrTy()}, false));
  wrapper.setDSOLocal(true);
  wrapper.getArg(0)->setName("in");
  wrapper.getArg(1)->setName("out");
  llvm::BasicBlock::Create(module_->getContext(), "", &wrapper);
  return wrapper;
}

void LlvmHarness::writeEntries(std::string_view prefix) {
  const llvm::Function *ownReset = stubs_->getFunction(kStubReset);
  llvm::Function *reset =
      ownReset != nullptr ? &addFunction(kStubReset, ownReset->getFunctionType()) : nullptr;
  for (const Call &call : subject_.calls) {
    llvm::Function *&entry = entries_[call.function.index];
    if (entry != nullptr) {
      continue;
    }
    const auto &callee = llvm::cast<llvm::Function>(symbolAt({.function = call.function}));
    entry = &addWrapper(fmt::format("{}{}", prefix, call.function.index));
    copyCpuAttributes(callee, *entry);
    llvm::IRBuilder<> builder(&entry->getEntryBlock());
    if (reset != nullptr) {
      builder.CreateCall(reset);
    }
    writeCallOf(callee, *entry, builder);
  }
}

llvm::GlobalVariable &LlvmHarness::writeTable(std::string_view name,
                                              llvm::ArrayRef<llvm::Function *> extras) {
  llvm::SmallPtrSet<const llvm::GlobalValue *, 8> called;
  for (const Call &call : subject_.calls) {
    called.insert(&symbolAt({.function = call.function}));
    for (const Datum &argument : call.arguments) {
      if (argument.function) {
        called.insert(&symbolAt({.function = argument.function}));
      }
    }
  }
  const auto isListed = [&](const llvm::GlobalObject *symbol) {
    if (const auto *function = llvm::dyn_cast<llvm::Function>(symbol)) {
      const bool isOnlyPersonality = llvm::all_of(function->users(), llvm::IsaPred<llvm::Function>);
      return called.contains(function) || (function->hasAddressTaken() && !isOnlyPersonality);
    }
    return !symbol->getName().starts_with("llvm.") && !symbol->getName().starts_with(kPinnedPrefix);
  };
  auto *pointer = llvm::PointerType::getUnqual(module_->getContext());
  std::vector<llvm::Constant *> addresses;
  addresses.reserve(symbols_.size());
  for (llvm::GlobalObject *symbol : symbols_) {
    addresses.push_back(isListed(symbol)
                            ? llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(symbol, pointer)
                            : llvm::ConstantPointerNull::get(pointer));
  }
  for (const GlobalId global : privateGlobalsOf(subject_)) {
    addresses[global.index] = llvm::ConstantPointerNull::get(pointer);
  }
  llvm::append_range(addresses, extras);
  // The driver's table has eight bytes for each.
  if (!extras.empty() && module_->getDataLayout().getPointerSize() < kPtr.storeSize()) {
    for (llvm::Constant *address : std::exchange(addresses, {})) {
      addresses.insert(addresses.end(), {address, llvm::ConstantPointerNull::get(pointer)});
    }
  }
  auto *type = llvm::ArrayType::get(pointer, addresses.size());
  auto *table = new llvm::GlobalVariable(*module_, type, true, llvm::GlobalValue::ExternalLinkage,
                                         llvm::ConstantArray::get(type, addresses), claim(name));
  table->setDSOLocal(true);
  additions_.push_back(table);
  return *table;
}

void LlvmHarness::addAddressTable() { writeTable(kAddressTable, {}); }

void LlvmHarness::addEntries() {
  writeEntries(kEntryPrefix);
  addAddressTable();
}

Result<DriverTable> LlvmHarness::addDriverHooks(std::string_view mainName) {
  if (memorySize(subject_.module) > kDriverMemory) {
    return fail("the globals are larger than the driver has room for");
  }
  llvm::Function &canary = addWrapper("lockstep_canary");
  llvm::IRBuilder<> builder(&canary.getEntryBlock());
  builder.CreateStore(builder.CreateLoad(builder.getInt64Ty(), canary.getArg(0)), canary.getArg(1));
  builder.CreateRetVoid();

  writeEntries("lockstep_entry");
  Placement placement;
  std::vector<llvm::Function *> extras;
  const uint32_t globals = subject_.module.globalCount();
  llvm::append_range(placement.globals, llvm::seq(globals));
  for (const auto [index, entry] : llvm::enumerate(entries_)) {
    placement.functions.push_back(globals + index);
    placement.entries.push_back(symbols_.size() + extras.size());
    if (entry != nullptr) {
      extras.push_back(entry);
    }
  }
  extras.push_back(&canary);
  llvm::GlobalVariable &table = writeTable("lockstep_addresses", extras);

  llvm::Function &drive = addFunction(
      kDriverEntry, llvm::FunctionType::get(builder.getInt32Ty(),
                                            {table.getType(), builder.getInt64Ty()}, false));
  llvm::Function &main =
      addFunction(mainName, llvm::FunctionType::get(builder.getInt32Ty(), false));
  builder.SetInsertPoint(llvm::BasicBlock::Create(module_->getContext(), "", &main));
  builder.CreateRet(
      builder.CreateCall(&drive, {&table, builder.getInt64(symbols_.size() + extras.size())}));

  DriverTable driven{.placements = {std::move(placement)}};
  for (const llvm::GlobalObject *symbol : symbols_) {
    driven.names.push_back(symbol->getName().str());
  }
  for (const llvm::Function *extra : extras) {
    driven.names.push_back(extra->getName().str());
  }
  return driven;
}

void LlvmHarness::defineMissing(llvm::function_ref<bool(std::string_view name)> isProvided) {
  for (const llvm::Function &function : *module_) {
    const llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty() ||
        stubs_->getNamedValue(name) != nullptr || findHostFunction(name) != nullptr ||
        isProvided(name)) {
      continue;
    }
    auto *idle = llvm::Function::Create(function.getFunctionType(),
                                        llvm::GlobalValue::WeakAnyLinkage, name, *stubs_);
    idle->setCallingConv(function.getCallingConv());
    // A compiler may call it on a guess, if the declaration allows that.
    llvm::Type *result = idle->getReturnType();
    llvm::IRBuilder<>(llvm::BasicBlock::Create(stubs_->getContext(), "", idle))
        .CreateRet(result->isVoidTy() ? nullptr : llvm::PoisonValue::get(result));
  }
}

void LlvmHarness::useDriverNames() {
  for (llvm::Function &function : *module_) {
    if (function.isDeclaration()) {
      function.setName(driverName(function.getName().str()));
    }
  }
}

void LlvmHarness::joinStubs() {
  stubs_->setTargetTriple(module_->getTargetTriple());
  stubs_->setDataLayout(module_->getDataLayout());
  noteEdit();
  if (llvm::Linker::linkModules(*module_, std::move(stubs_))) {
    llvm::report_fatal_error("the stubs do not link with their module");
  }
}

std::optional<std::string> LlvmHarness::ownText() {
  // The additions would not know the numbers that the text gives to what has no name.
  const std::string &own = subject_.llvm->text();
  if (isEdited_ || own.contains("uselistorder") ||
      !llvm::all_of(symbols_, std::mem_fn(&llvm::Value::hasName)) ||
      !llvm::all_of(module_->getIdentifiedStructTypes(), std::mem_fn(&llvm::StructType::hasName))) {
    return std::nullopt;
  }
  std::string text = own + "\n";
  for (llvm::GlobalObject *addition : additions_) {
    auto *function = llvm::dyn_cast<llvm::Function>(addition);
    text += (function != nullptr ? spelledAlone(*function) : spelled(*addition) + "\n") + "\n";
  }
  return text;
}

} // namespace lockstep::oracle
