#include "oracle/reference/counterparts.h"

#include "oracle/case/entries.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace lockstep::oracle {
namespace {

/// Globals come first, as they do in an address table.
Address addressAt(const Module &outline, uint32_t index) {
  return index < outline.globalCount() ? Address{.global = {index}}
                                       : Address{.function = {index - outline.globalCount()}};
}

const std::string &nameAt(const Module &outline, uint32_t index) {
  const Address address = addressAt(outline, index);
  return address.global ? outline.global(address.global).name
                        : outline.function(address.function).name;
}

std::string tableName(const Case &source) {
  return freshName(source.module, std::string(kHarnessPrefix) + "addresses");
}

/// By its offset, as the table's type depends on who wrote it.
const llvm::Constant *entryOf(const llvm::GlobalVariable &table, uint32_t index) {
  const llvm::DataLayout &layout = table.getParent()->getDataLayout();
  const llvm::APInt offset(kPointerBits, uint64_t{index} * layout.getPointerSize());
  return llvm::ConstantFoldLoadFromConst(const_cast<llvm::Constant *>(table.getInitializer()),
                                         llvm::PointerType::getUnqual(table.getContext()), offset,
                                         layout);
}

} // namespace

Identities findCounterparts(const Case &source, const llvm::Module &target) {
  const Module &outline = source.module;
  const llvm::GlobalVariable *table = target.getNamedGlobal(tableName(source));
  const bool hasTable = table != nullptr && table->hasInitializer();
  Identities identities;
  for (uint32_t index = 0; index < outline.globalCount() + outline.functionCount(); ++index) {
    const llvm::Constant *entry =
        hasTable ? entryOf(*table, index) : target.getNamedValue(nameAt(outline, index));
    const auto *symbol = llvm::dyn_cast_or_null<llvm::GlobalObject>(
        entry != nullptr ? entry->stripPointerCastsAndAliases() : nullptr);
    const Address address = addressAt(outline, index);
    if (symbol != nullptr && llvm::isa<llvm::Function>(symbol) == bool(address.function)) {
      identities.try_emplace(symbol, address);
    }
  }
  return identities;
}

std::vector<Address> findCounterparts(const Case &source, const Module &target) {
  std::vector<Address> identities(target.globalCount() + target.functionCount());
  if (const GlobalId table = target.findGlobal(tableName(source))) {
    for (const auto &[position, symbol] : target.global(table).relocations) {
      const uint32_t own =
          symbol.global ? symbol.global.index : target.globalCount() + symbol.function.index;
      identities[own] = addressAt(source.module, position / kPtr.storeSize());
    }
  }
  return identities;
}

} // namespace lockstep::oracle
