#include "fuzz/reduce/llvm_retype.h"

#include "backend/ir/bits.h"
#include "oracle/case/llvm_case.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Local.h>

// Types are changed in the module's text. That reaches signatures, globals and the names of
// intrinsics alike, and LLVM's own reader then refuses whatever no longer fits.
namespace lockstep::fuzz {
namespace {

using generators::Retyping;

Type ownTypeOf(const llvm::Type *type) {
  const llvm::Type *lane = type->getScalarType();
  Type own = Type::integer(0);
  if (lane->isIntegerTy() && lane->getIntegerBitWidth() <= kMaxIntegerBits) {
    own = Type::integer(lane->getIntegerBitWidth());
  } else if (lane->isHalfTy() || lane->isFloatTy() || lane->isDoubleTy()) {
    own = Type::floating(lane->getScalarSizeInBits());
  }
  if (!type->isVectorTy() || !own.isValid()) {
    return own;
  }
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? Type::vector(own, vector->getNumElements()) : Type::integer(0);
}

std::string suffixOf(Type lane) {
  return fmt::format("{}{}", lane.isFloat() ? 'f' : 'i', lane.bits());
}

std::string wordFor(Type lane) {
  if (!lane.isFloat()) {
    return suffixOf(lane);
  }
  if (lane == kF16) {
    return "half";
  }
  return lane == kF32 ? "float" : "double";
}

std::string replaceEach(const std::string &pattern, const std::string &replacement,
                        llvm::StringRef text) {
  const llvm::Regex regex(pattern);
  std::string result;
  for (llvm::SmallVector<llvm::StringRef> found; regex.match(text, &found);) {
    const size_t end = found.front().end() - text.begin();
    result += regex.sub(replacement, text.take_front(end));
    text = text.drop_front(end);
  }
  return result + text.str();
}

/// A constant is written as a signed number, so it must fit its old type too.
void carryConstants(llvm::Module &module, const Retyping &retyping, generators::Carry carry) {
  const Type from = retyping.fromElement;
  const auto carryOver = [&](llvm::Use &operand) {
    const llvm::APInt *old = nullptr;
    if (!llvm::PatternMatch::match(operand.get(), llvm::PatternMatch::m_APInt(old)) ||
        old->getBitWidth() != from.bits() || old->getSignificantBits() > kI64.bits()) {
      return;
    }
    const Bits bits = static_cast<Bits>(old->getSExtValue()) & ir::lowMask(from.bits());
    const Bits carried = retyping.apply({from, {bits}}, carry).lanes.front();
    const auto number = static_cast<int64_t>(ir::asSigned(carried, retyping.toElement.bits()));
    if (llvm::isIntN(from.bits(), number)) {
      operand.set(llvm::ConstantInt::getSigned(operand->getType(), number));
    }
  };
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      for (llvm::Use &operand : instruction.operands()) {
        if (llvm::canReplaceOperandWithVariable(&instruction, operand.getOperandNo())) {
          carryOver(operand);
        }
      }
    }
  }
}

std::string withOtherLaneType(std::string text, Type from, Type to) {
  text = replaceEach("([ (<,[{])" + wordFor(from) + "[[:>:]]", "\\1" + wordFor(to), text);
  text = replaceEach("\\.(v[0-9]+)?" + suffixOf(from) + "[[:>:]]", ".\\1" + suffixOf(to), text);
  // A cast may have nothing left to do.
  const std::string type = fmt::format("({0}|<[0-9]+ x {0}>)", wordFor(to));
  return replaceEach(
      fmt::format("= ([sz]ext|trunc|fpext|fptrunc)( [a-z]+)* ({0} [^ ]+ to {0})\n", type),
      "= bitcast \\3\n", text);
}

std::string withOtherLaneCount(std::string text, unsigned from, unsigned to) {
  const bool isScalar = to == 0;
  text = replaceEach(fmt::format("<{} x ([a-z0-9]+)>", from),
                     isScalar ? "\\1" : fmt::format("<{} x \\1>", to), text);
  text = replaceEach(fmt::format("\\.v{}([if][0-9])", from),
                     isScalar ? ".\\1" : fmt::format(".v{}\\1", to), text);
  return isScalar ? replaceEach("splat \\([a-z0-9]+ ([^)]+)\\)", "\\1", text) : text;
}

} // namespace

std::vector<Type> numericTypesOf(const llvm::Module &module) {
  std::vector<Type> types;
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      types.push_back(ownTypeOf(instruction.getType()));
      for (const llvm::Value *operand : instruction.operand_values()) {
        // Constants are also indexes and switches, whose types say nothing.
        if (!llvm::isa<llvm::Constant>(operand) || llvm::isa<llvm::StoreInst>(instruction)) {
          types.push_back(ownTypeOf(operand->getType()));
        }
      }
    }
  }
  std::erase_if(types, [](Type type) { return !type.isValid(); });
  return types;
}

std::optional<oracle::Case> retypeLlvm(const oracle::Case &subject, const Retyping &retyping,
                                       generators::Carry constants) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = subject.llvm->copyInto(context);
  if (retyping.fromElement.isInteger()) {
    carryConstants(*module, retyping, constants);
  }
  std::string text = oracle::spelled(*module);
  if (retyping.fromElement.isValue()) {
    text = withOtherLaneType(std::move(text), retyping.fromElement, retyping.toElement);
  }
  if (retyping.fromLanes != 0) {
    text = withOtherLaneCount(std::move(text), retyping.fromLanes, retyping.toLanes);
  }
  const auto source = oracle::LlvmSource::read(text);
  if (!source) {
    return std::nullopt;
  }
  // Once more, to lose the comments and to name the intrinsics as LLVM does.
  Result<oracle::Case> retyped = oracle::withModule({.drawn = subject.drawn}, (*source)->module());
  return retyped ? std::optional(*std::move(retyped)) : std::nullopt;
}

} // namespace lockstep::fuzz
