#include "oracle/case/outline.h"

#include "backend/ir/body.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr size_t kMostParts = 4096;
constexpr uint64_t kLargestGlobal = uint64_t{64} << 20U;
constexpr uint32_t kSizeOfUnsized = 1024;
constexpr uint64_t kLargestAlignment = 1U << 15U;

/// Invalid unless `.lir` has the type.
Type ownTypeOf(const llvm::Type *type) {
  if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    return Type::vector(ownTypeOf(vector->getElementType()), vector->getNumElements());
  }
  if (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) {
    return Type::floating(type->getScalarSizeInBits());
  }
  return type->isPointerTy() ? kPtr
                             : Type::integer(type->isIntegerTy() ? type->getIntegerBitWidth() : 0);
}

bool addParts(llvm::Type *type, std::vector<Type> &parts) {
  const auto addRepeated = [&](uint64_t count) {
    return count <= kMostParts && llvm::all_of(llvm::seq(count), [&](uint64_t) {
             return addParts(type->getContainedType(0), parts);
           });
  };
  if (const Type own = ownTypeOf(type); own.isValid()) {
    parts.push_back(own);
  } else if (type->isIntegerTy() || type->isFloatingPointTy()) {
    for (unsigned low = 0; low < type->getScalarSizeInBits(); low += kMaxIntegerBits) {
      parts.push_back(Type::integer(std::min(type->getScalarSizeInBits() - low, kMaxIntegerBits)));
    }
  } else if (const auto *vector = llvm::dyn_cast<llvm::VectorType>(type)) {
    const llvm::ElementCount lanes = vector->getElementCount();
    return addRepeated(uint64_t{lanes.getKnownMinValue()} * (lanes.isScalable() ? kVscale : 1));
  } else if (type->isArrayTy()) {
    return addRepeated(type->getArrayNumElements());
  } else if (const auto *record = llvm::dyn_cast<llvm::StructType>(type)) {
    return !record->isOpaque() && llvm::all_of(record->elements(), [&](llvm::Type *member) {
      return addParts(member, parts);
    });
  } else {
    return type->isVoidTy();
  }
  return parts.size() <= kMostParts;
}

class Outliner {
public:
  Outliner(const llvm::Module &source, const llvm::Module &stubs)
      : source_(source), stubs_(stubs), layout_(source.getDataLayout()) {}

  Module run() && {
    for (const llvm::Function &function : source_) {
      addresses_[&function].function = add(function);
    }
    for (const llvm::GlobalVariable &variable : source_.globals()) {
      addresses_[&variable].global = add(variable);
    }
    for (const llvm::GlobalVariable &variable : source_.globals()) {
      const llvm::GlobalVariable *defined =
          variable.isDeclaration() ? stubs_.getNamedGlobal(variable.getName()) : &variable;
      Global &global = outline_.global(addresses_[&variable].global);
      if (defined != nullptr && defined->hasInitializer() && !global.bytes.empty()) {
        write(*defined->getInitializer(), 0, global);
      }
    }
    return std::move(outline_);
  }

private:
  static Linkage linkageOf(const llvm::GlobalValue &symbol) {
    return symbol.hasLocalLinkage() ? Linkage::Internal : Linkage::External;
  }

  std::string nameOf(const llvm::GlobalValue &symbol) {
    std::string name = symbol.getName().str();
    while (name.empty() || (!symbol.hasName() && source_.getNamedValue(name) != nullptr)) {
      name = fmt::format("unnamed.{}", unnamedCount_++);
    }
    return name;
  }

  FunctionId add(const llvm::Function &function) {
    Signature signature{.variadic = function.isVarArg()};
    llvm::append_range(signature.results, partsOf(function.getReturnType()));
    for (llvm::Type *param : function.getFunctionType()->params()) {
      llvm::append_range(signature.params, partsOf(param));
    }
    const FunctionId id = outline_.addFunction({.name = nameOf(function),
                                                .signature = outline_.addSignature(signature),
                                                .linkage = linkageOf(function)});
    if (!function.isDeclaration() &&
        llvm::all_of(function.getFunctionType()->subtypes(), hasParts)) {
      ir::Body &body = outline_.body(id);
      body.append(body.createBlock(), body.create(Op::Unreachable, {}, {}));
    }
    return id;
  }

  GlobalId add(const llvm::GlobalVariable &variable) {
    llvm::Type *element = variable.getValueType();
    const llvm::Align alignment = element->isSized() ? layout_.getPreferredAlign(&variable)
                                                     : variable.getAlign().valueOrOne();
    while (element->isArrayTy()) {
      element = element->getArrayElementType();
    }
    const Type own = ownTypeOf(element);
    const bool showsAsOwn = own.isValid() && layout_.isLittleEndian() &&
                            layout_.getTypeSizeInBits(element) == own.totalBits();
    const llvm::StringRef name = variable.getName();
    const uint32_t size = storageSize(variable);
    return outline_.addGlobal(
        {.name = nameOf(variable),
         .bytes = std::vector<uint8_t>(size),
         .alignment = static_cast<uint16_t>(std::min(alignment.value(), kLargestAlignment)),
         .element = showsAsOwn ? own : kI8,
         .constant = variable.isConstant() || size == 0 || name.starts_with("llvm.") ||
                     name.starts_with(kPinnedPrefix),
         .linkage = linkageOf(variable)});
  }

