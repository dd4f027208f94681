#include "oracle/formats/typed_pointers.h"

#include "oracle/system/spelled.h"

#include <lockstep/type.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <vector>

// The linked LLVM has no typed pointers, so address space N stands for a pointer to the Nth type
// until the module has been printed. Address space 0 is `i8*`.
namespace lockstep::oracle {
namespace {

class PointerTyper {
public:
  explicit PointerTyper(llvm::Module &module)
      : module_(module), pointees_{llvm::Type::getInt8Ty(module.getContext())} {}

  std::string print() {
    for (llvm::GlobalObject &symbol : module_.global_objects()) {
      stepInBytes(symbol);
    }
    for (llvm::GlobalObject *symbol :
         llvm::to_vector(llvm::make_pointer_range(module_.global_objects()))) {
      typeSymbol(*symbol);
    }
    for (llvm::Function &function : module_) {
      const auto instructions =
          llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)));
      for (llvm::Instruction *instruction : instructions) {
        typeInstruction(*instruction);
      }
    }
    // A cast that nothing uses would still count as a use of its operand.
    for (llvm::Instruction *cast : resultCasts_) {
      if (cast->use_empty()) {
        cast->eraseFromParent();
      }
    }
    return respell(spelled(module_));
  }

private:
  llvm::PointerType *pointerTo(llvm::Type *pointee) {
    if (!llvm::is_contained(pointees_, pointee)) {
      pointees_.push_back(pointee);
    }
    const auto space = static_cast<unsigned>(llvm::find(pointees_, pointee) - pointees_.begin());
    return llvm::PointerType::get(module_.getContext(), space);
  }

  /// A constant cannot be retyped, but one that steps in bytes has the right type already.
  void stepInBytes(llvm::Constant &base) {
    for (llvm::User *user :
         llvm::SmallSetVector<llvm::User *, 8>(base.user_begin(), base.user_end())) {
      auto *element = llvm::dyn_cast<llvm::GEPOperator>(user);
      llvm::APInt offset(module_.getDataLayout().getIndexSizeInBits(0), 0);
      if (element == nullptr || !llvm::isa<llvm::Constant>(user) ||
          !element->accumulateConstantOffset(module_.getDataLayout(), offset)) {
        continue;
      }
      stepInBytes(*llvm::cast<llvm::Constant>(user));
      llvm::Constant *bytes = llvm::ConstantExpr::getGetElementPtr(
          pointees_.front(), &base, llvm::ConstantInt::get(module_.getContext(), offset),
          element->getNoWrapFlags());
      if (bytes != user) {
        user->replaceAllUsesWith(bytes);
      }
    }
  }

  void typeSymbol(llvm::GlobalObject &symbol) {
    if (symbol.getName().starts_with("llvm.")) {
      const auto parts =
          llvm::map_range(llvm::split(symbol.getName(), '.'),
                          [](llvm::StringRef part) { return part == "p0" ? "p0i8" : part; });
      symbol.setName(llvm::join(llvm::to_vector(parts), "."));
    }
    llvm::Type *plain = symbol.getType();
    llvm::Type *typed = pointerTo(symbol.getValueType());
    if (typed == plain) {
      return;
    }
    // Only a value of the same type can take over another's uses.
    auto *standIn = new llvm::GlobalVariable(module_, pointees_.front(), false,
                                             llvm::GlobalValue::ExternalLinkage, nullptr);
    symbol.replaceAllUsesWith(standIn);
    symbol.mutateType(typed);
    standIn->replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(&symbol, plain));
    standIn->eraseFromParent();
  }

  void typeResult(llvm::Instruction &instruction, llvm::Type *pointee) {
    llvm::Type *plain = instruction.getType();
    llvm::Type *typed = pointerTo(pointee);
    if (typed == plain) {
      return;
    }
    auto *cast = new llvm::AddrSpaceCastInst(llvm::PoisonValue::get(typed), plain, "",
                                             std::next(instruction.getIterator()));
    instruction.replaceAllUsesWith(cast);
    instruction.mutateType(typed);
    cast->setOperand(0, &instruction);
    resultCasts_.push_back(cast);
  }

  void typeOperand(llvm::Instruction &instruction, unsigned index, llvm::Type *pointee) {
    llvm::Type *typed = pointerTo(pointee);
    llvm::Value *pointer = instruction.getOperand(index);
    if (auto *cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) {
      pointer = cast->getPointerOperand();
    }
    if (pointer->getType() != typed) {
      pointer = new llvm::AddrSpaceCastInst(pointer, typed, "", instruction.getIterator());
    }
    instruction.setOperand(index, pointer);
  }

  void typeInstruction(llvm::Instruction &instruction) {
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      typeResult(instruction, slot->getAllocatedType());
    } else if (auto *element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      typeOperand(instruction, 0, element->getSourceElementType());
      typeResult(instruction, element->getResultElementType());
    } else if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      typeOperand(instruction, call->getCalledOperandUse().getOperandNo(), call->getFunctionType());
    } else if (llvm::isa<llvm::LoadInst>(instruction)) {
      typeOperand(instruction, 0, instruction.getType());
    } else if (llvm::isa<llvm::StoreInst>(instruction)) {
      typeOperand(instruction, 1, instruction.getOperand(0)->getType());
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      typeOperand(instruction, 0, instruction.getOperand(1)->getType());
    }
  }

  /// Takes the number and the closing bracket of an address space off the front of `text`.
  static unsigned takeAddressSpace(llvm::StringRef &text) {
    constexpr unsigned kDecimal = 10;
    unsigned space = 0;
    text.consumeInteger(kDecimal, space);
    text = text.drop_front();
    return space;
  }

  /// Of a named struct, without its definition.
  static std::string nameOf(const llvm::Type &type) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
    return text;
  }

  /// A string, a word or one other character.
  static llvm::StringRef firstToken(llvm::StringRef text) {
    if (text.starts_with('"')) {
      return text.take_front(text.find('"', 1) + 1);
    }
    const llvm::StringRef word = text.take_while(
        [](char c) { return llvm::isAlnum(c) || llvm::StringRef("%@._-$:").contains(c); });
    return word.empty() ? text.take_front() : word;
  }

  std::string respell(llvm::StringRef text) const {
    std::string result;
    while (!text.empty()) {
      if (text.consume_front("ptr addrspace(")) {
        result += respell(nameOf(*pointees_[takeAddressSpace(text)])) + "*";
      } else if (text.consume_front(", addrspace(") || text.consume_front(" addrspace(")) {
        takeAddressSpace(text);
      } else {
        const llvm::StringRef token = firstToken(text);
        text = text.drop_front(token.size());
        if (token == "ptr") {
          result += "i8*";
        } else {
          result += token == "addrspacecast" ? "bitcast" : token;
        }
      }
    }
    return result;
  }

  llvm::Module &module_;
  std::vector<llvm::Type *> pointees_;
  std::vector<llvm::Instruction *> resultCasts_;
};

bool canBeTyped(const llvm::Function &function) {
  const auto passesObject = [](llvm::AttributeList attributes) {
    return attributes.hasAttrSomewhere(llvm::Attribute::ByVal) ||
           attributes.hasAttrSomewhere(llvm::Attribute::StructRet);
  };
  return !passesObject(function.getAttributes()) &&
         llvm::none_of(llvm::instructions(function), [&](const llvm::Instruction &instruction) {
           const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           return (call != nullptr && passesObject(call->getAttributes())) ||
                  (llvm::isa<llvm::GetElementPtrInst>(instruction) &&
                   instruction.getType()->isVectorTy());
         });
}

} // namespace

Result<std::string> printWithTypedPointers(llvm::Module &module) {
  if (!llvm::all_of(module, canBeTyped) || !module.alias_empty() ||
      spelled(module).contains(" addrspace(")) {
    return fail("byval, sret, aliases, address spaces and vectors of addresses are not written "
                "with typed pointers");
  }
  return PointerTyper(module).print();
}

} // namespace lockstep::oracle
