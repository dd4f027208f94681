#include "fuzz/reduce/llvm_reductions.h"
#include "fuzz/reduce/llvm_reductions/attempts.h"
#include "oracle/case/llvm_case.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace lockstep::fuzz::llvm_reductions {
namespace {

/// Of a function if `function` is set, and else of a call.
struct AttributePlace {
  FunctionId function;
  Position call = 0;
  unsigned index = 0;
  llvm::Attribute::AttrKind kind = llvm::Attribute::None;
  /// If the kind is none.
  std::string name;
};

void addPlaces(llvm::AttributeList attributes, AttributePlace place,
               std::vector<AttributePlace> &places) {
  for (const unsigned index : attributes.indexes()) {
    for (const llvm::Attribute attribute : attributes.getAttributes(index)) {
      const bool isString = attribute.isStringAttribute();
      place.index = index;
      place.kind = isString ? llvm::Attribute::None : attribute.getKindAsEnum();
      place.name = isString ? attribute.getKindAsString() : "";
      // These are stated twice, and to remove one of the two would change how a value is passed.
      if (!llvm::is_contained({llvm::Attribute::ByVal, llvm::Attribute::StructRet,
                               llvm::Attribute::InReg, llvm::Attribute::Nest},
                              place.kind)) {
        places.push_back(place);
      }
    }
  }
}

template <typename Holder> void removeFrom(Holder &holder, const AttributePlace &place) {
  if (place.kind == llvm::Attribute::None) {
    holder.removeAttributeAtIndex(place.index, place.name);
  } else {
    holder.removeAttributeAtIndex(place.index, place.kind);
  }
}

struct Mark {
  Position position = 0;
  /// A kind of metadata, or a bit of the flags.
  unsigned which = 0;
};

void removeFlag(LlvmEdit &edit, Mark mark) {
  llvm::Instruction &instruction = *edit.instructions[mark.position];
  if (auto *element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    const llvm::GEPNoWrapFlags flags = element->getNoWrapFlags();
    const std::array fewer{flags.withoutInBounds(), flags.withoutNoUnsignedSignedWrap(),
                           flags.withoutNoUnsignedWrap()};
    element->setNoWrapFlags(fewer.at(mark.which));
  } else if (llvm::isa<llvm::FPMathOperator>(instruction)) {
    using llvm::FastMathFlags;
    constexpr std::array kSetters{
        &FastMathFlags::setAllowReassoc,    &FastMathFlags::setNoNaNs,
        &FastMathFlags::setNoInfs,          &FastMathFlags::setNoSignedZeros,
        &FastMathFlags::setAllowReciprocal, &FastMathFlags::setAllowContract,
        &FastMathFlags::setApproxFunc};
    FastMathFlags flags = instruction.getFastMathFlags();
    (flags.*kSetters.at(mark.which))(false);
    instruction.copyFastMathFlags(flags);
  } else if (!llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction)) {
    instruction.dropPoisonGeneratingFlags();
  } else if (mark.which == 0) {
    instruction.setHasNoUnsignedWrap(false);
  } else {
    instruction.setHasNoSignedWrap(false);
  }
}

void makePlain(LlvmEdit &edit, Position position) {
  llvm::Instruction *instruction = edit.instructions[position];
  if (auto *load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
    load->setVolatile(false);
  } else if (auto *store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
    store->setVolatile(false);
  } else if (auto *call = llvm::dyn_cast<llvm::CallInst>(instruction)) {
    call->setTailCallKind(llvm::CallInst::TCK_None);
  }
}

void simplifySymbol(LlvmEdit &edit, const std::string &name) {
  auto &symbol = *llvm::cast<llvm::GlobalObject>(edit.module.getNamedValue(name));
  symbol.setLinkage(llvm::GlobalValue::ExternalLinkage);
  symbol.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
  symbol.setComdat(nullptr);
  symbol.clearMetadata();
  if (auto *function = llvm::dyn_cast<llvm::Function>(&symbol);
      function != nullptr && llvm::none_of(*function, std::mem_fn(&llvm::BasicBlock::isEHPad))) {
    function->setPersonalityFn(nullptr);
  }
}

} // namespace

void removeAttributes(Search &search) {
  const auto list = [&] {
    std::vector<AttributePlace> places;
    for (const auto &[index, function] : llvm::enumerate(moduleOf(search))) {
      if (!function.isIntrinsic()) {
        addPlaces(function.getAttributes(), {.function = {static_cast<uint32_t>(index)}}, places);
      }
    }
    forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        addPlaces(call->getAttributes(), {.call = position}, places);
      }
    });
    return places;
  };
  changeInChunks(search, list, [](LlvmEdit &edit, const AttributePlace &place) {
    if (place.function) {
      removeFrom(oracle::functionAt(edit.module, place.function), place);
    } else {
      removeFrom(*llvm::cast<llvm::CallBase>(edit.instructions[place.call]), place);
    }
  });
}

void removeMetadata(Search &search) {
  search.attemptEdit([](oracle::Case &candidate) {
    editLlvm(candidate, [](LlvmEdit &edit) {
      llvm::StripDebugInfo(edit.module);
      for (llvm::NamedMDNode &node : llvm::make_early_inc_range(edit.module.named_metadata())) {
        node.eraseFromParent();
      }
    });
  });
  // The numbers of its own kinds are the same in every reading of a module.
  const auto list = [&] {
    std::vector<Mark> marks;
    forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
      llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> metadata;
      instruction.getAllMetadataOtherThanDebugLoc(metadata);
      for (const unsigned kind : llvm::make_first_range(metadata)) {
        marks.push_back({position, kind});
      }
    });
    return marks;
  };
  changeInChunks(search, list, [](LlvmEdit &edit, Mark mark) {
    edit.instructions[mark.position]->setMetadata(mark.which, nullptr);
  });
}

void removeFlags(Search &search) {
  const auto list = [&] {
    std::vector<Mark> marks;
    forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
      for (unsigned flags = instruction.getRawSubclassOptionalData(); flags != 0;
           flags &= flags - 1) {
        marks.push_back({position, static_cast<unsigned>(std::countr_zero(flags))});
      }
    });
    return marks;
  };
  changeInChunks(search, list, removeFlag);
  const auto isMarked = [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr ? call->isTailCall() : instruction.isVolatile();
  };
  changeInChunks(search, [&] { return positionsWhere(search.best(), isMarked); }, makePlain);
}

void simplifySymbols(Search &search) {
  const auto isPlainable = [](const llvm::GlobalObject &symbol) {
    return !symbol.getName().starts_with("llvm.");
  };
  changeInChunks(search, [&] { return namesWhere(search, isPlainable); }, simplifySymbol);
}

} // namespace lockstep::fuzz::llvm_reductions