  /// What is undefined stays zero, as it does in an object file.
  void write(const llvm::Constant &constant, uint64_t position, Global &global) const {
    llvm::Type *type = constant.getType();
    if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
      return;
    }
    if (llvm::isa<llvm::ConstantExpr, llvm::GlobalValue>(constant)) {
      writeExpression(constant, position, global);
    } else if (const auto *data = llvm::dyn_cast<llvm::ConstantDataArray>(&constant);
               data != nullptr && data->isString()) {
      llvm::copy(data->getRawDataValues(), global.bytes.begin() + static_cast<ptrdiff_t>(position));
    } else if (type->isAggregateType() || (type->isVectorTy() && type->isPtrOrPtrVectorTy())) {
      auto *record = llvm::dyn_cast<llvm::StructType>(type);
      for (unsigned i = 0; const llvm::Constant *member = constant.getAggregateElement(i); ++i) {
        const uint64_t offset = record != nullptr
                                    ? layout_.getStructLayout(record)->getElementOffset(i)
                                    : layout_.getTypeAllocSize(member->getType()) * i;
        write(*member, position + offset, global);
      }
    } else {
      writeNumber(bitsOf(constant), position, global);
    }
  }

  llvm::APInt bitsOf(const llvm::Constant &constant) const {
    const auto width = static_cast<unsigned>(layout_.getTypeSizeInBits(constant.getType()));
    if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(constant.getType())) {
      const unsigned lanes = vector->getNumElements();
      llvm::APInt bits(width, 0);
      for (unsigned lane = 0; lane < lanes; ++lane) {
        const unsigned place = layout_.isBigEndian() ? lanes - 1 - lane : lane;
        bits.insertBits(bitsOf(*constant.getAggregateElement(lane)), place * (width / lanes));
      }
      return bits;
    }
    if (const auto *number = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
      return number->getValueAPF().bitcastToAPInt();
    }
    const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
    return integer != nullptr ? integer->getValue() : llvm::APInt(width, 0);
  }

  void writeNumber(const llvm::APInt &number, uint64_t position, Global &global) const {
    const unsigned size = llvm::divideCeil(number.getBitWidth(), kBitsPerByte);
    const llvm::APInt bits = number.zext(size * kBitsPerByte);
    for (unsigned index = 0; index < size; ++index) {
      const unsigned place = layout_.isBigEndian() ? size - 1 - index : index;
      global.bytes[position + place] =
          static_cast<uint8_t>(bits.extractBitsAsZExtValue(kBitsPerByte, index * kBitsPerByte));
    }
  }

  /// One that is neither a number nor a 64-bit symbol plus a number stays zero.
  void writeExpression(const llvm::Constant &constant, uint64_t position, Global &global) const {
    llvm::Constant *folded = llvm::ConstantFoldConstant(&constant, layout_);
    llvm::GlobalValue *symbol = nullptr;
    llvm::APInt offset;
    const auto *cast = llvm::dyn_cast<llvm::ConstantExpr>(folded);
    if (!llvm::isa<llvm::ConstantExpr, llvm::GlobalValue>(folded)) {
      write(*folded, position, global);
    } else if (cast != nullptr && cast->getOpcode() == llvm::Instruction::IntToPtr &&
               layout_.getTypeSizeInBits(cast->getOperand(0)->getType()) ==
                   layout_.getTypeSizeInBits(cast->getType())) {
      write(*cast->getOperand(0), position, global);
    } else if (layout_.getTypeSizeInBits(folded->getType()) == kPointerBits &&
               llvm::IsConstantOffsetFromGlobal(folded, symbol, offset, layout_) &&
               addresses_.contains(symbol)) {
      Address target = addresses_.lookup(symbol);
      target.offset = offset.getSExtValue();
      global.relocations.push_back({static_cast<uint32_t>(position), target});
    }
  }

  const llvm::Module &source_;
  const llvm::Module &stubs_;
  const llvm::DataLayout &layout_;
  Module outline_;
  llvm::DenseMap<const llvm::GlobalValue *, Address> addresses_;
  uint32_t unnamedCount_ = 0;
};

} // namespace

bool hasParts(llvm::Type *type) {
  std::vector<Type> parts;
  return addParts(type, parts);
}

std::vector<Type> partsOf(llvm::Type *type) {
  std::vector<Type> parts;
  return addParts(type, parts) ? parts : std::vector<Type>();
}

uint32_t storageSize(const llvm::GlobalVariable &variable) {
  llvm::Type *type = variable.getValueType();
  const bool hasSize = type->isSized() && !type->isScalableTy();
  const uint64_t size =
      hasSize ? variable.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
  if (size == 0 && variable.isDeclaration()) {
    return kSizeOfUnsized;
  }
  return size <= kLargestGlobal ? static_cast<uint32_t>(size) : 0;
}

Module outlineOf(const llvm::Module &module, const llvm::Module &stubs) {
  return Outliner(module, stubs).run();
}

} // namespace lockstep::oracle
