#include "oracle/case/nesting.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

std::unexpected<Error> tooDeep(uint32_t limit, uint32_t line = 0) {
  return fail(fmt::format("a constant or type is nested more than {} deep", limit), line);
}

/// The constants and types that lie at one depth.
struct NestingLevel {
  llvm::SmallPtrSet<const llvm::Constant *, 8> constants;
  llvm::SmallPtrSet<const llvm::Type *, 8> types;

  void add(const llvm::Value *value) {
    types.insert(value->getType());
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) {
      constants.insert(llvm::cast<llvm::Constant>(value));
    }
  }

  void addPartsOf(const llvm::User &user) {
    for (const llvm::Value *operand : user.operand_values()) {
      if (operand != nullptr) {
        add(operand);
      }
    }
    if (const auto *element = llvm::dyn_cast<llvm::GEPOperator>(&user)) {
      types.insert(element->getSourceElementType());
    } else if (const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&user)) {
      types.insert(slot->getAllocatedType());
    } else if (const auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(&user)) {
      types.insert(symbol->getValueType());
    }
  }

  NestingLevel below() const {
    NestingLevel next;
    for (const llvm::Constant *constant : constants) {
      next.addPartsOf(*constant);
    }
    for (const llvm::Type *type : types) {
      next.types.insert(type->subtype_begin(), type->subtype_end());
    }
    return next;
  }
};

} // namespace

Result<void> checkNesting(std::string_view text, uint32_t limit) {
  uint32_t depth = 0;
  for (size_t position = 0; position < text.size(); ++position) {
    switch (text[position]) {
    case '"':
    case ';':
      position = std::min(text.find(text[position] == ';' ? '\n' : '"', position + 1), text.size());
      break;
    case '(':
    case '[':
    case '{':
    case '<':
      if (++depth > limit) {
        return tooDeep(limit, std::ranges::count(text.substr(0, position), '\n') + 1);
      }
      break;
    case ')':
    case ']':
    case '}':
    case '>':
      depth -= depth > 0 ? 1 : 0;
      break;
    default:
      break;
    }
  }
  return {};
}

Result<void> checkNesting(const llvm::Module &module, uint32_t limit) {
  NestingLevel level;
  for (const llvm::GlobalValue &symbol : module.global_values()) {
    level.addPartsOf(symbol);
  }
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      level.add(&instruction);
      level.addPartsOf(instruction);
    }
  }
  for (uint32_t depth = 0; !level.constants.empty() || !level.types.empty(); ++depth) {
    if (depth > limit) {
      return tooDeep(limit);
    }
    level = level.below();
  }
  return {};
}

} // namespace lockstep::oracle
