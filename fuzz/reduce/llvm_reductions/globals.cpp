#include "fuzz/reduce/llvm_reductions.h"
#include "fuzz/reduce/llvm_reductions/attempts.h"

#include <llvm/IR/Constants.h>

namespace lockstep::fuzz::llvm_reductions {
namespace {

/// Some neighbouring elements of a global array.
struct Stretch {
  std::string name;
  uint64_t begin = 0;
  uint64_t end = 0;
};

bool holdsData(const llvm::GlobalObject &symbol) {
  return llvm::isa<llvm::GlobalVariable>(symbol) && !symbol.isDeclaration() &&
         !symbol.hasAppendingLinkage();
}

bool holdsArray(const llvm::GlobalObject &symbol) {
  return holdsData(symbol) && symbol.getValueType()->isArrayTy();
}

std::vector<llvm::Constant *> elementsOf(const llvm::GlobalVariable &variable, uint64_t begin,
                                         uint64_t end) {
  std::vector<llvm::Constant *> elements;
  for (const unsigned index : llvm::seq<unsigned>(begin, end)) {
    elements.push_back(variable.getInitializer()->getAggregateElement(index));
  }
  return elements;
}

/// The calls' pointers follow what is kept.
void keepStretch(LlvmEdit &edit, const Stretch &kept) {
  llvm::GlobalVariable &variable = *edit.module.getNamedGlobal(kept.name);
  const llvm::DataLayout &layout = edit.module.getDataLayout();
  llvm::Type *element = variable.getValueType()->getArrayElementType();
  for (oracle::Call &call : edit.calls) {
    for (oracle::Datum &argument : call.arguments) {
      if (argument.base && edit.outline.global(argument.base).name == kept.name) {
        argument.lanes.front() = static_cast<uint64_t>(argument.lanes.front()) -
                                 kept.begin * layout.getTypeAllocSize(element);
      }
    }
  }
  auto *type = llvm::ArrayType::get(element, kept.end - kept.begin);
  auto *part = new llvm::GlobalVariable(
      edit.module, type, variable.isConstant(), variable.getLinkage(),
      llvm::ConstantArray::get(type, elementsOf(variable, kept.begin, kept.end)), "", &variable,
      variable.getThreadLocalMode(), variable.getAddressSpace());
  part->copyAttributesFrom(&variable);
  part->setAlignment(layout.getPreferredAlign(&variable));
  part->takeName(&variable);
  variable.replaceAllUsesWith(part);
  variable.eraseFromParent();
}

/// Without the last half, quarter or eighth. An array that only calls point into can lose its
/// start too.
std::vector<Stretch> shorterStretches(const Search &search) {
  std::vector<Stretch> stretches;
  for (const std::string &name : namesWhere(search, holdsArray)) {
    const llvm::GlobalVariable &variable = *moduleOf(search).getNamedGlobal(name);
    const uint64_t count = variable.getValueType()->getArrayNumElements();
    for (const uint64_t fraction : {2, 4, 8}) {
      const uint64_t cut = std::bit_floor(count / fraction);
      if (cut != 0) {
        stretches.push_back({name, 0, count - cut});
      }
      if (cut != 0 && variable.use_empty()) {
        stretches.push_back({name, cut, count});
      }
    }
  }
  return stretches;
}

std::vector<Stretch> slicesOfArrays(const Search &search) {
  constexpr uint64_t kSlices = 16;
  std::vector<Stretch> slices;
  for (const std::string &name : namesWhere(search, holdsArray)) {
    const llvm::GlobalVariable &variable = *moduleOf(search).getNamedGlobal(name);
    const uint64_t count = variable.getValueType()->getArrayNumElements();
    const uint64_t size = llvm::divideCeil(count, kSlices);
    for (uint64_t begin = 0; begin < count; begin += size) {
      const uint64_t end = std::min(begin + size, count);
      if (!llvm::all_of(elementsOf(variable, begin, end),
                        std::mem_fn(&llvm::Constant::isNullValue))) {
        slices.push_back({name, begin, end});
      }
    }
  }
  return slices;
}

void zeroStretch(LlvmEdit &edit, const Stretch &stretch) {
  llvm::GlobalVariable &variable = *edit.module.getNamedGlobal(stretch.name);
  auto *type = llvm::cast<llvm::ArrayType>(variable.getValueType());
  std::vector<llvm::Constant *> elements = elementsOf(variable, 0, type->getNumElements());
  std::ranges::fill(std::span(elements).subspan(stretch.begin, stretch.end - stretch.begin),
                    llvm::Constant::getNullValue(type->getElementType()));
  variable.setInitializer(llvm::ConstantArray::get(type, elements));
}

void zeroGlobal(LlvmEdit &edit, const std::string &name) {
  llvm::GlobalVariable &variable = *edit.module.getNamedGlobal(name);
  variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
}

} // namespace

void shrinkGlobals(Search &search) {
  changeOneByOne(search, [&] { return shorterStretches(search); }, keepStretch);
  changeInChunks(search, [&] { return namesWhere(search, holdsData); }, zeroGlobal);
  changeInChunks(search, [&] { return slicesOfArrays(search); }, zeroStretch);
}

} // namespace lockstep::fuzz::llvm_reductions
