#pragma once

#include "oracle/formats/llvm/translate.h"

#include <lockstep/module.h>

#include <llvm/IR/Attributes.h>
#include <llvm/IR/Module.h>

#include <array>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// Everything about a translation that is not an instruction: types, constants and symbols.
class ModuleTranslator {
public:
  /// Adds the globals, and the functions without their bodies.
  ModuleTranslator(const Module &source, llvm::Module &target);

  const Module &source() const { return source_; }
  llvm::Module &target() const { return target_; }

  llvm::Type *type(Type type) const;
  llvm::FunctionType *type(const Signature &signature) const;
  /// Two results are a literal struct.
  llvm::Type *resultType(Type first, Type second) const;
  /// A type of exactly that size, for slots, scales and arguments in memory.
  llvm::Type *bytes(uint64_t size) const;
  llvm::AttributeList attributes(const Signature &signature) const;
  llvm::Constant *constant(Type type, std::span<const Bits> lanes) const;

  llvm::Function *function(FunctionId id) const { return functions_[id.index]; }
  llvm::GlobalVariable *global(GlobalId id) const { return globals_[id.index]; }
  /// LLVM cannot reserve a register for a module, so a hidden global stands for it.
  llvm::GlobalVariable *pinnedRegister(uint32_t number);

private:
  void declare(FunctionId id);
  void declare(const Global &global);
  llvm::Constant *scalar(Type type, Bits bits) const;
  llvm::Constant *address(const Address &address) const;
  llvm::Constant *data(Type element, std::span<const uint8_t> bytes) const;
  llvm::Constant *contents(const Global &global, bool withAddresses) const;
  llvm::AttributeSet attributes(const Param &param) const;

  const Module &source_;
  llvm::Module &target_;
  llvm::LLVMContext &context_;
  std::vector<llvm::Function *> functions_;
  std::vector<llvm::GlobalVariable *> globals_;
  std::array<llvm::GlobalVariable *, kMaxPinnedRegisters> pinned_{};
};

/// Fills in every defined function.
void translateBodies(ModuleTranslator &module, LlvmFolder folder);

} // namespace lockstep::oracle
