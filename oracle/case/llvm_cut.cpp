#include "oracle/case/llvm_cut.h"

#include "oracle/case/vector_variants.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace lockstep::oracle {
namespace {

/// The symbols, and the constants that lead to them.
llvm::SetVector<const llvm::Constant *> reachableFrom(std::span<const NamedSymbol> roots) {
  llvm::SetVector<const llvm::Constant *> reached;
  const auto reachOperands = [&](const llvm::User &user) {
    for (const llvm::Value *operand : user.operand_values()) {
      if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand)) {
        reached.insert(llvm::cast<llvm::Constant>(operand));
      }
    }
  };
  for (const NamedSymbol &root : roots) {
    reached.insert(root.symbol);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): it grows as it is walked.
  for (size_t next = 0; next < reached.size(); ++next) {
    reachOperands(*reached[next]);
    if (const auto *function = llvm::dyn_cast<llvm::Function>(reached[next])) {
      for (const llvm::Instruction &instruction : llvm::instructions(function)) {
        reachOperands(instruction);
        for (const VectorVariant &variant : variantsAt(instruction)) {
          reached.insert(variant.vector);
        }
      }
    }
  }
  return reached;
}

/// An ifunc is only declared, and so becomes a stub.
llvm::GlobalValue *declareLike(const llvm::GlobalValue &symbol, llvm::Module &piece) {
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol)) {
    auto *copy = new llvm::GlobalVariable(piece, symbol.getValueType(), variable->isConstant(),
                                          symbol.getLinkage(), nullptr, symbol.getName(), nullptr,
                                          symbol.getThreadLocalMode(), symbol.getAddressSpace());
    copy->copyAttributesFrom(variable);
    return copy;
  }
  if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(&symbol)) {
    auto *copy = llvm::GlobalAlias::create(symbol.getValueType(), symbol.getAddressSpace(),
                                           symbol.getLinkage(), symbol.getName(), &piece);
    copy->copyAttributesFrom(alias);
    return copy;
  }
  auto *copy = llvm::Function::Create(llvm::cast<llvm::FunctionType>(symbol.getValueType()),
                                      llvm::GlobalValue::ExternalLinkage, symbol.getAddressSpace(),
                                      symbol.getName(), &piece);
  if (const auto *function = llvm::dyn_cast<llvm::Function>(&symbol)) {
    copy->setLinkage(function->getLinkage());
    copy->copyAttributesFrom(function);
  }
  return copy;
}

void copyFunctionBody(const llvm::Function &function, llvm::Function &copy,
                      llvm::ValueToValueMapTy &copies) {
  for (auto [argument, own] : llvm::zip(function.args(), copy.args())) {
    own.setName(argument.getName());
    copies[&argument] = &own;
  }
  llvm::SmallVector<llvm::ReturnInst *> returns;
  llvm::CloneFunctionInto(&copy, &function, copies, llvm::CloneFunctionChangeType::ClonedModule,
                          returns);
  // A location in place of a loop's id means nothing, and would outlive the debug information.
  for (llvm::Instruction &instruction : llvm::instructions(copy)) {
    if (llvm::isa_and_nonnull<llvm::DILocation>(
            instruction.getMetadata(llvm::LLVMContext::MD_loop))) {
      instruction.setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    }
  }
}

void defineLike(const llvm::GlobalValue &symbol, llvm::ValueToValueMapTy &copies) {
  auto &copy = *llvm::cast<llvm::GlobalValue>(copies[&symbol]);
  if (symbol.isDeclaration()) {
    return;
  }
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol)) {
    llvm::cast<llvm::GlobalVariable>(copy).setInitializer(
        llvm::MapValue(variable->getInitializer(), copies));
  } else if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(&symbol)) {
    llvm::cast<llvm::GlobalAlias>(copy).setAliasee(llvm::MapValue(alias->getAliasee(), copies));
  } else if (const auto *function = llvm::dyn_cast<llvm::Function>(&symbol)) {
    copyFunctionBody(*function, llvm::cast<llvm::Function>(copy), copies);
  }
  if (const llvm::Comdat *group = symbol.getComdat();
      group != nullptr && llvm::isa<llvm::Function, llvm::GlobalVariable>(symbol)) {
    llvm::Comdat *own = copy.getParent()->getOrInsertComdat(group->getName());
    own->setSelectionKind(group->getSelectionKind());
    llvm::cast<llvm::GlobalObject>(copy).setComdat(own);
  }
}

/// A flag that holds a node may name any symbol.
void copyPlainFlags(const llvm::Module &whole, llvm::Module &piece) {
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  whole.getModuleFlagsMetadata(flags);
  for (const llvm::Module::ModuleFlagEntry &flag : flags) {
    if (!llvm::isa<llvm::MDNode>(flag.Val)) {
      piece.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
    }
  }
}

/// Only an attribute names them, which does not keep them from being removed.
void keepVariants(llvm::Module &piece) {
  std::vector<llvm::GlobalValue *> kept;
  for (const VectorVariant &variant : variantsIn(piece)) {
    kept.push_back(piece.getFunction(variant.vector->getName()));
  }
  llvm::appendToCompilerUsed(piece, kept);
}

} // namespace

std::unique_ptr<llvm::Module> copyReachable(std::span<const NamedSymbol> roots) {
  const llvm::Module &whole = *roots.front().symbol->getParent();
  auto piece = std::make_unique<llvm::Module>("", whole.getContext());
  piece->setTargetTriple(whole.getTargetTriple());
  piece->setDataLayout(whole.getDataLayout());
  copyPlainFlags(whole, *piece);

  llvm::ValueToValueMapTy copies;
  // A unit leads to the debug information of the whole module, which would be copied with it.
  for (llvm::DICompileUnit *unit : whole.debug_compile_units()) {
    copies.MD()[unit].reset(unit);
  }
  std::vector<const llvm::GlobalValue *> symbols;
  for (const llvm::Constant *constant : reachableFrom(roots)) {
    if (const auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(constant)) {
      symbols.push_back(symbol);
      copies[symbol] = declareLike(*symbol, *piece);
    }
  }
  // Functions come first, as data may hold the addresses of their blocks.
  for (const bool functions : {true, false}) {
    for (const llvm::GlobalValue *symbol : symbols) {
      if (llvm::isa<llvm::Function>(symbol) == functions) {
        defineLike(*symbol, copies);
      }
    }
  }
  for (const NamedSymbol &root : roots) {
    copies[root.symbol]->setName(root.name);
  }
  keepVariants(*piece);
  llvm::StripDebugInfo(*piece);
  return piece;
}

} // namespace lockstep::oracle
