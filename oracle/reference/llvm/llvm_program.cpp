#include "oracle/reference/llvm/llvm_program.h"

#include "oracle/case/outline.h"
#include "oracle/reference/llvm/intrinsics.h"
#include "oracle/reference/llvm/promises.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>

namespace lockstep::oracle {
namespace {

/// What stands for a pinned register is neither set nor reset, as the register is not.
const llvm::Constant &initialValueOf(const llvm::GlobalVariable &variable) {
  return variable.getName().starts_with(kPinnedPrefix)
             ? *llvm::UndefValue::get(variable.getValueType())
             : *variable.getInitializer();
}

/// On a target with narrower pointers, a size is as narrow.
bool fitsHost(const llvm::Function &declaration, const HostFunction &host, LlvmTypes &types) {
  const auto fits = [&](llvm::Type *declared, const Param &param) {
    const std::optional<ValueType> type = types.simple(declared);
    return type == param.type || (param.type == kPtr && type == types.pointer()) ||
           (param.type == kI64 && type == types.index() && host.id != HostId::Exit);
  };
  const Signature &signature = host.signature;
  llvm::Type *result = declaration.getReturnType();
  return declaration.isVarArg() == signature.variadic &&
         (signature.results.empty() ? result->isVoidTy() : fits(result, signature.results[0])) &&
         std::ranges::equal(declaration.getFunctionType()->params(), signature.params, fits);
}

bool allowsVscale(const llvm::Function &function, uint32_t vscale) {
  const llvm::Attribute range = function.getFnAttribute(llvm::Attribute::VScaleRange);
  return !range.isValid() || (range.getVScaleRangeMin() <= vscale &&
                              range.getVScaleRangeMax().value_or(vscale) >= vscale);
}

bool hasConstructors(const llvm::Module &module) {
  const llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  return list != nullptr && list->hasInitializer() && !list->getInitializer()->isNullValue();
}

} // namespace

Identities identitiesInOrder(const llvm::Module &module) {
  Identities identities;
  for (const auto &[index, variable] : llvm::enumerate(module.globals())) {
    identities[&variable].global = {static_cast<uint32_t>(index)};
  }
  for (const auto &[index, function] : llvm::enumerate(module)) {
    identities[&function].function = {static_cast<uint32_t>(index)};
  }
  return identities;
}

LlvmProgram::LlvmProgram(const llvm::Module &module, const LlvmSource *source,
                         const Module &outline, Identities identities, const Decoding &decoding)
    : Program(outline), module_(module), source_(source), identities_(std::move(identities)),
      context_{LlvmTypes(module.getDataLayout(), decoding.vscale), decoding} {}

const llvm::GlobalObject &LlvmProgram::definitionOf(const llvm::GlobalObject &symbol) const {
  const llvm::GlobalObject *definition = &symbol;
  if (source_ != nullptr && symbol.isDeclaration()) {
    const auto *stub = llvm::dyn_cast_or_null<llvm::GlobalObject>(
        source_->stubs().getNamedValue(symbol.getName()));
    if (stub != nullptr && !stub->isDeclaration() && stub->getValueID() == symbol.getValueID()) {
      definition = stub;
    }
  }
  return *definition;
}

Program::Needs LlvmProgram::needs() const {
  Needs needs{.symbols = module_.global_size()};
  for (const llvm::GlobalVariable &variable : module_.globals()) {
    needs.bytes += storageSize(variable);
  }
  for (const llvm::Function &function : module_) {
    needs.symbols += 2 + function.size();
  }
  return needs;
}

Memory LlvmProgram::layOut() {
  const llvm::DataLayout &layout = module_.getDataLayout();
  Memory memory({std::min(layout.getPointerSizeInBits(), kPointerBits), layout.isBigEndian(),
                 hasSystemVLists(module_)},
                context_.decoding.choices, [this](uint16_t one, uint16_t other) {
                  return context_.tags.areApart(one, other);
                });
  addSymbols(memory, module_);
  if (source_ != nullptr) {
    addSymbols(memory, source_->stubs());
  }
  for (const auto &[variable, id] : variables_) {
    initialise(memory, *variable, id);
  }
  keepAsInitial(memory);
  return memory;
}

Symbol LlvmProgram::describe(const llvm::GlobalObject &symbol) const {
  const llvm::GlobalObject &definition = definitionOf(symbol);
  const llvm::DataLayout &layout = module_.getDataLayout();
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol);
  const bool isConstant = variable == nullptr || variable->isConstant();
  const bool mayBeMerged =
      isConstant && (symbol.hasGlobalUnnamedAddr() ||
                     (symbol.hasLocalLinkage() && symbol.hasAtLeastLocalUnnamedAddr()));
  const bool hasStandIn = variable == nullptr && symbol.isDeclaration();
  return {
      .name = symbol.getName(),
      .region = variable != nullptr ? Region::Global : Region::Function,
      .size = variable != nullptr ? storageSize(llvm::cast<llvm::GlobalVariable>(definition)) : 0,
      .alignment =
          std::max(symbol.getPointerAlignment(layout), definition.getPointerAlignment(layout))
              .value(),
      .readOnly = isConstant,
      .hasOwnAddress = context_.decoding.choices == Choices::Made || (!mayBeMerged && !hasStandIn),
      .isOutside = symbol.getParent() != &module_,
      .id = identities_.lookup(&symbol)};
}

