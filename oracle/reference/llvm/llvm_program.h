#pragma once

#include "oracle/case/llvm_source.h"
#include "oracle/reference/llvm/function_decoder.h"
#include "oracle/reference/program/program.h"

#include <llvm/IR/Module.h>

namespace lockstep::oracle {

/// What each of a module's globals and functions is in an outline.
using Identities = llvm::DenseMap<const llvm::GlobalValue *, Address>;

/// Of the module that the outline was made from.
Identities identitiesInOrder(const llvm::Module &module);

/// An LLVM module, decoded with nothing in between. All that it is given must outlive it.
class LlvmProgram final : public Program {
public:
  /// Declarations are bound to the stubs of `source`, if there is one, and else to the host.
  LlvmProgram(const llvm::Module &module, const LlvmSource *source, const Module &outline,
              Identities identities, const Decoding &decoding);

  Needs needs() const override;
  Memory layOut() override;
  void decode(Routine &routine, const Memory &memory) override;
  std::string label(const Routine &routine, uint32_t site) const override;
  uint32_t line(const Routine &routine, uint32_t site) const override;
  const llvm::Value *llvmValueAt(uint32_t site) const override;

private:
  const llvm::Value &valueAt(uint32_t site) const { return *context_.sites[site]; }
  /// The stub or storage of a declaration, or else the symbol itself.
  const llvm::GlobalObject &definitionOf(const llvm::GlobalObject &symbol) const;
  void addSymbols(Memory &memory, const llvm::Module &module);
  Symbol describe(const llvm::GlobalObject &symbol) const;
  void addLabels(Memory &memory, const llvm::Function &function, uint32_t routine);
  void initialise(Memory &memory, const llvm::GlobalVariable &variable, uint32_t id);
  std::optional<std::string> findRefusal(const llvm::Function &function, const HostFunction *host);

  const llvm::Module &module_;
  const LlvmSource *source_;
  Identities identities_;
  LlvmModuleContext context_;
  /// By routine: the function as the module has it.
  std::vector<const llvm::Function *> functions_;
  std::vector<std::pair<const llvm::GlobalVariable *, uint32_t>> variables_;
};

} // namespace lockstep::oracle
