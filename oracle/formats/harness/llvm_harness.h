#pragma once

#include "oracle/case/case.h"
#include "oracle/formats/harness/driven_module.h"

#include <llvm/IR/Module.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

inline constexpr std::string_view kAddressTable = "lockstep.addresses";
inline constexpr std::string_view kEntryPrefix = "lockstep.entry.";

/// A copy of an LLVM case's module on its way to a compiler. It gets what entries.h describes, and
/// stays as it was written otherwise.
class LlvmHarness {
public:
  enum class Purpose : bool { Interpreting, Running };

  LlvmHarness(const Case &subject, llvm::LLVMContext &context, Purpose purpose);

  llvm::Module &module() { return *module_; }
  /// Only for running, and until they are joined.
  llvm::Module &stubs() { return *stubs_; }
  std::unique_ptr<llvm::Module> release() && { return std::move(module_); }

  /// Until a compiler has had the module.
  llvm::GlobalValue &symbolAt(const Address &address) const;
  /// For each function of the case, its wrapper, or null if no call names it.
  const std::vector<llvm::Function *> &entries() const { return entries_; }
  /// Likewise, or empty.
  std::vector<std::string> entryNames() const;

  /// The table alone.
  void addAddressTable();
  /// The table and the wrappers.
  void addEntries();
  /// Those, and a function of this name that hands the table to the driver.
  Result<DriverTable> addDriverHooks(std::string_view mainName);

  /// Of a symbol of the case. The stubs follow.
  void rename(llvm::GlobalValue &symbol, const std::string &name);
  /// Gives the stubs an idle body for each function that nothing else provides. The reference
  /// refuses a call that reaches one, so it needs only to link, and gives way to a runtime's own.
  void defineMissing(llvm::function_ref<bool(std::string_view name)> isProvided);
  /// Links the stubs into the module.
  void joinStubs();
  /// After that, for a compiler that gets one source: calls the host by the driver's names.
  void useDriverNames();

  /// For whoever changes what the user wrote.
  void noteEdit() { isEdited_ = true; }
  /// The user's own text and then the additions, unless that would read as another module.
  std::optional<std::string> ownText();

private:
  std::string claim(std::string_view name);
  llvm::Function &addFunction(std::string_view name, llvm::FunctionType *type);
  llvm::Function &addWrapper(std::string_view name);
  void writeEntries(std::string_view prefix);
  llvm::GlobalVariable &writeTable(std::string_view name, llvm::ArrayRef<llvm::Function *> extras);

  const Case &subject_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<llvm::Module> stubs_;
  /// The case's globals and then its functions.
  std::vector<llvm::GlobalObject *> symbols_;
  std::vector<llvm::Function *> entries_;
  std::vector<llvm::GlobalObject *> additions_;
  bool isEdited_ = false;
};

} // namespace lockstep::oracle