/// A name that the stubs share with the module is one symbol.
void LlvmProgram::addSymbols(Memory &memory, const llvm::Module &module) {
  for (const llvm::GlobalObject &symbol : module.global_objects()) {
    const auto *function = llvm::dyn_cast<llvm::Function>(&symbol);
    if (llvm::isa<llvm::GlobalIFunc>(symbol) || (function != nullptr && function->isIntrinsic())) {
      continue;
    }
    const llvm::GlobalValue *shared = &module != &module_ && !symbol.hasLocalLinkage()
                                          ? module_.getNamedValue(symbol.getName())
                                          : nullptr;
    if (const uint32_t id = context_.objects.lookup(shared)) {
      context_.objects[&symbol] = id;
      continue;
    }
    const uint32_t id = add(memory, describe(symbol)).object;
    context_.objects[&symbol] = id;
    if (function != nullptr) {
      functions_.push_back(function);
      addLabels(memory, *function, memory.symbolAt(id)->routine);
    } else {
      variables_.emplace_back(llvm::cast<llvm::GlobalVariable>(&definitionOf(symbol)), id);
    }
  }
}

void LlvmProgram::addLabels(Memory &memory, const llvm::Function &function, uint32_t routine) {
  for (const auto &[number, block] : llvm::enumerate(function)) {
    if (block.hasAddressTaken()) {
      const Symbol label{
          .region = Region::Label, .routine = routine, .block = static_cast<uint32_t>(number)};
      context_.objects[&block] = add(memory, label).object;
    }
  }
}

void LlvmProgram::initialise(Memory &memory, const llvm::GlobalVariable &variable, uint32_t id) {
  Object &object = *memory.find(id);
  object.unknown = !variable.hasInitializer() ||
                   object.cells.size() < context_.types.allocSize(variable.getValueType()) ||
                   !ConstantDecoder(context_.types, context_.objects, memory)
                        .write(initialValueOf(variable), object.cells.data(), memory);
}

std::optional<std::string> LlvmProgram::findRefusal(const llvm::Function &function,
                                                    const HostFunction *host) {
  for (llvm::Type *type : function.getFunctionType()->subtypes()) {
    if (context_.types.leavesOf(type) == nullptr) {
      return "the type " + spelled(*type);
    }
  }
  if (function.isDeclaration()) {
    if (host != nullptr && fitsHost(function, *host, context_.types)) {
      return std::nullopt;
    }
    return fmt::format("the function @{}, which has no body", function.getName().str());
  }
  if (hasConstructors(module_)) {
    return "static constructors";
  }
  if (!allowsVscale(function, context_.types.vscale())) {
    return fmt::format("a vscale_range without {}", context_.types.vscale());
  }
  const bool isStub = function.getParent() != &module_;
  return findUnknownAttribute(function.getAttributes(),
                              isStub ? Bearer::Declaration : Bearer::Body);
}

void LlvmProgram::decode(Routine &routine, const Memory &memory) {
  const llvm::Function &declared = *functions_[routine.number];
  const auto &function = llvm::cast<llvm::Function>(definitionOf(declared));
  routine.host = function.isDeclaration() ? findHostFunction(routine.name) : nullptr;
  if (std::optional<std::string> refusal = findRefusal(function, routine.host)) {
    routine.kind = Routine::Kind::Refused;
    routine.texts = {*std::move(refusal)};
    return;
  }
  routine.signature =
      *context_.types.signatureOf(function.getFunctionType(), declared.getCallingConv());
  if (routine.host != nullptr) {
    routine.kind = Routine::Kind::Host;
    return;
  }
  routine.noRecurse = function.doesNotRecurse();
  routine.willReturn = function.willReturn();
  routine.mustProgress = function.mustProgress();
  FunctionDecoder(function, routine, context_, memory).decode();
}

std::string LlvmProgram::label(const Routine & /*routine*/, uint32_t site) const {
  const llvm::Value &value = valueAt(site);
  std::string name;
  llvm::raw_string_ostream stream(name);
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  // Numbering an unnamed value takes a walk over its function, and many calls are rejected.
  if (value.hasName()) {
    stream << (llvm::isa<llvm::GlobalValue>(value) ? '@' : '%') << value.getName();
  } else if (const auto *argument = llvm::dyn_cast<llvm::Argument>(&value)) {
    stream << "argument " << argument->getArgNo();
  }
  if (instruction != nullptr) {
    stream << (value.hasName() ? " = " : "") << instruction->getOpcodeName();
    const auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr) {
      stream << " @" << call->getCalledFunction()->getName();
    }
  }
  return name;
}

const llvm::Value *LlvmProgram::llvmValueAt(uint32_t site) const {
  const llvm::Value &value = valueAt(site);
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  const llvm::Function *function = instruction != nullptr
                                       ? instruction->getFunction()
                                       : llvm::cast<llvm::Argument>(value).getParent();
  return function->getParent() == &module_ ? &value : nullptr;
}

uint32_t LlvmProgram::line(const Routine & /*routine*/, uint32_t site) const {
  if (source_ == nullptr || &source_->module() != &module_) {
    return 0;
  }
  const auto *argument = llvm::dyn_cast<llvm::Argument>(&valueAt(site));
  return source_->lineOf(argument != nullptr ? *argument->getParent() : valueAt(site));
}

} // namespace lockstep::oracle
